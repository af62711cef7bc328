import { tableSql } from '../../sql/relation.ts';
import type { TableName } from '../../sql/describe.ts';
import { Session, type DirectConnection } from './session.ts';

const LONGEST_SECONDS = 5;

/** About how many rows a table has; undefined for a view. It takes a session of its own, as the run's is busy reading. */
export async function estimateRows(
  connection: DirectConnection,
  name: TableName,
  signal: AbortSignal,
): Promise<number | undefined> {
  const session = await Session.open(connection, 'snapshot', { signal, seconds: LONGEST_SECONDS });
  try {
    const facts = (await session.table(name))?.facts;
    if (!facts || facts.isView) return undefined;
    return await session.driver.estimateRows(session.query, tableSql(connection.engine, facts));
  } finally {
    await session.close();
  }
}
