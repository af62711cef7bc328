import { isBinary, type Column } from '../columns.ts';
import type { Cursor, Reading } from '../dialect.ts';
import { fetchNext, repeated } from '../fragments.ts';
import { syntax } from './syntax.ts';

/** The styles of CONVERT. */
const STYLES = { hex: 2, iso: 121, wholeFloat: 3, wholeMoney: 2, usual: 0 };

function styleOf(column: Column): number {
  const native = String(column.native);
  if (isBinary(column)) return STYLES.hex;
  if (/date|time/.test(native)) return STYLES.iso;
  if (/float|real/.test(native)) return STYLES.wholeFloat;
  return native.endsWith('money') ? STYLES.wholeMoney : STYLES.usual;
}

function exact(sql: string, column: Column): string {
  return `CONVERT(NVARCHAR(MAX), ${sql}, ${styleOf(column)})`;
}

export const reading: Reading = {
  exact,
  asJson: (sql) => `(SELECT ${sql} AS v FOR JSON PATH, INCLUDE_NULL_VALUES, WITHOUT_ARRAY_WRAPPER)`,
  bytes: (sql) => `CAST(DATALENGTH(${sql}) AS BIGINT)`,
  hash: (values) =>
    `CAST(BINARY_CHECKSUM(${values.map(({ sql, column }) => exact(sql, column)).join(', ')}) AS BIGINT)`,
  comparesRows: false,
  page: fetchNext,
  series: (count) => `(VALUES ${repeated(count, '(1)', ', ')}) s (n)`,
  keepOrder: 'OFFSET 0 ROWS',
  anyOrder: '(SELECT NULL)',
  // It refuses an ORDER BY that has a column twice.
  breaksTies: () => false,

  cursor(sql, column) {
    const native = String(column.native);
    const by = (toLiteral: Cursor['literal']): Cursor => ({
      selected: { sql, column },
      operand: sql,
      literal: toLiteral,
    });
    if (isBinary(column)) return by((hex) => `0x${hex}`);
    // Beside Unicode text a varchar is compared by other rules than those that sort it.
    if (/^(var)?char$/.test(native))
      return by((text) => `CAST(${syntax.text(text)} COLLATE ${String(column.collation)} AS VARCHAR(8000))`);
    if (/date|time/.test(native)) return by((text) => `CONVERT(${native}, ${syntax.text(text)}, ${STYLES.iso})`);
    return undefined;
  },
};
