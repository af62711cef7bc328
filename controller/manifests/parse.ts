import { Composer, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Document } from 'yaml';
import type { SourceFile } from '../sources/source.ts';
import { isRecord } from '../support/collections.ts';
import type { Path } from '../support/diagnostic.ts';
import { exceededLimit, MAX_ALIASES, MAX_DEPTH, syntaxTrees, TOO_DEEP } from './limits.ts';
import type { Manifest, Position, LocatedDiagnostic } from './located-diagnostic.ts';

// The library's pretty errors quote the source, secrets and all. Its own check of keys takes quadratic time.
const OPTIONS = {
  merge: true,
  prettyErrors: false,
  uniqueKeys: false,
  schema: 'core',
  resolveKnownTags: false,
} as const;

const UTF8 = new TextDecoder('utf-8', { fatal: true });

/** A mistake, at an offset in the text. */
type SyntaxDiagnostic = [offset: number, message: string];

export interface ParsedDocument extends Omit<Manifest, 'value'> {
  value: unknown;
  /** Errors only if the document turns out to be one of ours, such as another tool's tags. */
  warnings: LocatedDiagnostic[];
}

export interface ParsedFile {
  documents: ParsedDocument[];
  problems: LocatedDiagnostic[];
  /** The first of them for which a document was left out. */
  unreadable?: LocatedDiagnostic | undefined;
}

export function parseFile({ path: file, bytes }: SourceFile): ParsedFile {
  // YAML takes a lone CR for a line break. The library does not, and would read a file of them as one comment.
  const text = decode(bytes)?.replace(/\r(?!\n)/g, '\n');
  if (text === undefined) {
    const unreadable = { file, message: 'is not UTF-8 text. Save it as UTF-8' };
    return { documents: [], problems: [unreadable], unreadable };
  }

  const lines = new LineCounter();
  const positionAt = (offset: number): Position => {
    const { line, col } = lines.linePos(offset);
    return { file, line, column: col };
  };
  const locatedAt = ([offset, message]: SyntaxDiagnostic): LocatedDiagnostic => ({ ...positionAt(offset), message });
  const parsed: ParsedFile = { documents: [], problems: [] };

  const trees = syntaxTrees(text, lines, (...diagnostic) => parsed.problems.push(locatedAt(diagnostic)));
  // One document at a time, and none is kept: syntax trees take a hundred times the room of their text.
  for (const document of new Composer(OPTIONS).compose(trees)) {
    const { value, diagnostics, sound } = read(document, text);
    parsed.problems.push(...diagnostics.map(locatedAt));
    if (!sound) parsed.unreadable ??= parsed.problems.at(-1);
    if (!sound || value === null) continue;
    const start = text.lastIndexOf('\n', document.range[0]) + 1;
    const end = document.range[2];
    parsed.documents.push({
      value,
      warnings: document.warnings.map(({ pos, message }) => locatedAt([pos[0], message])),
      locate: locator(text, start, end, positionAt),
    });
  }
  return parsed;
}

function decode(bytes: Uint8Array): string | undefined {
  try {
    return bytes.includes(0) ? undefined : UTF8.decode(bytes);
  } catch {
    return undefined;
  }
}

/** A duplicate key leaves a document `sound` enough for its other mistakes to be looked for. */
function read(
  document: Document.Parsed,
  text: string,
): { value?: unknown; diagnostics: SyntaxDiagnostic[]; sound: boolean } {
  const [start] = document.contents?.range ?? document.range;
  // What follows a syntax error is mostly its echo.
  const [error] = document.errors;
  if (error) return { diagnostics: [[error.pos[0], explainSyntax(error.message, text, error.pos[0])]], sound: false };
  const found = { duplicates: [] as SyntaxDiagnostic[], fatal: [] as SyntaxDiagnostic[], anchors: new Set<string>() };
  inspect(document.contents, 0, text, found);
  if (found.fatal.length) return { diagnostics: [...found.duplicates, ...found.fatal], sound: false };
  try {
    const value: unknown = document.toJS({ maxAliasCount: MAX_ALIASES });
    const exceeded = found.anchors.size ? exceededLimit(value) : undefined;
    return exceeded
      ? { diagnostics: [[start, exceeded]], sound: false }
      : { value, diagnostics: found.duplicates, sound: true };
  } catch (thrown) {
    const aliases = thrown instanceof ReferenceError || thrown instanceof RangeError;
    const message = aliases
      ? `expands its aliases more than ${MAX_ALIASES} times`
      : '<< takes a map, or a list of maps';
    return { diagnostics: [[start, message]], sound: false };
  }
}

function inspect(
  node: unknown,
  depth: number,
  text: string,
  found: { duplicates: SyntaxDiagnostic[]; fatal: SyntaxDiagnostic[]; anchors: Set<string> },
): void {
  if (!isNode(node)) return;
  const offset = node.range?.[0] ?? 0;
  if (node.anchor) found.anchors.add(node.anchor);
  if (depth > MAX_DEPTH) {
    if (!found.fatal.length) found.fatal.push([offset, TOO_DEEP]);
  } else if (isScalar(node)) {
    // A number that would not be written back as it was typed, such as 0123 or 1.10, is text.
    if (typeof node.value === 'number' && String(node.value) !== node.source) node.value = node.source;
  } else if (isAlias(node)) {
    if (!found.anchors.has(node.source))
      found.fatal.push([offset, explainSyntax('This alias has no anchor', text, offset)]);
  } else if (isSeq(node)) {
    for (const item of node.items) inspect(item, depth + 1, text, found);
  } else if (isMap(node)) {
    const keys = new Set<unknown>();
    for (const { key, value } of node.items) {
      inspect(key, depth + 1, text, found);
      inspect(value, depth + 1, text, found);
      if (!isScalar(key)) found.fatal.push([offset, explainSyntax('A key must be plain text', text, offset)]);
      else if (keys.size === keys.add(String(key.value)).size && key.source !== '<<') {
        found.duplicates.push([key.range?.[0] ?? offset, `duplicate key "${String(key.value)}"`]);
      }
    }
  }
}

const HINTS: [line: RegExp, hint: string][] = [
  [/schedule:\s*[*@]/, 'Put the cron expression in quotes'],
  [/\{\{/, "If this is another tool's template, list it in .meshopsignore"],
  [/[:,[-]\s*[^"'\s]*(\{~|\$\{)/, 'Put a value that holds {~…~} or ${…} in quotes'],
  [/^\s*\t/, 'Indent with spaces'],
  [/\u00a0/, 'The line holds a no-break space. Type a plain one'],
  [/^\s*\/\//, 'Begin a comment with #'],
  [/^```/, 'Remove the Markdown fence'],
];

function explainSyntax(message: string, text: string, offset: number): string {
  const line = /.{0,500}/.exec(text.slice(text.lastIndexOf('\n', offset - 1) + 1))?.[0] ?? '';
  const hint = HINTS.find(([pattern]) => pattern.test(line))?.[1];
  // A few of the library's messages end in a piece of the source.
  return [message.replace(/: .*/s, ''), hint].filter(Boolean).join('. ');
}

/** Parses the document again, the first time that something in it has to be found. */
function locator(text: string, start: number, end: number, at: (offset: number) => Position): (path: Path) => Position {
  let document: Document | undefined;
  return (path) => {
    document ??= parseDocument(text.slice(start, end), OPTIONS);
    let node: unknown = document.contents;
    let offset = document.contents?.range?.[0] ?? 0;
    for (const step of path) {
      if (isAlias(node)) node = node.resolve(document);
      const pair = isMap(node)
        ? node.items.findLast(({ key }) => isScalar(key) && String(key.value) === step)
        : undefined;
      node = isSeq(node) ? node.items[Number(step)] : pair?.value;
      const marker = pair?.key ?? node;
      if (!isNode(marker)) break;
      offset = marker.range?.[0] ?? offset;
    }
    return at(start + offset);
  };
}

export function isManifest(document: ParsedDocument): document is ParsedDocument & Manifest {
  return isRecord(document.value);
}
