import type { NamedField } from '../graphs/sync-naming.ts';
import type { Cell, FieldType } from '../rows/convert.ts';
import type { Row } from '../rows/value.ts';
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
}

/** Each holds `Pending` as JSON. */
export type Writes = Record<'inserts' | 'updates' | 'deletes', Spool>;

export interface TargetColumn {
  /** A file has none. */
  type?: FieldType;
  /** Gives the spelling in which the target would give the text back. */
  respell?: (cell: string) => Cell;
}

/** A table or a file that rows are written to. */
export interface Target {
  names: readonly string[];
  column(name: string): TargetColumn;
  /** The Mapping's own rows. They have at least the `wanted` columns, and by default all. */
  pages(wanted?: ReadonlySet<string>): AsyncIterable<TargetRow[]>;
  /** The cells that store a row, or the part of one that changes. Throws a `BadValue` for what would not be kept as it is. */
  encode(row: Row, id: string | undefined): Cells;
  /** Throws a `BadValue` for a row that cannot be changed or deleted. */
  requireAddressable(id: string): void;
  /** Counts what it does in the run's report. `mayDelete` is asked once the other writes are done. */
  write(writes: Writes, mayDelete: () => boolean): Promise<void>;
}

export interface Field extends NamedField {
  type: FieldType;
}

export function pendingIn(text: string): Pending {
  return JSON.parse(text) as Pending;
}
