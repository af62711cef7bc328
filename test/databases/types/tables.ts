import mysql from 'mysql2';
import pg from 'pg';
import { unique } from '../../contract/mesh.ts';
import type { Cell, Database, DatabaseOptions, Engine } from '../harness.ts';
import type { ColumnType, Family } from './column-type.ts';
import { MARIADB_TYPES } from './mariadb.ts';
import { POSTGRES_DEFINITIONS, POSTGRES_TYPES } from './postgres.ts';
import { spell } from './spelling.ts';

export const TYPES: Record<Engine, ColumnType[]> = { postgres: POSTGRES_TYPES, mariadb: MARIADB_TYPES };

export const otherThan = (engine: Engine): Engine => (engine === 'postgres' ? 'mariadb' : 'postgres');

export function typeOn(engine: Engine, name: string) {
  const found = TYPES[engine].find(({ type }) => type === name);
  if (!found) throw new Error(`The table of ${engine}'s types has no ${name}.`);
  return found;
}

/** A database that knows the enum, the composite and the domains. */
export const withTypes = (options: DatabaseOptions): DatabaseOptions => ({
  ...options,
  sql: options.engine === 'postgres' ? POSTGRES_DEFINITIONS : undefined,
});

export const isBlocked = ({ blocked }: ColumnType, { unusual }: Pick<DatabaseOptions, 'unusual'>) =>
  blocked === 'always' || (blocked !== undefined && unusual === true);

/** A column is named after the source's type, so that an error which names it names the type. */
export const columnFor = ({ type }: ColumnType) =>
  `c_${type.replace('[]', '_array').replace(/\W+/g, '_').replace(/_$/, '')}`.toLowerCase();

/** New names each time, since an endpoint keeps the columns that it first saw. */
export const newEnds = () => ({
  source: { connection: 'shop', table: unique('a_') },
  target: { connection: 'lake', table: unique('b_') },
});

export function literal(engine: Engine, type: ColumnType, value: Cell | undefined) {
  if (value === null || value === undefined) return 'NULL';
  return (type.literal ?? (engine === 'postgres' ? pg.escapeLiteral : mysql.escape))(value);
}

export const textOf = (engine: Engine, type: ColumnType | undefined, column: string) =>
  type?.asText?.(column) ?? (engine === 'postgres' ? `${column}::text` : column);

export function keyedTable(table: string, type: ColumnType) {
  const column = columnFor(type);
  return `CREATE TABLE ${table} (${column} ${type.type}, k int, v int,
    PRIMARY KEY (${column}${type.key === 'by prefix' ? '(100)' : ''}))`;
}

/** The condition that a row of a table that `create` made is not deleted. */
export const isLive = ({ engine }: Database) => (engine === 'postgres' ? '"Deleted" = 0' : 'Deleted = 0');

export interface Reading {
  name: string;
  sql: string;
  family?: Family;
}

/** What the judge finds in each column, in the order of `k`. */
export async function columnsIn(db: Database, from: string, readings: Reading[]) {
  const rows = await db.rows(`SELECT ${readings.map(({ sql }) => sql).join(', ')} FROM ${from} ORDER BY k`);
  return Object.fromEntries(
    readings.map(({ name, family }, at) => [name, rows.map((row) => spell(row[at] ?? null, family))]),
  );
}

/** The type of a target's column. `alike` is one that `create` made and that is read as the source's is. */
export type Into = ColumnType | 'alike' | undefined;

/**
 * How to read a column on both sides. Into the same type, all of the server's own output must agree. Into another,
 * or into one that `create` chose, the value must.
 */
export function readings(from: Engine, type: ColumnType, to: Engine, into: Into): [Reading, Reading] {
  const [name, column] = [type.type, columnFor(type)];
  if (into === type) {
    const exact = { name, sql: type.asText?.(column) ?? column };
    return [exact, exact];
  }
  const { family } = type;
  if (into === 'alike') {
    const text = { name, family, sql: textOf(from, type, column) };
    return [text, text];
  }
  // A FLOAT prints only six digits, and `create` may have made that or text.
  const isCreatedFloat = !into && to === 'mariadb' && family === 'float';
  const allDigits = `IF(CHARSET(${column}) = 'binary', CONCAT(${column} + 0e0), ${column})`;
  return [
    // MariaDB's zero has no sign, and equals both of PostgreSQL's.
    {
      name,
      family,
      sql: textOf(
        from,
        type,
        into && from === 'postgres' && /float|double/.test(family ?? '') ? `(${column} + '0')` : column,
      ),
    },
    { name, family, sql: isCreatedFloat ? allDigits : textOf(to, into, column) },
  ];
}
