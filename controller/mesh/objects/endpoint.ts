import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { onConnection, perConnection, type OpenConnection } from '../databeacon.ts';
import type { Hub } from '../hub.ts';
import { connectionKey, tableKey, type TableRef } from '../names.ts';
import { meshObject, type Live, type MeshObject, type ObjectType } from './object.ts';
import { introspect } from './table.ts';

export const endpoint: ObjectType<TableRef> = {
  name: 'endpoint',
  describe: ({ slug, table }) => `/1.0/${slug}/${table}`,
  fields: () => ({}),
  write: ({ hub }, writes) =>
    perConnection(
      hub,
      writes.map(({ desired }) => desired),
      async (connection, { table }) => {
        // An endpoint is made from the table's last introspection, of which a beacon that was set up anew has none.
        await introspect(hub, connection, table);
        await enableEndpoint(hub, connection, table);
      },
    ),
};

async function enableEndpoint(hub: Hub, connection: OpenConnection, table: string): Promise<void> {
  const work = { action: 'DataBeaconManagement:EnableEndpoint', settings: { TableName: table } } as const;
  await onConnection(hub, connection, work, z.object({ TableName: z.literal(table) }));
}

/** By connection, the database that its endpoints were last made to use. */
const boundDatabases = new WeakMap<Hub, Map<string, string>>();

/**
 * Makes sure that the table's endpoint writes to `database`, which is the one that queries read. When a connection is
 * pointed elsewhere and connected again, its endpoints stay on the old database until one of them is newly enabled. A
 * disabled endpoint goes on answering, so nobody else is disturbed.
 */
export async function bindEndpoint(
  hub: Hub,
  connection: OpenConnection,
  table: string,
  database: string,
): Promise<void> {
  const bound = boundDatabases.get(hub) ?? new Map<string, string>();
  boundDatabases.set(hub, bound);
  if (bound.get(connectionKey(connection)) !== database) {
    const work = { action: 'DataBeaconManagement:DisableEndpoint', settings: { TableName: table } } as const;
    await onConnection(hub, connection, work, z.object({ Disabled: z.literal(true) }));
  }
  await enableEndpoint(hub, connection, table);
  bound.set(connectionKey(connection), database);
}

export function endpointObject({ beacon, slug, table }: TableRef): MeshObject<TableRef> {
  const ref = { beacon, slug, table };
  return meshObject(endpoint, tableKey(ref), ref);
}

const listed = z.object({ Tables: z.array(z.object({ TableName: z.string(), EndpointsEnabled: z.boolean() })) });

/** Longer than a run leaves an endpoint disabled while it binds it. */
const BINDING_MS = 250;

/** An endpoint that is `expected` and seems disabled is looked at twice, since a run may be binding it. */
export async function readEndpoints(
  hub: Hub,
  connection: OpenConnection,
  expected: (endpoint: Live<TableRef>) => boolean,
): Promise<Live<TableRef>[]> {
  async function list(): Promise<Record<'enabled' | 'disabled', Live<TableRef>[]>> {
    const { Tables } = await onConnection(hub, connection, { action: 'DataBeaconAccess:ListTables' }, listed);
    const where = (enabled: boolean): Live<TableRef>[] =>
      Tables.filter((table) => table.EndpointsEnabled === enabled).map(({ TableName }) =>
        endpointObject({ ...connection, table: TableName }),
      );
    return { enabled: where(true), disabled: where(false) };
  }

  const first = await list();
  if (!first.disabled.some(expected)) return first.enabled;
  await sleep(BINDING_MS);
  return [...first.enabled, ...(await list()).enabled];
}
