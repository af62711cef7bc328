import type { TargetShape } from '../mesh/open-table.ts';
import type { Cell, FieldType } from '../rows/convert.ts';
import type { Row } from '../rows/value.ts';
import type { Column } from '../sql/columns.ts';
import type { Spool } from '../support/spool.ts';
import type { ColumnRules } from './column-values.ts';
import type { Refusal } from './refusals.ts';
import type { Heading } from './source.ts';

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
  /** For an insert, where the Mapping has a key. */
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

/** Each holds `PendingWrite` as JSON. */
export type Writes = Record<'inserts' | 'updates' | 'deletes', Spool>;

/** What a connector knows of a field that is written. */
export interface TargetField {
  target: string;
  source?: string;
  type?: FieldType;
  key?: boolean;
  /** Whether it is written and never compared. */
  ignore?: boolean;
  indexed?: boolean;
  length?: number;
  precision?: number;
  scale?: number;
  /** The database's column that its values come from as they are. */
  declared?: Heading['declared'];
}

export type TypedField = TargetField & { type: FieldType };

/** How a new column is to hold its values. */
export type NewColumnType = Pick<Column, 'type' | 'size'>;

export interface NewColumn {
  field: TargetField;
  storage: NewColumnType;
}

export type DescribedTarget = TypedTarget | UntypedTarget;

/** One whose columns have types of their own, as a table's do. */
export interface TypedTarget {
  hasTypes: true;
  shape: TargetShape;
  /** Whether it is to be given a column for this field. */
  lacks(field: TargetField): boolean;
  /** Its columns, as they will be once it has the new ones. */
  columnsWith(added: readonly NewColumn[]): readonly Column[];
  open(fields: readonly TargetField[], added: readonly NewColumn[]): Target;
}

/** One that takes any column and any value, as a file does. */
export interface UntypedTarget {
  hasTypes: false;
  open(fields: readonly TypedField[]): Promise<Target>;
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
  /** Counts what it does in the run's report. */
  write(writes: Writes): Promise<void>;
}

export function parseWrite(text: string): PendingWrite {
  return JSON.parse(text) as PendingWrite;
}
