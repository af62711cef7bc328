import { createHash } from 'node:crypto';
import pg from 'pg';
import { isZoned, type Column } from '../columns.ts';
import type { Selected } from '../dialect.ts';
import type { Driver, RowRefusal } from '../driver.ts';
import { POSTGRES_TRANSIENT } from '../transient-errors.ts';
import { connect } from './link.ts';
import { withUtcOffset } from './writing.ts';

const UNTYPED_PARAMETER = /could not determine data type of parameter \$(\d+)/;
/** Bad data, a broken constraint, an exception that a trigger raises, and a value too long for an index. */
const FAULT_OF_A_ROW = /^(22|23|P0001|54000)/;
/** Where the server says that an error comes from, with any code, when a trigger raises it or a policy forbids the row. */
const REFUSING_ROUTINE = /^(exec_stmt_raise|ExecWithCheckOptions)$/;
/** The library's own errors have no code. */
const CONNECTION_ENDED =
  /^(Connection terminated unexpectedly|timeout expired|Client has encountered a connection error.*)$/;
const KINDS: Record<string, RowRefusal['kind']> = { 23505: 'unique', '23P01': 'unique', 23503: 'foreign key' };

/** An advisory lock is named by two numbers. */
function numbersOf(name: string): [number, number] {
  const hash = createHash('sha256').update(name).digest();
  return [hash.readUInt32BE(0) >>> 1, hash.readUInt32BE(4) >>> 1];
}

function systemColumn(name: string, type: string): Selected {
  const column: Column = { name, type: 'text', native: type, declared: type };
  return { sql: `t.${name}`, column };
}

export const driver: Driver = {
  connect,
  hasSchemas: true,
  identity: `SELECT concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()), current_database()) AS id`,
  filteredTables: `SELECT nspname || '.' || relname AS name FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE CASE WHEN relrowsecurity THEN row_security_active(c.oid) END`,
  parameter: (position, isText) => `$${position}${isText ? '::text' : ''}`,

  untypedParameterIn(error) {
    const position = error instanceof pg.DatabaseError ? UNTYPED_PARAMETER.exec(error.message)?.[1] : undefined;
    return position === undefined ? undefined : Number(position);
  },

  locks: {
    take: (names) =>
      `SELECT ${names.map((name) => `pg_try_advisory_xact_lock(${numbersOf(name).join(', ')})`).join(' AND ')} AS found`,
    async evict(name, query) {
      const [first, second] = numbersOf(name);
      await query(`
        SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
        WHERE locktype = 'advisory' AND classid = ${first} AND objid = ${second} AND objsubid = 2 AND granted
          AND datname = current_database() AND (pg_has_role(usesysid, 'USAGE') OR pg_has_role('pg_signal_backend', 'USAGE'))`);
    },
  },

  rowAddress: () => [systemColumn('tableoid', 'oid'), systemColumn('ctid', 'tid')],

  speller: (column) => (isZoned(column) ? withUtcOffset : undefined),

  transientKindOf(error) {
    if (error instanceof pg.DatabaseError) return POSTGRES_TRANSIENT[String(error.code)];
    return CONNECTION_ENDED.test(error.message) ? 'connection' : undefined;
  },

  async estimateRows(query, table) {
    const [first] = await query(`EXPLAIN SELECT FROM ${table}`);
    return Number(/ rows=(\d+)/.exec(String(first?.['QUERY PLAN']))?.[1]);
  },

  refusalIn(error) {
    if (!(error instanceof pg.DatabaseError)) return undefined;
    if (!FAULT_OF_A_ROW.test(error.code ?? '') && !REFUSING_ROUTINE.test(error.routine ?? '')) return undefined;
    const kind = KINDS[String(error.code)];
    const [, copiedColumn] = /^COPY .*?, line \d+, column (.*?): /m.exec(error.where ?? '') ?? [];
    return {
      // The detail of any other error holds the whole row.
      cause: kind && error.detail ? `${error.message}. ${error.detail}` : error.message,
      column: error.column ?? copiedColumn,
      constraint: error.constraint,
      kind,
    };
  },
};
