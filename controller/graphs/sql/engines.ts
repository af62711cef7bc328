import { columnOf, type JobTable } from '../job.ts';
import type { Engine } from './engine.ts';
import { mysql } from './mysql.ts';
import { oracle } from './oracle.ts';
import { postgres } from './postgres.ts';
import { sqlServer } from './sql-server.ts';
import { sqlite } from './sqlite.ts';
import { storageOf, type Storage } from './storage.ts';

export const ENGINES: Readonly<Record<string, Engine>> = {
  PostgreSQL: postgres,
  MySQL: mysql,
  SQLite: sqlite,
  MSSQL: sqlServer,
  Oracle: oracle,
};

/** Until its connection exists, a table has no engine. What is compiled for it then is shown in a plan, and never run. */
export function engineOf({ engine }: JobTable): Engine {
  return ENGINES[engine] ?? sqlite;
}

export function storageIn(table: JobTable, column: string): Storage {
  return storageOf(engineOf(table).types, columnOf(table, column));
}
