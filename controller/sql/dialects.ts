import type { Dialect } from './dialect.ts';
import { sqlServer } from './mssql/index.ts';
import { mysql } from './mysql/index.ts';
import { oracle } from './oracle/index.ts';
import { postgres } from './postgres/index.ts';
import { sqlite } from './sqlite/index.ts';

/** By the type of a connection. */
export const DIALECTS: Readonly<Record<string, Dialect>> = {
  PostgreSQL: postgres,
  MySQL: mysql,
  SQLite: sqlite,
  MSSQL: sqlServer,
  Oracle: oracle,
};

export function dialectOf(engine: string): Dialect {
  const dialect = DIALECTS[engine];
  if (!dialect) throw new Error(`a Mapping with fields needs a SQL database, and ${engine} is not one`);
  return dialect;
}
