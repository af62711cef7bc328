import type { Dialect } from './dialect.ts';
import { catalog as sqlServerCatalog } from './mssql/catalog.ts';
import { reading as sqlServerReading } from './mssql/reading.ts';
import { writing as sqlServerWriting } from './mssql/writing.ts';
import { catalog as mysqlCatalog } from './mysql/catalog.ts';
import { reading as mysqlReading } from './mysql/reading.ts';
import { writing as mysqlWriting } from './mysql/writing.ts';
import { catalog as oracleCatalog } from './oracle/catalog.ts';
import { reading as oracleReading } from './oracle/reading.ts';
import { writing as oracleWriting } from './oracle/writing.ts';
import { catalog as postgresCatalog } from './postgres/catalog.ts';
import { reading as postgresReading } from './postgres/reading.ts';
import { writing as postgresWriting } from './postgres/writing.ts';
import { catalog as sqliteCatalog } from './sqlite/catalog.ts';
import { reading as sqliteReading } from './sqlite/reading.ts';
import { writing as sqliteWriting } from './sqlite/writing.ts';

/** By the type of a connection. */
export const DIALECTS: Readonly<Record<string, Dialect>> = {
  PostgreSQL: { catalog: postgresCatalog, reading: postgresReading, writing: postgresWriting },
  MySQL: { catalog: mysqlCatalog, reading: mysqlReading, writing: mysqlWriting },
  SQLite: { catalog: sqliteCatalog, reading: sqliteReading, writing: sqliteWriting },
  MSSQL: { catalog: sqlServerCatalog, reading: sqlServerReading, writing: sqlServerWriting },
  Oracle: { catalog: oracleCatalog, reading: oracleReading, writing: oracleWriting },
};

export function dialectOf(engine: string): Dialect {
  const dialect = DIALECTS[engine];
  if (!dialect) throw new Error(`a Mapping with fields needs a SQL database, and ${engine} is not one`);
  return dialect;
}
