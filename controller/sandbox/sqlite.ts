import Database from 'libsql';
import { z } from 'zod';
import { isNil, mapValues, Row } from './values.ts';

export interface Sqlite {
  select(sql: string, params?: unknown[]): Row[];
  /** Returns the rowid of the last insert. */
  run(sql: string, params?: unknown[]): number;
  /** One commit for many statements. A statement that fails undoes only itself. */
  batch<T>(work: () => T): T;
  close(): void;
}

export const quote = (name: string): string => `"${name.replaceAll('"', '""')}"`;
export const marks = (values: unknown[]): string => values.map(() => '?').join(', ');

const Rows = z.array(Row);

export function openSqlite(path: string): Sqlite {
  const db = new Database(path);
  db.exec('PRAGMA synchronous = OFF; PRAGMA busy_timeout = 5000');
  return {
    select: (sql, params = []) =>
      Rows.parse(db.prepare(sql).safeIntegers().all(params.map(bindable))).map((row) => mapValues(row, readable)),
    run: (sql, params = []) => Number(db.prepare(sql).run(params.map(bindable)).lastInsertRowid),
    batch: (work) => db.transaction(work)(),
    close: () => db.close(),
  };
}

// libsql aborts the process on a value of any other type.
function bindable(value: unknown, index: number): string | number | null {
  if (isNil(value)) return null;
  if (typeof value === 'boolean') return Number(value);
  if (typeof value === 'string' || typeof value === 'number') return value;
  throw new Error(`Provided value cannot be bound to SQLite parameter ${index + 1}.`);
}

// A real beacon's driver refuses an integer that it would have to round.
function readable(value: unknown): unknown {
  if (value instanceof ArrayBuffer) return new Uint8Array(value);
  if (typeof value !== 'bigint') return value;
  if (Number.isSafeInteger(Number(value))) return Number(value);
  throw new Error(`Value is too large to be represented as a JavaScript number: ${value.toString()}`);
}
