import { isZoned } from '../mesh/dialects.ts';
import type { ExactColumn } from '../mesh/table-shape.ts';
import type { WireRecord } from '../mesh/table-writes.ts';
import {
  comparable,
  digitsOf,
  isLongerThan,
  isNumeric,
  readsAsNumber,
  type Cell,
  type FieldType,
} from '../rows/convert.ts';
import { BadValue, Decimal, numberOf, show, valueFrom, type Value } from '../rows/value.ts';

const INTEGER_BITS: Record<string, number> = {
  tinyint: 8,
  smallint: 16,
  mediumint: 24,
  int: 32,
  integer: 32,
  bigint: 64,
};

export function typeOf({ type, native = '' }: ExactColumn, engine: string): FieldType {
  if (type !== 'datetime') return type;
  if (native === 'date' && engine !== 'Oracle') return 'date';
  if (native === 'time with time zone') return 'string';
  return /^time\b/.test(native) ? 'time' : type;
}

/** From what `tablePages` gives. SQLite can hold anything in any column, so what does not fit the type stays text. */
export function decoder(type: FieldType): (raw: unknown) => Value {
  return (raw) => {
    if (typeof raw === 'number' && (type === 'decimal' || type === 'boolean')) raw = String(raw);
    if (typeof raw !== 'string') return valueFrom(raw);
    if (type === 'decimal') return readsAsNumber(raw) || raw === 'NaN' ? new Decimal(raw) : raw;
    if (type === 'boolean' && /^(true|false|0|1)$/.test(raw)) return raw === 'true' || raw === '1';
    return isNumeric(type) && readsAsNumber(raw) ? numberOf(raw) : raw;
  };
}

/** Where a column holds several spellings of a value as one: the spelling that it gives back. */
export function respeller({ native = '' }: ExactColumn, engine: string): ((cell: string) => Cell) | undefined {
  if (native === 'uuid') return (cell) => cell.toLowerCase();
  if (native === 'uniqueidentifier') return (cell) => cell.toUpperCase();
  const padded = /^n?char(acter)?$/.test(native) && engine !== 'SQLite';
  if (!padded && engine !== 'Oracle') return undefined;
  return (cell) => {
    let end = cell.length;
    while (padded && cell[end - 1] === ' ') end--;
    return end === 0 && engine === 'Oracle' ? null : cell.slice(0, end);
  };
}

export function requireDigits(cell: string, { precision, scale }: { precision?: number; scale?: number }): void {
  const needed = digitsOf(cell);
  if (needed.scale > Number(scale)) throw new BadValue(`${cell} has more than ${String(scale)} decimal places`);
  const room = Number(precision) - (scale ?? 0);
  if (needed.whole > room) throw new BadValue(`${cell} has more than ${room} digits before the point`);
}

export function requireLength(cell: string, length: number): void {
  if (isLongerThan(cell, length)) throw new BadValue(`${show(cell)} is longer than ${length} characters`);
}

/** Throws a `BadValue` for a cell of the column's type that the database would refuse, round or cut. */
export function requireFit(cell: Cell, column: ExactColumn, engine: string): void {
  const { type, size, fraction } = column;
  if (cell === null) {
    if (column.nullable === false || column.primaryKey) throw new BadValue('is null, which the column does not take');
    return;
  }
  if (cell.includes('\0') && /^(PostgreSQL|SQLite)$/.test(engine)) throw new BadValue(`${show(cell)} holds a NUL`);
  if (type === 'string' && typeof size === 'number') requireLength(cell, size);
  if (type === 'integer' || type === 'bigint') requireRange(cell, column, engine);
  if (type === 'decimal') {
    if (engine === 'SQLite' || /real|float|double/.test(String(column.native))) requireFloat(cell, column, engine);
    else requireDigits(cell, column);
  }
  if (type === 'datetime' && (/\.(\d+)/.exec(cell)?.[1]?.length ?? 0) > Number(fraction))
    throw new BadValue(`${cell} is more precise than the column, which keeps ${String(fraction)} digits of a second`);
}

function requireRange(cell: string, { native = 'integer', unsigned }: ExactColumn, engine: string): void {
  if (engine === 'SQLite') {
    if (Number.isSafeInteger(Number(cell))) return;
    throw new BadValue(`${cell} is beyond 2^53, and a SQLite beacon could not read its row again. Use a text column`);
  }
  const [number, bits = 64] = [BigInt(cell), INTEGER_BITS[native]];
  const positive = unsigned === true || (engine === 'MSSQL' && bits === 8);
  if (number !== (positive ? BigInt.asUintN(bits, number) : BigInt.asIntN(bits, number)))
    throw new BadValue(`${cell} is out of the range of ${native}`);
}

function requireFloat(cell: string, { native }: ExactColumn, engine: string): void {
  const single = native === (engine === 'MySQL' ? 'float' : 'real') && engine !== 'SQLite';
  const digits = String(comparable(cell, 'decimal'))
    .replace(/^[-0.]+|\./g, '')
    .replace(/(?<=[1-9])0+$/, '');
  const stored = single ? Math.fround(Number(cell)) : Number(cell);
  if (
    digits &&
    (digits.length > 17 ||
      !stored
        .toExponential(digits.length - 1)
        .replace(/[-.]/g, '')
        .startsWith(digits))
  )
    throw new BadValue(`${cell} has more digits than a floating-point column keeps`);
}

export function wireValue(cell: Cell, column: ExactColumn, engine: string): WireRecord[string] {
  if (cell === null) return null;
  if (column.type === 'boolean') return cell === 'true';
  if (column.type === 'decimal' && engine === 'SQLite') return Number(cell);
  if (column.type !== 'datetime') return cell;
  return String(comparable(cell, 'datetime')) + (isZoned(column) ? '+00:00' : '');
}
