import { describe, expect, it } from 'vitest';
import { meshops } from '../support/cli.ts';
import { workIn } from '../support/mesh.ts';
import { ENDS, KEY } from '../worker/harness.ts';
import { databases, ENGINES, type Databases, type Engine } from './harness.ts';

const mirror = { mode: 'mirror' };
const created = { connection: 'lake', table: 'made', create: true };

/** A FROM with the numbers 1 to `count` as `seq`. */
const numbers = (engine: Engine, count: number) =>
  engine === 'postgres' ? `generate_series(1, ${count}) seq` : `seq_1_to_${count}`;

/** Runs `sql` on the source before the nth of the statements that match. */
function beforeStatement(world: Databases, pattern: RegExp, nth: (n: number) => boolean, sql: string) {
  let seen = 0;
  world.mesh.intercept = async (request, serve) => {
    const work = workIn(request);
    if (work?.AffinityKey.includes('source') && pattern.test(String(work.Settings.SQL)) && nth(++seen))
      await world.shop.exec(sql);
    return serve();
  };
}
const LATER_PAGE = /FROM .a. t WHERE .* > /;

it('reads each row of a table with a binary key once, and a mirror of it deletes none', async () => {
  const { shop, lake, sync } = await databases({
    shop: {
      engine: 'mariadb',
      sql: 'CREATE TABLE a (k binary(16) PRIMARY KEY, v int); INSERT INTO a SELECT unhex(md5(seq)), seq FROM seq_1_to_6000',
    },
    lake: {
      engine: 'postgres',
      sql: `CREATE TABLE b (k bytea PRIMARY KEY, v int); INSERT INTO b SELECT decode(md5(n::text), 'hex'), n FROM generate_series(2, 6000) n`,
    },
  });
  expect(await sync({ ...mirror, batchSize: 500 })).toMatchObject({
    status: 'Complete',
    read: 6000,
    inserted: 1,
    deleted: 0,
  });
  expect(await lake.rows(`SELECT upper(encode(k, 'hex')), v FROM b ORDER BY v`)).toEqual(
    await shop.rows('SELECT hex(k), v FROM a ORDER BY v'),
  );
});

describe('beside a table of the same name in another schema', () => {
  const twin = (name: string) => `CREATE SCHEMA old; CREATE TABLE old.${name} (id int PRIMARY KEY);`;

  it('a source has its own columns and no key', async () => {
    const { shop, lake, sync } = await databases({
      shop: {
        engine: 'postgres',
        sql: `${twin('a')} CREATE TABLE a AS SELECT n / 7 AS id, n % 7 AS line FROM generate_series(1, 210) n`,
      },
      lake: 'postgres',
    });
    expect(await sync({ ...mirror, target: created, batchSize: 50 })).toMatchObject({
      status: 'Complete',
      inserted: 210,
    });
    expect(await lake.rows('SELECT id, line FROM made ORDER BY 1, 2')).toEqual(
      await shop.rows('SELECT * FROM a ORDER BY 1, 2'),
    );
  });

  it('discover lists each column once', async () => {
    const { shop, mesh } = await databases({
      shop: { engine: 'postgres', sql: `${twin('a')} CREATE TABLE a (id int PRIMARY KEY, line int)` },
      lake: 'postgres',
    });
    const [beacon] = (await mesh.list('/Beacon'))
      .map(({ Name }) => String(Name))
      .filter((name) => name.includes('source'));
    const { stdout } = await meshops(['discover', '--url', mesh.url, `${String(beacon)}/${shop.name}`]);
    expect(stdout.match(/\b(id|line)\b/g)).toEqual(['id', 'line']);
  });

  it('a target is blocked with that cause, unless meshops made it', async () => {
    const { shop, lake, plan, sync, run } = await databases({
      shop: { engine: 'postgres', sql: 'CREATE TABLE a (id int PRIMARY KEY, v int); INSERT INTO a VALUES (1, 1)' },
      lake: {
        engine: 'postgres',
        sql: `${twin('b')} CREATE TABLE b (id int PRIMARY KEY, v int); CREATE TABLE old.made ("IDmade" int PRIMARY KEY)`,
      },
    });
    expect(await plan(mirror)).toContain('a same-named table in another schema');
    await sync({ ...mirror, target: created });
    await shop.exec('UPDATE a SET v = 2');
    expect(await run()).toMatchObject({ status: 'Complete', updated: 1 });
    expect(await lake.rows('SELECT id, v FROM made')).toEqual([['1', '2']]);
  });
});

describe.each(ENGINES)('on %s', (engine) => {
  const uuid = engine === 'postgres' ? 'gen_random_uuid()' : 'md5(rand())';

  it('a role that can only SELECT reads by the key, past rows that come meanwhile', async () => {
    const world = await databases({
      shop: {
        engine,
        readOnly: true,
        sql: `CREATE TABLE a (k int PRIMARY KEY); INSERT INTO a SELECT seq * 2 FROM ${numbers(engine, 30)}`,
      },
      lake: { engine, sql: 'CREATE TABLE b (k int PRIMARY KEY)' },
    });
    beforeStatement(world, LATER_PAGE, () => true, 'INSERT INTO a SELECT min(k) - 1 FROM a');
    expect(await world.sync({ batchSize: 10 })).toMatchObject({ status: 'Complete', read: 30, inserted: 30 });
  });

  it('a composite key is read across the edges of pages', async () => {
    const { shop, lake, sync } = await databases({
      shop: {
        engine,
        sql: `CREATE TABLE a (v int, y varchar(9), x int, PRIMARY KEY (x, y)); INSERT INTO a SELECT seq, concat('y', seq % 7), seq % 5 FROM ${numbers(engine, 35)}`,
      },
      lake: engine,
    });
    expect(await sync({ target: created, batchSize: 3 })).toMatchObject({ status: 'Complete', inserted: 35 });
    expect(await lake.rows('SELECT v, y, x FROM made ORDER BY v')).toEqual(
      await shop.rows('SELECT * FROM a ORDER BY v'),
    );
  });

  it('ties in the order of a query change nothing', async () => {
    const rows = `SELECT seq AS k, concat('name ', seq * 7919 % 30) AS v FROM ${numbers(engine, 2000)}`;
    const { sync } = await databases({
      shop: { engine, sql: `CREATE TABLE a AS ${rows}` },
      lake: { engine, sql: `CREATE TABLE b (k int PRIMARY KEY, v text); INSERT INTO b ${rows}` },
    });
    const source = { connection: 'shop', query: 'SELECT k, v FROM a ORDER BY v -- by name' };
    expect(await sync({ ...mirror, source, batchSize: 70 })).toMatchObject({
      status: 'Complete',
      read: 2000,
      unchanged: 2000,
      deleted: 0,
    });
  });

  it('a row that is changed between the pages of a keyless table is not read half', async () => {
    const world = await databases({
      shop: { engine, sql: `CREATE TABLE a AS SELECT seq + 10 AS k FROM ${numbers(engine, 30)}` },
      lake: engine,
    });
    // Neither the count nor any edge of a page shows that one row went from ahead to behind, and one the other way.
    beforeStatement(
      world,
      /OFFSET 9/,
      (n) => n === 1,
      'UPDATE a SET k = 10 WHERE k = 35; UPDATE a SET k = 50 WHERE k = 12',
    );
    expect(await world.sync({ ...mirror, target: created, batchSize: 10 })).toMatchObject({
      status: 'Complete',
      inserted: 30,
    });
    expect(await world.lake.rows('SELECT k FROM made ORDER BY k')).toEqual(
      await world.shop.rows('SELECT k FROM a ORDER BY k'),
    );
  });

  it.each([
    ['a column', KEY],
    ['an expression', { target: 'k', expression: 'k + 0', key: true }],
  ])(
    'a source that is loaded afresh during every read loses no row of a mirror, with %s for its key',
    async (_title, key) => {
      const load = `DELETE FROM a; INSERT INTO a SELECT ${uuid}, seq FROM ${numbers(engine, 200)}`;
      const world = await databases({
        shop: {
          engine,
          sql: `CREATE TABLE a (id uuid PRIMARY KEY, k int); ${load}`.replace(
            'uuid PRIMARY',
            engine === 'postgres' ? 'uuid PRIMARY' : 'char(32) PRIMARY',
          ),
        },
        lake: {
          engine,
          sql: `CREATE TABLE b (k int PRIMARY KEY); INSERT INTO b SELECT seq FROM ${numbers(engine, 201)}`,
        },
      });
      beforeStatement(world, LATER_PAGE, (n) => n % 2 === 1, `BEGIN; ${load}; COMMIT`);
      const spec = { ...mirror, fields: [key], batchSize: 50 };
      expect(await world.sync(spec)).toMatchObject({ status: 'Failed', deleted: 0 });
      world.mesh.intercept = undefined;
      expect(await world.run()).toMatchObject({ status: 'Complete', deleted: 1 });
      expect(await world.lake.rows('SELECT count(*), max(k) FROM b')).toEqual([['200', '200']]);
    },
  );

  it('a row that is back at the second look is kept', async () => {
    const rows = `(k varchar(9) PRIMARY KEY); INSERT INTO # VALUES ('a'), ('b'), ('c')`;
    const world = await databases({
      shop: { engine, sql: `CREATE TABLE a ${rows.replace('#', 'a')}` },
      lake: { engine, sql: `CREATE TABLE b ${rows.replace('#', 'b')}, ('it''s'), ('gone')` },
    });
    beforeStatement(world, /'gone'/, (n) => n === 1, `INSERT INTO a VALUES ('it''s')`);
    expect(await world.sync(mirror)).toMatchObject({ status: 'Complete', deleted: 1, unchanged: 4 });
  });

  it('pages are bounded in bytes from the first, also where only some rows are long', async () => {
    const text = engine === 'postgres' ? 'text' : 'longtext';
    const rows = `(k int PRIMARY KEY, v ${text}); INSERT INTO # SELECT seq, repeat('x', CASE WHEN seq <= 40 THEN 1000000 ELSE 1 END) FROM ${numbers(engine, 3000)}`;
    const { mesh, sync } = await databases({
      shop: { engine, sql: `CREATE TABLE a ${rows.replace('#', 'a')}` },
      lake: { engine, sql: `CREATE TABLE b ${rows.replace('#', 'b')}` },
    });
    let longest = 0;
    mesh.intercept = async (_request, serve) => {
      const reply = await serve();
      longest = Math.max(longest, (await reply.clone().text()).length);
      return reply;
    };
    expect(await sync({ batchSize: 3000 })).toMatchObject({ status: 'Complete', unchanged: 3000 });
    expect(longest).toBeGreaterThan(1e6);
    expect(longest).toBeLessThan(17 * 2 ** 20);
  });

  it('a row beyond what can be sent fails the run, and is not taken for null', async () => {
    const long =
      engine === 'postgres'
        ? `text); INSERT INTO a VALUES (1, repeat('x', 34000000))`
        : `longblob); INSERT INTO a VALUES (1, repeat('x', 9000000))`;
    const { lake, sync } = await databases({
      shop: { engine, sql: `CREATE TABLE a (k int PRIMARY KEY, v ${long}` },
      lake: { engine: 'postgres', sql: 'CREATE TABLE b (k int PRIMARY KEY, v text)' },
    });
    expect((await sync()).reason).toMatch(/a has a row of (33|18) MiB/);
    expect(await lake.rows('SELECT k FROM b')).toEqual([]);
  });

  it('a view is read with its declared types', async () => {
    const { lake, sync } = await databases({
      shop: {
        engine,
        sql: `CREATE TABLE t (zip varchar(9), n decimal(7,3)); INSERT INTO t VALUES ('12345', 1); CREATE VIEW a AS SELECT * FROM t`,
      },
      lake: 'postgres',
    });
    expect(await sync({ ...mirror, target: created })).toMatchObject({ status: 'Complete', inserted: 1 });
    expect(await lake.rows('SELECT zip, pg_typeof(zip), n FROM made')).toEqual([['12345', 'text', '1.000']]);
  });

  it('a query gives a created table the types of its columns, whatever they hold at first', async () => {
    const { shop, lake, sync, run } = await databases({
      shop: {
        engine,
        sql: `CREATE TABLE a (k int, zip varchar(9), f double precision); INSERT INTO a VALUES (1, '12345', 0.5)`,
      },
      lake: 'postgres',
    });
    await sync({
      source: { connection: 'shop', query: 'SELECT * FROM a' },
      target: created,
      fields: [KEY],
      copyOtherColumns: true,
    });
    await shop.exec(`INSERT INTO a VALUES (2, '02134', 0.3333333333333333)`);
    expect(await run()).toMatchObject({ status: 'Complete', inserted: 1 });
    expect(await lake.rows('SELECT k, zip, f FROM made ORDER BY k')).toEqual(
      await shop.rows('SELECT * FROM a ORDER BY k'),
    );
  });

  it('a lookup matches as a join does, rejects matches that differ, and counts those that it misses', async () => {
    const { lake, sync, plan } = await databases({
      shop: {
        engine,
        sql: `CREATE TABLE a (k int PRIMARY KEY, code varchar(2)); INSERT INTO a VALUES (1, 'de'), (2, 'FR'), (3, 'IT'), (4, 'XX'), (5, NULL);
          CREATE TABLE land (id int PRIMARY KEY, code varchar(2), name text);
          INSERT INTO land VALUES (1, 'DE', 'Germany'), (2, 'FR', 'France'), (3, 'FR', 'Gaul'), (4, 'IT', 'Italy'), (5, 'IT', 'Italy');
          CREATE TABLE marked (code text, name text, ${engine === 'postgres' ? '"Deleted"' : 'Deleted'} int)`,
      },
      lake: { engine, sql: 'CREATE TABLE b (k int PRIMARY KEY, v text)' },
    });
    const lookup = { connection: 'shop', table: 'land', match: { code: 'code' }, column: 'name' };
    const spec = (more = {}) => ({ fields: [{ source: 'k' }, { target: 'v', lookup: { ...lookup, ...more } }] });
    expect((await sync(spec())).reason).toContain(
      'key k=2, column v: several rows of land match "FR", and differ in name',
    );
    expect(await sync(spec({ pick: 'last' }))).toMatchObject({
      status: 'Complete',
      unmatched: engine === 'mariadb' ? 1 : 2,
    });
    expect((await lake.rows('SELECT v FROM b ORDER BY k')).flat()).toEqual([
      engine === 'mariadb' ? 'Germany' : null,
      'Gaul',
      'Italy',
      null,
      null,
    ]);
    expect(await plan(spec({ table: 'marked' }))).toContain('Say which rows are wanted');
  });
});

it.each(['other.t', 'other.v', 'other.m', 'm', 'public.m', 'with.dot'])('reads %s on PostgreSQL', async (table) => {
  const { lake, sync } = await databases({
    shop: {
      engine: 'postgres',
      sql: `CREATE SCHEMA other; CREATE TABLE other.t (k int PRIMARY KEY, v numeric(4,2)); INSERT INTO other.t VALUES (1, 1.5);
        CREATE VIEW other.v AS TABLE other.t; CREATE MATERIALIZED VIEW other.m AS TABLE other.t; CREATE MATERIALIZED VIEW m AS TABLE other.t;
        CREATE TABLE "with.dot" AS TABLE other.t; CREATE TABLE t (wrong int)`,
    },
    lake: 'postgres',
  });
  expect(await sync({ ...mirror, source: { ...ENDS.source, table }, target: created })).toMatchObject({
    status: 'Complete',
  });
  expect(await lake.rows('SELECT k, v FROM made')).toEqual([['1', '1.50']]);
});

it('reads the rows that a table inherits, though their keys repeat', async () => {
  const { sync } = await databases({
    shop: {
      engine: 'postgres',
      sql: 'CREATE TABLE a (k int PRIMARY KEY, v int); CREATE TABLE child () INHERITS (a); INSERT INTO a VALUES (1, 1), (2, 2); INSERT INTO child VALUES (1, 3)',
    },
    lake: 'postgres',
  });
  const fields = [KEY, { source: 'v', key: true }];
  expect(await sync({ target: created, fields, batchSize: 1 })).toMatchObject({ status: 'Complete', inserted: 3 });
});

it('leaves a view its own time zone, and the session as it was', async () => {
  const { lake, sync, writesOfRerun } = await databases({
    shop: {
      engine: 'postgres',
      unusual: true,
      sql: `CREATE VIEW a AS SELECT 1 AS k, (timestamptz '2024-01-01 23:30Z')::date AS v`,
    },
    lake: { engine: 'postgres', sql: 'CREATE TABLE b (k int PRIMARY KEY, v date)' },
  });
  await sync();
  expect(await lake.rows('SELECT v FROM b')).toEqual([['2024-01-02']]);
  expect(await writesOfRerun()).toEqual([]);
});

it.each([
  ['postgres', 'timestamptz'],
  ['mariadb', 'timestamp'],
] as const)('filters by an instant in UTC on %s, whatever the zone of the session', async (engine, type) => {
  const { lake, sync } = await databases({
    shop: {
      engine,
      unusual: true,
      sql: `CREATE TABLE a (k int PRIMARY KEY, v ${type}); INSERT INTO a VALUES (1, '2024-10-27 00:30'), (2, '2024-10-27 01:30')`,
    },
    lake: { engine: 'postgres', sql: 'CREATE TABLE b (k int PRIMARY KEY, v timestamptz)' },
  });
  await sync({ source: { ...ENDS.source, where: [{ column: 'v', op: '>', value: '2024-10-27 01:00:00' }] } });
  expect(await lake.rows('SELECT k, v FROM b')).toEqual([['2', '2024-10-27 01:30:00+00']]);
});
