import { isBinary, isZoned, type Column } from '../columns.ts';
import type { Cursor, Reading } from '../dialect.ts';
import { fetchNext } from '../fragments.ts';
import { syntax } from './syntax.ts';

function exact(sql: string, column: Column): string {
  const { native = '', type } = column;
  if (type === 'decimal') return `TO_CHAR(${sql}, 'TM9', 'NLS_NUMERIC_CHARACTERS=''.,''')`;
  if (isZoned(column)) return `TO_CHAR(SYS_EXTRACT_UTC(${sql}), 'YYYY-MM-DD HH24:MI:SS.FF9"Z"')`;
  if (type === 'datetime') return `TO_CHAR(${sql}, 'YYYY-MM-DD HH24:MI:SS${native === 'date' ? '' : '.FF9'}')`;
  return isBinary(column) ? `RAWTOHEX(${sql})` : `TO_CHAR(${sql})`;
}

export const reading: Reading = {
  exact,
  asJson: (sql) => `JSON_OBJECT('v' VALUE ${sql})`,
  bytes: (sql) => `LENGTH(${sql})`,
  hash: (values) =>
    `ORA_HASH(${values.map(({ sql, column }) => `ORA_HASH(${exact(sql, column)})`).join(` || ',' || `)})`,
  comparesRows: false,
  page: fetchNext,
  series: (count) => `DUAL CONNECT BY LEVEL <= ${count}`,
  datesHaveTimes: true,
  keepOrder: '',
  breaksTies: ({ native }) => native !== undefined && !native.endsWith('lob'),

  cursor(sql, column) {
    const by = (toLiteral: Cursor['literal']): Cursor => ({
      selected: { sql, column },
      operand: sql,
      literal: toLiteral,
    });
    if (isBinary(column)) return by((hex) => `HEXTORAW('${hex}')`);
    if (column.type === 'datetime') return by((text) => `TIMESTAMP ${syntax.text(text.replace('Z', ' UTC'))}`);
    return undefined;
  },
};
