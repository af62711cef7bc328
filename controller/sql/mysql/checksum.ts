import { HASH_DIGITS, holdsWholeNumbers, POSITION_BYTES, type Checksums } from '../checksum.ts';
import type { Selected } from '../dialect.ts';
import { lacksUnicode } from './codes.ts';
import { asJson, exact } from './reading.ts';

/** A search by halves. A comparison with null is never true, and so that ends in the first range. */
function rangeOf(position: string, bounds: readonly string[], below = 0): string {
  if (!bounds.length) return String(below);
  const middle = Math.floor(bounds.length / 2);
  const upper = rangeOf(position, bounds.slice(middle + 1), below + middle + 1);
  return `IF(${position}>=${String(bounds[middle])},${upper},${rangeOf(position, bounds.slice(0, middle), below)})`;
}

/** Null for a text that is too long for the server, or has a code that Unicode lacks. Neither may pass for another value. */
function escaped({ sql, column, json }: Selected): string {
  const text = `REPLACE(REPLACE(${json ? asJson(sql) : exact(sql, column)}, '~', '~t'), '|', '~b')`;
  if (json) return text;
  const isLost = lacksUnicode(column)?.(sql);
  return `IF(${sql} <=> NULL, '~', ${isLost ? `IF(${isLost}, NULL, ${text})` : text})`;
}

export const checksums: Checksums = {
  orderOf(column) {
    if (holdsWholeNumbers(column)) return 'number';
    return /^((var)?char|\w*text|uuid)$/.test(column.native ?? '') ? 'text' : undefined;
  },

  textPosition: (sql, column) => `LEFT(CAST(RTRIM(${exact(sql, column)}) AS BINARY), ${POSITION_BYTES})`,
  bytes: (hex) => `X'${hex}'`,
  rangeOf: (position, bounds) => rangeOf(position, bounds),

  sums(values, rest, { salt, range }) {
    const text = `CONCAT('${salt}', ${values.map((value) => `'|', ${escaped(value)}`).join(', ')})`;
    const hash = `CAST(CONV(LEFT(SHA2(${text}, 256), ${HASH_DIGITS}), 16, 10) AS UNSIGNED)`;
    // A row that cannot be hashed still changes the sum.
    const rows = `SELECT ${range} AS r, IFNULL(${hash}, 1) AS h FROM ${rest}`;
    return `SELECT r, CAST(SUM(h) AS CHAR) AS s FROM (${rows}) hashed GROUP BY r`;
  },
};
