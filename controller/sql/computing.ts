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
  /** A member of JSON as a filter compares it. Absent where Meadow's filters have no JSON instructions. */
  jsonMember?: (sql: string, keys: readonly string[]) => string;
  /** Text that is the same for all texts that a collation takes as equal. Absent where a join matches identical text. */
  collationKey?: (sql: string, collation: string) => string;
  /** Whether a column can hold any value, bytes included, whatever its type. */
  hasUntypedColumns?: boolean;
  /** Whether a CHAR column drops the spaces at the end of its text. */
  trimsChar?: boolean;
  /** Whether the beacon's driver gives a bigint as a float, unless it is selected as text. */
  roundsBigints?: boolean;
  /** Whether the beacon's driver binds every number as a float, so that a text column stores 5 as "5.0". */
  bindsNumbersAsFloats?: boolean;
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
  /** Whether a binary column reads `\x` and hexadecimal digits as bytes. */
  takesBytesAsText?: boolean;
  /** Whether a date and time must come without the T and the Z of ISO 8601. */
  refusesIsoDates?: boolean;
  /** A condition that holds when the session's settings let it change a value without an error. */
  isLax?: string;
  /** A condition that holds when it would read an instant in another zone than UTC. */
  isNotInUtc?: string;
}

/** For asking `Reading` about an expression that gives text. */
export const TEXT_COLUMN: Column = { name: '', type: 'text', native: 'text' };

export const jsonPath = (keys: readonly string[]): string =>
  `'$${keys.map((key) => (/^\d+$/.test(key) ? `[${key}]` : `.${key}`)).join('')}'`;
