import { hash } from 'node:crypto';
import type { Column } from './columns.ts';
import type { RawRow, Selected } from './dialect.ts';

/** How keys are put in an order on which every database and the worker agree, whatever their collations. */
export type KeyOrder = 'number' | 'text';

/**
 * A key's place in that order. For a number, its value. For text, the hex digits of the first bytes of its UTF-8, without
 * the spaces at its end. A null key stands with the lowest.
 */
export type Position = bigint | string;

export const POSITION_BYTES = 128;
/** Of a row's SHA-256, in hex. So many fit a signed 64-bit number. */
export const HASH_DIGITS = 15;

/** How a database sums rows. Hashes are added, and so no two cancel each other as they would under XOR. */
export interface Checksums {
  /** Undefined for a column by which rows cannot be put in ranges. */
  orderOf: (column: Column) => KeyOrder | undefined;
  /** The position of a value of a text column. */
  textPosition: (sql: string, column: Column) => string;
  bytes: (hex: string) => string;
  /** How many of the ascending `bounds` are at or below the position. 0 for null. */
  rangeOf: (position: string, bounds: readonly string[], order: KeyOrder) => string;
  /** Selects each `r` that `range` gives for a row, with `s`, the sum of those rows' `rowHash`. `rest` follows FROM. */
  sums: (values: readonly Selected[], rest: string, how: { salt: string; range: string }) => string;
}

/** With a salt that is not known beforehand, nobody can prepare two values with one hash. */
export function textHash(salt: string, text: string): bigint {
  return BigInt(`0x${hash('sha256', salt + text).slice(0, HASH_DIGITS)}`);
}

/** Of the texts that a read gave. A bar ends a value, a tilde alone is null, and within a value both are escaped. */
export function rowHash(salt: string, row: RawRow): bigint {
  const escaped = row.map((text) =>
    typeof text === 'string' ? text.replaceAll('~', '~t').replaceAll('|', '~b') : '~',
  );
  return textHash(salt, `|${escaped.join('|')}`);
}

export function holdsWholeNumbers({ type, native = '', scale, precision = Infinity }: Column): boolean {
  if (type === 'decimal') return /^(decimal|numeric)$/.test(native) && scale === 0 && precision <= 65;
  return (type === 'integer' || type === 'bigint') && native.includes('int');
}
