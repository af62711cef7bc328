// What users import as `meshops/connector`. The build ships this file as it is, so it has only types, and no imports.

export type FieldType =
  'string' | 'text' | 'integer' | 'bigint' | 'decimal' | 'boolean' | 'date' | 'datetime' | 'time' | 'json';

export interface Column {
  name: string;
  /** The type of its values, where that is known. */
  type?: FieldType;
}

/** A column that a Mapping writes. */
export interface Field extends Column {
  type: FieldType;
  /** Whether it is part of the key that tells rows apart. */
  key: boolean;
}

/** Values by column: null, text, numbers, BigInts, booleans, Dates, bytes, and lists and objects of these. */
export type Row = Record<string, unknown>;

/** Rows one by one, or in pages. The next is asked for only when there is room for it. */
export type Rows = AsyncIterable<object | readonly object[]> | Iterable<object | readonly object[]>;

export interface Update {
  /** The row as `read` gave it. */
  old: Row;
  /** Only the columns to set. */
  changed: Row;
  /** `old` with those changes. */
  row: Row;
}

export interface Context<Options = Record<string, unknown>> {
  /** The manifest's `options`, with the value of each secret in the place of its reference. */
  readonly options: Options;
  readonly side: 'source' | 'target';
  /** Whether the run only shows rows or changes. It then calls nothing that writes. */
  readonly dryRun: boolean;
  /** For a target, the columns that the Mapping writes. Empty for a source, and during `describe`. */
  readonly fields: readonly Field[];
  /** States how many rows `read` will give in all. The run fails if it gives fewer than the largest total stated. */
  readonly setTotal: (rows: number) => void;
}

type Awaitable<T> = T | Promise<T>;

/** The default export of a module that is only a source. */
export type Read<Options = Record<string, unknown>> = (context: Context<Options>) => Awaitable<Rows>;

/**
 * The default export of any module. Each function that writes is given one batch at a time, and has stored it when it
 * returns. If it returns a number, that is how many rows it wrote, and the run fails if those are too few.
 */
export interface Connector<Options = Record<string, unknown>> {
  /** Columns that it has even when no row names them, and the types that their values are converted to. */
  describe?(context: Context<Options>): Awaitable<readonly Column[]>;
  /** All rows of a source, or all that a target holds now. */
  read: Read<Options>;
  insert?(rows: Row[], context: Context<Options>): unknown;
  update?(updates: Update[], context: Context<Options>): unknown;
  /** The rows are as `read` gave them. Deletes come after all inserts and updates. */
  delete?(rows: Row[], context: Context<Options>): unknown;
  /** For a target that keeps no write until this is called. It follows the last write of a run that has any. */
  commit?(context: Context<Options>): unknown;
  /** Lets go of connections and timers, also after one of the other functions has thrown. */
  close?(context: Context<Options>): unknown;
}
