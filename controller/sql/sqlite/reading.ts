import type { Reading } from '../dialect.ts';
import { limit, repeated } from '../fragments.ts';
import { markingLookalikes } from './bindings.ts';

/** Any column can hold any type. A float is exact as it is, and as text would keep 15 digits. JSON has no infinity. */
function anyValue(sql: string): string {
  return (
    `CASE WHEN typeof(${sql}) = 'blob' THEN hex(${sql}) WHEN typeof(${sql}) = 'integer' AND ${sql} NOT BETWEEN ` +
    `-${Number.MAX_SAFE_INTEGER} AND ${Number.MAX_SAFE_INTEGER} THEN CAST(${sql} AS TEXT) ` +
    `WHEN typeof(${sql}) = 'real' AND abs(${sql}) = 9e999 THEN ${sql} || 'inity' ELSE ${sql} END`
  );
}

export const reading: Reading = {
  exact: (sql, column) => markingLookalikes(sql, column, anyValue(sql)),
  bytes: (sql) => `length(CAST(${sql} AS BLOB))`,
  cursor: (sql, column) => ({ selected: { sql: `quote(${sql})`, column }, operand: sql, literal: (text) => text }),
  comparesRows: true,
  page: limit,
  series: (count) => `(VALUES ${repeated(count, '(1)', ', ')})`,
  keepOrder: 'LIMIT -1',
  breaksTies: () => true,
};
