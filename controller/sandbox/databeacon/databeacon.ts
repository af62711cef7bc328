import { Hono } from 'hono';
import { z } from 'zod';
import { action, builtInBeacon, type BuiltInBeacon, type Capabilities } from '../built-in-beacon.ts';
import type { WorkQueue } from '../hub/work-queue.ts';
import type { Store } from '../store.ts';
import { positive, Text, type Row } from '../values.ts';
import { connectionRoutes } from './connection-routes.ts';
import { createConnections, NewConnection, type Connections } from './connections.ts';
import { createEndpoints, type Endpoints } from './endpoints.ts';
import { ensureSchema, SchemaSpec } from './ensure-schema.ts';
import { proxy, ProxyRequest } from './meadow-proxy.ts';
import { aggregate, AggregateSpec, join, JoinSpec } from './push-down.ts';

/** Stopping and starting it is a restart: only connections with `AutoConnect` open again. */
export function createDatabeacon(queue: WorkQueue, store: Store, name: string): BuiltInBeacon & { routes: Hono } {
  const connections = createConnections(store, name);
  const endpoints = createEndpoints(store, name, connections);
  const beacon = builtInBeacon(queue, name, capabilities(connections, endpoints));
  let running = false;

  const routes = new Hono();
  routes
    .use(async (c, next) => (running ? next() : c.json({ Error: `${name} is stopped.` }, 503)))
    .get('/beacon/ultravisor/status', (c) => c.json({ Connected: true, BeaconName: name }))
    .route('/beacon', connectionRoutes(connections, endpoints));

  return {
    routes,
    start() {
      if (running) return;
      running = true;
      for (const connection of connections.list().filter(({ AutoConnect }) => AutoConnect))
        if (!connections.connect(connection)) endpoints.restore(connection.IDBeaconConnection);
      beacon.start();
    },
    stop() {
      running = false;
      beacon.stop();
      endpoints.dropRoutes();
      connections.disconnectAll();
    },
  };
}

const OnConnection = z.object({ IDBeaconConnection: positive(0) });
const OnTable = OnConnection.extend({ TableName: Text });
const EnsureSchema = OnConnection.extend({ SchemaName: z.string().catch('unnamed'), SchemaJSON: SchemaSpec });

function capabilities(connections: Connections, endpoints: Endpoints): Capabilities {
  return {
    DataBeaconAccess: {
      ListConnections: action(z.object({}), () => ({
        Connections: connections.list().map((connection) => ({ ...connection, Config: '{}' })),
      })),
      ListTables: action(OnConnection, ({ IDBeaconConnection: id }) => {
        if (!id) throw new Error('IDBeaconConnection is required');
        return { Tables: endpoints.list(id) };
      }),
      QueryTable: action(OnConnection.extend({ SQL: Text }), ({ IDBeaconConnection: id, SQL }) => {
        const db = connections.database(id);
        if (!/^\s*SELECT/i.test(SQL)) throw new Error('Only SELECT queries are allowed.');
        const Rows = db.select(SQL);
        return { Rows, RowCount: Rows.length };
      }),
      Aggregate: action(OnConnection.extend({ AggregateSpec }), (settings) =>
        aggregate(connections.database(settings.IDBeaconConnection), settings.AggregateSpec),
      ),
      Join: action(OnConnection.extend({ JoinSpec }), (settings) =>
        join(connections.database(settings.IDBeaconConnection), settings.JoinSpec),
      ),
    },
    DataBeaconManagement: {
      Introspect: action(OnTable, ({ IDBeaconConnection: id, TableName }) => endpoints.introspect(id, TableName)),
      EnableEndpoint: action(OnTable, ({ IDBeaconConnection: id, TableName }) => endpoints.enable(id, TableName)),
      DisableEndpoint: action(OnTable, ({ IDBeaconConnection: id, TableName }) => endpoints.disable(id, TableName)),
      CreateConnection: action(NewConnection, (settings) => createConnection(connections, endpoints, settings)),
    },
    MeadowProxy: { Request: action(ProxyRequest, (request) => proxy(request, endpoints.tableAt)) },
    DataBeaconSchema: {
      EnsureSchema: action(EnsureSchema, ({ IDBeaconConnection: id, SchemaName, SchemaJSON }) => {
        const db = connections.database(id, `EnsureSchema: connection [${id}] is not live.`);
        return { Success: true, SchemaName, Engine: 'sqlite', ...ensureSchema(db, SchemaJSON) };
      }),
    },
  };
}

/** Never updates: a connection of the same name keeps its config. */
function createConnection(connections: Connections, endpoints: Endpoints, fields: z.infer<typeof NewConnection>): Row {
  if (!fields.Name) throw new Error('CreateConnection: Name is required');
  if (!fields.Type) throw new Error('CreateConnection: Type is required');
  const existing = connections.list().find(({ Name }) => Name === fields.Name);
  const connection = existing ?? connections.add(fields);
  const { IDBeaconConnection: id, Name, Type } = connection;
  const ConnectError = fields.AutoConnect ? connections.connect(connection) : undefined;
  if (ConnectError === null) endpoints.restore(id);
  return { IDBeaconConnection: id, Name, Type, Created: !existing, Connected: connections.isLive(id), ConnectError };
}
