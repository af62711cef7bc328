import { z } from 'zod';
import type { Sqlite } from '../sqlite.ts';
import type { Store } from '../store.ts';
import type { Row } from '../values.ts';
import { slugOf, type Connections } from './connections.ts';
import { Column, columnsOf, tableNames } from './introspect.ts';
import type { Table } from './meadow-table.ts';

const KnownTable = z.object({ id: z.number(), name: z.string(), columns: z.array(Column), enabled: z.boolean() });
type KnownTable = z.infer<typeof KnownTable>;

const NOT_LIVE = 'Connection is not live. Connect first.';

export interface Endpoints {
  /** One table, or all when the name is blank. A table must be introspected before it can be listed or enabled. */
  introspect(id: number, name: string): Row;
  list(id: number): Row[];
  enable(id: number, name: string): Row;
  /** The route answers until the beacon restarts. */
  disable(id: number, name: string): Row;
  /**
   * Serves the enabled tables of a connection that has just opened, and returns how many. After a reconnect they stay
   * on the old database until any table of that connection is newly enabled.
   */
  restore(id: number): number;
  /** Lets go of a connection's database, so that `restore` takes the new one. */
  release(id: number): void;
  tableAt: (slug: string, name: string) => Table | undefined;
  dropRoutes(): void;
}

export function createEndpoints(store: Store, beacon: string, connections: Connections): Endpoints {
  const known = store.shelf(`${beacon}/tables`, KnownTable);
  const routes = new Map<string, KnownTable>();
  const databases = new Map<number, Sqlite>();
  const find = (id: number, name: string): KnownTable | undefined => known.get(`${id}/${name}`);
  const save = (table: KnownTable): KnownTable => known.put(`${table.id}/${table.name}`, table);
  const tablesOf = (id: number): KnownTable[] => known.list().filter((table) => table.id === id);

  /** The first route to claim a path keeps it, with the columns that it had then. */
  function serve(table: KnownTable): string {
    const path = `${slugOf(connections.get(table.id)?.Name ?? '')}/${table.name}`;
    if (!routes.has(path)) routes.set(path, table);
    if (!databases.has(table.id)) databases.set(table.id, connections.database(table.id));
    return path;
  }

  return {
    introspect(id, only) {
      const db = connections.database(id, NOT_LIVE);
      const Tables = (only ? [only] : tableNames(db)).map((name) => {
        const columns = columnsOf(db, name);
        if (columns.length === 0) throw new Error(`introspectTable: table "${name}" was not found (no columns).`);
        save({ id, name, columns, enabled: find(id, name)?.enabled ?? false });
        return { TableName: name, ColumnCount: columns.length, Columns: columns };
      });
      return { TableCount: Tables.length, Tables };
    },
    list: (id) =>
      tablesOf(id).map(({ name, enabled }) => ({ TableName: name, EndpointsEnabled: enabled, RowCountEstimate: 0 })),
    enable(id, name) {
      const db = connections.database(id, NOT_LIVE);
      const table = find(id, name);
      if (!table) throw new Error(`Introspected table not found: ${name}. Run introspect first.`);
      if (table.enabled) return { Message: 'Endpoint already enabled', TableName: name };
      databases.set(id, db);
      const path = serve(save({ ...table, enabled: true }));
      return { TableName: name, EndpointBase: `/1.0/${path}`, ColumnCount: table.columns.length };
    },
    disable(id, name) {
      const table = find(id, name);
      if (table) save({ ...table, enabled: false });
      return { TableName: name, Disabled: true };
    },
    restore: (id) =>
      tablesOf(id)
        .filter((table) => table.enabled)
        .map(serve).length,
    release: (id) => void databases.delete(id),
    tableAt(slug, name) {
      const route = routes.get(`${slug}/${name}`);
      const db = route && databases.get(route.id);
      return db && { db, name, columns: route.columns };
    },
    dropRoutes() {
      routes.clear();
      databases.clear();
    },
  };
}
