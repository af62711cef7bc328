import { show } from '../../rows/value.ts';
import { isZoned, type ColumnType } from '../columns.ts';
import type { Writing } from '../dialect.ts';
import { usualUuid, withoutEndSpaces } from '../spelling.ts';
import { arrayNormalizer } from './arrays.ts';
import { keepsEndSpaces } from './types.ts';

const SYSTEM_COLUMNS = new Set(['tableoid', 'xmin', 'cmin', 'xmax', 'cmax', 'ctid']);
const LAST_TIMESTAMP_YEAR = 294_276;
const FAR_MOMENT = /^-?infinity$|^\d{5}| BC$/;

const CREATED: Partial<Record<ColumnType, string>> = {
  string: 'character varying',
  integer: 'integer',
  bigint: 'numeric',
  decimal: 'numeric',
  boolean: 'boolean',
  datetime: 'timestamp without time zone',
};

const NORMALIZERS: Record<string, (cell: string) => string> = {
  uuid: usualUuid,
  character: withoutEndSpaces,
  bytea: (cell) => (/^\\x[\dA-F]*$/.test(cell) ? cell.toLowerCase() : cell),
  inet: (cell) => (cell.includes('/') ? cell : `${cell}/${cell.includes(':') ? 128 : 32}`),
  interval: (cell) => cell.replace(/(?<=:\d\d)(\.\d{0,8}?)0+$/, '$1').replace(/\.$/, ''),
};

const FOLDERS: Record<string, (text: string) => string> = { citext: (text) => text.toLowerCase() };

/** Without an offset, a time would be read in the session's zone. */
export function withUtcOffset(cell: string): string {
  return cell.replace(/(?<=\d)Z?( BC)?$/, '+00:00$1');
}

export const writing: Writing = {
  unusual: { decimal: /^(NaN|-?Infinity)$/, date: FAR_MOMENT, datetime: FAR_MOMENT, time: /^24:00:00$/ },
  normalizer(column) {
    if (column.native === 'array') return arrayNormalizer(column);
    return keepsEndSpaces(column) ? undefined : NORMALIZERS[String(column.native)];
  },
  folder: (column) => (keepsEndSpaces(column) ? withoutEndSpaces : FOLDERS[String(column.native)]),
  floatBits: ({ native }) => (native === 'real' ? 32 : native === 'double precision' ? 64 : undefined),
  keepsSpelling: ({ declared = '' }) => /^(numeric|jsonb?|real|double precision)$/.test(declared),

  whyUnfit(cell, { type, native = '', precision }) {
    if (type === 'integer' || type === 'bigint' || type === 'boolean') return undefined;
    if (cell.includes('\0')) return `${show(cell)} holds a NUL`;
    if (native === 'bytea' && !(/^\\x[\da-f]*$/i.test(cell) && cell.length % 2 === 0))
      return `${show(cell)} is not bytes. Write \\x and their hex digits`;
    if (precision !== undefined && (cell.endsWith('Infinity') || (cell === 'NaN' && native === 'money')))
      return `${cell} is out of the range of ${native}`;
    if (type !== 'datetime') return undefined;
    const isTooLate = native.startsWith('timestamp') && cell.indexOf('-') > 4 && parseInt(cell) > LAST_TIMESTAMP_YEAR;
    return isTooLate || cell.startsWith('0000-') ? `${cell} is out of the range of ${native}` : undefined;
  },

  wire(cell, column) {
    // As an id, false would be taken for a number below 1.
    if (column.type === 'boolean') return cell;
    if (column.decimalMark) return cell.replace('.', column.decimalMark);
    return isZoned(column) ? withUtcOffset(cell) : undefined;
  },

  whyUnwritable: ({ primaryKey, native = '' }) =>
    primaryKey && (native === 'record' || native.startsWith('reg'))
      ? 'is a primary key of a type by whose text a databeacon cannot find a row. Write to a table with another key'
      : undefined,

  isReserved: (name) => SYSTEM_COLUMNS.has(name),
  isReservedForTable: () => false,
  longestName: 63,
  mostDigits: { precision: 1000, scale: 1000 },
  hasStrictBooleans: true,
  namesHaveCase: true,

  created({ type, size }) {
    const native = CREATED[type] ?? 'text';
    return { native, declared: `${native}(${String(size)})`, fraction: type === 'datetime' ? 6 : undefined };
  },
};
