import type { Column } from './columns.ts';
import type { Kind, TypeNames } from './storage.ts';

/** An SQL expression, and what it gives. */
export interface Value {
  sql: string;
  kind: Kind;
}

type Form = (sql: string) => string;
type Forms = Partial<Record<Kind, Form>>;

/** The SQL with which an Operation's graph reads from a database and computes in it. */
export interface Computing {
  types: TypeNames;
  /** A column as a value to compute with. An instant is in UTC. */
  operand: Forms;
  /**
   * An operand in a form that the beacon's driver and JSON leave whole. A date is ISO 8601 text, with three digits of a
   * second or as many more as it has, and bytes are hexadecimal text. Kinds that are absent come through as they are.
   */
  exact: Forms;
  /** A condition, always true, that keeps a session's settings from changing the text of floats and compound values. */
  styles?: string;
  text: Form;
  /** A number as text, without zeros at the end of its fraction. */
  digits: (value: Value) => string;
  /** Text that compares by its bytes. */
  bytewise: Form;
  byteLength: Form;
  concat: (left: string, right: string) => string;
  left: (sql: string, characters: number) => string;
  floor: Form;
  day: Form;
  /** A number as SUM and AVG should take it, where they would lose digits of it or refuse it. */
  summand?: Forms;
  /** Where AVG alone keeps few places. */
  mean?: (value: Value) => string;
  /** Follows ORDER BY. */
  limit: (rows: number) => string;
  /** The JSON text at a path of keys, or null. With no keys, all of it. */
  jsonAt: (value: Value, keys: readonly string[]) => string;
  /** Keys are given as literals. */
  jsonObject: (members: readonly (readonly [key: string, sql: string])[]) => string;
  /** Absent where a databeacon does not write values as they are given. */
  target?: ComputingTarget;
}

export interface ComputingTarget {
  /** Where its tables are listed in information_schema. Absent if a column's type puts no limit on its values. */
  currentSchema?: string;
  /** A class of the characters that are doubled in a literal. */
  doubled: string;
  /**
   * A query with one row for each text that the column tells apart, of those in a JSON array. `none` selects the column
   * from no row, and `array` goes between single quotes.
   */
  distinctIn: (column: Column | undefined, none: string, array: string) => string;
}

export const jsonPath = (keys: readonly string[]): string =>
  `'$${keys.map((key) => (/^\d+$/.test(key) ? `[${key}]` : `.${key}`)).join('')}'`;
