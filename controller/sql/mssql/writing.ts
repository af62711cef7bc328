import { show } from '../../rows/value.ts';
import { isBinary, type Column, type ColumnType } from '../columns.ts';
import type { Writing } from '../dialect.ts';
import { bareHex, withoutEndSpaces } from '../spelling.ts';

/** A number is bound as `numeric(18,0)`, and passes through a float on its way there. */
const WHOLE_DIGITS = 15;

const CREATED: Partial<Record<ColumnType, string>> = {
  integer: 'int',
  bigint: 'decimal',
  decimal: 'decimal',
  boolean: 'bit',
  datetime: 'datetime2',
};

/** A databeacon binds each value by Meadow's type for its column, of which there are four. */
function whyUnwritable(column: Column): string | undefined {
  const { type, native = '', scale, precision } = column;
  const isSmallWhole = type === 'integer' || (scale === 0 && Number(precision) <= WHOLE_DIGITS);
  if (isSmallWhole || /^(bit|char|varchar|text|uniqueidentifier)$/.test(native)) return undefined;
  const damage =
    type === 'datetime'
      ? 'a DATETIME, in its own zone and to 3 ms'
      : type === 'decimal' || type === 'bigint'
        ? `a whole number of ${WHOLE_DIGITS} sure digits`
        : 'a VARCHAR, which loses bytes and Unicode';
  return `is ${native}, and a databeacon sends it to SQL Server as ${damage}. Write to a varchar column`;
}

export const writing: Writing = {
  unusual: {},
  whyUnwritable,
  whyUndefaultable: whyUnwritable,
  floatBits: ({ native }) => (native === 'real' ? 32 : native === 'float' ? 64 : undefined),

  normalizer(column) {
    if (isBinary(column)) return bareHex;
    if (column.native === 'uniqueidentifier') return (cell) => cell.toUpperCase();
    return /^n?char$/.test(String(column.native)) ? withoutEndSpaces : undefined;
  },
  folder: ({ collation = '' }) =>
    collation.includes('_CI') ? (text) => withoutEndSpaces(text).toLowerCase() : undefined,

  whyUnfit(cell, { collation = '' }) {
    const lacking = /UTF8/.test(collation)
      ? undefined
      : /Latin1/.test(collation)
        ? /[^\p{ASCII}\xa0-\xff]/u
        : /\P{ASCII}/u;
    return lacking?.test(cell) ? `${show(cell)} holds a character that the column's code page may lack` : undefined;
  },

  isReserved: () => false,
  isReservedForTable: () => false,
  longestName: 128,
  mostDigits: { precision: 38, scale: 38 },
  dropsMicroseconds: true,
  sharesOnePool: true,
  namesHaveCase: false,
  created: ({ type, size }) => ({ native: CREATED[type] ?? 'nvarchar', declared: `decimal(${String(size)})` }),
};
