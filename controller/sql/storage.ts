import type { Column } from './columns.ts';

/** The families of column types that are read or written in different ways. */
export type Kind =
  | 'integer'
  | 'bigint'
  | 'decimal'
  | 'money'
  | 'single'
  | 'double'
  | 'boolean'
  | 'bit'
  | 'date'
  | 'time'
  | 'datetime'
  | 'instant'
  | 'text'
  | 'char'
  | 'json'
  | 'array'
  | 'binary'
  | 'other';

/** How a column keeps its values. */
export interface Storage {
  kind: Kind;
  /** The digits that it keeps after the point, of a number or of a second. */
  scale?: number;
  /** The characters that it keeps. */
  length?: number;
}

/** By a database's own names for its types, their kinds. The first that matches decides. */
export type TypeNames = readonly (readonly [RegExp, Kind])[];

const NUMERIC: ReadonlySet<Kind> = new Set(['integer', 'bigint', 'decimal', 'money', 'single', 'double', 'bit']);

export const isNumeric = (kind: Kind): boolean => NUMERIC.has(kind);
export const isWhole = (kind: Kind): boolean => kind === 'integer' || kind === 'bigint';
export const isFloat = (kind: Kind): boolean => kind === 'single' || kind === 'double';
export const isTemporal = (kind: Kind): boolean => kind === 'date' || kind === 'datetime' || kind === 'instant';
export const isText = (kind: Kind): boolean => kind === 'text' || kind === 'char';
export const isStructured = (kind: Kind): boolean => kind === 'json' || kind === 'array';

export function storageOf(names: TypeNames, column: Column | undefined): Storage {
  if (column?.native === undefined) return { kind: 'text' };
  const { native, size, scale, fraction } = column;
  const kind = names.find(([pattern]) => pattern.test(native))?.[1] ?? 'other';
  if (isText(kind)) return { kind, length: typeof size === 'number' ? size : undefined };
  return { kind, scale: isNumeric(kind) ? scale : fraction };
}
