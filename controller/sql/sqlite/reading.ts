import type { Reading } from '../dialect.ts';
import { limit, repeated } from '../fragments.ts';
import { byStoredType } from './bindings.ts';

export const reading: Reading = {
  // Any column can hold any type. A float is exact as it is, and as text would keep 15 digits. JSON has no infinity.
  exact: (sql, column) =>
    byStoredType(sql, column, {
      blob: `hex(${sql})`,
      integer: `CASE WHEN ${sql} BETWEEN -${Number.MAX_SAFE_INTEGER} AND ${Number.MAX_SAFE_INTEGER} THEN ${sql} ELSE CAST(${sql} AS TEXT) END`,
      real: `CASE WHEN abs(${sql}) = 9e999 THEN ${sql} || 'inity' ELSE ${sql} END`,
    }),
  bytes: (sql) => `length(CAST(${sql} AS BLOB))`,
  cursor: (sql, column) => ({ selected: { sql: `quote(${sql})`, column }, operand: sql, literal: (text) => text }),
  comparesRows: true,
  page: limit,
  series: (count) => `(VALUES ${repeated(count, '(1)', ', ')})`,
  keepOrder: 'LIMIT -1',
  breaksTies: () => true,
};
