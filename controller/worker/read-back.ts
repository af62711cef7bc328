import { named } from '../graphs/sync-naming.ts';
import { liveOnly } from '../mesh/soft-delete.ts';
import { quote } from '../mesh/sql.ts';
import { idColumnOf, type OpenTable } from '../mesh/table-shape.ts';
import { literalFor } from '../mesh/where.ts';
import { areEqual, comparable, convert, type Cell, type FieldType } from '../rows/convert.ts';
import { cellOf, show, type Row, type Value } from '../rows/value.ts';
import { respeller, typeOf } from './column-values.ts';
import { readableTable } from './reading.ts';
import type { Run } from './run.ts';
import type { Pending } from './target.ts';

export interface Destination {
  run: Run;
  table: OpenTable;
  /** `target.where`, as SQL. */
  conditions: readonly string[];
}

/** For each of the writes, its row as it is now, if that is live and within `target.where`. */
async function rowsOf(
  { table, conditions }: Destination,
  writes: readonly Pending[],
  columns: readonly string[],
): Promise<(Row | undefined)[]> {
  const { engine } = table.connection;
  const id = idColumnOf(table.columns);
  if (!id || !writes.length) return [];
  const ids = `${quote(engine, id.name)} IN (${writes.map((one) => literalFor(engine, id, String(one.id))).join(', ')})`;
  const type = typeOf(id, engine);
  const respell = respeller(id, engine) ?? String;
  const identify = (value: Value): Cell => respell(String(comparable(convert(value, type), type)));
  const stored = new Map<Cell, Row>();
  for await (const page of readableTable(table, [...conditions, ...liveOnly(engine, table.columns), ids]).pages(
    new Set([id.name, ...columns]),
  ))
    for (const { row } of page) stored.set(identify(cellOf(row, id.name)), row);
  return writes.map((one) => stored.get(identify(String(one.id))));
}

/**
 * Reads rows that were just written, and throws if one is not as it was sent. A lax server, a trigger or a connector can
 * alter a value and report success, and every later run would write that row again.
 */
export async function requireStored(to: Destination, written: readonly Pending[]): Promise<void> {
  const { run, table, conditions } = to;
  const { engine } = table.connection;
  const ignored = run.spec.fields.filter(({ ignore }) => ignore).map((field) => named(field, run.spec).target);
  const checked = table.columns
    .filter(({ name }) => !ignored.includes(name) && written.some(({ cells }) => Object.hasOwn(cells, name)))
    .map((column) => ({ name: column.name, type: typeOf(column, engine), respell: respeller(column, engine) }));
  const rows = await rowsOf(
    to,
    written,
    checked.map(({ name }) => name),
  );

  for (const [index, { key, cells }] of written.entries()) {
    const row = rows[index];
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

/** The beacon says "not found" both of a row that is gone and of one that it cannot address. */
export async function requireGone(to: Destination, deleted: readonly Pending[]): Promise<void> {
  const survivor = deleted[(await rowsOf(to, deleted, [])).findIndex(Boolean)];
  if (survivor) throw new Error(`row ${survivor.key} is still there after its delete`);
}

function isSame(sent: Cell, found: Value, type: FieldType, respell = (cell: string): Cell => cell): boolean {
  if (sent === found) return true;
  try {
    const stored = convert(found, type);
    return areEqual(sent === null ? null : respell(sent), stored === null ? null : respell(stored), type);
  } catch {
    return false;
  }
}
