import { resolve } from 'node:path';
import { z } from 'zod';
import { sqlNow } from '../clock.ts';
import { openSqlite, type Sqlite } from '../sqlite.ts';
import { newRecord, type Store } from '../store.ts';
import { messageOf, needsRealMesh, orJson, Row, Text } from '../values.ts';

const Connection = z.looseObject({
  IDBeaconConnection: z.number(),
  Name: z.string(),
  Type: z.string(),
  /** JSON text. */
  Config: z.string(),
  AutoConnect: z.number(),
});
export type Connection = z.infer<typeof Connection>;

export const NewConnection = z.object({
  Name: Text,
  Type: Text,
  Config: orJson(Row).catch({}),
  AutoConnect: z.coerce.boolean().catch(false),
  Description: Text,
});

export interface Connections {
  list(): Connection[];
  get(id: number): Connection | undefined;
  /** Names need not be unique. */
  add(fields: z.infer<typeof NewConnection>): Connection;
  /** An open connection keeps its old config until it connects again. */
  update(connection: Connection, changes: Row): Connection;
  /** Returns what went wrong, or null. */
  connect(connection: Connection): string | null;
  isLive(id: number): boolean;
  /** Throws `notLive` when the connection is not open. */
  database(id: number, notLive?: string): Sqlite;
  disconnect(id: number): void;
  disconnectAll(): void;
}

export const slugOf = (name: string): string =>
  name
    .normalize('NFKD')
    .replace(/\p{Mark}/gu, '')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '')
    .slice(0, 64);

export function createConnections(store: Store, beacon: string): Connections {
  const saved = store.shelf(`${beacon}/connections`, Connection);
  const live = new Map<number, Sqlite>();

  return {
    list: () => saved.list(),
    get: (id) => saved.get(id),
    add({ Config, AutoConnect, ...fields }) {
      const IDBeaconConnection = saved.list().length + 1;
      const record = { IDBeaconConnection, ...newRecord('BeaconConnection'), Status: 'Untested', LastTestedDate: null };
      const stored = { Config: JSON.stringify(Config), AutoConnect: Number(AutoConnect) };
      return saved.put(IDBeaconConnection, { ...record, ...fields, ...stored });
    },
    update: (connection, changes) =>
      saved.put(connection.IDBeaconConnection, Connection.parse({ ...connection, ...changes, UpdateDate: sqlNow() })),
    connect(connection) {
      // Not closed: endpoints may still be using it.
      live.delete(connection.IDBeaconConnection);
      try {
        live.set(connection.IDBeaconConnection, openSqlite(fileOf(connection, store.dir)));
        return null;
      } catch (error) {
        return messageOf(error);
      }
    },
    isLive: (id) => live.has(id),
    database(id, notLive = 'Connection is not live.') {
      const db = live.get(id);
      if (db) return db;
      const type = saved.get(id)?.Type ?? 'SQLite';
      throw new Error(type === 'SQLite' ? notLive : `${notLive} ${unsupported(type).message}`);
    },
    disconnect(id) {
      live.get(id)?.close();
      live.delete(id);
    },
    disconnectAll() {
      for (const db of live.values()) db.close();
      live.clear();
    },
  };
}

const unsupported = (type: string): Error => needsRealMesh(`A connection of type ${type}`);

function fileOf({ Type, Config }: Connection, dataDir: string): string {
  if (Type !== 'SQLite') throw unsupported(Type);
  const { SQLiteFilePath: path } = orJson(z.object({ SQLiteFilePath: Text })).parse(Config);
  if (!path) throw new Error('A SQLite connection needs SQLiteFilePath.');
  // /app/data is the volume of the upstream containers.
  return path === ':memory:' ? path : resolve(dataDir, path.replace(/^\/app\/data\/+/, ''));
}
