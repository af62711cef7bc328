import type { Engine } from '../sessions.ts';

/** Which spellings are the same value, once it is in a column of another type. Text has only one. */
export type Family = 'text' | 'number' | 'float' | 'double' | 'boolean' | 'moment' | 'bytes' | 'address';

/** A column type, its extreme values, and where they cannot arrive. Values are in the server's own input text. */
export interface ColumnType {
  type: string;
  family?: Family;
  /** The first is tame. */
  values: string[];
  /** A `type` in the other engine's table. */
  nearest: string;
  /** More values, which `nearest` cannot hold, and which are rejected there. */
  beyondNearest?: string[];
  /** More values, which are rejected by a table that `create` has already made on that engine. */
  beyondCreated?: Partial<Record<Engine, string[]>>;
  /** The values that the column which a driver makes on the other engine rejects, where not `beyondNearest`. */
  beyondNative?: string[];
  /** Where `plan` blocks a column of this type as a target. */
  blocked?: 'always' | 'in a zone with summer time';
  /**
   * As a primary key: the database refuses it; it needs a prefix length; or `plan` blocks such a target, since a
   * databeacon finds a row by `key = $1`, which the database cannot make sense of.
   */
  key?: 'impossible' | 'by prefix' | 'blocked';
  /** The SQL for a value, where quotes will not do. */
  literal?: (value: string) => string;
  /** The SQL by which the judge reads a column as text, where the plain one loses or adds something. */
  asText?: (column: string) => string;
}

export function valuesOf({ values, beyondNearest = [], beyondCreated = {} }: ColumnType) {
  return [...new Set([...values, ...beyondNearest, ...Object.values(beyondCreated).flat()])];
}

/** All that needs care on the way to a database, in 20 characters or fewer each. */
export const AWKWARD_TEXTS = [
  ...['plain', '', ' ', 'Plain', 'plain ', 'plain\t', 'aa', 'å', 'z', 'ß', 'ss', 'é', 'e\u0301', '02134', '-1', 'NULL'],
  ...[String.raw`O'Brien \ "?" :x $1`, '{~D:a~} a/b?%_#', 'a\r\nb\u001a', '猫👩‍👩‍👧', '😀', '😁', '\ufeff\ufffd', '..'],
];

/** As many bytes as MariaDB's TEXT holds, and one more. */
export const FULL_TEXT = '猫'.repeat(21_845);
export const OVERSIZED_TEXT = `${FULL_TEXT}x`;

export const JSON_TEXTS = [
  ...['{"a": 1}', 'null', '"text"', '[]', '1.50', '12345678901234567890.123456789'],
  String.raw`{"b":1,  "a":[1e30, "\"\\猫😀"], "b":2}`,
];

export const ENUM_LABELS = ['sad', '2', '1', "it's", 'a,b', '猫'];
export const ENUM_LIST = ENUM_LABELS.map((label) => `'${label.replace("'", "''")}'`).join(', ');

export const UUIDS = [
  ...['123e4567-e89b-12d3-a456-426614174000', '00000000-0000-0000-0000-000000000000'],
  // MariaDB sorts these by their last group first.
  ...['00000001-0000-1000-8000-000000000002', '00000002-0000-1000-8000-000000000001'],
  'ffffffff-ffff-ffff-ffff-ffffffffffff',
];

/** The hour that Berlin skips, and both times of the hour that it repeats. */
export const CLOCK_CHANGES = ['2024-03-31 02:30:00', '2024-10-27 00:30:00', '2024-10-27 01:30:00'];

export const FLOATS = ['0.5', '0', '1234567', '51.507351', '16777216', '1.1', '1e-45', '1.17549435e-38'];
export const LARGEST_FLOATS = ['3.4028234663852886e38', '-3.4028234663852886e38'];
export const DOUBLES = [
  ...['0.5', '0', '0.30000000000000004', '1.0000000000000002', '9007199254740992', '1e23', '5e-324'],
  ...['2.2250738585072014e-308', '-1.7976931348623157e308', '1.7976931348623157e308'],
];

export const WIDEST_DECIMAL = `${'9'.repeat(35)}.${'9'.repeat(30)}`;
/** The two largest are the same double. */
export const WIDE_DECIMALS = [
  ...['1.5', '0', `0.${'0'.repeat(29)}1`, `-${WIDEST_DECIMAL}`],
  ...[WIDEST_DECIMAL.replace(/9$/, '8'), WIDEST_DECIMAL],
];

/** The ends of the range, each with its neighbour. */
export function integers(bits: number, sign: 'signed' | 'unsigned' = 'signed') {
  const least = sign === 'signed' ? -(2n ** BigInt(bits - 1)) : 0n;
  const most = least + 2n ** BigInt(bits) - 1n;
  return [...new Set([7n, 0n, least, least + 1n, most - 1n, most])].map(String);
}
