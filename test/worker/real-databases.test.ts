import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { unique } from '../contract/mesh.ts';
import { doc, type Spec } from '../support/manifests.ts';
import { anyMesh } from '../support/mesh.ts';
import { shopOn } from '../support/shop.ts';
import { ENDS, KEY, mapping, runOn, startWorker } from './harness.ts';

// These need MESH_URL, and in MESH_POSTGRES and MESH_MYSQL the URLs of servers that its beacons reach too.
const { MESH_URL, MESH_POSTGRES = '', MESH_MYSQL = '', MESH_ROWS = '100000' } = process.env;
const AWKWARD = String.raw`O'Brien \ "?" :x |~b {~D:a~} 猫👩‍👩‍👧 `;

const client = (command: string, args: string[], input: string) =>
  execFileSync(command, args, { input, encoding: 'utf8', maxBuffer: 2 ** 30 }).trimEnd();

/** `shop` and `lake` are new PostgreSQL databases, and `maria` is a new MySQL one. */
async function onRealDatabases() {
  const mesh = await anyMesh();
  const project = shopOn(mesh);
  const worker = unique('worker-');
  await startWorker({ url: mesh.url }, worker).joined;
  const { hostname: host, port, username: user, password } = new URL(MESH_MYSQL);
  const database = unique('maria_');
  const login = [`-h${host}`, `-P${port}`, `-u${user}`, `-p${password}`, '-Nr', '--default-character-set=utf8mb4'];
  client('mysql', login, `CREATE DATABASE ${database} CHARACTER SET utf8mb4`);
  const config = { host, port: Number(port), user, password, database };
  const base = [
    doc('Mesh', 'main', { url: mesh.url, workers: [worker] }),
    doc('Connection', 'maria', {
      name: database,
      beacon: 'lake-databeacon',
      type: 'MySQL',
      config,
      sendSecretsViaHub: true,
    }),
  ];
  await project.apply(base);
  const run = () => runOn(mesh.url, project.hash('Mapping/m'));
  return {
    run,
    sql: (side: 'shop' | 'lake' | 'maria', script: string) => {
      if (side === 'maria') return client('mysql', [...login, database], script);
      const url = new URL(`/${project.slug(side)}`, MESH_POSTGRES).href;
      return client('psql', [url, '-qAt', '-F\t', '-Pnull=NULL', '-vON_ERROR_STOP=1'], script);
    },
    sync: async (spec: Spec) => {
      await project.apply([...base, mapping(spec)]);
      return run();
    },
  };
}

describe.runIf(MESH_URL && MESH_POSTGRES && MESH_MYSQL)('on PostgreSQL and MySQL', { timeout: 1_800_000 }, () => {
  it(`carries ${MESH_ROWS} rows exactly, from one to the other and back`, async () => {
    const { sql, sync, run } = await onRealDatabases();
    const columns = (moment: string) =>
      `k varchar(20) UNIQUE, v text, big bigint, amount decimal(30,8), at ${moment}, day date, ok boolean`;
    sql('lake', `CREATE TABLE b (id serial PRIMARY KEY, ${columns('timestamp')})`);
    sql('maria', `CREATE TABLE b (id int AUTO_INCREMENT PRIMARY KEY, ${columns('datetime(6)')})`);
    sql(
      'shop',
      `CREATE TABLE a (id serial PRIMARY KEY, ${columns('timestamp')});
       INSERT INTO a SELECT n, lpad(n::text, 9, '0'), (ARRAY[NULL, '', '吾輩は猫である😀' || n, $$${AWKWARD}$$])[n % 4 + 1],
         CASE WHEN n % 11 > 0 THEN (9223372036854775807 - n) * (n % 2 * 2 - 1) END, nullif(n % 13, 0) + 12345678901234567890.12345678,
         timestamp '2024-03-31 02:30:00.000001' + nullif(n % 1000, 0) * interval '1.000007 s', date '1969-12-01' + n % 30000, nullif(n % 3, 0) = 1
       FROM generate_series(1, ${MESH_ROWS}) n`,
    );
    const all = { fields: [KEY], copyOtherColumns: true, mode: 'mirror' };
    const maria = { connection: 'maria', table: 'b' };
    for (const ends of [{ target: maria }, { source: maria }]) {
      expect(await sync({ ...all, ...ends })).toMatchObject({ status: 'Complete', inserted: Number(MESH_ROWS) });
      expect(await run()).toMatchObject({ unchanged: Number(MESH_ROWS) });
    }
    const dump = (from: string) =>
      `SELECT k, v, big, amount, to_char(at, 'YYYY-MM-DD HH24:MI:SS.US'), day, ok::int FROM ${from} ORDER BY k`;
    const original = sql('shop', dump('a'));
    expect(sql('maria', 'SELECT k, v, big, amount, at, day, ok FROM b ORDER BY k') === original).toBe(true);
    expect(sql('lake', dump('b')) === original).toBe(true);
  });

  it.each(['lake', 'maria'] as const)('mirrors to a text key on %s, with defaults and soft deletes', async (side) => {
    const { sql, sync, run } = await onRealDatabases();
    const deleted = side === 'lake' ? '"Deleted"' : 'Deleted';
    sql(
      'shop',
      `CREATE TABLE a (k text, v text); INSERT INTO a VALUES ('same', '1.50'), ('é x', '2'), ('back', '3'), ('new', NULL), ('fine', '0.001')`,
    );
    sql(
      side,
      `CREATE TABLE b (n int DEFAULT 7, k varchar(9) PRIMARY KEY, v decimal(4,2), note text, state varchar(9) NOT NULL DEFAULT 'it''s', made timestamp DEFAULT CURRENT_TIMESTAMP, ${deleted} int DEFAULT 0);
       INSERT INTO b (k, v, ${deleted}) VALUES ('same', 1.5, 0), ('é x', 0, 0), ('back', 0, 1), ('a/b?', 0, 0)`,
    );
    const spec = { target: { connection: side, table: 'b' }, mode: 'mirror', continueOnError: true, batchSize: 2 };
    expect(await sync(spec)).toMatchObject({
      ...{ status: 'Complete', inserted: 1, updated: 2, deleted: 1, unchanged: 1 },
      problems: [{ key: 'k="fine"', column: 'v', cause: '0.001 has more than 2 decimal places' }],
    });
    expect(
      sql(
        side,
        `SELECT k, v, n, note, state FROM b WHERE ${deleted} = 0 AND made IS NOT NULL AND k <> 'é x' ORDER BY k`,
      ),
    ).toBe(['back\t3.00', 'new\tNULL', 'same\t1.50'].map((row) => `${row}\t7\tNULL\tit's`).join('\n'));
    expect(await run()).toMatchObject({ unchanged: 4 });
  });

  it.each(['lake', 'maria'] as const)(
    'reads a query on %s exactly, and creates a table there that holds it',
    async (side) => {
      const { sql, sync, run } = await onRealDatabases();
      sql(
        side,
        `CREATE TABLE q (n int, big bigint, amount decimal(30,10), at ${side === 'lake' ? 'timestamp' : 'datetime(6)'});
       INSERT INTO q VALUES (1, 9223372036854775807, 12345678901234567890.0123456789, '2024-03-31 02:30:00.000001'), (2, NULL, NULL, NULL), (3, 0, 0, NULL), (4, 0, 0, NULL)`,
      );
      const query = `SELECT n % 3 AS k, :text AS v, big, amount, at FROM q WHERE n IN (:ns) ORDER BY n`;
      const source = { connection: side, query, binds: { text: AWKWARD, ns: [1, 2, 4] } };
      const spec = {
        source,
        target: { connection: side, table: 'made', create: true },
        fields: [KEY],
        copyOtherColumns: true,
      };
      expect(await sync({ ...spec, batchSize: 2 })).toMatchObject({ status: 'Complete', inserted: 2, duplicate: 1 });
      expect(
        sql(side, 'SELECT k, v, big, amount, at FROM made ORDER BY k')
          .replace(/(?<=\d)T/, ' ')
          .split('\n'),
      ).toEqual([
        `1\t${AWKWARD}\t9223372036854775807\t12345678901234567890.0123456789\t2024-03-31 02:30:00.000001`,
        `2\t${AWKWARD}\tNULL\tNULL\tNULL`,
      ]);
      expect(await run()).toMatchObject({ unchanged: 2 });
    },
  );

  it('keeps PostgreSQL’s own types, and names the constraint that refuses a row', async () => {
    const { sql, sync, run } = await onRealDatabases();
    const columns =
      'z timestamptz, t time, f float8, r real, c char(4), l int[], j jsonb, y bytea, i interval, m money, g daterange';
    sql(
      'lake',
      `CREATE TABLE b (k uuid PRIMARY KEY, ${columns}, u int UNIQUE, token uuid UNIQUE DEFAULT gen_random_uuid())`,
    );
    const values = String.raw`'2024-01-01 01:00:00.000001+05:30', '09:05:00.5', 0.1::float8 + 0.2, 1.1, 'a', '{1,NULL}', '{"n": 1e30}', '\x00ff', '1 day', 1234.5, '[2024-01-01,)'`;
    sql(
      'shop',
      `CREATE TABLE a (k text, ${columns}, u int); INSERT INTO a SELECT upper(gen_random_uuid()::text), ${values}, n FROM unnest('{1,2,2}'::int[]) n`,
    );
    expect(await sync({ ...ENDS, fields: [KEY], copyOtherColumns: true, continueOnError: true })).toMatchObject({
      ...{ status: 'Complete', inserted: 2 },
      problems: [{ cause: expect.stringContaining('a unique column (b_u_key). Key (u)=(2)') as unknown }],
    });
    const select = 'SELECT DISTINCT z, t, f, r, c, l, j, y, i, m, g FROM';
    expect(sql('lake', `${select} b`)).toBe(sql('shop', `${select} a`));
    expect(await run()).toMatchObject({ unchanged: 2 });
  });
});

it('mirrors between the tables of Schemas, and reports a failure, on any mesh', async () => {
  const mesh = await anyMesh();
  const project = shopOn(mesh);
  const worker = unique('worker-');
  await startWorker({ url: mesh.url }, worker).joined;
  const ends = { source: { connection: 'shop', table: 'Book' }, target: { connection: 'lake', table: 'Copy' } };
  const base = [
    doc('Mesh', 'main', { url: mesh.url, workers: [worker] }),
    project.connection('shop', { endpoints: ['Book'] }),
  ];
  await project.apply([
    ...base,
    mapping({ ...ends, mode: 'mirror', fields: [{ source: 'Title', key: true }, { source: 'Year' }] }),
  ]);
  await project.insert('shop', 'Book', [
    { Title: AWKWARD, Year: null },
    { Title: '5', Year: 5 },
  ]);
  await project.insert('lake', 'Copy', [{ Title: '5', Year: 4, Genre: null }, { Title: 'gone' }]);
  expect(await runOn(mesh.url, project.hash('Mapping/m'))).toMatchObject({ inserted: 1, updated: 1, deleted: 1 });
  const rows = await project.rows('Copy', 'Title', 'Genre', 'Year');
  expect(rows.sort()).toEqual([
    ['5', null, 5],
    [AWKWARD, null, null],
  ]);

  await project.insert('shop', 'Book', [{ Title: 'x'.repeat(101) }]);
  await project.apply([...base, mapping({ ...ends, fields: [{ source: 'Title', key: true, length: 100 }] })]);
  const failed = await runOn(mesh.url, project.hash('Mapping/m'));
  expect(failed).toMatchObject({ status: 'Failed', read: 3, rejected: 1, problems: [{ column: 'Title' }] });
  expect(failed.reason).toMatch(/^1 row could not be converted.*100 characters$/);
});
