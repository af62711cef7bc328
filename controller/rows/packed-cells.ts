import type { Cell } from './convert.ts';

/*
 * Cells as they are put in JSON for a spool. `JSON.parse` keeps each short text in a table, and hashes one that is a
 * whole number to that number. So consecutive ids fill a run of the table, which on Node 20 makes all parsing several
 * times slower, and more so with each row. Such a cell is therefore written as a number.
 */

export type PackedCell = Cell | number;

const SHORT_INTEGER = /^(0|[1-9]\d{0,9})$/;

export function packed(cell: Cell): PackedCell {
  return cell !== null && SHORT_INTEGER.test(cell) ? Number(cell) : cell;
}

export function unpacked(cell: PackedCell): Cell {
  return typeof cell === 'number' ? String(cell) : cell;
}
