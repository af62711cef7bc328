import type { Cell } from '../../rows/convert.ts';
import { LineSpool } from '../../rows/line-spool.ts';
import { cellsOfLine, mixedLineOf } from '../../rows/lines.ts';
import { messageOf } from '../../support/redact.ts';
import type { ConnectorRun } from '../connector.ts';
import { givesCells } from '../driver/as-it-is.ts';
import { parseWrite, type BulkTarget, type Cells, type Target, type TypedField, type Writes } from '../target.ts';
import { formatOf } from './formats.ts';
import { setMember } from './records.ts';
import { replaceFile } from './replace.ts';
import type { FileTargetSpec } from './spec.ts';
import { requireWholeCharacters } from './text.ts';
import type { FoundFile } from './version.ts';

/** A run's writes, as a file needs them that is written afresh from its first row to its last. */
export interface Edits {
  isDeleted(id: number): boolean;
  /** The cells that change, if any do. */
  updateOf(id: number): Cells | undefined;
  /** Some at a time. */
  inserts(): Iterable<Cells[]>;
  /** The same, with a cell for each of these columns: undefined where a row has none. */
  insertsIn(columns: readonly string[]): Iterable<(Cell | undefined)[][]>;
  updates(): Iterable<Cells>;
}

/** What differs by format. A row's id is a number. */
export interface FileContents extends Pick<Target, 'names' | 'column' | 'pages' | 'encode'> {
  /** What `encode` would check of a new file's row, which has a cell for each field. */
  requireStorable?: (cells: readonly Cell[]) => void;
  /** Whether text and numbers are stored just as they are given, and need no check. */
  takesPlainCells?: boolean;
  /** Makes a new file at `draft` that is this one after the edits. */
  writeDraft: (draft: string, edits: Edits) => Promise<void>;
}

/** A file is compared as a table is, and replaced in one step when something differs. */
export function fileTarget(
  run: ConnectorRun,
  file: FoundFile<FileTargetSpec>,
  fields: readonly TypedField[],
  { writeDraft, requireStorable, takesPlainCells, ...contents }: FileContents,
): Target {
  const { path, version, spec } = file;
  const names = fields.map(({ target }) => target);
  // Only JSON can have no columns. A header with no names would stop the next run.
  const format = formatOf(spec);
  const isToBeMade = !version?.size && (names.length > 0 || (format.holds === 'records' && format.isSparse));
  const encode: Target['encode'] = (row, id) => {
    for (const [name, value] of row) if (typeof value === 'string') requireWholeCharacters(value, name);
    return contents.encode(row, id);
  };
  return {
    ...contents,
    encode,
    isUnique: () => false,
    requireAddressable: () => undefined,
    bulk: version?.size ? undefined : bulkTarget(run, fields, { requireStorable, takesPlainCells }),

    async write(writes) {
      const lines = new LineSpool(run.spool());
      for await (const batch of writes.insertLines ?? []) for (const line of batch) lines.push(line);
      const inserted = writes.inserts.length + lines.length;
      const counts = { inserted, updated: writes.updates.length, deleted: writes.deletes.length };
      if (!isToBeMade && inserted + counts.updated + counts.deleted === 0) return;
      try {
        await replaceFile(path, version, async (draft) => {
          await writeDraft(draft, editsOf(writes, lines, names));
          run.progress();
        });
      } catch (error) {
        const message = messageOf(error);
        throw new Error(message.startsWith(spec.file) ? message : `${spec.file}: ${message}`, { cause: error });
      }
      Object.assign(run.report, counts);
    },
  };
}

/** For a new file, whose rows need no comparing. */
function bulkTarget(
  { spec }: ConnectorRun,
  fields: readonly TypedField[],
  { requireStorable, takesPlainCells = false }: Pick<FileContents, 'requireStorable' | 'takesPlainCells'>,
): BulkTarget | undefined {
  const names = fields.map(({ target }) => target);
  const isDirect = spec.insertionTransformers.length + spec.destinationTransformers.length === 0;
  // In bulk, too many rejected rows are found only after the write, which a file cannot take back.
  if (!isDirect || spec.continueOnError || fields.some(({ readOnly }) => readOnly)) return undefined;
  return {
    isEmpty: () => Promise.resolve(true),
    decoders: [],
    takesAsItIs: ({ declared, type }) => takesPlainCells && !!declared && !!type && givesCells(declared, type),
    addsCells: false,
    encode(cells, areAsRead) {
      cells.forEach((cell, index) => requireWholeCharacters(cell ?? '', names[index]));
      requireStorable?.(cells);
      return mixedLineOf(cells, areAsRead);
    },
  };
}

function editsOf({ inserts, updates, deletes }: Writes, lines: LineSpool, names: readonly string[]): Edits {
  const changed = new Map(Array.from(updates, (text, position) => [Number(parseWrite(text).id), position]));
  const gone = new Set(Array.from(deletes, (text) => Number(parseWrite(text).id)));
  return {
    isDeleted: (id) => gone.has(id),
    updateOf(id) {
      const position = changed.get(id);
      return position === undefined ? undefined : parseWrite(updates.at(position)).cells;
    },
    *inserts() {
      for (const text of inserts) yield [parseWrite(text).cells];
      for (const batch of lines) yield batch.map((line) => named(names, cellsOfLine(line)));
    },
    *insertsIn(columns) {
      for (const text of inserts) yield [cellsIn(columns, parseWrite(text).cells)];
      const positions = columns.map((name) => names.indexOf(name));
      for (const batch of lines) yield batch.map(cellsOfLine).map((cells) => positions.map((at) => cells[at]));
    },
    *updates() {
      for (const text of updates) yield parseWrite(text).cells;
    },
  };
}

export function cellsIn(columns: readonly string[], cells: Cells): (Cell | undefined)[] {
  return columns.map((name) => (Object.hasOwn(cells, name) ? cells[name] : undefined));
}

function named(names: readonly string[], values: readonly Cell[]): Cells {
  const cells: Cells = {};
  names.forEach((name, index) => setMember(cells, name, values[index] ?? null));
  return cells;
}
