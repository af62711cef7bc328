import type { Cell } from '../rows/convert.ts';
import type { Row, Value } from '../rows/value.ts';
import type { Column } from '../sql/columns.ts';
import type { Column as PublicColumn } from './modules/contract.ts';
import type { Summable, SummedLines } from './summing.ts';

/** Those of queries, and of files that people type, have no type. */
export interface Heading extends PublicColumn {
  /** Where a database says what the column can hold. */
  declared?: {
    column: Column;
    engine: string;
    /** Whether that goes only by the values that it has just now, as in a collection. */
    isInferred?: boolean;
  };
}

/** Each is for a database, and a file ignores it. */
export interface ReadOptions {
  /** By column, its values in the rows that are wanted. Other rows may come too. */
  among?: ReadonlyMap<string, readonly Cell[]>;
  /** Whether the read must fail if any row comes or goes meanwhile. */
  steady?: boolean;
  /** Whether the reader is likely to stop after the first rows. */
  isSample?: boolean;
  /** The columns of a query that are wanted as the database's own text, where they would be lists or structs. */
  asText?: ReadonlySet<string>;
  /** The columns in which a lookalike is a `BadValue`. See `sql/lookalikes.ts`. */
  strict?: ReadonlySet<string> | undefined;
  /** Is told how many rows are to come, where the read finds that out anyway. */
  onTotal?: (rows: number) => void;
}

export interface SourceRow {
  row: Row;
  /** Where it is, in a file. */
  place?: string;
  /** By column, why a cell has no value that can be used. It is null in `row`, and rejects the row if it is read. */
  faults?: ReadonlyMap<string, string>;
}

export interface Source {
  headings: readonly Heading[];
  /** Whether it may have any other columns too, as only its rows would tell, and it has none. */
  hasUnknownColumns?: boolean;
  /** Whether it has columns that its user may not read, and that are not among the headings. */
  hasHiddenColumns?: () => Promise<boolean>;
  /** Whether only its first rows were read, for a preview, so that later ones may have more columns. */
  isCutShort?: boolean;
  /** Whether it has a column only while some row has that key. */
  isSparse?: boolean;
  /** The name of a source that people type and save, so that its headings vary and its numbers are text. */
  editedFile?: string;
  /** Whether a list or a struct always comes as one, so that text is never the JSON of another value. */
  hasPlainText?: boolean;
  /** Whether its values have their BSON types, which `declared` only sums up. */
  holdsBson?: boolean;
  /** Whether it reads all rows whatever `ReadOptions.among` says. */
  ignoresAmong?: boolean;
  /** Present for a table or a collection. */
  columns?: readonly Column[];
  /** The sets of columns that are never null, and that no two rows have alike. */
  uniqueKeys?: readonly (readonly string[])[];
  /** Of a table that a worker opens: the same under any Connection. */
  identity?: string | undefined;
  /** Whether every read sees the rows as they were at one moment. */
  isSnapshot?: boolean;
  /** Of the key with which its columns are hashed. Under another, the same rows are read as other values. */
  maskFingerprint?: string | undefined;
  /**
   * Where numbers are text as a person typed it: gives such text as a plain number, and other text as it is. Throws a
   * `BadValue` for text that could mean two numbers.
   */
  readNumber?: (text: string) => string;
  /** About how many rows a read gives. It is asked only once a read has proved long, and while that goes on. */
  estimateRows?: (() => Promise<number | undefined>) | undefined;
  /** Rows have at least the `wanted` columns, and by default all. Each call reads afresh. */
  pages(wanted?: ReadonlySet<string>, options?: ReadOptions): AsyncIterable<SourceRow[]>;
  /** The same rows with no object for each, as the database's own text of these columns. See `rows/lines.ts`. */
  lines?(columns: readonly string[]): AsyncIterable<string[]>;
  summedLines?: ((columns: readonly string[]) => SummedLines | undefined) | undefined;
  summable?: Summable<SourceRow> | undefined;
}

export function rowOf(names: readonly string[], values: readonly Value[]): Row {
  const row: Row = new Map();
  names.forEach((name, index) => row.set(name, values[index] ?? null));
  return row;
}

/** What was read is not what the database held at any one moment. Reading again may succeed. */
export class RowsChanged extends Error {}
