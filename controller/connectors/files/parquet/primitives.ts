import type { LogicalType, SchemaElement, TimeUnit } from 'hyparquet';
import { parseFloat16 } from 'hyparquet/src/convert.js';
import { unconvertDecimal, unconvertFloat16 } from 'hyparquet-writer/src/unconvert.js';
import { BadValue, Decimal, show, type Value } from '../../../rows/value.ts';
import { designOf, wholeNumberType, type ColumnDesign } from '../../../sql/native-types.ts';
import { shortestFloat } from '../../../sql/spelling.ts';
import { fitCheck, requireDigits } from '../../column-values.ts';
import { requireWholeCharacters } from '../text.ts';
import { dateText, daysIn, timeIn, timestampIn, timestampText, timeText, unitsADay, type Digits } from './moments.ts';

/** A Parquet type is described as the column of this database that holds the same values. */
export const DESCRIBED_AS = 'PostgreSQL';

const MAX_PRECISION = 1000;
const JULIAN_DAY_OF_1970 = 2_440_588n;
const DIGITS: Record<TimeUnit, Digits> = { MILLIS: 3, MICROS: 6, NANOS: 9 };
const UTF8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** A value as it is stored. An INT96 is its twelve bytes. */
export type Raw = boolean | number | bigint | Uint8Array;

/** How the values of one leaf of a schema are read and written. hyparquet's own conversions go through floats and Dates. */
export interface Primitive {
  design: ColumnDesign;
  decode: (raw: Raw) => Value;
  /** From a cell of the design's type. Throws a `BadValue` for one that would not be kept as it is. */
  encode: (cell: string) => Raw;
  /** Whether its values sort as their raw ones do, so that the least and greatest of those are right. */
  sortsAsStored: boolean;
}

export function primitiveOf(element: SchemaElement): Primitive {
  const logical = element.logical_type?.type ? element.logical_type : fromConvertedType(element);
  switch (logical?.type) {
    case 'STRING':
    case 'ENUM':
      return text('text');
    case 'JSON':
      return text('json');
    case 'UUID':
      return UUID;
    case 'INTEGER':
      return integer(element, logical.bitWidth, logical.isSigned);
    case 'DECIMAL':
      return decimal(element, logical.precision, logical.scale);
    case 'FLOAT16':
      return HALF_FLOAT;
    case 'DATE':
      return DATE;
    case 'TIME':
      return time(DIGITS[logical.unit]);
    case 'TIMESTAMP':
      return timestamp(DIGITS[logical.unit], logical.isAdjustedToUTC);
    case 'NULL':
      return NOTHING;
    default:
      return unannotated(element);
  }
}

/** Older files have only these annotations. */
function fromConvertedType({ converted_type: name, precision = 0, scale = 0 }: SchemaElement): LogicalType | undefined {
  if (name === 'UTF8') return { type: 'STRING' };
  if (name === 'ENUM' || name === 'JSON' || name === 'DATE') return { type: name };
  if (name === 'DECIMAL') return { type: name, precision, scale };
  const [kind, size] = name?.split('_') ?? [];
  if (kind === 'INT' || kind === 'UINT') return { type: 'INTEGER', bitWidth: Number(size), isSigned: kind === 'INT' };
  if (kind !== 'TIME' && kind !== 'TIMESTAMP') return undefined;
  return { type: kind, isAdjustedToUTC: true, unit: size === 'MILLIS' ? 'MILLIS' : 'MICROS' };
}

function unannotated(element: SchemaElement): Primitive {
  switch (element.type) {
    case 'BOOLEAN':
      return { design: designOf('boolean'), decode: Boolean, encode: (cell) => cell === 'true', sortsAsStored: true };
    case 'INT32':
      return integer(element, 32, true);
    case 'INT64':
      return integer(element, 64, true);
    case 'INT96':
      return INT96;
    case 'FLOAT':
      return float('real');
    case 'DOUBLE':
      return float('double precision');
    default:
      return binary(element);
  }
}

function bufferOf(raw: Raw): Buffer {
  const { buffer, byteOffset, byteLength } = raw as Uint8Array;
  return Buffer.from(buffer, byteOffset, byteLength);
}

function text(native: 'text' | 'json'): Primitive {
  return {
    design: designOf(native),
    decode: (raw) => UTF8.decode(raw as Uint8Array),
    encode(cell) {
      requireWholeCharacters(cell);
      return Buffer.from(cell);
    },
    sortsAsStored: true,
  };
}

function binary({ type, type_length: length, logical_type, converted_type }: SchemaElement): Primitive {
  return {
    design: designOf('bytea'),
    decode: (raw) => `\\x${bufferOf(raw).toString('hex')}`,
    encode(cell) {
      const bytes = Buffer.from(cell.slice(2), 'hex');
      if (!cell.startsWith('\\x') || bytes.length * 2 !== cell.length - 2)
        throw new BadValue(`${show(cell)} is not bytes. Write \\x and their hex digits`);
      if (type === 'FIXED_LEN_BYTE_ARRAY' && bytes.length !== length)
        throw new BadValue(`${show(cell)} is not ${String(length)} bytes long`);
      return bytes;
    },
    sortsAsStored: !logical_type && !converted_type,
  };
}

const UUID: Primitive = {
  design: designOf('uuid'),
  decode: (raw) =>
    bufferOf(raw)
      .toString('hex')
      .replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
  encode(cell) {
    if (!/^[\da-f]{8}(-[\da-f]{4}){4}[\da-f]{8}$/i.test(cell)) throw new BadValue(`${show(cell)} is not a UUID`);
    return Buffer.from(cell.replaceAll('-', ''), 'hex');
  },
  sortsAsStored: true,
};

const NOTHING: Primitive = {
  design: designOf('text'),
  decode: () => null,
  encode(cell) {
    throw new BadValue(`${show(cell)} cannot go in a column whose type is null`);
  },
  sortsAsStored: false,
};

function inRange(number: bigint, bits: number, isSigned: boolean, cell: string): bigint {
  if (number !== (isSigned ? BigInt.asIntN(bits, number) : BigInt.asUintN(bits, number)))
    throw new BadValue(`${cell} is out of the range of the column`);
  return number;
}

function integer({ type }: SchemaElement, bits: number, isSigned: boolean): Primitive {
  return {
    design: designOf(wholeNumberType(isSigned ? bits : bits + 1)),
    decode(raw) {
      if (typeof raw === 'number') return isSigned ? raw : raw >>> 0;
      const whole = isSigned ? (raw as bigint) : BigInt.asUintN(64, raw as bigint);
      const number = Number(whole);
      return Number.isSafeInteger(number) ? number : whole;
    },
    encode(cell) {
      // The design of an unsigned 64-bit integer is a decimal.
      const [, digits] = /^(-?\d+)(?:\.0*)?$/.exec(cell) ?? [];
      if (digits === undefined) throw new BadValue(`${cell} is not a whole number`);
      const whole = inRange(BigInt(digits), bits, isSigned, cell);
      return type === 'INT32' ? Number(whole) | 0 : BigInt.asIntN(64, whole);
    },
    sortsAsStored: isSigned,
  };
}

function decimal({ name, type, type_length }: SchemaElement, precision: number, scale: number): Primitive {
  if (!(precision <= MAX_PRECISION && scale >= 0 && scale <= precision))
    throw new Error(`${name} is a DECIMAL(${precision}, ${scale}), which cannot be read`);
  return {
    design: designOf(`numeric(${precision},${scale})`),
    decode(raw) {
      const unscaled = String(raw instanceof Uint8Array ? signedOf(bufferOf(raw)) : raw);
      if (!scale) return new Decimal(unscaled);
      const sign = unscaled.startsWith('-') ? '-' : '';
      const digits = unscaled.slice(sign.length).padStart(scale + 1, '0');
      return new Decimal(`${sign}${digits.slice(0, -scale)}.${digits.slice(-scale)}`);
    },
    encode(cell) {
      if (!/\d/.test(cell)) throw new BadValue(`${cell} is out of the range of the column`);
      requireDigits(cell, { precision, scale });
      const [whole = '', fraction = ''] = cell.split('.');
      const raw = unconvertDecimal(
        { name, type, type_length },
        BigInt(whole + fraction.slice(0, scale).padEnd(scale, '0')),
      );
      // Other readers take no bytes at all for an error, and not for zero.
      return raw instanceof Uint8Array && !raw.length ? Uint8Array.of(0) : raw;
    },
    sortsAsStored: false,
  };
}

/** Big-endian two's complement. */
function signedOf(bytes: Buffer): bigint {
  return BigInt.asIntN(bytes.length * 8, BigInt(`0x0${bytes.toString('hex')}`));
}

function float(native: 'real' | 'double precision'): Primitive {
  const design = designOf(native);
  const requireFit = fitCheck({ name: '', ...design }, DESCRIBED_AS);
  return {
    design,
    decode(raw) {
      if (Object.is(raw, -0)) return new Decimal('-0');
      return new Decimal(String(native === 'real' ? shortestFloat(raw as number) : raw));
    },
    encode(cell) {
      requireFit(cell);
      return native === 'real' ? Math.fround(Number(cell)) : Number(cell);
    },
    sortsAsStored: true,
  };
}

const SINGLE_FLOAT = float('real');
const HALF_FLOAT: Primitive = {
  design: SINGLE_FLOAT.design,
  decode: (raw) => SINGLE_FLOAT.decode(Number(parseFloat16(raw as Uint8Array))),
  encode(cell) {
    const number = Number(SINGLE_FLOAT.encode(cell));
    const bytes = unconvertFloat16(number);
    if (!bytes || !Object.is(parseFloat16(bytes), number))
      throw new BadValue(`${show(cell)} has more digits than a 16-bit float keeps`);
    return bytes;
  },
  sortsAsStored: false,
};

/** Parquet has no infinite date or timestamp, so DuckDB stores the greatest number for one, and its negative. */
function withInfinities(finite: Primitive, greatest: number | bigint): Primitive {
  const cells = new Map<Raw, string>([
    [greatest, 'infinity'],
    [-greatest, '-infinity'],
  ]);
  return {
    ...finite,
    decode: (raw) => cells.get(raw) ?? finite.decode(raw),
    encode(cell) {
      if (cell === 'infinity') return greatest;
      if (cell === '-infinity') return -greatest;
      const raw = finite.encode(cell);
      if (cells.has(raw)) throw new BadValue(`${cell} is out of the range of the column`);
      return raw;
    },
  };
}

const DATE = withInfinities(
  {
    design: designOf('date'),
    decode: (raw) => dateText(raw as number),
    encode: (cell) => Number(inRange(BigInt(daysIn(cell)), 32, true, cell)),
    sortsAsStored: true,
  },
  2 ** 31 - 1,
);

/** No database keeps nanoseconds. With no declared type, `create` looks at the values, and makes text if it must. */
function withFraction(native: string, digits: Digits): ColumnDesign {
  return designOf(native, digits > 6 ? { fraction: 6, declared: undefined } : { fraction: digits });
}

function time(digits: Digits): Primitive {
  return {
    design: withFraction('time without time zone', digits),
    decode: (raw) => timeText(Number(raw), digits),
    encode: (cell) => (digits === 3 ? timeIn(cell, digits) : BigInt(timeIn(cell, digits))),
    sortsAsStored: true,
  };
}

function timestamp(digits: Digits, isUtc: boolean): Primitive {
  const finite: Primitive = {
    design: withFraction(`timestamp ${isUtc ? 'with' : 'without'} time zone`, digits),
    decode: (raw) => timestampText(raw as bigint, digits, isUtc ? 'Z' : ''),
    encode: (cell) => inRange(timestampIn(cell, digits), 64, true, cell),
    sortsAsStored: true,
  };
  // In nanoseconds those numbers are days of 1677 and 2262, and pandas means them so.
  return digits === 9 ? finite : withInfinities(finite, 2n ** 63n - 1n);
}

/** Nanoseconds since midnight, and a Julian day. Nothing says in which zone. */
const INT96: Primitive = {
  design: withFraction('timestamp without time zone', 9),
  decode(raw) {
    const bytes = bufferOf(raw);
    const nanos = (BigInt(bytes.readInt32LE(8)) - JULIAN_DAY_OF_1970) * unitsADay(9) + bytes.readBigInt64LE(0);
    // Spark counts microseconds from the first Julian day in 64 bits, which overflow for its last years.
    return timestampText(BigInt.asIntN(64, nanos / 1000n) * 1000n + (nanos % 1000n), 9, '');
  },
  encode(cell) {
    const days = BigInt(daysIn(cell));
    const nanos = timestampIn(cell, 9);
    inRange(nanos / 1000n, 64, true, cell);
    const bytes = Buffer.alloc(12);
    bytes.writeBigInt64LE(nanos - days * unitsADay(9), 0);
    bytes.writeInt32LE(Number(days + JULIAN_DAY_OF_1970), 8);
    return bytes;
  },
  sortsAsStored: false,
};
