import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { inTurn } from '../../support/collections.ts';
import { isBinary } from '../columns.ts';
import type { Selected } from '../dialect.ts';
import type { DriverConfig } from '../driver-config.ts';
import { LAPSE_SECONDS, LOCK_WAIT_SECONDS, sendWrite, type AddressedRows, type Link, type Purpose } from '../driver.ts';
import { bindingOf, byStoredType } from './bindings.ts';
import { inspect } from './inspecting.ts';
import { SqliteError, startSqlite } from './process.ts';
import { requireDistinguishable } from './stored-types.ts';
import { syntax } from './syntax.ts';

export function connect({ SQLiteFilePath = '' }: DriverConfig, purpose: Purpose): Promise<Link> {
  const isWriting = purpose === 'transaction';
  const { ask, kill } = startSqlite({
    // A file that is not there has no tables, and reading must not make it.
    path: isWriting || existsSync(SQLiteFilePath) ? resolve(SQLiteFilePath) : ':memory:',
    busyMs: LOCK_WAIT_SECONDS * 1000,
    lapseMs: isWriting ? LAPSE_SECONDS * 1000 : undefined,
  });

  const query: Link['query'] = async (sql, parameters = []) =>
    (await ask({ kind: 'rows', sql, parameters })).rows as Record<string, unknown>[];

  async function forAddressed(statement: string, { address, columns, rows }: AddressedRows): Promise<number> {
    const matches = address.map(({ sql }, index) => `${sql} = ?${index + 1}`);
    const sql = `${statement} WHERE ${matches.join(' AND ')}`;
    const bindings = [...address.map(({ column }) => column), ...columns].map(bindingOf);
    return (await ask({ kind: 'each', sql, bindings, rows })).changes ?? 0;
  }

  const link: Link = {
    query,

    async begin() {
      // Spilling its cache would wait for every reader, and the run's own source may be one.
      await query(isWriting ? 'PRAGMA cache_spill = OFF' : 'PRAGMA query_only = ON');
      await query(isWriting ? 'BEGIN IMMEDIATE' : 'BEGIN');
    },

    async *lines({ values, rest, parameters }) {
      for (const { column } of values) requireDistinguishable(column);
      const sql = `SELECT ${values.map(expressionFor).join(', ')} FROM ${rest}`;
      const spellings = values.map(({ column, json = false }) => ({
        marksFloats: Boolean(column.mixes),
        isJson: json,
      }));
      let { lines } = await ask({ kind: 'open', sql, parameters, spellings });
      while (lines !== undefined) {
        // The next are read while these are worked on.
        const next = ask({ kind: 'next' });
        next.catch(() => undefined);
        yield lines.split('\n');
        ({ lines } = await next);
      }
    },

    defaultSchema: () => Promise.resolve('main'),
    ensureSchema: () => Promise.resolve(),

    inspect: (tables) => inTurn(tables, (table) => inspect(query, table)),

    // Turning the checks on again forgets what they put off, so the keys are searched before that.
    async together(writes) {
      const orphans = async (): Promise<number> => (await query('SELECT 1 FROM pragma_foreign_key_check')).length;
      const before = await orphans();
      await query('PRAGMA defer_foreign_keys = ON');
      try {
        for (const write of writes) await sendWrite(link, write);
        if ((await orphans()) > before)
          throw new SqliteError({ message: 'FOREIGN KEY constraint failed', code: 'SQLITE_CONSTRAINT_FOREIGNKEY' });
      } finally {
        await query('PRAGMA defer_foreign_keys = OFF');
      }
    },

    // AUTOINCREMENT moves by itself.
    advanceSequences: () => Promise.resolve(),

    // OR ABORT overrides a table's ON CONFLICT, which could drop this row or delete another.
    async insert(table, columns, lines) {
      if (!lines.length) return 0;
      const sql = `INSERT OR ABORT INTO ${table.sql} (${columns.map(({ name }) => syntax.quote(name)).join(', ')})`;
      return (
        (await ask({ kind: 'insert', sql, bindings: columns.map(bindingOf), lines: lines.join('\n') })).changes ?? 0
      );
    },

    update(table, rows) {
      const sets = rows.columns.map(({ name }, index) => `${syntax.quote(name)} = ?${rows.address.length + index + 1}`);
      return forAddressed(`UPDATE OR ABORT ${table.sql} AS t SET ${sets.join(', ')}`, rows);
    },

    delete: (table, rows) => forAddressed(`DELETE FROM ${table.sql} AS t`, rows),
    async ping() {
      await query('SELECT 1');
    },
    close: kill,
  };
  return Promise.resolve(link);
}

/** Bytes come as hex digits. Text with a NUL comes as bytes, as the library would end it there. */
function expressionFor({ sql, column }: Selected): string {
  const hex = `hex(${sql})`;
  if (isBinary(column)) return byStoredType(sql, column, { blob: hex, text: hex, integer: hex, real: hex });
  const withNul = `CASE WHEN instr(${sql}, char(0)) THEN CAST(${sql} AS BLOB) ELSE ${sql} END`;
  return byStoredType(sql, column, { blob: hex, text: withNul });
}
