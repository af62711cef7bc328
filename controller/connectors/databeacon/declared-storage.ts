import { integerBits, typeOf } from '../column-values.ts';
import { LONGEST_MOMENT } from './new-table.ts';
import { liveColumn, type Column } from '../../sql/columns.ts';
import { dialectOf } from '../../sql/dialects.ts';
import type { ColumnDesign } from '../../sql/native-types.ts';

const TEXT: ColumnDesign = { type: 'text' };
const SHORT_TEXT: ColumnDesign = { type: 'string', size: LONGEST_MOMENT };
const UUID_LENGTH = 36;
const BIGINT_DIGITS = 19;
const UNSIGNED_BIGINT_DIGITS = 20;

/** Of the columns that a databeacon can make in `engine`, the one that holds every value of a column of `origin`. */
export function storageForDeclared(column: Column, origin: string, engine: string): ColumnDesign {
  const type = typeOf(column, origin);
  switch (type) {
    case 'boolean':
      return { type };
    case 'integer':
    case 'bigint':
      return forWholeNumbers(column, origin, engine);
    case 'decimal':
      return forFractions(column, origin, engine);
    case 'date':
    case 'datetime':
      return forMoments(column, origin, engine);
    case 'time':
      return SHORT_TEXT;
    default:
      // MySQL can index only text that has a length.
      return column.native === 'uuid' ? { type: 'string', size: UUID_LENGTH } : TEXT;
  }
}

function hasFloats(engine: string): boolean {
  return dialectOf(engine).writing.numbersAreFloats === true;
}

function forWholeNumbers(column: Column, origin: string, engine: string): ColumnDesign {
  const bits = (integerBits(column) ?? 64) + (column.unsigned ? 1 : 0);
  if (bits <= 32 || (hasFloats(engine) && (hasFloats(origin) || bits <= 53))) return { type: 'integer' };
  return withDigits(bits > 64 ? UNSIGNED_BIGINT_DIGITS : BIGINT_DIGITS, 0, engine);
}

function forFractions(column: Column, origin: string, engine: string): ColumnDesign {
  const isFloat = dialectOf(origin).writing.floatBits(column) !== undefined;
  // A databeacon makes floats only in SQLite. That keeps a decimal as a float too, whatever digits it was given.
  if (isFloat && hasFloats(engine)) return { type: 'decimal' };
  const { precision, scale = 0 } = hasFloats(origin)
    ? liveColumn({ ...column, native: 'decimal', declared: column.native })
    : column;
  return precision === undefined ? TEXT : withDigits(precision, scale, engine);
}

function withDigits(precision: number, scale: number, engine: string): ColumnDesign {
  const { mostDigits } = dialectOf(engine).writing;
  const places = Math.max(scale, 0);
  const digits = Math.max(precision - scale, 0) + places;
  return digits > mostDigits.precision || places > mostDigits.scale
    ? TEXT
    : { type: 'decimal', size: `${digits},${places}` };
}

function forMoments(column: Column, origin: string, engine: string): ColumnDesign {
  const { unusual, created } = dialectOf(engine).writing;
  const theirs = dialectOf(origin).writing.unusual.datetime;
  const kept = created?.({ name: '', type: 'datetime' }).fraction ?? Infinity;
  const needed = typeOf(column, origin) === 'date' ? 0 : (column.fraction ?? 6);
  // Such as infinity and 0000-00-00, which each only one of the databases has.
  const lacksSome = theirs !== undefined && theirs !== unusual.datetime;
  return lacksSome || needed > kept ? SHORT_TEXT : { type: 'datetime' };
}
