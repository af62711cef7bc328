import { readCatalog } from '../mesh/catalog.ts';
import { listConnections, type OpenConnection } from '../mesh/databeacon.ts';
import { absenceOf } from '../mesh/dispatch.ts';
import type { Hub } from '../mesh/hub.ts';
import { slugOf } from '../mesh/names.ts';
import type { Column } from '../sql/columns.ts';
import { openTable, type OpenTable } from '../mesh/open-table.ts';
import { messageOf } from '../support/redact.ts';
import { suggest } from '../support/suggest.ts';

export interface ListedBeacon {
  name: string;
  capabilities: string[];
  /** Only on a databeacon. Their configs are never read. */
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
        const tables = table ? [await findTable(hub, open, table)] : await tablesOf(hub, open);
        const listed = tables.map((one) => ({ name: one.name, columns: one.columns }));
        return { name, capabilities, connections: [{ name: open.slug, type: open.engine, tables: listed }] };
      }
      if (!capabilities.includes('DataBeaconAccess')) return { name, capabilities };
      try {
        const connections = await listConnections(hub, name);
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

export async function tableAt(hub: Hub, place: string): Promise<OpenTable> {
  const { beacon, connection, table } = parsePlace(place);
  if (!beacon || !connection || !table) throw new Error(`"${place}" names no table. Write BEACON/CONNECTION/TABLE`);
  return findTable(hub, await findConnection(hub, beacon, connection), table);
}

async function findConnection(hub: Hub, beacon: string, name: string): Promise<OpenConnection> {
  const { Capabilities } = (await hub.beacons()).find(({ Name }) => Name === beacon) ?? {};
  if (Capabilities?.includes('DataBeaconAccess') === false) throw new Error(`beacon "${beacon}" is no databeacon`);
  const connections = await listConnections(hub, beacon);
  const found = connections.find(({ slug }) => slug === slugOf(name));
  if (found) return found;
  const known = connections.map(({ slug }) => slug);
  throw new Error(`beacon "${beacon}" has no connection "${name}".${suggest(name, known)}`);
}

async function tablesOf(hub: Hub, connection: OpenConnection): Promise<Pick<OpenTable, 'name' | 'columns'>[]> {
  const { tables } = await readCatalog(hub, connection);
  return tables.map(({ table, columns }) => ({ name: table, columns }));
}

async function findTable(hub: Hub, connection: OpenConnection, name: string): Promise<OpenTable> {
  const table = await openTable(hub, connection, name);
  if (table) return table;
  const known = (await tablesOf(hub, connection)).map((one) => one.name);
  throw new Error(`there is no table "${name}" in ${connection.slug}.${suggest(name, known)}`);
}
