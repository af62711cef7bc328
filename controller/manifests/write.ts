import { lstat, mkdir, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { Document, isScalar, visit, type YAMLMap, type YAMLSeq } from 'yaml';
import { API_VERSION } from '../kinds/metadata.ts';
import { isRecord } from '../support/collections.ts';

const WIDEST_ONE_LINER = 90;

/** A manifest to be written. Fields that are undefined are left out. */
export interface NewManifest {
  kind: string;
  metadata: { name: string; labels?: Record<string, string>; annotations?: Record<string, string> };
  spec?: Record<string, unknown>;
  /** Written above it, as YAML comments. */
  comment?: string;
}

/** YAML that reads back as the same values, in YAML 1.1 too. `${` is written as it stands: see `literal`. */
export function manifestText(documents: readonly NewManifest[]): string {
  return documents.map(documentText).join('---\n');
}

/** A copy of a spec, or a part of one, in which no text is taken for a variable. */
export function literal(value: unknown): unknown {
  if (typeof value === 'string') return value.replaceAll('${', () => '$${');
  if (Array.isArray(value)) return value.map(literal);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, literal(inner)]));
}

/** Writes each text under its relative path, and gives the full paths. If any is taken, it writes none. */
export async function writeManifests(directory: string, files: Readonly<Record<string, string>>): Promise<string[]> {
  const wanted = Object.entries(files).map(([name, text]) => {
    const path = join(directory, name);
    if (isAbsolute(name) || relative(directory, path).split(sep)[0] === '..') {
      throw new Error(`${name} is outside ${directory}`);
    }
    return { path, text };
  });
  const found = await Promise.allSettled(wanted.map(({ path }) => lstat(path)));
  const taken = wanted.filter((_, index) => found[index]?.status === 'fulfilled').map(({ path }) => path);
  if (taken.length) {
    const others = taken.length > 1 ? `and ${taken.length - 1} more exist` : 'exists';
    throw new Error(`${String(taken[0])} ${others} already, so nothing was written. Choose another directory`);
  }
  for (const { path, text } of wanted) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text, { flag: 'wx' });
  }
  return wanted.map(({ path }) => path);
}

function documentText({ kind, metadata, spec, comment }: NewManifest): string {
  const options = { compat: 'yaml-1.1', aliasDuplicateObjects: false };
  const document = new Document({ apiVersion: API_VERSION, kind, metadata, spec }, options);
  visit(document, {
    Collection(_key, node, ancestors) {
      // The document, its own map and a pair lie above `metadata` and `spec`, which stay blocks.
      node.flow = ancestors.length > 3 && fitsOneLine(node);
    },
  });
  const remarks = comment?.split('\n').map((line) => `# ${line.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, ' ')}`.trimEnd());
  return [...(remarks ?? []), document.toString({ lineWidth: 0 })].join('\n');
}

function fitsOneLine(node: YAMLMap | YAMLSeq): boolean {
  const items: unknown[] = node.items;
  const flat = items.every((item) => isScalar(isRecord(item) && 'key' in item ? item.value : item));
  const text = JSON.stringify(node);
  // Templates and annotations read better, and change more cleanly, a line each.
  return flat && text.length <= WIDEST_ONE_LINER && !/\{~|\\n|meshops\.dev\//.test(text);
}
