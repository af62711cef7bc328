import { hostname } from 'node:os';
import type { Driver, RowRefusal } from '../driver.ts';
import { connect } from './link.ts';
import { SqliteError } from './process.ts';
import { describeValues } from './stored-types.ts';
import { syntax } from './syntax.ts';

const FAULT_OF_A_ROW = /^SQLITE_(CONSTRAINT|MISMATCH|TOOBIG)/;
const IS_LOCKED = /^SQLITE_(BUSY|PROTOCOL)/;
/** A column of the table's own takes the name over. */
const ROW_ID_NAMES = ['_rowid_', 'rowid', 'oid'];
const KINDS: Record<string, RowRefusal['kind']> = {
  SQLITE_CONSTRAINT_UNIQUE: 'unique',
  SQLITE_CONSTRAINT_PRIMARYKEY: 'unique',
  SQLITE_CONSTRAINT_FOREIGNKEY: 'foreign key',
};

export const driver: Driver = {
  connect,
  describeValues,
  hasSchemas: false,
  identity: `SELECT ${syntax.text(hostname())} || file AS id FROM pragma_database_list WHERE name = 'main'`,
  parameter: (position) => `?${position}`,
  speller: ({ type }) => (type === 'datetime' ? (cell) => cell.replace('Z', '') : undefined),

  rowAddress(columns) {
    const name = ROW_ID_NAMES.find((one) => !columns.some((column) => column.name.toLowerCase() === one));
    if (!name) throw new Error(`a table with the columns ${ROW_ID_NAMES.join(', ')} needs a primary key`);
    return [{ sql: `t.${name}`, column: { name, type: 'bigint', native: 'bigint' } }];
  },

  transientKindOf: (error) => (error instanceof SqliteError && IS_LOCKED.test(error.code) ? 'conflict' : undefined),

  estimateRows: async (query, table) => Number((await query(`SELECT count(*) AS n FROM ${table}`))[0]?.n),

  refusalIn(error) {
    if (!(error instanceof SqliteError) || !FAULT_OF_A_ROW.test(error.code)) return undefined;
    const [, constraint] = /^(?:UNIQUE|NOT NULL) constraint failed: (.*)/s.exec(error.message) ?? [];
    return { cause: error.message, constraint, kind: KINDS[error.code] };
  },
};
