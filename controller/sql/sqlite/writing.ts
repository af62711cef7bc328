import { show } from '../../rows/value.ts';
import { isBinary, type ColumnType } from '../columns.ts';
import type { Writing } from '../dialect.ts';
import { bareHex, lowerCaseAscii, withoutEndSpaces } from '../spelling.ts';
import { INFINITY, isInteger } from './values.ts';

const CREATED: Partial<Record<ColumnType, string>> = {
  integer: 'integer',
  boolean: 'integer',
  bigint: 'real',
  decimal: 'real',
};

/** The keywords that SQLite does not take as a bare name. */
const RESERVED_WORDS = new Set(
  `add all alter and as autoincrement between case check collate commit constraint create default deferrable delete distinct
  drop else escape except exists foreign from group having in index insert intersect into is isnull join limit not nothing
  notnull null on or order primary references returning select set table then to transaction union unique update using
  values when where`.split(/\s+/),
);

const FOLDERS = new Map([
  ['NOCASE', lowerCaseAscii],
  ['RTRIM', withoutEndSpaces],
]);

export const writing: Writing = {
  unusual: { decimal: INFINITY },
  normalizer: (column) => (isBinary(column) ? bareHex : undefined),
  folder: ({ collation = '' }) => FOLDERS.get(collation.toUpperCase()),
  floatBits: ({ type }) => (type === 'decimal' ? 64 : undefined),

  keepsWhole: (cell, { native = '' }) => !/real|floa|doub/.test(native) && isInteger(cell),

  whyUnfit: (cell, { type }) =>
    (type === 'integer' || type === 'bigint') && !isInteger(cell)
      ? `${cell} is out of the range of integer`
      : undefined,

  whyUnsendable(cell, column) {
    const { type } = column;
    if (cell.includes('\0')) return `${show(cell)} holds a NUL`;
    if (type === 'decimal' && INFINITY.test(cell)) return `a databeacon cannot write ${cell} to SQLite`;
    const isWhole =
      type === 'integer' || type === 'bigint' || (type === 'decimal' && writing.keepsWhole?.(cell, column));
    if (!isWhole || Number.isSafeInteger(Number(cell))) return undefined;
    return `${cell} is beyond 2^53, and a SQLite beacon could not read its row again. Use a text column`;
  },

  wire: (cell, { type }) => (type === 'decimal' ? Number(cell) : undefined),
  whyUnwritable: (column) =>
    isBinary(column) ? 'is binary, which a databeacon cannot write to SQLite. Write to a text column' : undefined,

  leavesTablesUnquoted: true,
  standIns: { string: 'text', datetime: 'text', bigint: 'integer' },
  isReserved: () => false,
  isReservedForTable: (name) => RESERVED_WORDS.has(name.toLowerCase()),
  longestName: 1000,
  mostDigits: { precision: 15, scale: 15 },
  numbersAreFloats: true,
  holdsAnything: true,
  hidesGenerated: true,
  namesHaveCase: false,
  created: ({ type }) => ({ native: CREATED[type] ?? 'text' }),
};
