import { describe, expect, it } from 'vitest';
import { directly, expectDone, expectRefused, sqliteFile } from './driver-harness.ts';
import { KEY, syncing } from './harness.ts';

/** The source's type, the target's, the source's value, and one that the target holds in its place. */
const TYPED = [
  ['BOOLEAN', 'BOOLEAN', '1', `'true'`],
  ['BOOLEAN', 'BOOLEAN', '0', `'no'`],
  ['INTEGER', 'INTEGER', '41', `x'41'`],
  ['INTEGER', 'BIGINT', 'NULL', `''`],
  ['REAL', 'DOUBLE', 'NULL', `' '`],
  ['TEXT', 'DATETIME', 'NULL', `''`],
  ['TEXT', 'TEXT', `'41'`, `x'41'`],
  ['TEXT', '', `'7'`, '7'],
];
const FOR_WORKERS = [
  ['INTEGER', '', '7', `'7'`],
  ['INTEGER', '', '7', '7.0'],
  ['REAL', '', '7.0', '7'],
  ['REAL', 'REAL', '9e999', `'Infinity'`],
  ['REAL', 'REAL', '-9e999', '1.5'],
  ['BLOB', 'BLOB', `x'41'`, `'A'`],
];

function tables([from, to, due, held]: string[]) {
  const table = (name: string, type = '', value = '') =>
    `CREATE TABLE ${name} (k INT NOT NULL PRIMARY KEY, v ${type}); INSERT INTO ${name} VALUES (1, ${value});`;
  return { shop: table('a', from, due), lake: table('b', to, held) };
}

const valuesOf = (table: string) => `SELECT typeof(v), quote(v) FROM ${table}`;

describe('a value that SQLite holds in another type is written again', () => {
  it.each([...TYPED, ...FOR_WORKERS])('by a worker, from %s to %s: %s for %s', async (...given) => {
    const sql = tables(given);
    const { shop, lake, sync, expectSynced } = directly({ shop: sqliteFile(sql.shop), lake: sqliteFile(sql.lake) });
    await expectSynced(sync(), { updated: 1 });
    expect(lake.rows(valuesOf('b'))).toEqual(shop.rows(valuesOf('a')));
  });

  it.each(TYPED)('through a databeacon, from %s to %s: %s for %s', async (...given) => {
    const { shop, lake, sync, run } = await syncing(tables(given));
    expect(await sync()).toMatchObject({ status: 'Complete', updated: 1 });
    expect(await run()).toMatchObject({ status: 'Complete', unchanged: 1 });
    expect(lake.rows(valuesOf('b'))).toEqual(shop.rows(valuesOf('a')));
  });

  it('in a table with no key', async () => {
    const shop = sqliteFile('CREATE TABLE a (v INTEGER); INSERT INTO a VALUES (7), (7)');
    const lake = sqliteFile(`CREATE TABLE b (v); INSERT INTO b VALUES ('7'), (7)`);
    const { sync, expectSynced } = directly({ shop, lake });
    await expectSynced(sync({ mode: 'mirror' }), { inserted: 1, deleted: 1 });
    expect(lake.rows(valuesOf('b'))).toEqual(shop.rows(valuesOf('a')));
  });

  it('but not where the field has another way to compare', async () => {
    const sql = tables(['INTEGER', '', '5', `'7'`]);
    const { sync } = directly({ shop: sqliteFile(sql.shop), lake: sqliteFile(sql.lake) });
    expectDone(await sync({ fields: [KEY, { source: 'v', compare: 'targetLessThan' }] }), { unchanged: 1 });
  });
});

it('a key that SQLite holds in another type is refused, and one that matches none is deleted', async () => {
  const shop = sqliteFile('CREATE TABLE a (k INTEGER PRIMARY KEY); INSERT INTO a VALUES (7)');
  const lake = sqliteFile(`CREATE TABLE b (k NOT NULL PRIMARY KEY); INSERT INTO b VALUES ('7'), ('heading')`);
  const { sync, expectSynced } = directly({ shop, lake });
  expectRefused(await sync(), `k holds '7', which a run would write as another value`);
  lake.exec(`UPDATE b SET k = 7 WHERE k = '7'`);
  await expectSynced(sync({ mode: 'mirror' }), { deleted: 1 });
});

describe('a number does not become text in a column with no type', () => {
  const sql = tables(['INTEGER', '', '7', 'NULL']);

  it('from an expression', async () => {
    const { lake, sync } = directly({ shop: sqliteFile(sql.shop), lake: sqliteFile(sql.lake) });
    const field = { target: 'v', expression: 'v + 1' };
    expectRefused(await sync({ fields: [KEY, field] }), '8 would become text');
    expectDone(await sync({ fields: [KEY, { ...field, type: 'integer' }] }), { updated: 1 });
    expect(lake.rows(valuesOf('b'))).toEqual([['integer', '8']]);
  });

  it('through a databeacon', async () => {
    const { sync } = await syncing(sql);
    expect((await sync()).reason).toMatch('7 would become text');
    expect(await sync({ fields: [KEY, { source: 'v', type: 'string' }] })).toMatchObject({ updated: 1 });
  });
});
