import type { OpenTable } from '../../mesh/open-table.ts';
import type { Server } from '../../sql/catalog-rows.ts';
import { idColumnOf, type Column } from '../../sql/columns.ts';
import type { WireValue } from '../../sql/dialect.ts';
import type { Condition } from '../../sql/where.ts';
import { wireValue } from '../column-values.ts';
import type { ConnectorRun } from '../connector.ts';
import type { Cells } from '../target.ts';
import type { WireRecord } from './table-writes.ts';

/** A table that a run is writing to. */
export interface Destination {
  run: ConnectorRun;
  table: OpenTable;
  server: Server;
  where: readonly Condition[];
  /** `where`, as SQL. */
  conditions: readonly string[];
  /** The columns of the Mapping's key, and those that `target.where` fixes. */
  key: readonly string[];
  /** The columns that are written and never compared. */
  ignored: readonly string[];
}

export function idOf({ name, columns }: OpenTable): Column {
  const id = idColumnOf(columns);
  if (!id) throw new Error(`${name} has no single primary key`);
  return id;
}

/** Whether the database keeps two rows from being alike in these columns. */
export function hasUniqueIndex({ facts }: OpenTable, names: readonly string[]): boolean {
  return facts.indexes.some(({ unique, columns }) => unique && columns.every((name) => names.includes(name)));
}

/** An endpoint takes only a number or text for an id. */
export function wireId(id: string, column: Column, engine: string): WireValue {
  const value = wireValue(id, column, engine);
  return typeof value === 'boolean' ? Number(value) : value;
}

/** With an `id`, the record names the row that has it. */
export function recordOf(table: OpenTable, cells: Cells, id?: string): WireRecord {
  const { engine } = table.connection;
  const record: WireRecord = id === undefined ? {} : { [idOf(table).name]: wireId(id, idOf(table), engine) };
  for (const column of table.columns)
    if (Object.hasOwn(cells, column.name)) record[column.name] = wireValue(cells[column.name] ?? null, column, engine);
  return record;
}
