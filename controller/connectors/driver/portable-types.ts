import { isBinary, isZoned, liveColumn, type Column } from '../../sql/columns.ts';
import { dialectOf } from '../../sql/dialects.ts';
import type { PortableType } from '../../sql/native-types.ts';
import { integerBits, typeOf } from '../column-values.ts';
import type { TypedField } from '../target.ts';

const MICROSECONDS = 6;
const USUAL_LENGTH = 255;

export function portableForField({ type, length, precision, scale }: Omit<TypedField, 'target'>): PortableType {
  switch (type) {
    case 'string':
    case 'text':
      return { kind: 'text', length };
    case 'integer':
      return { kind: 'integer', bits: 32 };
    case 'bigint':
      return { kind: 'integer', bits: 64 };
    case 'decimal':
      return { kind: type, precision: precision ?? 38, scale: scale ?? (precision ? 0 : 10) };
    case 'time':
    case 'datetime':
      return { kind: type, fraction: MICROSECONDS };
    default:
      return { kind: type };
  }
}

/** For a column of a Schema, or one of Meadow's, with the sizes that a databeacon gives by default. */
export function portableForSchema({ type, size }: Column): PortableType {
  if (type === 'string') return { kind: 'text', length: Number(size ?? USUAL_LENGTH) };
  const [precision, scale] = String(size ?? '18,4')
    .split(',')
    .map(Number);
  return portableForField({ type, precision, scale });
}

/** The type that holds the values of a column of `origin`, apart from its unusual ones. */
export function portableForColumn(column: Column, origin: string): PortableType {
  const type = typeOf(column, origin);
  const fraction = column.fraction ?? MICROSECONDS;
  switch (type) {
    case 'integer':
    case 'bigint':
      return { kind: 'integer', bits: (integerBits(column) ?? 64) + (column.unsigned ? 1 : 0) };
    case 'decimal':
      return forFractions(column, origin);
    case 'time':
      return { kind: type, fraction };
    case 'datetime':
      return { kind: isZoned(column) || column.zone !== undefined ? 'instant' : type, fraction };
    case 'string':
    case 'text':
      if (isBinary(column)) return { kind: 'binary' };
      if (column.native === 'uuid') return { kind: 'uuid' };
      return { kind: 'text', length: typeof column.size === 'number' ? column.size : undefined };
    default:
      return { kind: type };
  }
}

function forFractions(column: Column, origin: string): PortableType {
  const { floatBits, numbersAreFloats } = dialectOf(origin).writing;
  // There the digits that a column was declared with are only part of its type's name.
  const { precision, scale = 0 } = numbersAreFloats
    ? liveColumn({ ...column, native: 'decimal', declared: column.native })
    : column;
  const bits = floatBits(column);
  if (bits && !(numbersAreFloats && precision)) return { kind: 'float', bits };
  if (precision === undefined) return { kind: 'decimal' };
  // PostgreSQL's scale can be negative, or more than the precision.
  const places = Math.max(scale, 0);
  return { kind: 'decimal', precision: Math.max(precision - scale, 0) + places, scale: places };
}
