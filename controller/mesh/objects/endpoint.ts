import { z } from 'zod';
import { onConnection, perConnection, type OpenConnection } from '../databeacon.ts';
import type { Hub } from '../hub.ts';
import { connectionKey, tableKey, type TableRef } from '../names.ts';
import { meshObject, type Live, type MeshObject, type ObjectType } from './object.ts';

/** Enabling needs the table to have been introspected, which reading the mesh and writing a table both do. */
export const endpoint: ObjectType<TableRef> = {
  name: 'endpoint',
  describe: ({ slug, table }) => `/1.0/${slug}/${table}`,
  fields: () => ({}),
  write: ({ hub }, writes) =>
    perConnection(
      hub,
      writes.map(({ desired }) => desired),
      (connection, { table }) => enableEndpoint(hub, connection, table),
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

export async function readEndpoints(hub: Hub, connection: OpenConnection): Promise<Live<TableRef>[]> {
  const { Tables } = await onConnection(hub, connection, { action: 'DataBeaconAccess:ListTables' }, listed);
  return Tables.filter((table) => table.EndpointsEnabled).map(({ TableName }) =>
    endpointObject({ ...connection, table: TableName }),
  );
}
