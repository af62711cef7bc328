import type { Server, TableFacts } from '../sql/catalog-rows.ts';
import type { Column } from '../sql/columns.ts';
import { findTable, scopeOf } from '../sql/describe.ts';
import { describeInScope, describeServer } from './catalog.ts';
import type { OpenConnection } from './databeacon.ts';
import type { Hub } from './hub.ts';
import { introspect } from './objects/table.ts';
import type { Database } from './select.ts';

/** A table or a view on an open connection. */
export interface OpenTable extends Database {
  name: string;
  columns: readonly Column[];
  facts: TableFacts;
}

/** What decides whether a table can be written. The table need not exist yet. */
export interface TargetShape {
  name: string;
  engine: string;
  server: Server;
  /** Absent while there is no such table. */
  existing?: { columns: readonly Column[]; facts?: TableFacts; endpointKey?: string };
}

/** Undefined when there is no such table. */
export async function openTable(hub: Hub, connection: OpenConnection, name: string): Promise<OpenTable | undefined> {
  const found = findTable(await describeInScope(hub, connection, scopeOf([name], false)), { table: name });
  return found && { hub, connection, name, ...found };
}

export async function openTarget(
  hub: Hub,
  connection: OpenConnection,
  name: string,
): Promise<{ table: OpenTable | undefined; shape: TargetShape }> {
  const [table, server, [seen]] = await Promise.all([
    openTable(hub, connection, name),
    describeServer(hub, connection, scopeOf([name], false)),
    introspect(hub, connection, name),
  ]);
  const existing = table && { columns: table.columns, facts: table.facts, endpointKey: seen?.endpointKey };
  return { table, shape: { name, engine: connection.engine, server, existing } };
}
