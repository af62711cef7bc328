import type { RawRow, Selected, Statement } from '../sql/dialect.ts';
import { dialectOf } from '../sql/dialects.ts';
import { quote } from '../sql/literals.ts';
import type { OpenConnection } from './databeacon.ts';
import type { Hub } from './hub.ts';
import { queryTable, queryWithDeadline } from './query-deadline.ts';

export interface Database {
  hub: Hub;
  connection: OpenConnection;
}

/** Unlike a table's endpoint, this keeps nulls and does not damage text. */
export function select(hub: Hub, connection: OpenConnection, sql: string): Promise<Record<string, unknown>[]> {
  const { owner } = connection;
  return owner ? queryWithDeadline(hub, connection, owner, sql.trim()) : queryTable(hub, connection, sql.trim());
}

/** The values, each as exact text. `rest` follows FROM. */
export async function selectValues(
  { hub, connection }: Database,
  values: readonly Selected[],
  rest: string,
): Promise<RawRow[]> {
  const { engine } = connection;
  const { sql, rowsIn } = dialectOf(engine).reading.select?.(values, rest) ?? plainSelect(engine, values, rest);
  return rowsIn(await select(hub, connection, sql));
}

/** With short names, as each is repeated in every row of the reply. */
function plainSelect(engine: string, values: readonly Selected[], rest: string): Statement {
  const { exact, asJson } = dialectOf(engine).reading;
  const list = values.map(
    ({ sql, column, json }, index) =>
      `${json && asJson ? asJson(sql) : exact(sql, column)} AS ${quote(engine, `c${index}`)}`,
  );
  const aliases = values.map((_value, index) => `c${index}`);
  return {
    sql: `SELECT ${list.join(', ')} FROM ${rest}`,
    rowsIn: (reply) => reply.map((row) => aliases.map((alias) => row[alias])),
  };
}
