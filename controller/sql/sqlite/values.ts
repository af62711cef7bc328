import type { TextDecoder } from 'node:util';
import { readsAsNumber, type Cell } from '../../rows/convert.ts';

export type SqliteValue = string | number | bigint | Uint8Array | null;

/** How a column's cells are given to SQLite. A `number` is an integer where it can be. */
export type Binding = 'bytes' | 'boolean' | 'number' | 'real' | 'text';

/** How a value that is read becomes a cell. Any column can hold any type. */
export interface Spelling {
  /** Whether a float is to be told from the integer that it equals. */
  marksFloats: boolean;
  /** Whether JSON is to tell a number from text, as where no type is declared. */
  isJson: boolean;
}

export const INFINITY = /^-?Infinity$/;
const SAFE_DIGITS = 18;

/** Whether SQLite can store it as one, and not as a float. */
export function isInteger(cell: string): boolean {
  return /^-?\d+$/.test(cell) && (cell.length <= SAFE_DIGITS || BigInt.asIntN(64, BigInt(cell)) === BigInt(cell));
}

export function cellOf(value: SqliteValue, { marksFloats, isJson }: Spelling, decoder: TextDecoder): Cell {
  if (marksFloats && typeof value === 'number' && /^-?\d+$/.test(String(value))) return `${value}.0`;
  const text = value === null ? null : typeof value === 'object' ? decoder.decode(value) : String(value);
  if (!isJson) return text;
  const isNumber = typeof value === 'bigint' || (typeof value === 'number' && Number.isFinite(value));
  return `{"v":${isNumber ? String(text) : JSON.stringify(text)}}`;
}

export function valueFor(cell: Cell, binding: Binding): SqliteValue {
  if (cell === null || binding === 'text') return cell;
  if (binding === 'bytes') return Buffer.from(cell, 'hex');
  if (binding === 'boolean') return cell === 'true' ? 1n : cell === 'false' ? 0n : cell;
  if (binding === 'number' && isInteger(cell)) return BigInt(cell);
  // SQLite's own reading of a fraction can be off in the last digit.
  return readsAsNumber(cell) || INFINITY.test(cell) ? Number(cell) : cell;
}
