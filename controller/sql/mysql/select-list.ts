import { escapedCell } from '../../rows/lines.ts';
import { isBinary, type Column } from '../columns.ts';
import type { Selected } from '../dialect.ts';
import { fitsUnicode, twinCodes } from './codes.ts';
import { asJson, exact } from './reading.ts';
import { isSpatial } from './types.ts';

/** A function gives null for a result over `max_allowed_packet`, which is at least four times this unless it is set. */
const MOST_JOINED_BYTES = 2 ** 20;
const BYTES_OF_A_SHORT_VALUE = 100;
/** In hex, as the `sql_mode` decides what a backslash means: a backslash, a tab, a line feed and a carriage return. */
const ESCAPES = [
  ['5c', '5c5c'],
  ['09', '5c74'],
  ['0a', '5c6e'],
  ['0d', '5c72'],
] as const;

export type Received = string | number | Buffer | null;

/** Each part is one column of the result, and gives one or more cells of a line. */
export interface Part {
  sql: string;
  textOf: (value: Received) => string;
}

/**
 * The server joins neighbouring values into a piece of the line, where their size allows: it takes a third of the time
 * that the client library would over each.
 */
export function selectList(values: readonly Selected[]): Part[] {
  const parts: Part[] = [];
  let joined: string[] = [];
  let bytes = 0;
  function endPiece(): void {
    if (joined.length)
      parts.push({ sql: `CONVERT(CONCAT_WS(X'09', ${joined.join(', ')}) USING utf8mb4)`, textOf: String });
    joined = [];
    bytes = 0;
  }
  for (const value of values) {
    const most = value.json ? Infinity : mostBytesOf(value.column);
    if (bytes + most > MOST_JOINED_BYTES) endPiece();
    if (most > MOST_JOINED_BYTES) parts.push({ sql: alone(value), textOf });
    else {
      joined.push(`IFNULL(${escaped(value)}, X'5c4e')`);
      bytes += most;
    }
  }
  endPiece();
  return parts;
}

export function isShort({ type }: Column): boolean {
  return type !== 'string' && type !== 'text' && type !== 'json';
}

/** Once it is escaped, or in hex, and in UTF-8. */
function mostBytesOf(column: Column): number {
  if (isShort(column)) return BYTES_OF_A_SHORT_VALUE;
  return isSpatial(column) ? Infinity : 3 * (column.bytes ?? Infinity);
}

export function escaped({ sql, column }: Selected): string {
  const isPlainNumber = /^(tiny|small|medium|big)?int$|^decimal$/.test(column.native ?? '');
  if (isShort(column) || isBinary(column)) return isPlainNumber ? sql : exact(sql, column);
  const isPlainText = column.native !== 'char' && column.collation?.startsWith('utf8') && !twinCodes(column);
  const text = `CAST(${isPlainText ? sql : exact(sql, column)} AS BINARY)`;
  return ESCAPES.reduce((inner, [found, escape]) => `REPLACE(${inner}, X'${found}', X'${escape}')`, text);
}

/** Text and bytes come exactly as they are, at any size. */
export function alone({ sql, column, json }: Selected): string {
  if (json) return asJson(sql);
  // The server warns of a character that it cannot convert only where the statement does the converting.
  const isPlainText = /^varchar$|text$/.test(column.native ?? '') && fitsUnicode(column);
  return isBinary(column) || isPlainText ? sql : exact(sql, column);
}

function textOf(value: Received): string {
  if (typeof value === 'number') return String(value);
  return typeof value === 'string' || value === null ? escapedCell(value) : value.toString('hex').toUpperCase();
}
