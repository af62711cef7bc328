import type { Computing } from '../../sql/computing.ts';
import { DIALECTS } from '../../sql/dialects.ts';
import { mysql } from '../../sql/mysql/index.ts';
import { sqlite } from '../../sql/sqlite/index.ts';
import { storageOf, type Storage } from '../../sql/storage.ts';
import { columnOf, type JobTable } from '../job.ts';

/**
 * Until its connection exists, a table has no engine. What is compiled for it then is shown in a plan, and never run,
 * so it takes any filter and has no faults to check for.
 */
const NOT_CONNECTED: Computing = {
  ...sqlite.computing,
  jsonMember: mysql.computing.jsonMember,
  hasUntypedColumns: false,
  bindsNumbersAsFloats: false,
};

export function engineOf({ engine }: JobTable): Computing {
  return DIALECTS[engine]?.computing ?? NOT_CONNECTED;
}

/** The engine in whose SQL a table is read. */
export function engineNameOf({ engine }: JobTable): string {
  return engine || 'SQLite';
}

export function storageIn(table: JobTable, column: string): Storage {
  return storageOf(engineOf(table).types, columnOf(table, column));
}
