import { isBinary, type Column } from '../columns.ts';
import type { Writing } from '../dialect.ts';
import { bareHex, withoutEndSpaces } from '../spelling.ts';

/** A databeacon binds every value as plain text, which Oracle converts by the session's settings. */
function whyUnwritable({ type, native = '' }: Column): string | undefined {
  if (type === 'datetime' || native.startsWith('interval'))
    return `is ${native}, and a databeacon sends it to Oracle as text, which the session may read as another time. Write to a varchar2 column`;
  if (/lob$|^long|raw$/.test(native))
    return `is ${native}, and a databeacon sends it to Oracle as short text. Write to a varchar2 column`;
  return undefined;
}

export const writing: Writing = {
  unusual: {},
  whyUnwritable,
  whyUndefaultable: whyUnwritable,
  floatBits: ({ native }) => (native === 'binary_float' ? 32 : native === 'binary_double' ? 64 : undefined),

  // Empty text is null.
  normalizer(column) {
    if (isBinary(column)) return bareHex;
    if (column.type !== 'string' && column.type !== 'text') return undefined;
    return /^n?char$/.test(String(column.native)) ? (cell) => withoutEndSpaces(cell) || null : (cell) => cell || null;
  },

  isReserved: () => false,
  isReservedForTable: () => false,
  longestName: 128,
  mostDigits: { precision: 38, scale: 38 },
  namesHaveCase: true,
};
