import type { NamedField } from '../graphs/sync-naming.ts';
import type { Refusal } from '../mesh/refusals.ts';
import type { Cell, FieldType } from '../rows/convert.ts';
import type { Row } from '../rows/value.ts';
import type { ColumnRules } from './column-values.ts';
import type { Spool } from './spool.ts';

export interface TargetRow {
  row: Row;
  id: string;
  /** Whether it is soft-deleted. */
  buried: boolean;
}

export type Cells = Record<string, Cell>;

/** One write to come. */
export interface Pending {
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

/** Each holds `Pending` as JSON. */
export type Writes = Record<'inserts' | 'updates' | 'deletes', Spool>;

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

export interface Field extends NamedField {
  type: FieldType;
}

export function pendingIn(text: string): Pending {
  return JSON.parse(text) as Pending;
}
