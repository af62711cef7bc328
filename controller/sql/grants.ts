import { chunks } from '../support/collections.ts';
import { messageOf } from '../support/redact.ts';
import type { TableFacts } from './catalog-rows.ts';
import type { Query } from './dialect.ts';
import { dialectOf } from './dialects.ts';
import { quote } from './literals.ts';
import { tableSql } from './relation.ts';

const TABLES_IN_A_STATEMENT = 200;
/** A databeacon passes on only the message. Any other error fails the run as it is. */
const DENIED = /SELECT command denied/;
const MISSING = /doesn't exist/;
const NO_SUCH_TABLE = 'meshops has no such table';

/** Whether the user may read any table of the schema, by whichever grant. Only such a user is told that one is missing. */
export function readsWholeSchema(engine: string, query: Query, schema: string): Promise<boolean> {
  return query(`SELECT 1 FROM ${quote(engine, schema)}.${quote(engine, NO_SUCH_TABLE)} WHERE FALSE`).then(
    () => true,
    (error: unknown) => {
      if (DENIED.test(messageOf(error))) return false;
      if (MISSING.test(messageOf(error))) return true;
      throw error;
    },
  );
}

/** Those of the tables that have columns which this user may not read, and which the catalog therefore leaves out. */
export async function withHiddenColumns(
  engine: string,
  query: Query,
  tables: readonly TableFacts[],
): Promise<TableFacts[]> {
  const probe = dialectOf(engine).catalog.wholeRowsProbe;
  if (!probe) return [];
  const isDenied = (some: readonly TableFacts[]): Promise<boolean> =>
    query(probe(some.map((facts) => tableSql(engine, facts)))).then(
      () => false,
      (error: unknown) => {
        if (DENIED.test(messageOf(error))) return true;
        throw error;
      },
    );
  const found: TableFacts[] = [];
  for (const some of chunks(tables, TABLES_IN_A_STATEMENT)) {
    if (!(await isDenied(some))) continue;
    for (const facts of some) if (await isDenied([facts])) found.push(facts);
  }
  return found;
}
