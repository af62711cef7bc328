import type { Column } from './objects/columns.ts';
import { literal } from './sql.ts';

/** What differs between the databases when reading through `QueryTable`. Names are given quoted. */
export interface Dialect {
  /** A column as text. The drivers round large numbers, and shift dates into the beacon's zone. */
  exact: (name: string, column: Pick<Column, 'type' | 'native'>) => string;
  /** The columns of `q`, whose types are unknown, as one JSON object. Absent where `exact` needs no types. */
  asJson?: (members: readonly [key: string, name: string][]) => string;
  /** Follows ORDER BY. */
  page: (limit: number, offset: number) => string;
  /** Makes the ORDER BY of a query hold when the query is put in brackets. */
  keepOrder: string;
  /** The ORDER BY that changes nothing, where `page` needs one. */
  anyOrder?: string;
  /** A table of so many rows. */
  series: (count: number) => string;
  /** What `Introspect` leaves out. It selects n, p, s, f, d, g and u: see `details` in table-shape.ts. */
  details?: (table: string) => string;
}

const limit = (count: number, offset: number): string => `LIMIT ${count}${offset ? ` OFFSET ${offset}` : ''}`;
const fetchNext = (count: number, offset: number): string => `OFFSET ${offset} ROWS FETCH NEXT ${count} ROWS ONLY`;
const times = (count: number, text: string, between: string): string => Array(count).fill(text).join(between);

export function isBinary({ native = '' }: Pick<Column, 'native'>): boolean {
  return /blob|binary|^image|raw$/.test(native);
}

export function isZoned({ native = '' }: Pick<Column, 'native'>): boolean {
  return /^timestamp.* with (local )?time zone|^datetimeoffset/.test(native);
}

const postgres: Dialect = {
  exact(name, column) {
    if (isZoned(column)) return `(${name} AT TIME ZONE 'UTC')::text || 'Z'`;
    return column.native === 'money' ? `${name}::numeric::text` : `${name}::text`;
  },
  asJson: () => 'to_json(q.*)::text',
  page: limit,
  keepOrder: 'OFFSET 0',
  series: (count) => `generate_series(1, ${count})`,
  details: (table) =>
    `SELECT column_name AS n, CASE WHEN data_type = 'numeric' THEN numeric_precision END AS p, ` +
    `CASE WHEN data_type = 'numeric' THEN numeric_scale END AS s, datetime_precision AS f, column_default AS d, ` +
    `CASE WHEN is_generated = 'ALWAYS' THEN 1 ELSE 0 END AS g FROM information_schema.columns ` +
    `WHERE table_schema = 'public' AND table_name = ${literal('PostgreSQL', table)}`,
};

const mysql: Dialect = {
  exact(name, column) {
    if (isBinary(column)) return `HEX(${name})`;
    return `CAST(${name}${column.native === 'bit' ? ' + 0' : ''} AS CHAR CHARACTER SET utf8mb4)`;
  },
  asJson: (members) =>
    `CAST(JSON_OBJECT(${members.map(([key, name]) => `${key}, ${name}`).join(', ')}) AS CHAR CHARACTER SET utf8mb4)`,
  page: limit,
  keepOrder: 'LIMIT 18446744073709551615',
  series: (count) => `(${times(count, 'SELECT 1', ' UNION ALL ')}) s`,
  // MariaDB gives every default as SQL. MySQL gives a constant bare.
  details: (table) =>
    `SELECT COLUMN_NAME AS n, IF(DATA_TYPE = 'decimal', NUMERIC_PRECISION, NULL) AS p, ` +
    `IF(DATA_TYPE = 'decimal', NUMERIC_SCALE, NULL) AS s, DATETIME_PRECISION AS f, ` +
    `CAST(IF(VERSION() LIKE '%MariaDB%' OR EXTRA LIKE '%DEFAULT_GENERATED%' OR DATA_TYPE = 'bit' ` +
    `OR COLUMN_DEFAULT LIKE 'CURRENT_TIMESTAMP%', COLUMN_DEFAULT, QUOTE(COLUMN_DEFAULT)) AS CHAR) AS d, ` +
    `EXTRA REGEXP '(VIRTUAL|STORED) GENERATED' AS g, COLUMN_TYPE LIKE '%unsigned%' AS u ` +
    `FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = ${literal('MySQL', table)}`,
};

const sqlite: Dialect = {
  // Any column can hold any type. A float is exact as it is, and as text would keep 15 digits.
  exact: (name) =>
    `CASE WHEN typeof(${name}) = 'blob' THEN hex(${name}) WHEN typeof(${name}) = 'integer' AND ${name} NOT BETWEEN ` +
    `-${Number.MAX_SAFE_INTEGER} AND ${Number.MAX_SAFE_INTEGER} THEN CAST(${name} AS TEXT) ELSE ${name} END`,
  page: limit,
  keepOrder: 'LIMIT -1',
  series: (count) => `(VALUES ${times(count, '(1)', ', ')})`,
};

const sqlServer: Dialect = {
  exact(name, column) {
    // The styles of CONVERT: hex, ISO 8601, all of a float's digits, all of money's.
    const native = String(column.native);
    const style = isBinary(column) ? 2 : /date|time/.test(native) ? 121 : /float|real/.test(native) ? 3 : 0;
    return `CONVERT(NVARCHAR(MAX), ${name}, ${native.endsWith('money') ? 2 : style})`;
  },
  asJson: () => '(SELECT q.* FOR JSON PATH, INCLUDE_NULL_VALUES, WITHOUT_ARRAY_WRAPPER)',
  page: fetchNext,
  keepOrder: 'OFFSET 0 ROWS',
  anyOrder: '(SELECT NULL)',
  series: (count) => `(VALUES ${times(count, '(1)', ', ')}) s (n)`,
  details: (table) =>
    `SELECT COLUMN_NAME AS n, CASE WHEN NUMERIC_SCALE IS NOT NULL THEN NUMERIC_PRECISION END AS p, NUMERIC_SCALE AS s, ` +
    `DATETIME_PRECISION AS f, COLUMN_DEFAULT AS d, ` +
    `COLUMNPROPERTY(OBJECT_ID(QUOTENAME(TABLE_SCHEMA) + '.' + QUOTENAME(TABLE_NAME)), COLUMN_NAME, 'IsComputed') AS g ` +
    `FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_NAME = ${literal('MSSQL', table)}`,
};

const oracle: Dialect = {
  exact(name, column) {
    const { native = '', type } = column;
    if (type === 'decimal') return `TO_CHAR(${name}, 'TM9', 'NLS_NUMERIC_CHARACTERS=''.,''')`;
    if (isZoned(column)) return `TO_CHAR(SYS_EXTRACT_UTC(${name}), 'YYYY-MM-DD HH24:MI:SS.FF9"Z"')`;
    if (type === 'datetime') return `TO_CHAR(${name}, 'YYYY-MM-DD HH24:MI:SS${native === 'date' ? '' : '.FF9'}')`;
    return isBinary(column) ? `RAWTOHEX(${name})` : `TO_CHAR(${name})`;
  },
  asJson: (members) => `JSON_OBJECT(${members.map(([key, name]) => `${key} VALUE ${name}`).join(', ')})`,
  page: fetchNext,
  keepOrder: '',
  series: (count) => `DUAL CONNECT BY LEVEL <= ${count}`,
};

const DIALECTS: Record<string, Dialect> = {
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
