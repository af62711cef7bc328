import { show } from '../../rows/value.ts';
import type { Server } from '../catalog-rows.ts';
import { isBinary, type Column, type ColumnType } from '../columns.ts';
import type { Writing } from '../dialect.ts';
import { bareHex, usualUuid, withoutEndSpaces } from '../spelling.ts';
import { isReservedWord } from './reserved-words.ts';
import { isSpatial, labelsOf, utcOffsetOf } from './types.ts';

/** A BIT must be sent as a JSON number. */
const MOST_BITS = 53;
const TEXT_BYTES = 65_535;
const LONG_TEXT_ADVICE =
  'Make it LONGTEXT in the database. If the table is yet to be created, run once with the column in excludeColumns';
const ZERO_IN_DATE = /^\d{4}-(00-\d\d|\d\d-00)/;
const ZERO_MOMENT = '0000-00-00 00:00:00';
const TIMESTAMP_RANGE = { after: '1970-01-01 00:00:00', before: '2038-01-19 03:14:08' };
const LONGEST_TIME_HOURS = 838;

/** By character set, a character that it lacks. MySQL's latin1 is Windows-1252. */
const FOREIGN_CHARACTER: Record<string, RegExp> = {
  ascii: /\P{ASCII}/u,
  latin1: /[^\p{ASCII}\xa0-\xff\x81\x8d\x8f\x90\x9d€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]/u,
  utf8mb3: /[\u{10000}-\u{10ffff}]/u,
  utf8: /[\u{10000}-\u{10ffff}]/u,
  ucs2: /[\u{10000}-\u{10ffff}]/u,
};

const CREATED: Partial<Record<ColumnType, string>> = {
  string: 'char',
  integer: 'int',
  bigint: 'decimal',
  decimal: 'decimal',
  boolean: 'tinyint',
  datetime: 'datetime',
};

function whyUnfit(cell: string, column: Column): string | undefined {
  const { native = '', collation = '', bytes } = column;
  const [characterSet = ''] = collation.split('_');
  const foreign = FOREIGN_CHARACTER[characterSet]?.exec(cell);
  if (foreign) return `${show(cell)} holds ${foreign[0]}, which the column's character set ${characterSet} lacks`;
  const size = characterSet.startsWith('utf8') ? Buffer.byteLength(cell) : cell.length;
  if (native.endsWith('text') && size > Number(bytes))
    return `${show(cell)} is over the ${String(bytes)} bytes that the column holds. ${LONG_TEXT_ADVICE}`;
  if (native === 'enum' || native === 'set') {
    const labels = labelsOf(column);
    const members = native === 'enum' ? [cell] : cell.split(',').filter(Boolean);
    const stranger = members.find((member) => labels && !labels.includes(member));
    return stranger === undefined ? undefined : `${show(stranger)} is not one of the column's values`;
  }
  return isInRange(cell, column) ? undefined : `${cell} is out of the range of ${native}`;
}

function isInRange(cell: string, { native, type, unsigned }: Column): boolean {
  if (native === 'year') return cell === '0' || (Number(cell) >= 1901 && Number(cell) <= 2155);
  if (native === 'time') return Math.abs(parseInt(cell)) <= LONGEST_TIME_HOURS;
  const moment = cell.replace('Z', '');
  if (native === 'timestamp')
    return cell === ZERO_MOMENT || (moment > TIMESTAMP_RANGE.after && moment < TIMESTAMP_RANGE.before);
  return !(type === 'decimal' && unsigned && Number(cell) < 0);
}

export function inSessionZone(cell: string, offset: number): string {
  const [whole = '', fraction] = cell.replace('Z', '').split('.');
  if (whole.startsWith(ZERO_MOMENT)) return whole;
  const shifted = new Date(Date.parse(`${whole.replace(' ', 'T')}Z`) + offset * 60_000);
  return shifted.toISOString().slice(0, 19).replace('T', ' ') + (fraction ? `.${fraction}` : '');
}

/** A databeacon puts values into the statement's text, as JSON gave them, with backslashes for escapes. */
function whyUnsendable(column: Column, { sqlMode }: Server): string | undefined {
  if (isBinary(column) || isSpatial(column))
    return 'is binary, which a databeacon cannot write to MySQL. Write to a text column';
  if (column.native === 'bit' && Number(column.precision) > MOST_BITS)
    return `has more than the ${MOST_BITS} bits that a databeacon can write. Write to a BIGINT UNSIGNED column`;
  const [harmful] = /NO_BACKSLASH_ESCAPES|EMPTY_STRING_IS_NULL/.exec(sqlMode) ?? [];
  if (harmful && (column.collation ?? column.type === 'json'))
    return `is text, which a databeacon damages under the sql_mode ${harmful}. Take that out of the server's sql_mode`;
  return undefined;
}

export const writing: Writing = {
  unusual: { date: ZERO_IN_DATE, datetime: ZERO_IN_DATE, time: /^/ },
  whyUnfit,
  floatBits: ({ native }) => (native === 'float' ? 32 : native === 'double' ? 64 : undefined),

  normalizer(column) {
    if (isBinary(column)) return bareHex;
    if (column.native === 'uuid') return usualUuid;
    if (column.native === 'char') return withoutEndSpaces;
    const labels = column.native === 'set' && labelsOf(column);
    if (!labels) return undefined;
    return (cell) => [...new Set(cell.split(','))].sort((a, b) => labels.indexOf(a) - labels.indexOf(b)).join();
  },

  folder({ collation = '' }) {
    const ignoresEndSpaces = !/nopad|0900/.test(collation);
    const ignoresAccents = /^utf8.*_(general|unicode|unicode_520|0900_ai|uca1400_ai)_ci$/.test(collation);
    const isTurkish = /_(turkish|tr)_/.test(collation);
    if (!collation) return undefined;
    return (text) => {
      if (ignoresEndSpaces) text = withoutEndSpaces(text);
      if (ignoresAccents) text = text.replace(/[À-ž]/g, (letter) => letter.normalize('NFD').charAt(0));
      if (!collation.endsWith('_ci')) return text;
      return isTurkish ? text.toLocaleLowerCase('tr') : text.toLowerCase();
    };
  },

  wire(cell, column) {
    // As text, a BIT would take the digits' bytes, and a YEAR would take 0 for 2000.
    if (column.type !== 'boolean' && (column.native === 'bit' || column.native === 'year')) return Number(cell);
    return column.native === 'timestamp' ? inSessionZone(cell, utcOffsetOf(column) ?? 0) : undefined;
  },

  whyUnwritable(column, server) {
    if (column.native !== 'timestamp' || utcOffsetOf(column) !== undefined) return whyUnsendable(column, server);
    return (
      `is a TIMESTAMP, which a databeacon writes as a local time in ${String(column.zone)}, where that can mean two ` +
      `instants. Set the server's time_zone to '+00:00', or write to a DATETIME column`
    );
  },
  whyUndefaultable: whyUnsendable,

  // A databeacon does not quote the names of columns, nor that of a table that it makes.
  isReserved: isReservedWord,
  isReservedForTable: isReservedWord,
  longestName: 64,
  namesBeginWithLetter: true,
  mostDigits: { precision: 65, scale: 30 },
  padsStrings: true,
  dropsMicroseconds: true,
  namesHaveCase: false,

  created({ type, size }) {
    const native = CREATED[type] ?? 'text';
    const collation = native === 'text' || native === 'char' ? 'utf8mb4_unicode_ci' : undefined;
    return { native, declared: `${native}(${String(size)})`, collation, bytes: TEXT_BYTES, fraction: 0 };
  },
};
