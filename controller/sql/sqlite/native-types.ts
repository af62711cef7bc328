import { designOf, typeOnly, type ColumnDesign, type NativeTypes } from '../native-types.ts';

/** Any number with a fraction is stored as a float. */
const MOST_DIGITS = 15;
/** More words could be a constraint, so only the usual ones are taken. */
const TYPE_NAME =
  /^(\w+|double precision|unsigned big int|(varying|native) character|character varying) ?(\([\d, ]+\))?$/;
const PLAIN = {
  boolean: 'boolean',
  date: 'date',
  time: 'time',
  datetime: 'datetime',
  instant: 'datetime',
  binary: 'blob',
  float: 'real',
  // A column that is declared as JSON or UUID would turn what looks like a number into one.
  json: 'text',
  uuid: 'text',
  text: 'text',
};

/** SQLite holds no column to a size, so its catalog states none. */
function named(native: string): ColumnDesign {
  return designOf(native, { native, declared: undefined });
}

export const nativeTypes: NativeTypes = {
  typeFor(wanted) {
    if (wanted.kind === 'integer') return named(wanted.bits > 64 ? 'text' : 'integer');
    if (wanted.kind !== 'decimal') return named(PLAIN[wanted.kind]);
    const { precision = Infinity, scale = 0 } = wanted;
    return named(precision <= MOST_DIGITS ? `decimal(${precision},${scale})` : 'text');
  },
  copyOf(column) {
    const { nominal, native = '', collation = '' } = column;
    const isKnown =
      (nominal === '' || TYPE_NAME.test(nominal ?? native)) && /^(binary|nocase|rtrim)?$/i.test(collation);
    return isKnown ? { ...typeOnly(column), declared: undefined, nominal } : undefined;
  },
  isNameTooLong: () => false,
  autoIncrementKey: 'INTEGER PRIMARY KEY AUTOINCREMENT',
};
