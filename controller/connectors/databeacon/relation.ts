import type { OpenTable } from '../../mesh/open-table.ts';
import { select, type Database } from '../../mesh/select.ts';
import type { Binds } from '../../sql/query.ts';
import { queryRelation, tableRelation, type Relation } from '../../sql/relation.ts';

/** A relation on a databeacon's connection. */
export interface BeaconRelation extends Database, Relation {
  /** Names it in a message. */
  label: string;
}

export function relationOfTable(table: OpenTable): BeaconRelation {
  const { hub, connection, name } = table;
  return { hub, connection, label: name, ...tableRelation(connection.engine, table) };
}

export async function relationOfQuery(database: Database, query: string, binds: Binds): Promise<BeaconRelation> {
  const { hub, connection } = database;
  const relation = await queryRelation(connection.engine, (sql) => select(hub, connection, sql), { query, binds });
  return { ...database, label: 'the query', ...relation };
}
