import { isNumeric, isTextual, type FieldType } from '../../rows/convert.ts';
import { isZoned, type Column } from '../../sql/columns.ts';
import { dialectOf } from '../../sql/dialects.ts';
import { typeOf } from '../column-values.ts';
import type { Heading } from '../source.ts';

type Typed = NonNullable<Heading['declared']>;

const WHOLE = /^((tiny|small|medium|big)?int|integer)$/;
const EXACT_NUMBER = /^(numeric|decimal)$/;
const PLAIN_TEXT = /^(character varying|varchar|(tiny|medium|long)?text)$/;
const PLAIN_OR_PADDED = /^(character|character varying|(var)?char|(tiny|medium|long|ci)?text)$/;
const BYTES_OF_A_CHARACTER = 4;
const LONGEST_TEXT_BYTES = 2 ** 30;

/**
 * Whether the text that `from` gives for a value is, in `to`, the same value or else an error: never one that is rounded,
 * cut or taken for another.
 */
export function takesAsItIs(to: Typed, from: Typed): boolean {
  const source = from.column;
  const target = to.column;
  // These columns take a null as the order to fill themselves.
  if (source.nullable !== false && target.nullable === false && (target.autoIncrement || target.zone)) return false;
  const isSameType = source.native === target.native && source.declared === target.declared;
  if (from.engine === to.engine && isSameType) return true;
  if (holdsAnything(from) || holdsAnything(to)) return false;

  const { native: ours = '' } = target;
  const { native: theirs = '' } = source;
  if (WHOLE.test(theirs)) return WHOLE.test(ours) || ours === 'boolean' || keepsPlaces(target, 0);
  if (EXACT_NUMBER.test(theirs)) return keepsPlaces(target, source.scale ?? Infinity);
  if (PLAIN_TEXT.test(theirs) || theirs === 'user-defined')
    return PLAIN_TEXT.test(ours) && roomOf(target) >= lengthOf(source);
  const type = typeOf(source, from.engine);
  if (type !== typeOf(target, to.engine) || hasZone(source) || hasZone(target)) return false;
  return type === 'date' || (type === 'datetime' && Number(target.fraction) >= Number(source.fraction));
}

/** Whether the text that `from` gives for a value is always its cell in a field of this type. */
export function givesCells(from: Typed, type: FieldType): boolean {
  const { native = '', declared = '' } = from.column;
  if (holdsAnything(from) || declared.includes('zerofill')) return false;
  if (WHOLE.test(native)) return isNumeric(type);
  return EXACT_NUMBER.test(native) ? type === 'decimal' : PLAIN_TEXT.test(native) && isTextual(type);
}

/** Whether a cell that has passed `fitCheck` is sure to be stored as it is. */
export function isFullyChecked(column: Column): boolean {
  // Without an offset, such a time gets the session's.
  if (column.native === 'time with time zone') return false;
  return column.type !== 'text' || PLAIN_OR_PADDED.test(column.native ?? '');
}

function holdsAnything({ engine }: Typed): boolean {
  return dialectOf(engine).writing.holdsAnything === true;
}

function keepsPlaces({ native = '', scale = Infinity }: Column, places: number): boolean {
  return EXACT_NUMBER.test(native) && scale >= places;
}

function hasZone(column: Column): boolean {
  return isZoned(column) || column.native === 'timestamp';
}

/** In characters. A database drops the spaces at the end of a longer text without a word. */
function roomOf({ size, bytes }: Column): number {
  if (typeof size === 'number') return size;
  return bytes === undefined || bytes >= LONGEST_TEXT_BYTES ? Infinity : Math.floor(bytes / BYTES_OF_A_CHARACTER);
}

function lengthOf({ size, bytes }: Column): number {
  return typeof size === 'number' ? size : (bytes ?? Infinity);
}
