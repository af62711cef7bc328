import { z } from 'zod';
import { slugOf } from '../../../controller/mesh/names.ts';
import { action, type Capabilities } from '../../../controller/sandbox/built-in-beacon.ts';
import { Config, DRIVERS, type Driver } from './drivers.ts';
import { ensureSchema, SchemaSpec } from './ensure-schema.ts';
import { columnsOf, tableNames, type Column } from './introspect.ts';
import { proxy, ProxyRequest } from './meadow-proxy.ts';
import { meadowTable, type MeadowTable } from './meadow-table.ts';

interface Connection {
  record: { IDBeaconConnection: number; Name: string; Type: string };
  db: Driver;
  introspected: Map<string, Column[]>;
  enabled: Set<string>;
}

const NewConnection = z.object({ Name: z.string(), Type: z.enum(['PostgreSQL', 'MySQL']), Config });
const OnConnection = z.object({ IDBeaconConnection: z.number() });
const OnTable = OnConnection.extend({ TableName: z.string().default('') });

/** One databeacon's connections and endpoints, and the actions on them. */
export function databeaconActions() {
  const connections: Connection[] = [];
  const endpoints = new Map<string, MeadowTable>();

  function connectionOf({ IDBeaconConnection }: z.infer<typeof OnConnection>) {
    const found = connections[IDBeaconConnection - 1];
    if (!found) throw new Error('Connection is not live.');
    return found;
  }

  /** Never updates, and reports a connection without having tried it. */
  function createConnection({ Name, Type, Config }: z.infer<typeof NewConnection>) {
    const existing = connections.find(({ record }) => record.Name === Name);
    const record = existing?.record ?? { IDBeaconConnection: connections.length + 1, Name, Type };
    if (!existing) connections.push({ record, db: DRIVERS[Type](Config), introspected: new Map(), enabled: new Set() });
    return { ...record, Created: !existing, Connected: true, ConnectError: null };
  }

  /** The first endpoint to claim a path keeps it, with the columns that it had then, even when disabled. */
  function enable({ record, db, introspected, enabled }: Connection, TableName: string) {
    if (enabled.has(TableName)) return { Message: 'Endpoint already enabled', TableName };
    const columns = introspected.get(TableName);
    if (!columns) throw new Error(`Introspected table not found: ${TableName}. Run introspect first.`);
    const EndpointBase = `/1.0/${slugOf(record.Name)}/${TableName}`;
    if (!endpoints.has(EndpointBase)) endpoints.set(EndpointBase, meadowTable(db, TableName, columns));
    enabled.add(TableName);
    return { TableName, EndpointBase, ColumnCount: columns.length };
  }

  const capabilities: Capabilities = {
    DataBeaconAccess: {
      ListConnections: action(z.object({}), () => ({
        Connections: connections.map(({ record }) => ({ ...record, Config: '{}', Status: 'Untested', AutoConnect: 1 })),
      })),
      ListTables: action(OnConnection, (settings) => ({ Tables: listTables(connectionOf(settings)) })),
      QueryTable: action(OnConnection.extend({ SQL: z.string() }), async (settings) => {
        if (!/^\s*SELECT/i.test(settings.SQL)) throw new Error('Only SELECT queries are allowed.');
        const { rows } = await connectionOf(settings).db.query(settings.SQL);
        return { Rows: rows, RowCount: rows.length };
      }),
    },
    DataBeaconManagement: {
      Introspect: action(OnTable, (settings) => introspect(connectionOf(settings), settings.TableName)),
      EnableEndpoint: action(OnTable, (settings) => enable(connectionOf(settings), settings.TableName)),
      DisableEndpoint: action(OnTable, (settings) => {
        connectionOf(settings).enabled.delete(settings.TableName);
        return { TableName: settings.TableName, Disabled: true };
      }),
      CreateConnection: action(NewConnection, createConnection),
    },
    MeadowProxy: { Request: action(ProxyRequest, (request) => proxy(request, endpoints)) },
    DataBeaconSchema: {
      EnsureSchema: action(OnConnection.extend({ SchemaJSON: SchemaSpec }), async (settings) => ({
        Success: true,
        ...(await ensureSchema(connectionOf(settings).db, settings.SchemaJSON)),
      })),
    },
  };
  return { capabilities, close: () => Promise.all(connections.map(({ db }) => db.close())) };
}

const listTables = ({ introspected, enabled }: Connection) =>
  [...introspected.keys()].map((name) => ({
    TableName: name,
    EndpointsEnabled: enabled.has(name),
    RowCountEstimate: 0,
  }));

/** One table, or all when the name is blank. */
async function introspect({ db, introspected }: Connection, only: string) {
  const Tables = [];
  for (const TableName of only ? [only] : await tableNames(db)) {
    const Columns = await columnsOf(db, TableName);
    if (only && Columns.length === 0) throw new Error(`introspectTable: table "${only}" was not found (no columns).`);
    introspected.set(TableName, Columns);
    Tables.push({ TableName, ColumnCount: Columns.length, Columns });
  }
  return { TableCount: Tables.length, Tables };
}
