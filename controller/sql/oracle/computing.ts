import { jsonPath, type Computing } from '../computing.ts';

const text = (sql: string): string => `TO_CHAR(${sql})`;

// TM9 leaves out the zero before a point.
const digits = (sql: string): string =>
  String.raw`REGEXP_REPLACE(TO_CHAR(${sql}, 'TM9', 'NLS_NUMERIC_CHARACTERS=''.,'''), '^(-?)\.', '\10.')`;

const iso = (sql: string): string =>
  `REGEXP_REPLACE(TO_CHAR(CAST(${sql} AS TIMESTAMP(9)), 'YYYY-MM-DD"T"HH24:MI:SS.FF9"Z"'), '(000){1,2}Z', 'Z')`;

/** It is no target: the beacon binds a date as text, and Oracle stores empty text as null. */
export const computing: Computing = {
  types: [
    [/^(number|float|integer)/, 'decimal'],
    [/^binary_float/, 'single'],
    [/^binary_double/, 'double'],
    [/time zone$/, 'instant'],
    [/^(date|timestamp)/, 'datetime'],
    [/varchar/, 'text'],
    [/char/, 'char'],
    [/raw$|blob/, 'binary'],
  ],
  operand: { instant: (sql) => `SYS_EXTRACT_UTC(${sql})`, other: text },
  exact: {
    decimal: digits,
    single: digits,
    double: digits,
    datetime: iso,
    instant: iso,
    binary: (sql) => `LOWER(RAWTOHEX(${sql}))`,
  },
  text,
  digits: ({ sql }) => digits(sql),
  bytewise: (sql) => `NLSSORT(${sql}, 'NLS_SORT=BINARY')`,
  byteLength: (sql) => `LENGTHB(${sql})`,
  concat: (left, right) => `NVL2(${right}, ${left} || ${right}, NULL)`,
  left: (sql, characters) => `SUBSTR(${sql}, 1, ${characters})`,
  floor: (sql) => `FLOOR(${sql})`,
  day: (sql) => `TO_CHAR(${sql}, 'YYYY-MM-DD')`,
  limit: (rows) => `FETCH FIRST ${rows} ROWS ONLY`,
  jsonAt: ({ sql }, keys) => (keys.length ? `JSON_QUERY(${sql}, ${jsonPath(keys)} NULL ON EMPTY ERROR ON ERROR)` : sql),
  jsonObject: (members) => `JSON_OBJECT(${members.map(([key, sql]) => `${key} VALUE ${sql}`).join(', ')})`,
};
