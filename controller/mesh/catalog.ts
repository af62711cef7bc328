import { serverRow, type CatalogTable, type Server } from '../sql/catalog-rows.ts';
import { describeTables, isAskedFor, scopeOf, tablesByName } from '../sql/describe.ts';
import type { CatalogScope } from '../sql/dialect.ts';
import { DIALECTS, dialectOf } from '../sql/dialects.ts';
import { digest } from '../support/digest.ts';
import type { OpenConnection } from './databeacon.ts';
import type { Hub } from './hub.ts';
import { connectionKey } from './names.ts';
import { introspect, type TableSpec } from './objects/table.ts';
import { select } from './select.ts';

/** A connection's tables, as the database's own catalog has them. */
export interface Catalog {
  /** Absent where it is no SQL database. */
  server?: Server;
  tables: TableSpec[];
}

/** The hub keeps every reply on its disk for good, so a catalog is fetched again only when it has changed. */
const lastRead = new WeakMap<Hub, Map<string, { version: string; tables: CatalogTable[] }>>();

/** All the tables that the databeacon sees, and those among `named` that it does not: views, and `schema.table`. */
export async function readCatalog(
  hub: Hub,
  connection: OpenConnection,
  named: readonly string[] = [],
): Promise<Catalog> {
  if (!DIALECTS[connection.engine]) return { tables: await introspect(hub, connection) };
  const [seen, { server, tables }] = await Promise.all([
    introspect(hub, connection),
    describeIfChanged(hub, connection, scopeOf(named, true)),
  ]);
  const byName = tablesByName(tables);
  const wanted = new Set(named);
  const unseen = [...byName]
    .filter(([name, { facts }]) => isAskedFor(name, facts, wanted) && !seen.some(({ table }) => table === name))
    .map(([name]) => name);
  const { beacon, slug, engine } = connection;
  const all = [...seen, ...unseen.map((table) => ({ beacon, slug, engine, table, columns: [] }))];
  return { server, tables: all.map((spec) => ({ ...spec, ...byName.get(spec.table) })) };
}

export async function describeServer(hub: Hub, connection: OpenConnection, table: string): Promise<Server> {
  const [row] = await select(hub, connection, dialectOf(connection.engine).catalog.server(scopeOf([table], false)));
  return serverRow.parse(row);
}

async function describeIfChanged(
  hub: Hub,
  connection: OpenConnection,
  scope: CatalogScope,
): Promise<{ server: Server; tables: CatalogTable[] }> {
  const [row] = await select(hub, connection, dialectOf(connection.engine).catalog.server(scope));
  const version = digest([row, scope], 32);
  const known = lastRead.get(hub) ?? new Map<string, { version: string; tables: CatalogTable[] }>();
  lastRead.set(hub, known);
  const before = known.get(connectionKey(connection));
  const tables =
    before?.version === version
      ? before.tables
      : await describeTables(connection.engine, (sql) => select(hub, connection, sql), scope);
  known.set(connectionKey(connection), { version, tables });
  return { server: serverRow.parse(row), tables };
}
