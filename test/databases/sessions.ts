import mysql from 'mysql2/promise';
import pg from 'pg';

export type Engine = 'postgres' | 'mariadb';
export const ENGINES = ['postgres', 'mariadb'] as const;

/** The roles that databeacons sign in with. Neither is a superuser. */
export const OWNER = 'shopkeeper';
export const READER = 'reader';
export const PASSWORD = 'not-a-secret';
export const SETTINGS_TABLE = 'harness.settings';

export type Cell = string | null;

/** The judge: a database's own driver, in a session whose settings are the same on every server. */
export interface Session {
  /** Takes any number of statements. */
  exec: (sql: string) => Promise<void>;
  /** Each value is the server's own text. MariaDB's binary values are spelled as its client does: `0x00FF`. */
  rows: (sql: string) => Promise<Cell[][]>;
  close: () => Promise<void>;
}

export const openSession = (engine: Engine, port: number, database?: string) =>
  engine === 'postgres' ? postgresSession(port, database) : mariadbSession(port, database);

/** In a test's database it acts as the owner, until `SET ROLE postgres`. */
async function postgresSession(port: number, database?: string): Promise<Session> {
  const settings = ['TimeZone=UTC', 'DateStyle=ISO,MDY', 'IntervalStyle=postgres', 'extra_float_digits=1'];
  settings.push('bytea_output=hex', 'standard_conforming_strings=on', `role=${database ? OWNER : 'postgres'}`);
  const client = new pg.Client({
    ...{ host: '127.0.0.1', port, user: 'postgres', database: database ?? 'postgres' },
    options: settings.map((setting) => `-c ${setting}`).join(' '),
    types: { getTypeParser: () => (text: string) => text },
  });
  await client.connect();
  return {
    exec: (sql) => client.query(sql).then(() => undefined),
    rows: async (text) => (await client.query<Cell[]>({ text, rowMode: 'array' })).rows,
    close: () => client.end(),
  };
}

const { BIT, GEOMETRY, STRING, VAR_STRING, TINY_BLOB, BLOB, MEDIUM_BLOB, LONG_BLOB } = mysql.Types;
const BYTE_TYPES = [BIT, GEOMETRY, STRING, VAR_STRING, TINY_BLOB, BLOB, MEDIUM_BLOB, LONG_BLOB];

// Numbers and dates have the binary character set too.
const holdsBytes = (field?: mysql.FieldPacket) =>
  field?.characterSet === mysql.Charsets.BINARY && BYTE_TYPES.includes(Number(field.columnType));

async function mariadbSession(port: number, database?: string): Promise<Session> {
  const address = { host: '127.0.0.1', port, user: 'root', database };
  const connection = await mysql.createConnection({ ...address, multipleStatements: true });
  await connection.query(`SET time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES'`);
  return {
    exec: (sql) => connection.query(sql).then(() => undefined),
    async rows(sql) {
      const [rows, fields] = await connection.query({ sql, rowsAsArray: true, typeCast: (field) => field.buffer() });
      const spell = (bytes: Buffer, at: number) =>
        holdsBytes(fields[at]) ? `0x${bytes.toString('hex').toUpperCase()}` : bytes.toString();
      return (rows as unknown as (Buffer | null)[][]).map((row) => row.map((bytes, at) => bytes && spell(bytes, at)));
    },
    close: () => connection.end(),
  };
}
