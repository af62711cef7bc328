import { jsonPath, TEXT_COLUMN, type Computing } from '../computing.ts';
import { isFloat } from '../storage.ts';
import { reading } from './reading.ts';

const text = (sql: string): string => `CONVERT(NVARCHAR(MAX), ${sql})`;

const iso = (sql: string): string =>
  `REPLACE(FORMAT(CAST(${sql} AS DATETIME2), 'yyyy-MM-ddTHH:mm:ss.fffffff', 'en-US') + 'Z', '0000Z', 'Z')`;

const wide = (sql: string): string => `CAST(${sql} AS DECIMAL(38, 0))`;

/** It is no target: the beacon binds every number as numeric(18,0), text as VarChar and a time as DateTime. */
export const computing: Computing = {
  types: [
    [/^(tiny|small)?int$/, 'integer'],
    [/^bigint$/, 'bigint'],
    [/^(decimal|numeric)/, 'decimal'],
    [/money$/, 'money'],
    [/^real$/, 'single'],
    [/^float/, 'double'],
    [/^bit$/, 'boolean'],
    [/^date$/, 'date'],
    [/^datetimeoffset/, 'instant'],
    [/datetime/, 'datetime'],
    [/binary|^image$/, 'binary'],
    [/^time/, 'time'],
    [/varchar/, 'text'],
    [/char/, 'char'],
  ],
  operand: {
    instant: (sql) => `SWITCHOFFSET(${sql}, 0)`,
    money: (sql) => `CAST(${sql} AS DECIMAL(19, 4))`,
    other: text,
  },
  exact: {
    decimal: text,
    money: text,
    date: iso,
    datetime: iso,
    instant: iso,
    time: text,
    binary: (sql) => `LOWER(CONVERT(VARCHAR(MAX), CAST(${sql} AS VARBINARY(MAX)), 2))`,
  },
  text,
  digits: ({ sql, kind }) =>
    isFloat(kind)
      ? `FORMAT(${sql}, 'R', 'en-US')`
      : `CASE WHEN ${sql} = FLOOR(${sql}) THEN ${text(wide(sql))} ` +
        `ELSE REPLACE(RTRIM(REPLACE(${text(sql)}, '0', ' ')), ' ', '0') END`,
  bytewise: (sql) => `CAST(${text(sql)} AS VARBINARY(MAX))`,
  byteLength: (sql) => reading.bytes(sql, TEXT_COLUMN),
  concat: (left, right) => `(${left} + ${right})`,
  left: (sql, characters) => `LEFT(${sql}, ${characters})`,
  floor: (sql) => `FLOOR(${sql})`,
  day: (sql) => `CAST(${sql} AS DATE)`,
  // The mean of whole numbers would be a whole number.
  summand: { integer: wide, bigint: wide, boolean: wide },
  limit: (rows) => reading.page(rows, 0),
  jsonAt: ({ sql }, keys) => (keys.length ? `JSON_QUERY(${sql}, ${jsonPath(keys)})` : sql),
  jsonObject: (members) => `JSON_OBJECT(${members.map(([key, sql]) => `${key}: ${sql}`).join(', ')})`,
};
