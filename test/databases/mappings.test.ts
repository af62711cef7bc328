import { expect, it } from 'vitest';
import { KEY } from '../worker/harness.ts';
import { databases, ENGINES } from './harness.ts';

const ROWS = Number(process.env.MESH_ROWS ?? 3000);
const AWKWARD = String.raw`O'Brien \ "?" :x |~b {~D:a~} 猫👩‍👩‍👧 `;

it(`carries ${ROWS} rows exactly, from one engine to the other and back`, { timeout: 1_800_000 }, async () => {
  const { shop, lake, maria, sync, run } = await databases({ shop: 'postgres', lake: 'postgres', maria: 'mariadb' });
  const columns = (moment: string) =>
    `k varchar(20) UNIQUE, v text, big bigint, amount decimal(30,8), at ${moment}, day date, ok boolean`;
  await lake.exec(`CREATE TABLE b (id serial PRIMARY KEY, ${columns('timestamp')})`);
  await maria.exec(`CREATE TABLE b (id int AUTO_INCREMENT PRIMARY KEY, ${columns('datetime(6)')})`);
  await shop.exec(
    `CREATE TABLE a (id serial PRIMARY KEY, ${columns('timestamp')});
     INSERT INTO a SELECT n, lpad(n::text, 9, '0'), (ARRAY[NULL, '', '吾輩は猫である😀' || n, $$${AWKWARD}$$])[n % 4 + 1],
       CASE WHEN n % 11 > 0 THEN (9223372036854775807 - n) * (n % 2 * 2 - 1) END, nullif(n % 13, 0) + 12345678901234567890.12345678,
       timestamp '2024-03-31 02:30:00.000001' + nullif(n % 1000, 0) * interval '1.000007 s', date '1969-12-01' + n % 30000, nullif(n % 3, 0) = 1
     FROM generate_series(1, ${ROWS}) n`,
  );
  const values = ['v', 'big', 'amount', 'at', 'day', 'ok'].map((source) => ({ source }));
  const all = { fields: [KEY, ...values], mode: 'mirror' };
  const middle = { connection: 'maria', table: 'b' };
  for (const ends of [{ target: middle }, { source: middle }]) {
    expect(await sync({ ...all, ...ends })).toMatchObject({ status: 'Complete', inserted: ROWS });
    expect(await run()).toMatchObject({ unchanged: ROWS });
  }
  const dump = (from: string) =>
    `SELECT k, v, big, amount, to_char(at, 'YYYY-MM-DD HH24:MI:SS.US'), day, ok::int FROM ${from} ORDER BY k`;
  const original = await shop.rows(dump('a'));
  expect(await maria.rows('SELECT k, v, big, amount, at, day, ok FROM b ORDER BY k')).toEqual(original);
  expect(await lake.rows(dump('b'))).toEqual(original);
});

it.each(ENGINES)('mirrors to a text key on %s, with defaults and soft deletes', async (engine) => {
  const { shop, lake, sync, run } = await databases({ shop: 'postgres', lake: engine });
  const deleted = engine === 'postgres' ? '"Deleted"' : 'Deleted';
  await shop.exec(
    `CREATE TABLE a (k text, v text); INSERT INTO a VALUES ('same', '1.50'), ('é x', '2'), ('back', '3'), ('new', NULL), ('fine', '0.001')`,
  );
  await lake.exec(
    `CREATE TABLE b (n int DEFAULT 7, k varchar(9) PRIMARY KEY, v decimal(4,2), note text, state varchar(9) NOT NULL DEFAULT 'it''s', made timestamp DEFAULT CURRENT_TIMESTAMP, ${deleted} int DEFAULT 0);
     INSERT INTO b (k, v, ${deleted}) VALUES ('same', 1.5, 0), ('é x', 0, 0), ('back', 0, 1), ('a/b?', 0, 0)`,
  );
  const spec = { fields: [KEY, { source: 'v' }], mode: 'mirror', continueOnError: true, batchSize: 2 };
  expect(await sync(spec)).toMatchObject({
    ...{ status: 'Complete', inserted: 1, updated: 2, deleted: 1, unchanged: 1 },
    problems: [{ key: 'k="fine"', column: 'v', cause: '0.001 has more than 2 decimal places' }],
  });
  expect(
    await lake.rows(
      `SELECT k, v, n, note, state FROM b WHERE ${deleted} = 0 AND made IS NOT NULL AND k <> 'é x' ORDER BY k`,
    ),
  ).toEqual([
    ['back', '3.00', '7', null, "it's"],
    ['new', null, '7', null, "it's"],
    ['same', '1.50', '7', null, "it's"],
  ]);
  expect(await run()).toMatchObject({ unchanged: 4 });
});

it.each(ENGINES)('reads a query on %s exactly, and creates a table there that holds it', async (engine) => {
  const { shop, lake, sync, run } = await databases({ shop: engine, lake: engine });
  await shop.exec(
    `CREATE TABLE q (n int, big bigint, amount decimal(30,10), at ${engine === 'postgres' ? 'timestamp' : 'datetime(6)'});
     INSERT INTO q VALUES (1, 9223372036854775807, 12345678901234567890.0123456789, '2024-03-31 02:30:00.000001'), (2, NULL, NULL, NULL), (3, 0, 0, NULL), (4, 0, 0, NULL)`,
  );
  const query = `SELECT n % 3 AS k, :text AS v, big, amount, at FROM q WHERE n IN (:ns) ORDER BY n`;
  const spec = {
    source: { connection: 'shop', query, binds: { text: AWKWARD, ns: [1, 2, 4] } },
    target: { connection: 'lake', table: 'made', create: true },
    fields: [KEY],
    copyOtherColumns: true,
  };
  expect(await sync({ ...spec, batchSize: 2 })).toMatchObject({ status: 'Complete', inserted: 2, duplicate: 1 });
  const moment: unknown = expect.stringMatching(/^2024-03-31[ T]02:30:00\.000001$/);
  expect(await lake.rows('SELECT k, v, big, amount, at FROM made ORDER BY k')).toEqual([
    ['1', AWKWARD, '9223372036854775807', '12345678901234567890.0123456789', moment],
    ['2', AWKWARD, null, null, null],
  ]);
  expect(await run()).toMatchObject({ unchanged: 2 });
});

it('keeps PostgreSQL’s own types, and names the constraint that refuses a row', async () => {
  const { shop, lake, sync, run } = await databases({ shop: 'postgres', lake: 'postgres' });
  const columns =
    'z timestamptz, t time, f float8, r real, c char(4), l int[], j jsonb, y bytea, i interval, m money, g daterange';
  await lake.exec(
    `CREATE TABLE b (k uuid PRIMARY KEY, ${columns}, u int UNIQUE, token uuid UNIQUE DEFAULT gen_random_uuid())`,
  );
  const values = String.raw`'2024-01-01 01:00:00.000001+05:30', '09:05:00.5', 0.1::float8 + 0.2, 1.1, 'a', '{1,NULL}', '{"n": 1e30}', '\x00ff', '1 day', 1234.5, '[2024-01-01,)'`;
  await shop.exec(
    `CREATE TABLE a (k text, ${columns}, u int); INSERT INTO a SELECT upper(gen_random_uuid()::text), ${values}, n FROM unnest('{1,2,2}'::int[]) n`,
  );
  expect(await sync({ fields: [KEY], copyOtherColumns: true, continueOnError: true })).toMatchObject({
    ...{ status: 'Complete', inserted: 2 },
    problems: [{ cause: expect.stringContaining('a unique column (b_u_key). Key (u)=(2)') as unknown }],
  });
  const select = 'SELECT DISTINCT z, t, f, r, c, l, j, y, i, m, g FROM';
  expect(await lake.rows(`${select} b`)).toEqual(await shop.rows(`${select} a`));
  expect(await run()).toMatchObject({ unchanged: 2 });
});
