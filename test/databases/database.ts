import { inject, onTestFinished } from 'vitest';
import { unique } from '../contract/mesh.ts';
import { OWNER, PASSWORD, READER, SETTINGS_TABLE, openSession, type Engine } from './sessions.ts';

export interface DatabaseOptions {
  engine: Engine;
  /** Run first, by the judge. */
  sql?: string;
  /** The zone, the collation and the ways to spell values are not the defaults. */
  unusual?: boolean;
  /** The databeacon signs in with a role that can only SELECT. */
  readOnly?: boolean;
  /** For the databeacon's sessions: any of PostgreSQL's, or MariaDB's `sql_mode` and `time_zone` (an offset). */
  settings?: Record<string, string>;
}

const UNUSUAL_LOCALE = `TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'da-DK'`;
const UNUSUAL_SETTINGS = {
  TimeZone: 'Europe/Berlin',
  DateStyle: 'SQL, DMY',
  IntervalStyle: 'sql_standard',
  extra_float_digits: '-3',
  bytea_output: 'escape',
};

/** A new database for the current test, with the judge's session on it. */
export async function newDatabase(options: DatabaseOptions) {
  const { engine, sql, unusual, readOnly } = options;
  const port = inject('databasePorts')[engine === 'mariadb' && unusual ? 'unusualMariadb' : engine];
  const name = unique('test');
  const admin = await openSession(engine, port);
  for (const statement of creation(name, options)) await admin.exec(statement);
  const { exec, rows, close } = await openSession(engine, port, name);
  onTestFinished(async () => {
    await close();
    // A real databeacon keeps its sessions, and would die with them.
    if (!process.env.MESH_URL) await admin.exec(`DROP DATABASE ${name}`);
    await admin.close();
  });

  if (engine === 'postgres') {
    await exec(`ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO ${READER};
      ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO ${READER}`);
  }
  if (sql) await exec(sql);
  return {
    ...{ engine, name, exec, rows },
    /** As a Connection has them. */
    type: engine === 'postgres' ? 'PostgreSQL' : 'MySQL',
    config: { host: '127.0.0.1', port, user: readOnly ? READER : OWNER, password: PASSWORD, database: name },
  };
}

export type Database = Awaited<ReturnType<typeof newDatabase>>;

function creation(name: string, { engine, unusual, settings = {} }: DatabaseOptions) {
  if (engine === 'postgres') {
    const all = Object.entries({ ...(unusual && UNUSUAL_SETTINGS), ...settings });
    return [
      `CREATE DATABASE ${name} OWNER ${OWNER} STRATEGY file_copy ${unusual ? UNUSUAL_LOCALE : ''}`,
      ...all.map(([setting, value]) => `ALTER DATABASE ${name} SET ${setting} = '${value}'`),
    ];
  }
  const row = Object.entries({ name, ...settings }).map(([column, value]) => `${column} = '${value}'`);
  return [
    `CREATE DATABASE ${name}; GRANT ALL ON ${name}.* TO ${OWNER}; GRANT SELECT ON ${name}.* TO ${READER}`,
    `INSERT INTO ${SETTINGS_TABLE} SET ${row.join(', ')}`,
  ];
}
