import { MISSING } from '../../rows/bson/cells.ts';
import { noSuchColumn } from '../../rows/value.ts';
import { looseName } from '../../support/loose-names.ts';
import type { RunSettings } from '../connector.ts';
import type { Heading, Source, SourceRow } from '../source.ts';
import { findFiles } from './file-set.ts';
import { formatOf } from './formats.ts';
import { LOADERS } from './loaders.ts';
import { MergedHeadings } from './merged-headings.ts';
import { withRoomForNumbers } from './number-columns.ts';
import { numberReader } from './numbers.ts';
import { PAGE_ROWS, requireFewColumns, type SourceFile } from './records.ts';
import type { FileSpec } from './spec.ts';
import { openTableSource } from './table-source.ts';
import type { FoundFile, Waiting } from './version.ts';

/** What reading a file needs of a run. */
export interface FileReader extends Pick<Waiting, 'progress'> {
  context: { filesDir?: string };
  spec: Partial<Pick<RunSettings, 'batchSize' | 'fields' | 'mode' | 'sourceTransformers'>> & { target?: object };
}

/** One of a source's files. */
interface Part {
  name: string;
  has: ReadonlySet<string>;
  rows: number | undefined;
  open: () => Promise<SourceFile>;
}

/**
 * A file, or all that match a pattern. Every reading is of the versions that were there when it was opened, or else
 * throws.
 */
export async function openFile(run: FileReader, spec: FileSpec): Promise<Source> {
  const { batchSize = PAGE_ROWS, mode } = run.spec;
  const { optionalColumns = [], fileNameColumn } = spec;
  const format = formatOf(spec);
  const deleting = mode === 'mirror' || mode === 'history';
  const set = await findFiles(run.context.filesDir, spec, { deleting, progress: run.progress?.bind(run) });
  const { parts, headings: found, hasDecimalPoints } = await describeFiles(run, set.files);
  requireFewColumns(found.length, spec.file);
  const isSparse = format.holds === 'records' && format.isSparse;

  const stated = (run.spec.fields ?? []).flatMap(({ source }) => source ?? []);
  // With no record, nothing tells which columns there are.
  const hasUnknownColumns = isSparse && !found.length;
  const assumed = hasUnknownColumns ? stated : [];
  const absent = [...new Set([...assumed, ...optionalColumns])].filter(
    (name) => name !== fileNameColumn && !found.some((heading) => heading.name === name),
  );
  const headings: Heading[] = [...found, ...absent.map((name) => ({ name }))];
  if (found.some(({ name }) => name === fileNameColumn))
    throw new Error(`${spec.file} has a column "${String(fileNameColumn)}". Give fileNameColumn another name`);

  if (format.holds === 'records' && !run.spec.sourceTransformers?.length)
    requireStated(
      stated.filter((name) => name !== fileNameColumn),
      headings,
      spec,
    );

  async function* pagesOf(part: Part, names: readonly string[]): AsyncGenerator<SourceRow[]> {
    const lacking = names.filter((name) => !part.has.has(name));
    const own = names.filter((name) => part.has.has(name));
    for await (const page of (await part.open()).pages(own, batchSize)) {
      for (const { row } of page) {
        for (const name of lacking) row.set(name, isSparse ? MISSING : null);
        if (fileNameColumn !== undefined) row.set(fileNameColumn, part.name);
      }
      yield page;
    }
  }

  return {
    headings: fileNameColumn === undefined ? headings : [...headings, { name: fileNameColumn, type: 'string' }],
    ...(format.holds === 'table' && { editedFile: spec.file, readNumber: numberReader(spec, hasDecimalPoints) }),
    hasPlainText: isSparse,
    hasUnknownColumns,
    isSparse,
    async *pages(wanted, options) {
      const names = headings.map(({ name }) => name).filter((name) => wanted?.has(name) ?? true);
      const required = names.filter((name) => !optionalColumns.includes(name));
      for (const part of parts) {
        if (isSparse) requireSameKeys(part, required, names);
        else requireColumns(part, required, parts);
      }
      const total = parts.reduce((sum, { rows = NaN }) => sum + rows, 0);
      if (!Number.isNaN(total)) options?.onTotal?.(total);
      for (const part of parts) yield* pagesOf(part, names);
      await set.requireUnchanged();
    },
  };
}

/** Only a lone file is kept open, as a workbook is held in memory. */
async function describeFiles(
  run: FileReader,
  files: readonly FoundFile[],
): Promise<{ parts: Part[]; headings: Heading[]; hasDecimalPoints: boolean }> {
  const merged = new MergedHeadings();
  const parts: Part[] = [];
  const huge = new Set<string>();
  let hasDecimalPoints = true;
  for (const file of files) {
    run.progress?.(`looking at ${file.spec.file}`);
    const opened = await openOne(run, file);
    const { headings: own, rows, withHugeIntegers } = await opened.describe();
    const respelled = formatOf(file.spec).holds === 'table' ? merged.respellings(own) : new Map<string, string>();
    const headings = own.map((heading) => ({ ...heading, name: respelled.get(heading.name) ?? heading.name }));
    merged.add(headings);
    for (const name of withHugeIntegers ?? []) huge.add(name);
    hasDecimalPoints &&= opened.hasDecimalPoints === true;
    const has = new Set(headings.map(({ name }) => name));
    parts.push({
      name: file.spec.file,
      has,
      rows,
      open: opener(run, file, respelled, files.length === 1 ? opened : undefined),
    });
  }
  const { target = {} } = run.spec;
  const createsTable = 'create' in target && target.create === true;
  const headings = merged.all.map((one) =>
    createsTable && isJson(files) ? withRoomForNumbers(one, huge.has(one.name)) : one,
  );
  return { parts, headings, hasDecimalPoints };
}

function isJson([first]: readonly FoundFile[]): boolean {
  const format = first && formatOf(first.spec);
  return format?.holds === 'records' && format.isSparse;
}

/** A function of its own, as a closure in the loop would hold on to each file that was opened there. */
function opener(
  run: FileReader,
  file: FoundFile,
  respelled: ReadonlyMap<string, string>,
  kept: SourceFile | undefined,
): Part['open'] {
  return async () => kept ?? openOne(run, file, respelled);
}

async function openOne(run: FileReader, file: FoundFile, respelled?: ReadonlyMap<string, string>): Promise<SourceFile> {
  const format = formatOf(file.spec);
  if (format.holds === 'records') return (await LOADERS[format.name]()).open(file, () => run.progress?.());
  return openTableSource(format, file, run.spec, (heading) => respelled?.get(heading) ?? heading);
}

/** Nulls in place of a column that was renamed or left out would overwrite the target's values. */
function requireColumns({ name, has }: Part, columns: readonly string[], parts: readonly Part[]): void {
  const lacking = columns.find((column) => !has.has(column));
  if (lacking === undefined) return;
  const other = parts.find((part) => part.has.has(lacking));
  throw new Error(
    `${name} has no column "${lacking}", which ${String(other?.name)} has. ` +
      'To read it as null there, list it in source.optionalColumns',
  );
}

/** Records may lack a key, but a file that has it only in another spelling has renamed it. */
function requireSameKeys({ name, has }: Part, columns: readonly string[], read: readonly string[]): void {
  const lacking = columns.filter((column) => !has.has(column));
  if (!lacking.length) return;
  const isRead = new Set(read);
  const unread = new Map([...has].filter((key) => !isRead.has(key)).map((key) => [looseName(key), key]));
  for (const column of lacking) {
    const other = unread.get(looseName(column));
    if (other !== undefined)
      throw new Error(
        `${name} has no key "${column}", but has "${other}". ` +
          `If the two are not the same, list "${column}" in source.optionalColumns`,
      );
  }
}

function requireStated(stated: readonly string[], headings: readonly Heading[], { file }: FileSpec): void {
  const names = new Set(headings.map(({ name }) => name));
  const unknown = stated.find((name) => !names.has(name));
  if (unknown === undefined) return;
  const fault = noSuchColumn(unknown, names).replace(/[^?]$/, '$&.');
  throw new Error(`${file}: ${fault} If it is only absent this time, list it in source.optionalColumns`);
}
