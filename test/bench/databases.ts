import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { doc, yamlOf, type Doc, type Spec } from '../support/manifests.ts';
import { folder, meshops, seconds } from './measure.ts';

export const SOURCE = 'meshops_bench_source';
export const TARGET = 'meshops_bench_target';
const TABLE = `(id bigint PRIMARY KEY, name varchar(80) NOT NULL, email varchar(120), city_id int, amount decimal(12,2),
  created DATETIME, active boolean, note text)`;

export const run = (program: string, ...args: string[]) => promisify(execFile)(program, args, { maxBuffer: 2 ** 26 });

/** Two new databases on the server that the variable names, and its own client for them. */
export async function server(variable: 'MESH_POSTGRES' | 'MESH_MARIADB') {
  const given = process.env[variable];
  if (!given) throw new Error(`this benchmark needs ${variable}, the URL of a server on which it may make databases`);
  const { hostname: host, port, username: user, password } = new URL(given);
  const isPostgres = variable === 'MESH_POSTGRES';
  const url = (database: string) => new URL(`/${database}`, given).href;
  const sql = (database: string, text: string) =>
    isPostgres
      ? run('psql', url(database), '-qvON_ERROR_STOP=1', '-c', text)
      : run('mysql', `-h${host}`, `-P${port}`, `-u${user}`, `-p${password}`, database, '-e', text);
  async function renew(database: string) {
    for (const statement of ['DROP DATABASE IF EXISTS', 'CREATE DATABASE'])
      await sql(isPostgres ? 'postgres' : 'mysql', `${statement} ${database}`);
  }
  await renew(SOURCE);
  await renew(TARGET);
  return {
    url,
    sql,
    renew,
    dsn: (database: string) => `h=${host},P=${port},u=${user},p=${password},D=${database},t=t`,
    connection: (database: string, worker = 'bench-a') => ({
      workers: [worker],
      type: isPostgres ? 'PostgreSQL' : 'MySQL',
      config: { host, port, user, password, database },
    }),
    /** About 150 bytes a row, as text. */
    async fill(rows: number) {
      const table = `DROP TABLE IF EXISTS t; CREATE TABLE t ${TABLE.replace('DATETIME', isPostgres ? 'timestamp' : 'datetime')}`;
      const numbers = isPostgres ? `generate_series(1, ${rows}) seq` : `seq_1_to_${rows}`;
      const created = isPostgres
        ? `timestamp '2020-01-01' + seq * interval '7 s'`
        : `'2020-01-01' + INTERVAL seq * 7 SECOND`;
      await sql(TARGET, table);
      await sql(
        SOURCE,
        `${table}; INSERT INTO t SELECT seq, concat('Customer number ', seq), concat('user', seq, '@example.com'),
        seq % 1000, seq % 99991 / 100.0, ${created}, seq % 3 = 0,
        CASE WHEN seq % 10 > 0 THEN concat(md5(concat(seq)), ' Zürich ', md5(concat(-seq))) END FROM ${numbers}`,
      );
      await sql(SOURCE, isPostgres ? 'VACUUM ANALYZE t' : 'ANALYZE TABLE t');
    },
    empty: async () => {
      await sql(TARGET, 'TRUNCATE t');
      if (isPostgres) await sql(TARGET, 'CHECKPOINT');
    },
    spoil: () => sql(TARGET, 'UPDATE t SET amount = -1 WHERE id % 100 = 1'),
  };
}

export function project(source: Spec, target: Spec, resource: Doc) {
  const docs = [
    doc('Project', 'bench-drivers'),
    doc('Connection', 'source', source),
    doc('Connection', 'target', target),
  ];
  return folder({ 'all.yaml': yamlOf([...docs, resource]) });
}

export const mapping = (spec: Spec = {}) =>
  doc('Mapping', 'm', {
    source: { connection: 'source', table: 't' },
    target: { connection: 'target', table: 't' },
    ...spec,
  });
export const local = (path: string) => () => meshops('run', 'm', '-f', path, '--local');
export const after = (before: () => Promise<unknown>, work: () => Promise<unknown>) => () =>
  before().then(() => seconds(work));
export const atOnce = () => Promise.resolve();
