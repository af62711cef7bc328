import { HASH_DIGITS } from '../checksum.ts';
import type { Selected } from '../dialect.ts';
import type { LineSums } from '../driver.ts';
import { fitsUnicode, twinCodes } from './codes.ts';
import { alone, escaped, isShort } from './select-list.ts';
import { isSpatial } from './types.ts';

/** Arguments for CONCAT, which no other value gives. A length is far cheaper than escapes. */
function framed(value: Selected): string {
  if (isShort(value.column)) return `IFNULL(${escaped(value)}, 'n'), ','`;
  return `IFNULL(OCTET_LENGTH(${alone(value)}), 'n'), ':', IFNULL(${alone(value)}, 'n')`;
}

export const lineSums: LineSums = {
  // Their text can be too long for the server, and would then pass for null; or be the same for different codes.
  canSum: (column) => !isSpatial(column) && column.native !== 'json' && fitsUnicode(column) && !twinCodes(column),

  statement(values, rest, { key, rows, salt }) {
    // After a binary string, each value stays in its own character set. A row over `max_allowed_packet` gives null.
    const bytes = `CONCAT(CAST('${salt}' AS BINARY), ${values.map(framed).join(', ')})`;
    const hash = `CAST(CONV(LEFT(SHA2(${bytes}, 256), ${HASH_DIGITS}), 16, 10) AS UNSIGNED)`;
    return `SELECT COUNT(*) AS found, CAST(MAX(k) AS CHAR) AS last, IF(COUNT(h) = COUNT(*), CAST(IFNULL(SUM(h), 0) AS CHAR), NULL) AS total
      FROM (SELECT ${key} AS k, ${hash} AS h FROM ${rest} LIMIT ${rows}) hashed`;
  },
};
