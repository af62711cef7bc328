import { serverRow, tablesIn, type CatalogTable, type Server } from '../sql/catalog-rows.ts';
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
  const unseen = named.filter((name) => byName.has(name) && !seen.some(({ table }) => table === name));
  const { beacon, slug, engine } = connection;
  const all = [...seen, ...unseen.map((table) => ({ beacon, slug, engine, table, columns: [] }))];
  return { server, tables: all.map((spec) => ({ ...spec, ...byName.get(spec.table) })) };
}

/** One table or view. Undefined when there is none of that name. */
export async function describeTable(
  hub: Hub,
  connection: OpenConnection,
  name: string,
): Promise<CatalogTable | undefined> {
  return tablesByName(await describe(hub, connection, scopeOf([name], false))).get(name);
}

export async function describeServer(hub: Hub, connection: OpenConnection, table: string): Promise<Server> {
  const [row] = await select(hub, connection, dialectOf(connection.engine).catalog.server(scopeOf([table], false)));
  return serverRow.parse(row);
}

async function describe(hub: Hub, connection: OpenConnection, scope: CatalogScope): Promise<CatalogTable[]> {
  const { catalog } = dialectOf(connection.engine);
  const [columns, keys] = await Promise.all([
    select(hub, connection, catalog.columns(scope)),
    select(hub, connection, catalog.keys(scope)),
  ]);
  return tablesIn(columns, keys);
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
  const tables = before?.version === version ? before.tables : await describe(hub, connection, scope);
  known.set(connectionKey(connection), { version, tables });
  return { server: serverRow.parse(row), tables };
}

/** A name with a dot is a table's own, or that of a schema and a table in it. */
function scopeOf(named: readonly string[], everything: boolean): CatalogScope {
  const parts = named.map((name) => /^([^.]+)\.(.+)$/s.exec(name)).filter((found) => found !== null);
  return {
    schemas: [...new Set(parts.map(([, schema = '']) => schema))],
    names: [...named, ...parts.map(([, , name = '']) => name)],
    everything,
  };
}

/** Each under `schema.table`, and under its bare name too where that reaches it. */
function tablesByName(tables: readonly CatalogTable[]): Map<string, CatalogTable> {
  return new Map([
    ...tables.map((table) => [`${table.facts.schema}.${table.facts.name}`, table] as const),
    ...tables.filter(({ facts }) => facts.isInDefaultSchema).map((table) => [table.facts.name, table] as const),
  ]);
}
