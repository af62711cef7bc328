import { readFile, stat } from 'node:fs/promises';
import type { z } from 'zod';
import { check } from '../../manifests/check.ts';
import { parseFile } from '../../manifests/parse.ts';
import { formatDiagnostic, type Position, type LocatedDiagnostic } from '../../manifests/located-diagnostic.ts';
import { unlessMissing } from '../../secrets/store.ts';
import { formatPath, type Path } from '../../support/diagnostic.ts';
import type { Drafts, Origin } from '../drafts.ts';
import { withoutUnknown } from '../unknown-keys.ts';

const MAX_BYTES = 32 * 2 ** 20;

/** Another tool's config file, parsed. */
export interface Input {
  file: string;
  value: unknown;
  locate(path: Path): Position;
}

/** Undefined when there is no such file. */
export async function bytesOf(file: string): Promise<Uint8Array | undefined> {
  const found = await stat(file).catch(unlessMissing);
  if (!found) return undefined;
  if (!found.isFile()) throw new Error(`${file} is not a file`);
  if (found.size > MAX_BYTES) throw new Error(`${file} is larger than 32 MiB`);
  return readFile(file);
}

/** JSON is read as the YAML that it also is, which gives positions, and errors that quote no secret. */
export function parseInput(file: string, bytes: Uint8Array): Input {
  const { documents, problems } = parseFile({ path: file, bytes });
  const [first, second] = documents;
  if (problems.length) throw refusal(problems);
  if (!first) throw refusal([{ file, message: 'is empty' }]);
  if (second) throw refusal([{ ...second.locate([]), message: 'a second document. Convert one config at a time' }]);
  if (first.warnings.length) throw refusal(first.warnings);
  return { file, value: first.value, locate: (path) => first.locate(path) };
}

export async function readInput(file: string): Promise<Input> {
  const bytes = await bytesOf(file);
  if (!bytes) throw new Error(`there is no file ${file}`);
  return parseInput(file, bytes);
}

/** The whole file in the shape of a schema. Keys that a strict one does not know are noted; any other mismatch is an error. */
export function contentOf<T>(input: Input, schema: z.ZodType<T>, drafts: Drafts): T {
  const { kept, dropped } = withoutUnknown(schema, input.value);
  const { value, diagnostics } = check(schema, kept, []);
  if (diagnostics) {
    throw refusal(
      diagnostics.map(({ path, message }) => ({ ...input.locate(path), message: `${formatPath(path)}: ${message}` })),
    );
  }
  for (const path of dropped) drafts.note(originAt(input, path), 'meshops has nothing that stands for this setting');
  return value;
}

export function originAt(input: Input, path: Path, subject = formatPath(path)): Origin {
  return { ...input.locate(path), subject };
}

function refusal(problems: readonly LocatedDiagnostic[]): Error {
  return new Error(problems.map(formatDiagnostic).join('\n'));
}
