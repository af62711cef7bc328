import type { CatalogScope, CatalogSql } from '../dialect.ts';
import { inScope } from '../fragments.ts';
import { syntax } from './syntax.ts';

const SESSION_ZONE = `IF(@@time_zone = 'SYSTEM', @@system_time_zone, @@time_zone)`;
const SYSTEM_SCHEMAS = `'information_schema', 'performance_schema', 'mysql', 'sys'`;
export const OWN_GRANTEE = `CONCAT('''', REPLACE(CURRENT_USER(), '@', '''@'''), '''')`;

function wanted(scope: CatalogScope, prefix = ''): string {
  const schema = `${prefix}TABLE_SCHEMA`;
  const table = { schema, name: `${prefix}TABLE_NAME`, isInDefaultSchema: `${schema} = DATABASE()` };
  const condition = inScope(syntax, scope, table);
  return scope.schemas === 'all' ? `${condition} AND ${schema} NOT IN (${SYSTEM_SCHEMAS})` : condition;
}

function withoutTransactions(scope: CatalogScope): string {
  const engines = `SELECT ENGINE FROM information_schema.ENGINES WHERE TRANSACTIONS = 'NO'`;
  return `information_schema.TABLES WHERE ${wanted(scope)} AND ENGINE IN (${engines})`;
}

/** The tables of each database that the user has no grant of its own to read as a whole. Those of a role are not listed. */
function grantedSingly(scope: CatalogScope): string {
  const grants = (level: string): string =>
    `information_schema.${level}_PRIVILEGES ${level}_GRANT WHERE GRANTEE = ${OWN_GRANTEE} AND PRIVILEGE_TYPE = 'SELECT'`;
  return `information_schema.TABLES SEEN WHERE ${wanted(scope)} AND NOT EXISTS (SELECT 1 FROM ${grants('USER')})
    AND NOT EXISTS (SELECT 1 FROM ${grants('SCHEMA')} AND SEEN.TABLE_SCHEMA LIKE SCHEMA_GRANT.TABLE_SCHEMA)`;
}

function columns(scope: CatalogScope): string {
  // MariaDB gives every default as SQL. MySQL gives a constant bare.
  const isSql = `VERSION() LIKE '%MariaDB%' OR EXTRA LIKE '%DEFAULT_GENERATED%' OR DATA_TYPE = 'bit' OR COLUMN_DEFAULT LIKE 'CURRENT_TIMESTAMP%'`;
  const views = `SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE TABLE_TYPE = 'VIEW' AND ${wanted(scope)}`;
  return `
    SELECT TABLE_SCHEMA AS \`schema\`, TABLE_NAME AS \`table\`, TABLE_SCHEMA = DATABASE() AS isInDefaultSchema,
      (TABLE_SCHEMA, TABLE_NAME) IN (${views}) AS isView,
      COLUMN_NAME AS name, CAST(DATA_TYPE AS CHAR) AS native, CAST(COLUMN_TYPE AS CHAR) AS declared,
      CHARACTER_MAXIMUM_LENGTH AS length, CHARACTER_OCTET_LENGTH AS bytes, DATETIME_PRECISION AS fraction,
      COLLATION_NAME AS collation, IF(DATA_TYPE = 'timestamp', ${SESSION_ZONE}, NULL) AS zone,
      IS_NULLABLE = 'YES' AS nullable, COLUMN_KEY = 'PRI' AS primaryKey, EXTRA LIKE '%auto_increment%' AS autoIncrement,
      EXTRA REGEXP '(VIRTUAL|STORED) GENERATED' AS computed, EXTRA LIKE '%on update%' AS changesOnUpdate,
      NULLIF(CAST(GENERATION_EXPRESSION AS CHAR), '') AS computedBy,
      CAST(IF(${isSql}, COLUMN_DEFAULT, QUOTE(COLUMN_DEFAULT)) AS CHAR) AS defaultSql
    FROM information_schema.COLUMNS WHERE ${wanted(scope)} ORDER BY TABLE_SCHEMA, TABLE_NAME, ORDINAL_POSITION`;
}

function keys(scope: CatalogScope): string {
  const usage = 'information_schema.KEY_COLUMN_USAGE';
  return `
    SELECT TABLE_SCHEMA AS \`schema\`, TABLE_NAME AS \`table\`,
      IF(INDEX_NAME = 'PRIMARY', 'primary', IF(NON_UNIQUE, 'index', 'unique')) AS kind, INDEX_NAME AS name,
      SEQ_IN_INDEX AS position, COLUMN_NAME AS \`column\`, NULL AS referenced
    FROM information_schema.STATISTICS WHERE ${wanted(scope)}
    UNION ALL SELECT TABLE_SCHEMA, TABLE_NAME, 'self', CONSTRAINT_NAME, ORDINAL_POSITION, COLUMN_NAME, REFERENCED_COLUMN_NAME
    FROM ${usage} WHERE ${wanted(scope)} AND REFERENCED_TABLE_SCHEMA = TABLE_SCHEMA AND REFERENCED_TABLE_NAME = TABLE_NAME
    UNION ALL SELECT TABLE_SCHEMA, TABLE_NAME, 'referring', CONCAT(REFERENCED_TABLE_SCHEMA, '.', REFERENCED_TABLE_NAME), 0, COLUMN_NAME, NULL
    FROM ${usage} WHERE ${wanted(scope)} AND REFERENCED_TABLE_NAME IS NOT NULL
    UNION ALL SELECT DISTINCT REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME, 'referenced', NULL, 0, NULL, REFERENCED_COLUMN_NAME
    FROM ${usage} WHERE ${wanted({ ...scope, everything: true })} AND ${wanted(scope, 'REFERENCED_')}
    UNION ALL SELECT TABLE_SCHEMA, TABLE_NAME, 'lasting', NULL, 0, NULL, NULL FROM ${withoutTransactions(scope)}
    UNION ALL SELECT TABLE_SCHEMA, TABLE_NAME, 'granted', NULL, 0, NULL, NULL FROM ${grantedSingly(scope)}`;
}

function server(scope: CatalogScope): string {
  const checksum = (table: string, values: string): string =>
    `(SELECT SUM(CRC32(CONCAT_WS(' ', TABLE_NAME, COLUMN_NAME, ${values}))) FROM information_schema.${table} WHERE ${wanted(scope)})`;
  return `SELECT CONCAT_WS(' ', DATABASE(), @@hostname, @@port) AS \`database\`, VERSION() AS \`release\`,
    @@sql_mode AS sqlMode, ${SESSION_ZONE} AS z,
    ${checksum('COLUMNS', 'ORDINAL_POSITION, COLUMN_TYPE, COLLATION_NAME, IS_NULLABLE, COLUMN_KEY, EXTRA, COLUMN_DEFAULT')} AS c,
    ${checksum('STATISTICS', 'INDEX_NAME, SEQ_IN_INDEX, NON_UNIQUE')} AS i,
    ${checksum('KEY_COLUMN_USAGE', 'REFERENCED_TABLE_NAME')} AS k,
    (SELECT SUM(CRC32(TABLE_NAME)) FROM ${withoutTransactions(scope)}) AS e,
    (SELECT SUM(CRC32(TABLE_NAME)) FROM ${grantedSingly(scope)}) AS g`;
}

function tables(scope: CatalogScope): string {
  return `
    SELECT TABLE_SCHEMA AS \`schema\`, TABLE_NAME AS name, TABLE_SCHEMA = DATABASE() AS isInDefaultSchema,
      TABLE_TYPE = 'VIEW' AS isView
    FROM information_schema.TABLES WHERE ${wanted(scope)} ORDER BY TABLE_SCHEMA, TABLE_NAME`;
}

const tableNames = 'SELECT TABLE_NAME AS name FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE()';

/** The catalog leaves out the columns that a user has no grant for, but a star is refused if there are any. */
function wholeRowsProbe(tables: readonly string[]): string {
  return tables.map((table) => `SELECT 1 AS found FROM (SELECT * FROM ${table}) t WHERE FALSE`).join(' UNION ALL ');
}

export const catalog: CatalogSql = { columns, keys, tables, tableNames, server, wholeRowsProbe };
