import Big from 'big.js';
import {
  comparable,
  convert,
  digitsOf,
  isLongerThan,
  isNumeric,
  isPlainNumber,
  readsAsNumber,
  type Cell,
  type FieldType,
} from '../rows/convert.ts';
import { BadValue, Decimal, numberOf, show, valueFrom, type Value } from '../rows/value.ts';
import type { Column } from '../sql/columns.ts';
import type { WireValue } from '../sql/dialect.ts';
import { dialectOf, DIALECTS } from '../sql/dialects.ts';
import { lookalikeIn } from '../sql/lookalikes.ts';
import { shortestFloat } from '../sql/spelling.ts';

const INTEGER_BITS: Record<string, number> = {
  tinyint: 8,
  smallint: 16,
  mediumint: 24,
  int: 32,
  integer: 32,
  year: 16,
};
const MOST_FLOAT_DIGITS = 17;
/** By its bits, how many digits a float is sure to give back. */
const SAFE_FLOAT_DIGITS = { 32: 6, 64: 15 };
const SHORT_WHOLE_NUMBER = /^\d{1,15}$/;
const BOOLEANS = new Map(Object.entries({ true: true, false: false, 1: true, 0: false }));

/** How a column of a table or a file holds its values. */
export interface ColumnRules {
  /** A file's column has none. */
  type?: FieldType;
  /** See `convert`. */
  unusual?: RegExp;
  /** Gives the spelling in which the column would give the cell back. */
  normalize?: (cell: string) => Cell;
  /** Where the column ignores case: gives one text for texts that it takes as equal. */
  fold?: (text: string) => string;
  /** Where it holds every number as a float. */
  floatBits?: 32 | 64;
}

export function typeOf({ type, native = '' }: Column, engine: string): FieldType {
  if (type !== 'datetime') return type;
  if (native === 'date' && !DIALECTS[engine]?.reading.datesHaveTimes) return 'date';
  if (native === 'time with time zone') return 'string';
  return /^time\b/.test(native) ? 'time' : type;
}

export function rulesOf(column: Column, engine: string): ColumnRules & { type: FieldType } {
  const { unusual, normalizer, folder, floatBits, keepsWhole } = dialectOf(engine).writing;
  const type = typeOf(column, engine);
  const bits = floatBits(column);
  const normalize = bits
    ? (cell: string): Cell => (keepsWhole?.(cell, column) ? cell : asFloat(cell, bits))
    : normalizer?.(column);
  const isAllFloats = !keepsWhole?.('0', column);
  return { type, unusual: unusual[type], normalize, fold: folder?.(column), floatBits: isAllFloats ? bits : undefined };
}

/** A value as a column with these rules holds it. Throws a `BadValue` if it is not of the type. */
export function cellIn({ type = 'string', unusual, normalize }: ColumnRules, value: Value): Cell {
  const cell = convert(value, type, unusual);
  return normalize && cell !== null ? normalize(cell) : cell;
}

/** From what `selectValues` gives. SQLite can hold anything in any column, so what does not fit the type stays text. */
export function decoder(column: Column, engine: string): (raw: unknown) => Value {
  const decode = plainDecoder(column, engine);
  if (column.lookalikes !== 'refused') return decode;
  return (raw) => {
    const stored = lookalikeIn(raw);
    if (stored === undefined) return decode(raw);
    const step = "Correct it in the database. If it is the source's, a field with type: string takes it as its text";
    throw new BadValue(
      `${column.name} holds ${stored}, which a run would write as another value. ${step}`,
      column.name,
    );
  };
}

function plainDecoder(column: Column, engine: string): (raw: unknown) => Value {
  const type = typeOf(column, engine);
  const normalize = dialectOf(engine).reading.normalize?.(column);
  if (!normalize && type !== 'boolean' && !isNumeric(type))
    return (raw) => (typeof raw === 'string' ? raw : valueFrom(raw));
  const read = textReader(type);
  const readsNumbersAsText = type === 'decimal' || type === 'boolean';
  return (raw) => {
    if (typeof raw === 'number' && readsNumbersAsText) raw = String(raw);
    if (typeof raw !== 'string') return valueFrom(raw);
    return read(normalize ? normalize(raw) : raw);
  };
}

function textReader(type: FieldType): (text: string) => Value {
  if (type === 'decimal')
    return (text) => (readsAsNumber(text) || /^(NaN|-?Infinity)$/.test(text) ? new Decimal(text) : text);
  if (type === 'boolean') return (text) => BOOLEANS.get(text) ?? text;
  if (!isNumeric(type)) return (text) => text;
  return (text) => (SHORT_WHOLE_NUMBER.test(text) ? Number(text) : readsAsNumber(text) ? numberOf(text) : text);
}

/** Undefined for SQLite, which holds no column to its declared size. */
export function integerBits({ native = '', declared, precision }: Column): number | undefined {
  return declared === undefined ? undefined : (precision ?? INTEGER_BITS[native] ?? 64);
}

export function requireDigits(cell: string, { precision, scale }: { precision?: number; scale?: number }): void {
  if (scale === undefined || !readsAsNumber(cell)) return;
  const needed = digitsOf(cell);
  const room = Number(precision) - scale;
  // PostgreSQL's scale can be negative, or more than the precision.
  const isTooFine = scale < 0 ? !new Big(cell).round(scale).eq(cell) : needed.scale > scale;
  const isTooLarge = room < 0 ? new Big(cell).abs().gte(`1e${room}`) : needed.whole > room;
  if (isTooFine) throw new BadValue(`${cell} has more than ${scale} decimal places`);
  if (isTooLarge) throw new BadValue(`${cell} has more than ${room} digits before the point`);
}

export function requireLength(cell: string, length: number): void {
  if (isLongerThan(cell, length)) throw new BadValue(`${show(cell)} is longer than ${length} characters`);
}

/** Gives a check that throws a `BadValue` for a cell of the column's type that the database would refuse, round or cut. */
export function fitCheck(column: Column, engine: string): (cell: Cell) => void {
  const { type, size, fraction = Infinity, native, unsigned } = column;
  const { whyUnfit, floatBits, keepsWhole } = dialectOf(engine).writing;
  const digits = { precision: column.precision, scale: column.scale };
  const takesNull = column.nullable !== false && !column.primaryKey;
  const float = floatBits(column);
  const bits = type === 'integer' || type === 'bigint' ? integerBits(column) : undefined;
  // A number of so few characters is in range, unless it is negative where it may not be.
  const safeLength = Math.floor((Number(bits) - 1) * Math.log10(2));
  const isInRange = (cell: string, width: number): boolean =>
    (cell.length <= safeLength && !(unsigned && cell.startsWith('-'))) ||
    BigInt(cell) === (unsigned ? BigInt.asUintN(width, BigInt(cell)) : BigInt.asIntN(width, BigInt(cell)));

  return (cell) => {
    if (cell === null) {
      if (!takesNull) throw new BadValue('is null, which the column does not take');
      return;
    }
    const why = whyUnfit?.(cell, column);
    if (why) throw new BadValue(why);
    if (type === 'string' && typeof size === 'number') requireLength(cell, size);
    if (type === 'decimal') requireDigits(cell, digits);
    if (
      float &&
      !isShortNumber(cell, float) &&
      readsAsNumber(cell) &&
      !keepsWhole?.(cell, column) &&
      !fitsFloat(cell, float)
    )
      throw new BadValue(`${show(cell)} has more digits than a floating-point column keeps`);
    if (bits && !isInRange(cell, bits)) throw new BadValue(`${cell} is out of the range of ${String(native)}`);
    if (type === 'datetime' && cell.includes('.') && (/\.(\d+)/.exec(cell)?.[1]?.length ?? 0) > fraction)
      throw new BadValue(`${cell} is more precise than the column, which keeps ${fraction} digits of a second`);
  };
}

/** Most numbers are. Such a one is the shortest that gives its float, but for zeros at its end. */
function isShortNumber(cell: string, bits: 32 | 64): boolean {
  return cell.length <= SAFE_FLOAT_DIGITS[bits] && isPlainNumber(cell);
}

export function storedFloat(cell: string, bits: 32 | 64): number {
  return bits === 32 ? Math.fround(Number(cell)) : Number(cell);
}

/** Whether the nearest float has every digit that was given. */
function fitsFloat(cell: string, bits: 32 | 64): boolean {
  const given = new Big(cell);
  const stored = storedFloat(cell, bits);
  const digits = given.c.length;
  if (digits > MOST_FLOAT_DIGITS || !Number.isFinite(stored)) return false;
  return given.eq(stored.toExponential(digits - 1)) || given.eq(shortestOf(stored, bits));
}

function shortestOf(stored: number, bits: 32 | 64): number {
  return bits === 32 ? shortestFloat(stored) : stored;
}

/** Many decimals give one float. A cell that gives it only by rounding is left for `fitCheck` to refuse. */
function asFloat(cell: string, bits: 32 | 64): Cell {
  if (isShortNumber(cell, bits)) {
    const short = comparable(cell, 'decimal');
    return short === '0' ? cell : short;
  }
  if (!readsAsNumber(cell) || Number(cell) === 0) return cell;
  const shortest = String(shortestOf(storedFloat(cell, bits), bits));
  return shortest !== cell && fitsFloat(cell, bits) ? convert(shortest, 'decimal') : cell;
}

export function wireValue(cell: Cell, column: Column, engine: string): WireValue {
  if (cell === null) return null;
  const { wire, floatBits } = dialectOf(engine).writing;
  const special = wire?.(cell, column);
  if (special !== undefined) return special;
  if (column.type === 'boolean') return cell === 'true';
  const bits = floatBits(column);
  if (bits && Number(cell)) return String(storedFloat(cell, bits));
  return column.type === 'datetime' ? comparable(cell, 'datetime') : cell;
}
