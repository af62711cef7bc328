import { z } from 'zod';
import { readCatalog, type Catalog } from '../mesh/catalog.ts';
import { listConnections } from '../mesh/databeacon.ts';
import { absenceOf } from '../mesh/dispatch.ts';
import type { Hub } from '../mesh/hub.ts';
import { slugOf, type ConnectionRef } from '../mesh/names.ts';
import { askWorker, WORKER_CAPABILITY } from '../mesh/worker-calls.ts';
import { readWorkerCatalog } from '../mesh/worker-catalog.ts';
import type { TableFacts } from '../sql/catalog-rows.ts';
import type { Column } from '../sql/columns.ts';
import { messageOf } from '../support/redact.ts';
import { suggest } from '../support/suggest.ts';

const WITH_CONNECTIONS = ['DataBeaconAccess', WORKER_CAPABILITY];

export interface FoundConnection extends ConnectionRef {
  engine: string;
  /** For one that a worker opens, the name of its Connection. */
  declaredAs?: string;
  catalog: (named: readonly string[]) => Promise<Catalog>;
}

export interface FoundTable {
  connection: FoundConnection;
  name: string;
  columns: readonly Column[];
  facts: TableFacts | undefined;
}

export interface ListedBeacon {
  name: string;
  capabilities: string[];
  /** Only on a databeacon or a worker. Their configs are never read. */
  connections?: { name: string; type: string; tables?: { name: string; columns: readonly Column[] }[] }[];
  error?: string;
}

/** `BEACON/CONNECTION/TABLE`, or a beginning of that. Only a table's name can hold a slash. */
function parsePlace(text = ''): { beacon?: string; connection?: string; table?: string } {
  const [beacon, connection, ...table] = text.split('/');
  return { beacon: beacon || undefined, connection: connection || undefined, table: table.join('/') || undefined };
}

/** What is at a place and, down to a Connection's columns, below it. Tables are read only for a named connection. */
export async function inventory(hub: Hub, place: string | undefined): Promise<ListedBeacon[]> {
  const { beacon, connection, table } = parsePlace(place);
  const present = await hub.beacons();
  const absence = beacon && absenceOf(beacon, present);
  if (absence) throw new Error(absence);
  const chosen = present.filter(({ Name }) => Name === (beacon ?? Name)).sort((a, b) => a.Name.localeCompare(b.Name));

  return Promise.all(
    chosen.map(async ({ Name: name, Capabilities: capabilities }): Promise<ListedBeacon> => {
      if (connection) {
        const open = await findConnection(hub, name, connection);
        const tables = table ? [await findTable(open, table)] : await tablesOf(open);
        const listed = tables.map((one) => ({ name: one.name, columns: one.columns }));
        return { name, capabilities, connections: [{ name: open.slug, type: open.engine, tables: listed }] };
      }
      if (!capabilities.some((one) => WITH_CONNECTIONS.includes(one))) return { name, capabilities };
      try {
        const connections = await connectionsOf(hub, name, capabilities);
        return {
          name,
          capabilities,
          connections: connections.map(({ slug, engine }) => ({ name: slug, type: engine })),
        };
      } catch (error) {
        return { name, capabilities, error: messageOf(error) };
      }
    }),
  );
}

/** Undefined for the place of a table. */
export async function connectionAt(
  hub: Hub,
  place: string,
): Promise<{ connection: FoundConnection; tables: FoundTable[] } | undefined> {
  const { beacon, connection: name, table } = parsePlace(place);
  if (!beacon || !name || table) return undefined;
  const connection = await findConnection(hub, beacon, name);
  return { connection, tables: await tablesOf(connection) };
}

export async function tableAt(hub: Hub, place: string): Promise<FoundTable> {
  const { beacon, connection, table } = parsePlace(place);
  if (!beacon || !connection || !table) throw new Error(`"${place}" names no table. Write BEACON/CONNECTION/TABLE`);
  return findTable(await findConnection(hub, beacon, connection), table);
}

async function connectionsOf(hub: Hub, beacon: string, capabilities: readonly string[]): Promise<FoundConnection[]> {
  if (!capabilities.includes(WORKER_CAPABILITY)) {
    const listed = await listConnections(hub, beacon);
    return listed.map((open) => ({ ...open, catalog: (named) => readCatalog(hub, open, named) }));
  }
  const own = await askWorker(
    hub,
    beacon,
    { asks: 'connections' },
    z.array(z.object({ name: z.string(), type: z.string() })),
  );
  return own.map(({ name, type }) => {
    const ref = { beacon, slug: slugOf(name) };
    const asking = { workers: [beacon], resource: `Connection/${name}` };
    return { ...ref, engine: type, declaredAs: name, catalog: (named) => readWorkerCatalog(hub, ref, asking, named) };
  });
}

async function findConnection(hub: Hub, beacon: string, name: string): Promise<FoundConnection> {
  const { Capabilities } = (await hub.beacons()).find(({ Name }) => Name === beacon) ?? {};
  if (Capabilities?.some((one) => WITH_CONNECTIONS.includes(one)) === false)
    throw new Error(`beacon "${beacon}" is no databeacon and no worker`);
  const connections = await connectionsOf(hub, beacon, Capabilities ?? []);
  const found = connections.find(({ slug }) => slug === slugOf(name));
  if (found) return found;
  const known = connections.map(({ slug }) => slug);
  throw new Error(`beacon "${beacon}" has no connection "${name}".${suggest(name, known)}`);
}

async function tablesOf(connection: FoundConnection, named: readonly string[] = []): Promise<FoundTable[]> {
  const { tables } = await connection.catalog(named);
  return tables.map(({ table, columns, facts }) => ({ connection, name: table, columns, facts }));
}

async function findTable(connection: FoundConnection, name: string): Promise<FoundTable> {
  const tables = await tablesOf(connection, [name]);
  const table = tables.find((one) => one.name === name);
  if (table) return table;
  const known = tables.map((one) => one.name);
  throw new Error(`there is no table "${name}" in ${connection.slug}.${suggest(name, known)}`);
}
