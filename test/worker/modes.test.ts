import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ENDS, KEY, mapping, methodOf, PAIRS, syncing } from './harness.ts';

const mirror = { mode: 'mirror' };
const SOFT = 'CREATE TABLE b (id INTEGER PRIMARY KEY, k TEXT, v TEXT, Deleted INTEGER NOT NULL DEFAULT 0);';
const filled = (shop: string, lake: string, table = PAIRS.lake) => ({
  shop: `${PAIRS.shop} INSERT INTO a (k, v) VALUES ${shop}`,
  lake: `${table} INSERT INTO b (k, v) VALUES ${lake}`,
});

it('ends equal to a simple model for random tables and modes, and a second run writes nothing', async () => {
  const { shop, lake, project, run, mesh } = await syncing({
    shop: 'CREATE TABLE a (id INTEGER PRIMARY KEY, k TEXT, j TEXT, v TEXT);',
    lake: 'CREATE TABLE b (id INTEGER PRIMARY KEY, k TEXT, j TEXT, v TEXT, Deleted INTEGER NOT NULL DEFAULT 0);',
  });
  type Row = [string | null, string | null, string | null];
  const part = fc.constantFrom(null, '', 'a', 'A', 'a-b', 'b', 'null', '猫');
  const value = fc.oneof(part, fc.string({ unit: 'grapheme', maxLength: 4 }));
  const row = fc.tuple(part, fc.constantFrom(null, '', 'c', 'b-c'), value);
  const modes = fc.constantFrom('upsert', 'insertOnly', 'mirror', 'keyless');
  const keyOf = ([k, j]: Row) => JSON.stringify([k, j]);
  const sorted = (rows: readonly unknown[]) => rows.map((one) => JSON.stringify(one)).sort();

  function model(mode: string, source: Row[], target: Row[], deleted: Row[]) {
    if (mode === 'keyless') return source;
    const wanted = source.filter((one, n) => source.findIndex((other) => keyOf(other) === keyOf(one)) === n);
    if (mode === 'mirror') return wanted;
    const result = [...target];
    for (const one of wanted) {
      const at = result.findIndex((other) => keyOf(other) === keyOf(one));
      const staysDeleted = mode === 'insertOnly' && deleted.some((other) => keyOf(other) === keyOf(one));
      if (at < 0 && !staysDeleted) result.push(one);
      else if (mode === 'upsert') result[at] = one;
    }
    return result;
  }

  const tables = [fc.array(row, { maxLength: 25 }), fc.array(fc.tuple(row, fc.boolean()), { maxLength: 25 })] as const;
  await fc.assert(
    fc.asyncProperty(modes, ...tables, fc.integer({ min: 3, max: 30 }), async (mode, source, target, batchSize) => {
      shop.exec('DELETE FROM a');
      lake.exec('DELETE FROM b');
      shop.insert('a (k, j, v)', source);
      lake.insert(
        'b (k, j, v, Deleted)',
        target.map(([one, deleted]) => [...one, Number(deleted)]),
      );
      const key = mode !== 'keyless';
      const fields = [{ source: 'k', key }, { source: 'j', key }, { source: 'v' }];
      await project.tryApply([mapping({ mode: key ? mode : 'mirror', fields, batchSize })]);

      const [live, deleted] = [false, true].map((flag) =>
        target.filter(([, is]) => is === flag).map(([one]) => one),
      ) as [Row[], Row[]];
      const hasTwins = source.some((one) => live.filter((other) => keyOf(other) === keyOf(one)).length > 1);
      const status = hasTwins && /upsert|insertOnly/.test(mode) ? 'Failed' : 'Complete';
      expect(await run('Mapping/m', { approveDeletes: true })).toMatchObject({ status, read: source.length });
      expect(sorted(lake.rows('SELECT k, j, v FROM b WHERE Deleted = 0'))).toEqual(
        sorted(model(mode, source, live, deleted)),
      );
      const writes = await mesh.writesDuring(async () => expect(await run()).toMatchObject({ status }));
      expect(writes.filter(methodOf)).toEqual([]);
    }),
    { seed: 4, numRuns: 30 },
  );
});

describe('keys', () => {
  it('that the target has twice fail the run, unless a mirror removes the second', async () => {
    const { lake, shop, sync, pairs } = await syncing();
    shop.exec(`INSERT INTO a (k, v) VALUES ('a', '1'), ('b', '2')`);
    lake.exec(`INSERT INTO b (k, v) VALUES ('a', '1'), ('a', '1'), ('b', '2')`);
    expect(await sync()).toMatchObject({
      status: 'Failed',
      deleted: 0,
      duplicate: 1,
      problems: [{ kind: 'duplicate', key: 'k="a"' }],
    });
    expect(await sync({ mode: 'mirror', maxDeletePercent: 100 })).toMatchObject({ deleted: 1, duplicate: 0 });
    expect(pairs()).toEqual(shop.rows('SELECT k, v FROM a'));
  });

  it('never run together, and the first of duplicates wins', async () => {
    const { shop, lake, sync } = await syncing();
    const distinct = [
      ['a-b', 'c'],
      ['a', 'b-c'],
      [null, ''],
      ['', null],
      ['null', ''],
    ];
    shop.insert('a (k, v)', [...distinct, ['a', 'b-c']]);
    const fields = [KEY, { source: 'v', key: true }];
    expect(await sync({ fields })).toMatchObject({
      ...{ status: 'Complete', read: 6, inserted: 5, duplicate: 1 },
      problems: [{ kind: 'duplicate', key: 'k="a" v="b-c"' }],
    });
    expect(lake.rows('SELECT k, v FROM b ORDER BY id')).toEqual(distinct);
  });

  it('can be the text primary key of the target', async () => {
    const table = 'CREATE TABLE b (k TEXT PRIMARY KEY, v TEXT);';
    const { sync, pairs } = await syncing(
      filled(`('a', '1'), ('b/?#', '2'), ('n', '3')`, `('a', '1'), ('b/?#', '0'), ('é/ x', '9')`, table),
    );
    expect(await sync({ ...mirror, batchSize: 1 })).toMatchObject({
      status: 'Complete',
      inserted: 1,
      updated: 1,
      deleted: 1,
    });
    expect(pairs()).toEqual([
      ['a', '1'],
      ['b/?#', '2'],
      ['n', '3'],
    ]);
  });

  it('that were soft-deleted come back as the same row', async () => {
    const { shop, lake, sync, run } = await syncing(
      filled(`('a', '1'), ('b', '2')`, `('a', '1'), ('b', '2'), ('c', '3')`, SOFT),
    );
    expect(await sync(mirror)).toMatchObject({ deleted: 1 });
    expect(lake.rows(`SELECT Deleted FROM b WHERE k = 'c'`)).toEqual([[1]]);
    shop.insert('a (k, v)', [['c', 'new']]);
    expect(await run()).toMatchObject({ inserted: 0, updated: 1 });
    expect(lake.rows(`SELECT id, v, Deleted FROM b WHERE k = 'c'`)).toEqual([[3, 'new', 0]]);
  });
});

describe('a mirror', () => {
  it('deletes last', async () => {
    const { sync, mesh } = await syncing(filled(`('a', 'new'), ('n', '1')`, `('a', 'old'), ('gone', '1')`));
    await sync(mirror);
    expect(mesh.requests.map(methodOf).filter(Boolean)).toEqual(['PUT', 'POST', 'DELETE']);
  });

  it('holds deletes past the share, or of everything, until they are approved', async () => {
    const { shop, sync, run, pairs } = await syncing(filled(`('a', 'new')`, `('a', 'old'), ('b', '1'), ('c', '1')`));
    const held = await sync(mirror);
    expect(held).toMatchObject({ status: 'Failed', updated: 0, deleted: 0 });
    expect(held.reason).toContain(
      '2 deletes held, so nothing was written: that is 67% of the target, and maxDeletePercent is 50',
    );
    shop.exec('DELETE FROM a');
    expect((await sync({ ...mirror, maxDeletePercent: 100 })).reason).toContain('the source is empty');
    expect(pairs()).toHaveLength(3);
    expect(await run('Mapping/m', { approveDeletes: true })).toMatchObject({ status: 'Complete', deleted: 3 });
  });

  it('deletes nothing after a broken read or a refused write', async () => {
    const table = `CREATE TABLE b (id INTEGER PRIMARY KEY, k TEXT, v TEXT CHECK (v <> 'bad'));`;
    const { sync, mesh, pairs } = await syncing(
      filled(`('a', '1'), ('b', 'bad'), ('c', '1')`, `('a', '1'), ('gone', '1')`, table),
    );
    mesh.intercept = (request, serve) =>
      /FROM ."a.".* > /.test(JSON.stringify(request.body ?? '')) ? Promise.reject(new Error('cut')) : serve();
    expect(await sync({ ...mirror, batchSize: 1 })).toMatchObject({ status: 'Failed', inserted: 0, deleted: 0 });
    mesh.intercept = undefined;
    expect(await sync({ ...mirror, continueOnError: true })).toMatchObject({
      ...{ status: 'Failed', reason: '1 delete held: the target refused some rows', inserted: 1, rejected: 1 },
      problems: [{ key: 'k="b"', cause: 'the database refused it: it fails a check of the table' }],
    });
    expect(pairs()).toContainEqual(['gone', '1']);
  });

  it('keeps the older self of a rejected row, and holds all deletes when its key is unreadable', async () => {
    const { shop, sync, pairs } = await syncing(filled(`('1', 'x'), ('2', '2')`, `('1', '1'), ('2', '2'), ('3', '3')`));
    const fields = [
      { ...KEY, type: 'integer' },
      { source: 'v', type: 'integer' },
    ];
    shop.insert('a (k, v)', [['three', '3']]);
    expect((await sync({ ...mirror, fields, continueOnError: true, maxRejectPercent: 100 })).reason).toContain(
      'a rejected row has no usable key',
    );
    shop.exec(`DELETE FROM a WHERE k = 'three'`);
    expect(await sync({ ...mirror, fields, continueOnError: true })).toMatchObject({ status: 'Complete', deleted: 1 });
    expect(pairs()).toEqual([
      ['1', '1'],
      ['2', '2'],
    ]);
  });

  it('stays within target.where, and marks the rows that it inserts', async () => {
    const { shop, lake, sync, writesOfRerun } = await syncing({
      shop: PAIRS.shop,
      lake: `CREATE TABLE b (id INTEGER PRIMARY KEY, k TEXT, v TEXT, region TEXT);
             INSERT INTO b (k, v, region) VALUES ('a', 'theirs', 'us'), ('x', 'theirs', 'us'), ('x', 'ours', 'eu')`,
    });
    shop.insert('a (k, v)', [['a', 'ours']]);
    const target = { ...ENDS.target, where: [{ column: 'region', value: 'eu' }] };
    await sync({ ...mirror, target, maxDeletePercent: 100 });
    expect(lake.rows('SELECT k, v, region FROM b ORDER BY id')).toEqual([
      ['a', 'theirs', 'us'],
      ['x', 'theirs', 'us'],
      ['a', 'ours', 'eu'],
    ]);
    expect(await writesOfRerun()).toEqual([]);
  });
});

it('rejects a row that would land outside target.where, as every run would insert it again', async () => {
  const { sync, pairs } = await syncing(filled(`('z', '1')`, `('a', '1')`));
  const { reason } = await sync({ target: { ...ENDS.target, where: [{ column: 'k', op: '<', value: 'm' }] } });
  expect(reason).toContain('key k="z", column k: "z" is outside target.where');
  expect(pairs()).toEqual([['a', '1']]);
});

it('gives a column that has no field its default or null, and never the beacon’s filler', async () => {
  const { shop, lake, sync } = await syncing({
    shop: PAIRS.shop,
    lake: `CREATE TABLE b (id INTEGER PRIMARY KEY, k TEXT, v TEXT, note TEXT, n INTEGER, state TEXT NOT NULL DEFAULT 'it''s new',
           score REAL DEFAULT -1.5, token TEXT UNIQUE DEFAULT (hex(randomblob(8))))`,
  });
  shop.insert('a (k, v)', [
    ['a', null],
    ['b', null],
  ]);
  expect(await sync()).toMatchObject({ status: 'Complete', inserted: 2 });
  expect(lake.rows('SELECT DISTINCT v, note, n, state, score, length(token) FROM b')).toEqual([
    [null, null, null, "it's new", -1.5, 16],
  ]);
});

it('fails when the database stores something other than what was sent', async () => {
  const trigger = 'CREATE TRIGGER cut AFTER INSERT ON b BEGIN UPDATE b SET v = substr(v, 1, 2) WHERE id = new.id; END;';
  const { sync } = await syncing({ ...filled(`('a', 'long')`, `('b', '1')`), lake: PAIRS.lake + trigger });
  expect((await sync()).reason).toContain('row k="a", column v: "long" was stored as "lo"');
});

it.each([
  ['k TEXT, v TEXT', 'b has no single primary key'],
  ['k TEXT, v TEXT, PRIMARY KEY (k, v)', 'b has no single primary key'],
  ['k INTEGER PRIMARY KEY, v TEXT', 'k is an auto-increment key'],
  ['id INTEGER PRIMARY KEY, k TEXT, v BLOB', 'v is binary'],
  ['id INTEGER PRIMARY KEY, k TEXT, vv TEXT', 'there is no column "v"'],
  ['id INTEGER PRIMARY KEY, k TEXT, v TEXT, n INTEGER NOT NULL', 'b.n takes no null and has no default'],
  ['id INTEGER PRIMARY KEY, k TEXT, v TEXT, "a b" TEXT', 'a column named "a b"'],
])('refuses at plan time a target of (%s)', async (columns, reason) => {
  const { project } = await syncing({ shop: PAIRS.shop, lake: `CREATE TABLE b (${columns})` });
  const { reasons } = await project.plan([mapping()]);
  expect(reasons['Mapping/m']).toMatch(/^all\.yaml:\d+/);
  expect(reasons['Mapping/m']).toContain(reason);
});
