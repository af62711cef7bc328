import { named } from '../graphs/sync-naming.ts';
import { quote } from '../mesh/sql.ts';
import { idColumnOf, type OpenTable } from '../mesh/table-shape.ts';
import { literalFor } from '../mesh/where.ts';
import { areEqual, convert, type Cell, type FieldType } from '../rows/convert.ts';
import { cellOf, show, type Row, type Value } from '../rows/value.ts';
import { respeller, typeOf } from './column-values.ts';
import { readableTable } from './reading.ts';
import type { Run } from './run.ts';
import type { Pending } from './target.ts';

export interface Written extends Pending {
  id: string;
}

/**
 * Reads rows that were just written, and throws if one is not as it was sent. A lax server, a trigger or a connector can
 * alter a value and report success, and every later run would write that row again.
 */
export async function readBack(
  { run, table, conditions }: { run: Run; table: OpenTable; conditions: readonly string[] },
  written: readonly Written[],
): Promise<void> {
  const { engine } = table.connection;
  const id = idColumnOf(table.columns);
  if (!id || !written.length) return;
  const ignored = run.spec.fields.filter(({ ignore }) => ignore).map((field) => named(field, run.spec).target);
  const checked = table.columns
    .filter(({ name }) => !ignored.includes(name) && written.some(({ cells }) => Object.hasOwn(cells, name)))
    .map((column) => ({ name: column.name, type: typeOf(column, engine), respell: respeller(column, engine) }));
  const ids = `${quote(engine, id.name)} IN (${written.map((one) => literalFor(engine, id, one.id)).join(', ')})`;
  const identify = (value: Value): Cell => convert(value, id.type === 'datetime' ? id.type : 'string');

  const stored = new Map<Cell, Row>();
  const wanted = new Set([id.name, ...checked.map(({ name }) => name)]);
  for await (const page of readableTable(table, [...conditions, ids]).pages(wanted))
    for (const { row } of page) stored.set(identify(cellOf(row, id.name)), row);

  for (const { id: sentId, key, cells } of written) {
    const row = stored.get(identify(sentId));
    if (!row)
      throw new Error(`row ${key} was written, but is not there${conditions.length ? ' within target.where' : ''}`);
    for (const { name, type, respell } of checked) {
      const [sent, found] = [cells[name], cellOf(row, name)];
      if (sent === undefined || isSame(sent, found, type, respell)) continue;
      const advice = 'Convert the value first, or set ignore on a column that the database rewrites';
      throw new Error(`row ${key}, column ${name}: ${show(sent)} was stored as ${show(found)}. ${advice}`);
    }
  }
}

function isSame(sent: Cell, found: Value, type: FieldType, respell = (cell: string): Cell => cell): boolean {
  if (sent === found) return true;
  try {
    const [left, right] = [sent, convert(found, type)].map((cell) => (cell === null ? null : respell(cell)));
    return areEqual(left ?? null, right ?? null, type);
  } catch {
    return false;
  }
}
