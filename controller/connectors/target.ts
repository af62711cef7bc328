import type { Cell, FieldType } from '../rows/convert.ts';
import type { LineSpool } from '../rows/line-spool.ts';
import type { Batches } from '../rows/lines.ts';
import { packed, unpacked, type PackedCell } from '../rows/packed-cells.ts';
import type { Row, Value } from '../rows/value.ts';
import type { ColumnDesign } from '../sql/native-types.ts';
import { mapValues } from '../support/collections.ts';
import type { Spool } from '../support/spool.ts';
import type { ColumnRules } from './column-values.ts';
import type { Refusal } from './refusals.ts';
import type { Heading } from './source.ts';
import type { Summable, SummedLines } from './summing.ts';
import type { TableDesign } from './table-design.ts';

export interface TargetRow {
  row: Row;
  id: string;
  /** Whether it is soft-deleted. */
  softDeleted: boolean;
}

export type Cells = Record<string, Cell>;

/** One write to come. */
export interface PendingWrite {
  /** The row's key, for messages. */
  key: string;
  /** For an insert, where the Mapping has a key and the target `mayInsertTwice`. */
  fingerprint?: string;
  /** Absent for an insert. */
  id?: string;
  /** Empty for a delete. */
  cells: Cells;
  restore?: boolean;
  /** What the other compared columns hold, which an update must leave as it is. */
  kept?: Cells;
  /** What an update is to set once every insert is done. */
  afterwards?: Cells;
  /** Whether it only prepares or completes another write, and so is not counted. */
  isStep?: boolean;
  /** Why the database did not take it the last time. */
  refusal?: Refusal;
}

/** Each spool holds `PendingWrite`, as `writeText` gives it. */
export interface Writes extends Record<'inserts' | 'updates' | 'deletes', Spool> {
  /** More inserts, as `BulkTarget.encode` gives them. Without a `length`, they are read from the source as they are asked for. */
  insertLines?: Batches & { length?: number };
  /** More updates, as `BulkTarget.encodeUpdate` gives them. */
  updateLines?: LineSpool;
}

export function updatesIn({ updates, updateLines }: Writes): number {
  return updates.length + (updateLines?.length ?? 0);
}

/** What a connector knows of a field that is written. */
export interface TargetField {
  target: string;
  source?: string;
  type?: FieldType;
  key?: boolean;
  /** Whether it is written and never compared. */
  ignore?: boolean;
  readOnly?: boolean;
  /** Whether the column is to hold just the field's value, and is written whenever it does not. */
  isExact?: boolean;
  /** Whether the source no longer has it, so that it is only cleared. */
  isAbsent?: boolean;
  indexed?: boolean;
  /** For a column of a unique index, how many columns that has. */
  keyParts?: number | undefined;
  length?: number;
  precision?: number;
  scale?: number;
  /** The database's column that its values come from as they are. */
  declared?: Heading['declared'];
}

export type TypedField = TargetField & { type: FieldType };

export interface NewColumn {
  field: TargetField;
  storage: ColumnDesign;
}

export type DescribedTarget = TypedTarget | UntypedTarget;

/** One whose columns have types of their own, as a table's do. */
export interface TypedTarget {
  hasTypes: true;
  design: TableDesign;
  /** See `Source`. */
  identity?: string | undefined;
  open(fields: readonly TargetField[], added: readonly NewColumn[]): Target;
  /** The same with every version of a row, each of which can be changed in its place. */
  openWhole?: (fields: readonly TargetField[], added: readonly NewColumn[]) => Target;
}

/** One that takes any column and any value, as a file does. */
export interface UntypedTarget {
  hasTypes: false;
  /** Whether it gives and takes values with their BSON types. */
  holdsBson?: boolean;
  /** Present where a value is stored with its type, as in JSON, and not as text. */
  keptTypes?: KeptTypes;
  /** What earlier runs of a Mapping that copies all fields have written. */
  writtenBefore?: readonly WrittenField[] | undefined;
  open(fields: readonly TypedField[]): Promise<Target>;
}

export interface WrittenField {
  name: string;
  /** Whether the manifest chooses the fields as it did when the source last had this one. */
  isManifestSame: boolean;
}

export interface KeptTypes {
  /** Of the columns that it has already. */
  stored: ReadonlyMap<string, FieldType>;
  /** Whether those columns take values of no other type. */
  areFixed: boolean;
}

/** A table or a file that rows are written to. */
export interface Target {
  names: readonly string[];
  column(name: string): ColumnRules;
  /** Whether it cannot have two rows that are alike in these columns, by its own comparison. */
  isUnique(names: readonly string[]): boolean;
  /** The Mapping's own rows. They have at least the `wanted` columns, and by default all. */
  pages(wanted?: ReadonlySet<string>): AsyncIterable<TargetRow[]>;
  /** The cells that store a row, or the part of one that changes. Throws a `BadValue` for what would not be kept as it is. */
  encode(row: Row, id: string | undefined): Cells;
  /** Throws a `BadValue` for a row that cannot be changed or deleted. */
  requireAddressable(id: string): void;
  /**
   * Counts what it does in the run's report. A target in a transaction only takes the writes on: `Sessions.flush` carries
   * them out, together with those for its other tables, and nobody sees them before `Sessions.commit`.
   */
  write(writes: Writes): Promise<void>;
  bulk?: BulkTarget;
  incremental?: IncrementalTarget;
  summable?: Summable<TargetRow> | undefined;
  /** Whether an update makes use of `PendingWrite.kept`. */
  checksKept?: boolean;
  /** Whether an insert makes use of `PendingWrite.fingerprint`. */
  mayInsertTwice?: boolean;
}

/** A target that keeps a cursor with its rows, and can be read in part. */
export interface IncrementalTarget {
  /** The table, and those that its foreign keys refer to, each as `schema.table`. */
  name: string | undefined;
  parents: readonly string[];
  /** Whether a write to any of the run's tables could change any of its rows. */
  mayHaveTriggers: boolean;
  isEmpty(): Promise<boolean>;
  readCursor(resource: string): Promise<string | undefined>;
  saveCursor(resource: string, state: string): void;
  /** From now on it gives only the rows that have one of these values in each of these columns. */
  narrowTo(values: ReadonlyMap<string, ReadonlySet<string>>): void;
}

/** A target that takes and gives rows with no object for each. A line has a cell for each field. See `rows/lines.ts`. */
export interface BulkTarget {
  isEmpty(): Promise<boolean>;
  /** Present where no two of the Mapping's rows can have one key. A line is also its row's id. */
  lines?(): AsyncIterable<string[]>;
  /** The same lines, where they need not all be read. */
  summedLines?(): SummedLines | undefined;
  /** By field, the value in a cell of such a line. */
  decoders: readonly ((text: Cell) => Value)[];
  /** Whether the source's own text for this field is stored as the same value, or else refused. */
  takesAsItIs(field: TargetField): boolean;
  /** The line that inserts these cells. Throws a `BadValue` as `Target.encode` does, but not for those that `areAsRead`,
   * which are the cells of a source's line, still escaped. */
  encode: (cells: readonly Cell[], areAsRead?: readonly boolean[]) => string;
  /** Whether `encode` adds cells of its own, so that the source's line alone is no insert. */
  addsCells: boolean;
  /** The line that gives the row of this line these cells, by the positions of their fields. It throws as `encode` does. */
  encodeUpdate?: ((line: string, cells: ReadonlyMap<number, Cell>) => string) | undefined;
}

type PackedWrite = Omit<PendingWrite, 'id' | 'cells'> & { id?: PackedCell; cells: Record<string, PackedCell> };

export function writeText(write: PendingWrite): string {
  const copy: PackedWrite = { ...write };
  if (write.id !== undefined) copy.id = packed(write.id);
  copy.cells = mapValues(write.cells, packed);
  return JSON.stringify(copy);
}

export function parseWrite(text: string): PendingWrite {
  const write = JSON.parse(text) as PackedWrite;
  if (write.id !== undefined) write.id = unpacked(write.id);
  write.cells = mapValues(write.cells, unpacked);
  return write as PendingWrite;
}
