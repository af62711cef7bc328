import type { ExactColumn } from '../mesh/table-shape.ts';
import type { FieldType } from '../rows/convert.ts';
import type { Row, Value } from '../rows/value.ts';

export interface Heading extends Pick<ExactColumn, 'name' | 'precision' | 'scale'> {
  /** Files and queries have none. */
  type?: FieldType;
}

export interface ReadRow {
  row: Row;
  /** Where it is, in a file. */
  place?: string;
  /** By column, why a cell has no value that can be used. It is null in `row`, and rejects the row if it is read. */
  faults?: ReadonlyMap<string, string>;
}

export interface Readable {
  headings: readonly Heading[];
  /**
   * Where numbers are text as a person typed it: gives such text as a plain number, and other text as it is. Throws a
   * `BadValue` for text that could mean two numbers.
   */
  readNumber?: (text: string) => string;
  /** Rows have at least the `wanted` columns, and by default all. Each call reads afresh. */
  pages(wanted?: ReadonlySet<string>): AsyncIterable<ReadRow[]>;
}

export function rowOf(names: readonly string[], values: readonly Value[]): Row {
  const row: Row = new Map();
  names.forEach((name, index) => row.set(name, values[index] ?? null));
  return row;
}
