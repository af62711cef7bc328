import { comparable, isNumeric, isTextual, type Cell } from '../../rows/convert.ts';
import { dependsOnOtherRows } from '../../rows/transformers/index.ts';
import { BadValue, cellOf, type Row } from '../../rows/value.ts';
import { POSITION_BYTES, type KeyOrder, type Position } from '../../sql/checksum.ts';
import { withoutEndSpaces } from '../../sql/spelling.ts';
import type { Sides } from '../describe.ts';
import type { SchemaMap } from '../map.ts';
import type { SyncRun } from '../run.ts';
import { mentions } from '../spec/schema.ts';

/** Beyond every whole number that a column with ranges can hold. PostgreSQL's NaN is there too. */
const BEYOND = 10n ** 66n;

/** Puts the rows of both sides in one order, so that rows with the same key have the same position. */
export interface RangeKey {
  /** Absent where all rows have one position, and so one sum. */
  columns?: { source: string; target: string };
  order: KeyOrder;
  lowest: Position;
  ofCells: (cells: readonly Cell[]) => Position;
  /** Before any transformer. */
  ofSource: (row: Row) => Position;
  ofTarget: (row: Row) => Position;
}

const WHOLE_TABLE: RangeKey = { order: 'text', lowest: '', ofCells: () => '', ofSource: () => '', ofTarget: () => '' };

type Field = Sides['fields'][number];

/** By a field of the key that is copied as it is. One that is unique in the source makes the smallest ranges. */
export function rangeKeyOf(run: SyncRun, sides: Sides, map: SchemaMap): RangeKey {
  const { sourceTransformers, destinationTransformers } = run.spec;
  if (dependsOnOtherRows([...sourceTransformers, ...destinationTransformers])) return WHOLE_TABLE;
  const usable = sides.fields.filter((field) => field.key && isCopied(run, field) && isOrderedAlike(sides, field));
  const field = usable.find(({ heading }) => heading?.declared?.column.primaryKey) ?? usable[0];
  const order = field && orderOf(field);
  if (!field || !order) return WHOLE_TABLE;

  const index = sides.fields.indexOf(field);
  const lowest = order === 'number' ? -BEYOND : '';
  const positionOf = (cell: Cell | undefined): Position => {
    if (cell === null || cell === undefined) return lowest;
    return order === 'number' ? numberPosition(cell) : textPosition(cell);
  };
  return {
    columns: { source: String(field.source), target: field.target },
    order,
    lowest,
    ofCells: (cells) => positionOf(cells[index]),
    ofTarget: (row) => positionOf(map.cellOfStored(cellOf(row, field.target), index)),
    ofSource(row) {
      try {
        return positionOf(map.cellOfStored(field.valueIn(row), index));
      } catch (error) {
        if (error instanceof BadValue) return lowest;
        throw error;
      }
    },
  };
}

/** Whether a range can begin there. */
export function isOrdinary(position: Position, { lowest }: RangeKey): boolean {
  return position !== lowest && position !== BEYOND;
}

/** From the position as text. */
export function parsePosition(text: string, { order }: RangeKey): Position {
  return order === 'number' ? BigInt(text) : text;
}

function numberPosition(cell: string): bigint {
  const number = comparable(cell, 'decimal') ?? '';
  return /^-?\d{1,65}$/.test(number) ? BigInt(number) : BEYOND;
}

function textPosition(cell: string): string {
  return Buffer.from(withoutEndSpaces(cell)).toString('hex', 0, POSITION_BYTES);
}

function orderOf({ type, isBson }: Field): KeyOrder | undefined {
  // Such a cell spells the value's type too.
  if (isBson) return undefined;
  if (isNumeric(type)) return 'number';
  return isTextual(type) ? 'text' : undefined;
}

function isCopied({ spec }: SyncRun, { source, target, expression, lookup, format }: Field): boolean {
  if (source === undefined || (expression ?? lookup ?? format) !== undefined) return false;
  const reshaping = [...spec.insertionTransformers, ...spec.destinationTransformers];
  return !mentions(spec.sourceTransformers, source) && !mentions(reshaping, target);
}

/** Whether a side that sums its rows gives each the position of its cell. */
function isOrderedAlike(sides: Sides, field: Field): boolean {
  const { source, target } = sides;
  const order = orderOf(field);
  if (!order || (target.summable && target.summable.orderOf(field.target) !== order)) return false;
  return !source.summable || (source.summable.orderOf(String(field.source)) === order && keepsSpelling(sides, field));
}

/** A target's column may respell a value, as one of UUIDs does with capitals. */
function keepsSpelling({ target, described }: Sides, field: Field): boolean {
  const { normalize, type = 'string' } = target.column(field.target);
  if (!normalize || normalize === withoutEndSpaces || isTextual(type) !== isTextual(field.type)) return true;
  const columns = described.hasTypes ? described.design.shape.existing?.columns : undefined;
  return (
    field.declared?.column.native === 'uuid' && columns?.find(({ name }) => name === field.target)?.native === 'uuid'
  );
}
