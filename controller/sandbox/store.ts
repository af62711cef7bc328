import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { z } from 'zod';
import { sqlNow } from './clock.ts';
import { openSqlite } from './sqlite.ts';
import { orJson, textOf, type Row } from './values.ts';

/** A map that outlives the process. It lists in order of first insertion. */
export interface Shelf<T> {
  get(key: string | number): T | undefined;
  list(): T[];
  put(key: string | number, value: T): T;
  remove(key: string): boolean;
}

export interface Store {
  dir: string;
  shelf<T>(name: string, schema: z.ZodType<T>): Shelf<T>;
  close(): void;
}

export function openStore(dir: string): Store {
  const db = openSqlite(join(dir, 'sandbox-state.sqlite'));
  db.run('CREATE TABLE IF NOT EXISTS item (shelf TEXT, key TEXT, json TEXT, UNIQUE (shelf, key))');

  function shelf<T>(name: string, schema: z.ZodType<T>): Shelf<T> {
    const saved = db.select('SELECT key, json FROM item WHERE shelf = ? ORDER BY rowid', [name]);
    const stored = orJson(schema);
    const items = new Map(saved.map(({ key, json }) => [textOf(key), stored.parse(json)]));
    return {
      get: (key) => items.get(String(key)),
      list: () => [...items.values()],
      put(key, value) {
        const row = [name, String(key), JSON.stringify(value)];
        db.run('INSERT INTO item VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET json = excluded.json', row);
        items.set(String(key), value);
        return value;
      },
      remove(key) {
        db.run('DELETE FROM item WHERE shelf = ? AND key = ?', [name, key]);
        return items.delete(key);
      },
    };
  }

  return { dir, shelf, close: () => db.close() };
}

/** The GUID and audit columns with which a beacon's own records start. */
export const newRecord = (entity: string): Row => ({
  [`GUID${entity}`]: randomUUID(),
  CreateDate: sqlNow(),
  CreatingIDUser: 0,
  UpdateDate: sqlNow(),
  UpdatingIDUser: 0,
  Deleted: 0,
  DeleteDate: null,
  DeletingIDUser: 0,
});
