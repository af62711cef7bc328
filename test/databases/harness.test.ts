import { expect, it } from 'vitest';
import { doc } from '../support/manifests.ts';
import { workIn } from '../support/mesh.ts';
import { KEY } from '../worker/harness.ts';
import { databases, ENGINES, type DatabaseOptions } from './harness.ts';
import { BEACONS } from './mesh.ts';

async function opened(options: DatabaseOptions) {
  const { mesh, shop } = await databases({ shop: options, lake: 'mariadb' });
  const seenByBeacon = async (sql: string) => Object.values((await mesh.sql(BEACONS.shop, shop.name, sql))[0] ?? {});
  return { shop, seenByBeacon };
}

it('gives the databeacon an unusual PostgreSQL, and the judge a plain one', async () => {
  const { shop, seenByBeacon } = await opened({ engine: 'postgres', unusual: true });
  const query = String.raw`SELECT timestamptz '2024-07-01Z'::text, interval '1 day'::text, pi()::text,
    '\xff'::bytea::text, greatest('aa', 'z')`;
  expect(await seenByBeacon(`SELECT * FROM (${query}) AS q (a, b, c, d, e)`)).toEqual([
    ...['01/07/2024 02:00:00 CEST', '1 0:00:00', '3.14159265359', '\\377', 'aa'],
  ]);
  expect(await shop.rows(query)).toEqual([['2024-07-01 00:00:00+00', '1 day', '3.141592653589793', '\\xff', 'aa']]);
});

it('gives the databeacon an unusual MariaDB, and the judge a plain one', async () => {
  const sql = `CREATE TABLE t (c char(3), at timestamp, b blob); INSERT INTO t VALUES ('a', '2024-07-01', x'00ff')`;
  const { shop, seenByBeacon } = await opened({ engine: 'mariadb', unusual: true, sql });
  expect(await seenByBeacon(`SELECT "c" || '.', CONCAT(at), COLLATION(c) FROM t`)).toEqual([
    ...['a  .', '2024-07-01 02:00:00', 'utf8mb4_danish_ci'],
  ]);
  expect(await shop.rows('SELECT c, at, b, 1.50, NULL FROM t')).toEqual([
    ['a', '2024-07-01 00:00:00', '0x00FF', '1.50', null],
  ]);
});

it('gives one MariaDB database settings of its own', async () => {
  const settings = { sql_mode: 'EMPTY_STRING_IS_NULL', time_zone: '+05:30' };
  const { seenByBeacon } = await opened({ engine: 'mariadb', settings });
  expect(await seenByBeacon('SELECT @@sql_mode, @@time_zone')).toEqual(Object.values(settings));
});

it.each(ENGINES)('has a role on %s that reads and cannot write, and sees a run’s writes', async (engine) => {
  const table = (name: string) => `CREATE TABLE ${name} (k int PRIMARY KEY);`;
  const { mesh, project, lake, sync, run, writesDuring, writesOfRerun } = await databases({
    shop: { engine, readOnly: true, sql: `${table('a')} INSERT INTO a VALUES (1)` },
    lake: { engine, sql: table('b') },
  });
  const schema = doc('Schema', 'more', {
    connection: 'shop',
    tables: [{ name: 'c', columns: [{ name: 'n', type: 'integer' }] }],
  });
  await expect(project.apply([schema])).rejects.toThrow('denied');
  expect(await writesDuring(() => sync({ fields: [KEY] }))).toMatchObject([{ Settings: { Method: 'POST' } }]);
  expect(await lake.rows('SELECT k FROM b')).toEqual([['1']]);
  expect(await writesOfRerun()).toEqual([]);

  mesh.intercept = (request, serve) =>
    workIn(request) ? Promise.resolve(Response.json({ Error: 'intercepted' }, { status: 400 })) : serve();
  expect((await run()).reason).toContain('intercepted');
});
