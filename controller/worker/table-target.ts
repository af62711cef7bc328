import { whyUnwritable } from '../graphs/sync-flaws.ts';
import type { TableTargetSpec } from '../graphs/sync-spec.ts';
import { isDeletedFlag } from '../mesh/soft-delete.ts';
import { idColumnOf, type ExactColumn, type OpenTable } from '../mesh/table-shape.ts';
import { isAddressable } from '../mesh/table-writes.ts';
import { valuesOf, type Condition } from '../mesh/where.ts';
import { convert, order, type Cell, type FieldType } from '../rows/convert.ts';
import { BadValue, cellOf, inColumn, noSuchColumn, show, textOf, valueFrom, type Value } from '../rows/value.ts';
import { requireFit, respeller, typeOf } from './column-values.ts';
import { conditionsOn, readableTable } from './reading.ts';
import type { Run } from './run.ts';
import { writeToTable } from './table-writing.ts';
import type { Cells, Target } from './target.ts';

const SHORTEST_GUID = 5;

/** A table that has passed `targetFlaws`. `stored` is what exists of it, which in a dry run can be less, or nothing. */
export function tableTarget(run: Run, spec: TableTargetSpec, table: OpenTable, stored: OpenTable | undefined): Target {
  const { engine } = table.connection;
  const { where = [] } = spec;
  const idName = idColumnOf(table.columns)?.name ?? '';
  const columns = new Map(table.columns.map((column) => [column.name, column]));
  const conditions = conditionsOn(table, where);
  const softly = table.columns.some(isDeletedFlag);

  function columnNamed(name: string): ExactColumn {
    const column = columns.get(name);
    if (!column) throw new Error(`${table.name}: ${noSuchColumn(name, columns.keys())}`);
    return column;
  }

  function cellFor(name: string, value: Value): Cell {
    const column = columnNamed(name);
    const why = whyUnwritable(column);
    if (why) throw new Error(`${table.name}.${name} ${why}. Drop it with an insertion transformer`);
    try {
      const cell = convert(value, typeOf(column, engine));
      requireFit(cell, column, engine);
      if (name === `GUID${table.name}` && (cell?.length ?? 0) < SHORTEST_GUID)
        throw new BadValue(`${show(cell)} is under 5 characters, so the mesh would replace it with a random GUID`);
      return cell;
    } catch (error) {
      throw inColumn(name, error);
    }
  }

  /** A row outside `where` would not be seen by the next run, which would insert it again. */
  function requireOwn(cells: Cells, isNew: boolean): void {
    for (const test of where) {
      const column = columnNamed(test.column);
      if (isNew && test.op === '=' && !(test.column in cells) && !whyUnwritable(column))
        cells[test.column] = cellFor(test.column, valueFrom(test.value));
      const isNull = isNew && column.defaultSql === undefined && !whyUnwritable(column);
      const cell = test.column in cells ? cells[test.column] : isNull ? null : undefined;
      if (cell !== undefined && !meets(cell, test, typeOf(column, engine)))
        throw new BadValue(`${show(cell)} is outside target.where`, test.column);
    }
  }

  return {
    names: [...columns.keys()],

    column(name) {
      const column = columns.get(name);
      return column ? { type: typeOf(column, engine), respell: respeller(column, engine) } : {};
    },

    async *pages(wanted) {
      const read = wanted && new Set([...wanted, idName, 'Deleted']);
      for await (const page of stored ? readableTable(stored, conditions, run.spec.batchSize).pages(read) : []) {
        for (const { name } of table.columns.slice(stored?.columns.length))
          for (const { row } of page) row.set(name, null);
        yield page.map(({ row }) => ({
          row,
          id: textOf(cellOf(row, idName) ?? ''),
          buried: softly && Number(convert(cellOf(row, 'Deleted'), 'decimal')) !== 0,
        }));
      }
    },

    encode(row, id) {
      const cells: Cells = Object.fromEntries([...row].map(([name, value]) => [name, cellFor(name, value)]));
      if (id !== undefined && idName in cells && cells[idName] !== id)
        throw new BadValue(`the mesh cannot change a primary key, here ${show(id)}`, idName);
      requireOwn(cells, id === undefined);
      return cells;
    },

    requireAddressable(id) {
      if (!isAddressable(id))
        throw new BadValue(`the mesh cannot change or delete a row whose id is ${show(id)}`, idName);
    },

    write: (writes, mayDelete) => writeToTable({ run, table, conditions }, writes, mayDelete),
  };
}

function meets(cell: Cell, test: Condition, type: FieldType): boolean {
  const { op } = test;
  if (cell === null || op.startsWith('is ')) return op === (cell === null ? 'is null' : 'is not null');
  const signs = valuesOf(test).map((value) => order(cell, convert(valueFrom(value), type) ?? '', type));
  if (op === '=' || op === 'in') return signs.includes(0);
  if (op === '!=' || op === 'not in') return !signs.includes(0);
  return signs.every((sign) => (sign === 0 ? op.endsWith('=') : sign < 0 === op.startsWith('<')));
}
