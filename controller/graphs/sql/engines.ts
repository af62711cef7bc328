import type { Computing } from '../../sql/computing.ts';
import { DIALECTS } from '../../sql/dialects.ts';
import { sqlite } from '../../sql/sqlite/index.ts';
import { storageOf, type Storage } from '../../sql/storage.ts';
import { columnOf, type JobTable } from '../job.ts';

/** Until its connection exists, a table has no engine. What is compiled for it then is shown in a plan, and never run. */
export function engineOf({ engine }: JobTable): Computing {
  return (DIALECTS[engine] ?? sqlite).computing;
}

export function storageIn(table: JobTable, column: string): Storage {
  return storageOf(engineOf(table).types, columnOf(table, column));
}
