import type { Cell, FieldType } from '../rows/convert.ts';
import { BadValue, show, valueFrom, type Value } from '../rows/value.ts';
import { meets } from '../sql/where-matching.ts';
import type { Condition } from '../sql/where.ts';
import type { Cells } from './target.ts';

/** Which rows of a table are a Mapping's. */
export interface Ownership {
  where: readonly Condition[];
  column: (name: string) => { type: FieldType; isWritable: boolean; hasDefault: boolean };
  cellFor: (name: string, value: Value) => Cell;
}

/**
 * Gives a new row the values of the `=` conditions, and throws a `BadValue` for a row outside `where`: the next run would
 * not see that, and would insert it again.
 */
export function requireOwn(cells: Cells, isNew: boolean, { where, column, cellFor }: Ownership): void {
  for (const test of where) {
    const { type, isWritable, hasDefault } = column(test.column);
    if (isNew && test.op === '=' && !(test.column in cells) && isWritable)
      cells[test.column] = cellFor(test.column, valueFrom(test.value));
    const isNull = isNew && !hasDefault && isWritable;
    const cell = test.column in cells ? cells[test.column] : isNull ? null : undefined;
    if (cell !== undefined && !meets(cell, test, type))
      throw new BadValue(`${show(cell)} is outside target.where`, test.column);
  }
}
