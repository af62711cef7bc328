import { z } from 'zod';
import { KINDS } from '../kinds/index.ts';
import type { Kind } from '../kinds/kind.ts';
import { API_VERSION, metadata, TEST_KIND, type Metadata } from '../kinds/metadata.ts';
import type { ResourceId } from '../mesh/names.ts';
import type { SourceFile } from '../sources/source.ts';
import { isRecord } from '../support/collections.ts';
import { check } from './check.ts';
import { isManifest, parseFile, type ParsedDocument } from './parse.ts';
import { diagnosticAt, type Manifest, type Position, type LocatedDiagnostic } from './located-diagnostic.ts';
import { substitute } from './variables.ts';

/** A manifest whose kind and name are known, and whose spec is still as it was written. */
export interface Declaration {
  id: ResourceId;
  kind: Kind;
  metadata: Metadata;
  manifest: Manifest;
  /** What is wrong outside its spec, where that does not reject the revision. */
  parseErrors?: readonly LocatedDiagnostic[];
}

export interface Declarations {
  declarations: Declaration[];
  problems: LocatedDiagnostic[];
  /** Other tools' documents. */
  skipped: Position[];
  /** The first of the problems for which a document could not be read, and so declares nothing. */
  unreadable?: LocatedDiagnostic | undefined;
}

const envelope = z.strictObject({
  apiVersion: z.literal(API_VERSION),
  kind: z.enum(KINDS.map(({ name }) => name)),
  metadata,
  spec: z.unknown().optional(),
});

export function declarationsIn(file: SourceFile): Declarations {
  const { documents, problems, unreadable } = parseFile(file);
  const found: Declarations = { declarations: [], problems, skipped: [], unreadable };
  for (const document of documents) {
    if (isTest(document.value)) continue;
    if (isManifest(document) && isOurs(document.value)) declare(document, found);
    else if (wraps(document.value)) {
      problems.push({
        ...document.locate([]),
        message: 'put each resource in a document of its own, with --- between',
      });
      found.unreadable ??= problems.at(-1);
    } else found.skipped.push(document.locate([]));
  }
  return found;
}

/** For a file that is one resource, and is named by its id. However broken, it is declared, and so is not pruned. */
export function soleDeclarationIn(file: SourceFile): Declarations {
  const { declarations, problems } = declarationsIn(file);
  const id = file.path;
  const [kindName, name = ''] = id.split('/');
  const kind = KINDS.find((one) => one.name === kindName);
  if (!kind) throw new Error(`${id} does not name a resource`);
  const { metadata, manifest } = declarations[0] ?? { metadata: { name, labels: {}, annotations: {} } };
  const parseErrors = problems.map(({ message }) => ({ file: id, message }));
  const located = { value: manifest?.value ?? {}, locate: () => ({ file: id }) };
  return { declarations: [{ id, kind, metadata, manifest: located, parseErrors }], problems: parseErrors, skipped: [] };
}

export function isTest(value: unknown): boolean {
  return isRecord(value) && value.kind === TEST_KIND && isOurs(value);
}

/** Generous, because a manifest that is taken for another tool's is one whose objects get pruned. */
function isOurs(value: unknown): boolean {
  if (!isRecord(value)) return false;
  const named = (key: string): string =>
    String(Object.entries(value).find(([name]) => name.trim().toLowerCase() === key)?.[1]);
  return /^meshops\b/i.test(named('apiversion')) || KINDS.some(({ name }) => name === named('kind'));
}

function wraps(value: unknown): boolean {
  const items = isRecord(value) ? value.items : value;
  return Array.isArray(items) && items.some(isOurs);
}

function declare(document: ParsedDocument & Manifest, found: Declarations): void {
  const { declarations, problems } = found;
  const { spec, ...head } = document.value;
  const cleaned = substitute(head, null, []);
  const checked = check(envelope, cleaned.value, []);
  const diagnostics = [...cleaned.diagnostics, ...(checked.diagnostics ?? [])];
  problems.push(...document.warnings, ...diagnostics.map((diagnostic) => diagnosticAt(document, diagnostic)));

  // With its name and kind it can still be referred to, and have the rest of its mistakes found.
  const kind = KINDS.find(({ name }) => name === head.kind);
  const name = isRecord(head.metadata) ? head.metadata.name : undefined;
  if (!kind || typeof name !== 'string') {
    found.unreadable ??= problems.at(-1);
    return;
  }
  declarations.push({
    id: `${kind.name}/${name}`,
    kind,
    metadata: checked.value?.metadata ?? { name, labels: {}, annotations: {} },
    manifest: document,
  });
}
