import { jsonPath, TEXT_COLUMN, type Computing } from '../computing.ts';
import { isWhole } from '../storage.ts';
import { reading } from './reading.ts';

const text = (sql: string): string => `CAST(${sql} AS TEXT)`;

// The driver refuses an integer that it would have to round.
const number = (sql: string): string => `IIF(typeof(${sql}) = 'integer' AND abs(${sql}) > 9e15, ${text(sql)}, ${sql})`;

/** Any column can hold any value, so these kinds say only how a column converts what it is given. */
export const computing: Computing = {
  types: [
    [/int|bool/, 'bigint'],
    [/real|floa|doub|num|dec/, 'double'],
    [/blob/, 'binary'],
    [/^/, 'text'],
  ],
  operand: {},
  exact: { bigint: number, double: number, binary: (sql) => `IIF(${sql} IS NULL, NULL, lower(hex(${sql})))` },
  text,
  // As text, a float has 15 digits, which may or may not be all that it has.
  digits: ({ sql, kind }) =>
    isWhole(kind)
      ? text(sql)
      : `CASE WHEN ${sql} = CAST(${sql} AS INTEGER) THEN ${text(`CAST(${sql} AS INTEGER)`)} ` +
        `WHEN typeof(${sql}) = 'real' AND ${text(sql)} + 0 <> ${sql} THEN printf('%!.17g', ${sql}) ELSE ${text(sql)} END`,
  bytewise: (sql) => `${sql} COLLATE BINARY`,
  byteLength: (sql) => reading.bytes(sql, TEXT_COLUMN),
  concat: (left, right) => `(${left} || ${right})`,
  left: (sql, characters) => `substr(${sql}, 1, ${characters})`,
  floor: (sql) => `(CAST(${sql} AS INTEGER) - (${sql} < CAST(${sql} AS INTEGER)))`,
  day: (sql) => `date(${sql})`,
  limit: (rows) => reading.page(rows, 0),
  jsonAt: ({ sql }, keys) => (keys.length ? `IIF(json_valid(${sql}), ${sql} -> ${jsonPath(keys)}, ${sql})` : sql),
  jsonObject: (members) => `json_object(${members.flat().join(', ')})`,
  hasUntypedColumns: true,
  bindsNumbersAsFloats: true,
  target: {
    doubled: "'",
    distinctIn: (_column, none, array) => `${none} UNION SELECT value FROM json_each('${array}')`,
  },
};
