import { TEXT_COLUMN, type Computing } from '../computing.ts';
import { isFloat } from '../storage.ts';
import { reading } from './reading.ts';

const text = (sql: string): string => `(${sql})::text`;

// to_char has no sign for a year, and gives null for infinity.
const iso = (sql: string): string =>
  `COALESCE(replace(to_char(${sql}, 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'), '000Z', 'Z') || ` +
  `CASE WHEN ${sql} < '0001-01-01' THEN ' BC' ELSE '' END, ${text(sql)})`;

// This stays right if a column gains or loses its zone. COALESCE looks through a domain.
const timestamp = (sql: string): string =>
  `CASE pg_typeof(COALESCE(${sql}, NULL)) WHEN 'timestamptz'::regtype THEN timezone('UTC', ${sql}::timestamptz) ELSE ${sql}::timestamp END`;

const STYLES = { DateStyle: 'ISO', IntervalStyle: 'postgres', extra_float_digits: '1' };

export const computing: Computing = {
  types: [
    [/^array$/, 'array'],
    [/^(smallint|integer)$/, 'integer'],
    [/^bigint$/, 'bigint'],
    [/^numeric$/, 'decimal'],
    [/^money$/, 'money'],
    [/^real$/, 'single'],
    [/^double precision$/, 'double'],
    [/^boolean$/, 'boolean'],
    [/^date$/, 'date'],
    [/^timestamp with time zone$/, 'instant'],
    [/^timestamp /, 'datetime'],
    [/^time /, 'time'],
    [/^(text|character varying|citext)$/, 'text'],
    [/^character$/, 'char'],
    [/^jsonb?$/, 'json'],
    [/^bytea$/, 'binary'],
  ],
  operand: {
    date: (sql) => `${sql}::timestamp`,
    datetime: timestamp,
    instant: timestamp,
    money: (sql) => `${sql}::numeric`,
  },
  // Each lasts until the statement ends. As a subquery, the condition is worked out once, before any row.
  styles: `(SELECT ${Object.entries(STYLES)
    .map(([name, value]) => `set_config('${name}', '${value}', true)`)
    .join(' || ')}) IS NOT NULL`,
  exact: {
    // As a number, NaN would become null.
    single: text,
    double: text,
    date: iso,
    datetime: iso,
    instant: iso,
    time: text,
    json: text,
    array: text,
    other: text,
    binary: (sql) => `encode(${sql}, 'hex')`,
  },
  text,
  digits: ({ sql, kind }) => text(`trim_scale(${isFloat(kind) ? text(sql) : `(${sql})`}::numeric)`),
  bytewise: (sql) => `${text(sql)} COLLATE "C"`,
  byteLength: (sql) => reading.bytes(sql, TEXT_COLUMN),
  concat: (left, right) => `(${left} || ${right})`,
  left: (sql, characters) => `left(${sql}, ${characters})`,
  floor: (sql) => `floor(${sql})`,
  day: (sql) => `${sql}::date`,
  summand: { single: (sql) => `${text(sql)}::float8`, boolean: (sql) => `${sql}::int` },
  limit: (rows) => reading.page(rows, 0),
  jsonAt({ sql, kind }, keys) {
    const json = kind === 'array' ? `to_json(${sql})` : sql;
    return text(keys.length ? `NULLIF(${text(json)}, '')::json #> '{${keys.map((key) => `"${key}"`).join()}}'` : json);
  },
  jsonObject: (members) => text(`json_build_object(${members.flat().join(', ')})`),
  target: {
    currentSchema: 'current_schema()',
    doubled: String.raw`['\\]`,
    distinctIn: (column, none, array) =>
      `${none} UNION SELECT json_array_elements_text(E'${array}')${column?.native === 'citext' ? '::citext' : ''}`,
    takesBytesAsText: true,
  },
};
