import { chunks } from '../../support/collections.ts';
import { HASH_DIGITS, holdsWholeNumbers, POSITION_BYTES, type Checksums } from '../checksum.ts';
import { exact, withOutputSettings } from './reading.ts';
import { syntax } from './syntax.ts';

/** With fewer, a CASE has so many branches that compiling it to machine code takes longer than the query. */
const BOUNDS_IN_A_GROUP = 200;

export const checksums: Checksums = {
  orderOf(column) {
    if (holdsWholeNumbers(column)) return 'number';
    return /^(text|character|character varying|citext|uuid)$/.test(column.native ?? '') ? 'text' : undefined;
  },

  textPosition: (sql, column) => `substr(convert_to(rtrim(${exact(sql, column)}), 'UTF8'), 1, ${POSITION_BYTES})`,
  bytes: (hex) => syntax.text(`\\x${hex}`),

  // `width_bucket` steps through an array of these types, so it finds a group of bounds first, and then looks within that.
  rangeOf(position, bounds, order) {
    const type = order === 'number' ? 'numeric' : 'bytea';
    const among = (some: readonly string[]): string =>
      `width_bucket(${position}::${type}, ARRAY[${some.join()}]::${type}[])`;
    const groups = chunks(bounds, BOUNDS_IN_A_GROUP);
    const branches = groups.map((group, n) => `WHEN ${n + 1} THEN ${n * BOUNDS_IN_A_GROUP} + ${among(group)}`);
    return `CASE ${among(groups.flatMap(([first]) => first ?? []))} ${branches.join(' ')} ELSE 0 END`;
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
