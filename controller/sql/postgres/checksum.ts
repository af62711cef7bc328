import { HASH_DIGITS, holdsWholeNumbers, POSITION_BYTES, type Checksums } from '../checksum.ts';
import { exact, withOutputSettings } from './reading.ts';
import { syntax } from './syntax.ts';

export const checksums: Checksums = {
  orderOf(column) {
    if (holdsWholeNumbers(column)) return 'number';
    return /^(text|character|character varying|citext|uuid)$/.test(column.native ?? '') ? 'text' : undefined;
  },

  textPosition: (sql, column) => `substr(convert_to(rtrim(${exact(sql, column)}), 'UTF8'), 1, ${POSITION_BYTES})`,
  bytes: (hex) => syntax.text(`\\x${hex}`),

  // A CASE with so many branches would be compiled to machine code, which takes longer than the query.
  rangeOf(position, bounds, order) {
    const type = order === 'number' ? 'numeric' : 'bytea';
    return `coalesce(width_bucket(${position}::${type}, ARRAY[${bounds.join()}]::${type}[]), 0)`;
  },

  sums(values, rest, { salt, range }) {
    const listed = withOutputSettings(values, rest, [`${range} AS r`], (text) => {
      const digits = `encode(sha256(convert_to('${salt}|' || ${text}, 'UTF8')), 'hex')`;
      const sum = `sum(('x' || left(${digits}, ${HASH_DIGITS}))::bit(${HASH_DIGITS * 4})::bigint)`;
      return `ARRAY(SELECT r || ' ' || ${sum} FROM p GROUP BY r)`;
    });
    return `SELECT split_part(one, ' ', 1) AS r, split_part(one, ' ', 2) AS s FROM (${listed} OFFSET 0) sums, unnest(page) one`;
  },
};
