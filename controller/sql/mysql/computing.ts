import { jsonPath, TEXT_COLUMN, type Computing } from '../computing.ts';
import { isFloat } from '../storage.ts';
import { reading } from './reading.ts';

const text = (sql: string): string => `CAST(${sql} AS CHAR CHARSET utf8mb4)`;

// Some modes make DATE_FORMAT give null for a zero date.
const iso = (sql: string): string =>
  `COALESCE(REPLACE(DATE_FORMAT(${sql}, '%Y-%m-%dT%T.%fZ'), '000Z', 'Z'), ${text(sql)})`;

const manyPlaces = (sql: string): string => `CAST(${sql} AS DECIMAL(65, 25))`;

/** Noon on a day of each half of the year, in seconds since 1970. */
const NOONS = [1_704_110_400, 1_719_835_200];

export const computing: Computing = {
  types: [
    [/^bigint/, 'bigint'],
    [/^((tiny|small|medium)?int|year)\b/, 'integer'],
    [/^decimal/, 'decimal'],
    [/^float/, 'single'],
    [/^double/, 'double'],
    [/^bit/, 'bit'],
    [/^datetime/, 'datetime'],
    [/^timestamp/, 'instant'],
    [/^date/, 'date'],
    [/^time/, 'time'],
    [/^char/, 'char'],
    [/^(varchar|enum|set|\w*text)/, 'text'],
    [/^json/, 'json'],
    [/blob|binary|geom|point|linestring|polygon/, 'binary'],
  ],
  operand: {
    // In the session's zone, two instants can look the same.
    instant: (sql) =>
      `COALESCE(TIMESTAMP'1970-01-01 00:00:00' + INTERVAL NULLIF(UNIX_TIMESTAMP(${sql}), 0) SECOND, ${sql})`,
    // A FLOAT is shown with six digits, which may or may not be all that it has.
    single: (sql) => `IF(CAST(CONCAT(${sql}) AS FLOAT) = ${sql}, CONCAT(${sql}) + 0e0, CAST(${sql} AS DOUBLE))`,
    // One mode pads it.
    char: (sql) => `RTRIM(${sql})`,
    bit: (sql) => `CAST(${sql} AS UNSIGNED)`,
  },
  exact: {
    bigint: text,
    bit: text,
    date: iso,
    datetime: iso,
    instant: iso,
    // MariaDB's JSON is a kind of text, which the driver would parse.
    text: (sql) => `CONCAT(${sql})`,
    json: text,
    other: text,
    binary: (sql) => `LOWER(HEX(${sql}))`,
  },
  text,
  digits: ({ sql, kind }) =>
    isFloat(kind)
      ? text(`(${sql} + 0e0)`)
      : `TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM ${text(`(${sql} + 0.0)`)}))`,
  bytewise: (sql) => `CAST(${sql} AS BINARY)`,
  byteLength: (sql) => reading.bytes(sql, TEXT_COLUMN),
  concat: (left, right) => `CONCAT(${left}, ${right})`,
  left: (sql, characters) => `LEFT(${sql}, ${characters})`,
  floor: (sql) => `FLOOR(${sql})`,
  day: (sql) => `DATE(${sql})`,
  limit: (rows) => reading.page(rows, 0),
  // What is not JSON is passed on, to be refused as such.
  jsonAt: ({ sql }, keys) =>
    text(keys.length ? `IF(JSON_VALID(${sql}), JSON_EXTRACT(${sql}, ${jsonPath(keys)}), ${sql})` : sql),
  jsonObject: (members) => text(`JSON_OBJECT(${members.flat().join(', ')})`),
  mean: (value) => `AVG(${isFloat(value.kind) ? value.sql : manyPlaces(value.sql)})`,
  jsonMember: (sql, keys) => `JSON_UNQUOTE(JSON_EXTRACT(${sql}, ${jsonPath(keys)}))`,
  collationKey(sql, collation) {
    const keepsEndSpaces = /nopad|0900/.test(collation);
    return `HEX(WEIGHT_STRING(${keepsEndSpaces ? sql : `RTRIM(${sql})`}))`;
  },
  trimsChar: true,
  roundsBigints: true,
  target: {
    currentSchema: 'DATABASE()',
    doubled: String.raw`['\\]`,
    distinctIn(column, _none, array) {
      const collation = column?.collation ?? 'utf8mb4_bin';
      return (
        `SELECT DISTINCT CONVERT(g USING ${collation.replace(/_.*/, '')}) COLLATE ${collation} ` +
        `FROM JSON_TABLE('${array}', '$[*]' COLUMNS (g VARCHAR(1000) CHARACTER SET utf8mb4 PATH '$')) j`
      );
    },
    refusesIsoDates: true,
    isLax: "@@sql_mode NOT LIKE '%STRICT%' OR @@sql_mode REGEXP 'NO_BACKSLASH|EMPTY_STRING'",
    isNotInUtc: NOONS.map((noon) => `TIME_TO_SEC(TIME(FROM_UNIXTIME(${noon}))) <> 12 * 3600`).join(' OR '),
  },
};
