import Big from 'big.js';
import { readsAsNumber } from '../../rows/convert.ts';
import { toDatetime } from '../../rows/dates.ts';
import { isBinary, type Column } from '../columns.ts';
import type { Cursor, Reading } from '../dialect.ts';
import { limit, repeated } from '../fragments.ts';
import { numberLiteral } from '../syntax.ts';
import { shortestFloat } from '../spelling.ts';
import { lacksUnicode, markedLookalike, twinCodes } from './codes.ts';
import { describeQuery } from './query-types.ts';
import { isSpatial, utcOffsetOf } from './types.ts';
import { syntax } from './syntax.ts';

const asText = (sql: string): string => `CAST(${sql} AS CHAR CHARACTER SET utf8mb4)`;
const TEXT: Column = { name: '', type: 'text', native: 'text' };

/** The instant that a TIMESTAMP stores. Its text in the session's zone is the same for two instants each autumn. */
function inUtc(sql: string): string {
  return `TIMESTAMP'1970-01-01 00:00:00' + INTERVAL UNIX_TIMESTAMP(${sql}) SECOND`;
}

export function exact(sql: string, column: Column): string {
  const marked = markedLookalike(sql, column);
  return marked ? asText(`COALESCE(${marked}, ${valueText(sql, column)})`) : valueText(sql, column);
}

function valueText(sql: string, column: Column): string {
  if (isBinary(column)) return `HEX(${sql})`;
  if (isSpatial(column)) {
    const wkt = `ST_AsText(${sql})`;
    return asText(`IF(ST_SRID(${sql}), CONCAT('SRID=', ST_SRID(${sql}), ';', ${wkt}), ${wkt})`);
  }
  switch (column.native) {
    case 'bit':
    case 'year':
      return asText(`${sql} + 0`);
    // As text a FLOAT has six digits.
    case 'float':
    case 'double':
      return asText(`${sql} + 0e0`);
    case 'timestamp':
      return `IF(${sql} + 0, ${asText(inUtc(sql))}, ${asText(sql)})`;
    // One sql_mode pads it.
    case 'char':
      return asText(`RTRIM(${sql})`);
    default:
      return asText(sql);
  }
}

export function asJson(sql: string): string {
  return asText(`JSON_OBJECT('v', ${sql})`);
}

function cursor(sql: string, column: Column): Cursor | undefined {
  const by = (operand: string, remembered: string, toLiteral: Cursor['literal']): Cursor => ({
    selected: { sql: remembered, column: TEXT },
    operand,
    literal: toLiteral,
  });
  const { native = '', collation } = column;
  // These are sorted as numbers, and compared with text as text.
  if (/^(enum|set|bit|year)$/.test(native))
    return by(`CAST(${sql} AS UNSIGNED)`, `CAST(${sql} AS UNSIGNED)`, numberLiteral);
  if (/^(float|double)$/.test(native))
    return by(`${sql} + 0e0`, `${sql} + 0e0`, (text) => numberLiteral(Number(text).toExponential()));
  if (native === 'timestamp' && utcOffsetOf(column) !== 0)
    return by(`UNIX_TIMESTAMP(${sql})`, `UNIX_TIMESTAMP(${sql})`, numberLiteral);
  if (isBinary(column) || isSpatial(column)) return by(sql, `HEX(${sql})`, (hex) => `X'${hex}'`);
  // Its own bytes, as not every character set comes back whole from Unicode.
  const [characterSet] = collation?.split('_') ?? [];
  return characterSet ? by(sql, `HEX(${sql})`, (hex) => `_${characterSet} X'${hex}'`) : undefined;
}

/** A FLOAT is read with the digits of a DOUBLE. Any other number stays as it is, or it would be rounded. */
function shortened(text: string): string {
  const stored = Math.fround(Number(text));
  return Number.isFinite(stored) && readsAsNumber(text) && new Big(text).eq(stored)
    ? String(shortestFloat(stored))
    : text;
}

export const reading: Reading = {
  exact,
  twinCodes,
  lacksUnicode,
  cursor,
  describeQuery,
  asJson,
  bytesInJson: /^base64:type\d+:/,
  normalize: ({ native }) => (native === 'float' ? shortened : undefined),
  bytes: (sql, column) => `OCTET_LENGTH(${sql})${isBinary(column) || isSpatial(column) ? ' * 2' : ''}`,
  longestValue: '@@max_allowed_packet',
  hash(values) {
    const parts = values.map(({ sql, column }) => `IFNULL(CRC32(${exact(sql, column)}), -1)`);
    return `CAST(CONV(LEFT(MD5(CONCAT_WS(',', ${parts.join(', ')})), 8), 16, 10) AS UNSIGNED)`;
  },
  comparesRows: false,
  page: limit,
  series: (count) => `(${repeated(count, 'SELECT 1', ' UNION ALL ')}) s`,
  keepOrder: 'LIMIT 18446744073709551615',
  breaksTies: () => true,

  // Where the zone's offset changes, a time can be sent back only as the local time that it was given as.
  asDefault: (sql, column) =>
    column.native === 'timestamp' && utcOffsetOf(column) === undefined ? { sql, column: TEXT } : undefined,

  longQueries: {
    find: (beginning, seconds) =>
      `SELECT ID AS id FROM information_schema.PROCESSLIST WHERE DB = DATABASE() ` +
      `AND LOCATE(${syntax.text(beginning)}, INFO) = 1 AND TIME >= ${Math.floor(seconds)}`,
    manualStep: (id) => `KILL QUERY ${id}`,
  },

  comparison(sql, column, text) {
    if (isBinary(column)) {
      const bytesOrText = (value: string): string =>
        /^\\x[\da-f]*$/i.test(value) ? `X'${value.slice(2)}'` : text(value);
      return { operand: sql, literal: bytesOrText };
    }
    if (column.native !== 'timestamp') return undefined;
    const operand = utcOffsetOf(column) === 0 ? sql : `IF(${sql} + 0, ${inUtc(sql)}, ${sql})`;
    const moment = (value: string): string => (/[Z+]|:.*-/i.test(value) ? toDatetime(value).slice(0, -1) : value);
    return { operand, literal: (value) => text(moment(value)) };
  },
};
