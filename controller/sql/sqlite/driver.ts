import type { Driver, RowRefusal } from '../driver.ts';
import { connect } from './link.ts';
import { SqliteError } from './process.ts';

const FAULT_OF_A_ROW = /^SQLITE_(CONSTRAINT|MISMATCH|TOOBIG)/;
const KINDS: Record<string, RowRefusal['kind']> = {
  SQLITE_CONSTRAINT_UNIQUE: 'unique',
  SQLITE_CONSTRAINT_PRIMARYKEY: 'unique',
  SQLITE_CONSTRAINT_FOREIGNKEY: 'foreign key',
};

export const driver: Driver = {
  connect,
  hasSchemas: false,
  parameter: (position) => `?${position}`,
  rowAddress: () => [{ sql: 't._rowid_', column: { name: '_rowid_', type: 'bigint', native: 'bigint' } }],
  speller: ({ type }) => (type === 'datetime' ? (cell) => cell.replace('Z', '') : undefined),

  refusalIn(error) {
    if (!(error instanceof SqliteError) || !FAULT_OF_A_ROW.test(error.code)) return undefined;
    const [, columns] = /^(?:UNIQUE|NOT NULL) constraint failed: (.*)/.exec(error.message) ?? [];
    return { cause: error.message, column: columns?.replace(/(?<=^|, )[^.]*\./g, ''), kind: KINDS[error.code] };
  },
};
