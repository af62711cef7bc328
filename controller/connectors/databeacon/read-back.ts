import type { OpenTable } from '../../mesh/open-table.ts';
import { selectValues } from '../../mesh/select.ts';
import { areEqual, comparable, type Cell } from '../../rows/convert.ts';
import { cellOf, show, type Row, type Value } from '../../rows/value.ts';
import type { Column } from '../../sql/columns.ts';
import { dialectOf } from '../../sql/dialects.ts';
import { isDeletedFlag, notDeleted } from '../../sql/soft-delete.ts';
import { conditionSql } from '../../sql/where.ts';
import { fromWhere, selectedFrom } from '../../sql/relation.ts';
import { cellIn, decoder, rulesOf, wireValue, type ColumnRules } from '../column-values.ts';
import { rowOf } from '../source.ts';
import type { PendingWrite } from '../target.ts';
import { idOf, type Destination } from './destination.ts';
import { relationOfTable } from './relation.ts';

/** In one statement, so only for conditions that few rows meet. */
export async function rowsWhere(
  table: OpenTable,
  names: readonly string[],
  conditions: readonly string[],
): Promise<Row[]> {
  const { engine } = table.connection;
  const columns = table.columns.filter(({ name }) => names.includes(name));
  const decoders = columns.map((column) => decoder(column, engine));
  const values = columns.map((column) => selectedFrom(engine, column));
  const found = columns.map(({ name }) => name);
  const rows = await selectValues(table, values, fromWhere(relationOfTable(table), conditions));
  return rows.map((raw) =>
    rowOf(
      found,
      decoders.map((decode, index) => decode(raw[index])),
    ),
  );
}

/** The condition that a column has one of these cells. */
export function isOneOf(column: Column, cells: readonly string[], engine: string): string {
  // A float is compared as a double, and so needs all the digits of one.
  const isFloat = dialectOf(engine).writing.floatBits(column) !== undefined;
  const exact = (cell: string): string | boolean => {
    if (column.type === 'boolean') return cell === 'true';
    return isFloat ? String(wireValue(cell, column, engine)) : cell;
  };
  return conditionSql(engine, column, { op: 'in', value: cells.map(exact) });
}

/** For each of the writes, its row as it is now, if that is live and within `target.where`. */
export async function rowsOf(
  { table, conditions }: Destination,
  writes: readonly PendingWrite[],
  columns: readonly string[],
): Promise<(Row | undefined)[]> {
  if (!writes.length) return [];
  const { engine } = table.connection;
  const id = idOf(table);
  const rules = rulesOf(id, engine);
  const identify = (value: Value): Cell => comparable(cellIn(rules, value), rules.type);
  const ids = writes.map((one) => String(one.id));
  const live = table.columns.some(isDeletedFlag) ? [notDeleted(engine)] : [];
  const rows = await rowsWhere(table, [id.name, ...columns], [...conditions, ...live, isOneOf(id, ids, engine)]);
  const stored = new Map(rows.map((row) => [identify(cellOf(row, id.name)), row]));
  return ids.map((one) => stored.get(identify(one)));
}

/**
 * For each of the writes, how its row differs from what was sent, if it does. A lax server, a trigger or a connector can
 * alter a value and report success, and every later run would write that row again.
 */
export async function storageFaults(
  to: Destination,
  written: readonly PendingWrite[],
): Promise<(string | undefined)[]> {
  const { table, conditions, ignored } = to;
  const expected = written.map(({ kept, cells }) => ({ ...kept, ...cells }));
  const checked = table.columns
    .filter(({ name }) => !ignored.includes(name) && expected.some((cells) => Object.hasOwn(cells, name)))
    .map((column) => ({ name: column.name, rules: rulesOf(column, table.connection.engine) }));
  const rows = await rowsOf(
    to,
    written,
    checked.map(({ name }) => name),
  );

  return written.map(({ key }, index) => {
    const cells = expected[index] ?? {};
    const row = rows[index];
    if (!row) return `row ${key} was written, but is not there${conditions.length ? ' within target.where' : ''}`;
    const changed = checked.find(
      ({ name, rules }) => Object.hasOwn(cells, name) && !isSame(cells[name] ?? null, cellOf(row, name), rules),
    );
    if (!changed) return undefined;
    const { name } = changed;
    const advice = 'Convert the value first, or set ignore on a column that the database rewrites';
    return `row ${key}, column ${name}: ${show(cells[name] ?? null)} was stored as ${show(cellOf(row, name))}. ${advice}`;
  });
}

/** The beacon says "not found" both of a row that is gone and of one that it cannot address. */
export async function requireGone(to: Destination, deleted: readonly PendingWrite[]): Promise<void> {
  const survivor = deleted[(await rowsOf(to, deleted, [])).findIndex(Boolean)];
  if (survivor) throw new Error(`row ${survivor.key} is still there after its delete`);
}

function isSame(sent: Cell, found: Value, rules: Required<Pick<ColumnRules, 'type'>> & ColumnRules): boolean {
  if (sent === found) return true;
  try {
    return areEqual(sent, cellIn(rules, found), rules.type);
  } catch {
    return false;
  }
}
