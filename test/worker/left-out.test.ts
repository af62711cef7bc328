import { expect, it } from 'vitest';
import { selectionOf } from '../../controller/connectors/sql-source.ts';
import { runnablePlanOf } from '../../controller/kinds/sync-planning.ts';
import { syncResource } from '../../controller/running/run-locally.ts';
import { secretsFrom } from '../../controller/secrets/store.ts';
import { runSync } from '../../controller/sync/pipeline.ts';
import { doc, load, yamlOf } from '../support/manifests.ts';
import { aloneIn, directly, expectDone, expectRefused, sqliteFile } from './driver-harness.ts';
import { amongFiles } from './files-harness.ts';

it('a Replication from SQLite copies a table with a dot in its name', async () => {
  const shop = sqliteFile(`CREATE TABLE a (id INTEGER PRIMARY KEY AUTOINCREMENT); INSERT INTO a VALUES (1);
    CREATE TABLE "v1.2" (id INTEGER PRIMARY KEY); INSERT INTO "v1.2" VALUES (2)`);
  const lake = sqliteFile();
  const docs = [
    doc('Project', 'p'),
    ...Object.entries({ shop, lake }).map(([name, { type, config }]) =>
      doc('Connection', name, { workers: ['w'], type, config }),
    ),
    doc('Replication', 'r', { source: { connection: 'shop' }, target: { connection: 'lake', create: true } }),
  ];
  const { project, messages } = load({ 'all.yaml': yamlOf(docs) });
  const scope = project?.meshes[0];
  if (!scope) throw new Error(messages.join('\n'));
  const plan = runnablePlanOf(syncResource(scope, 'Replication/r', 'a run'), scope, secretsFrom({ env: {} }));
  const run = () => runSync(plan, {}, aloneIn(new AbortController().signal));
  expectDone(await run(), { inserted: 2 });
  expectDone(await run(), { unchanged: 2 });
  expect(lake.rows('SELECT * FROM "v1.2"')).toEqual([[2]]);
});

it.each([{ table: 'b' }, 'out.csv'])(
  'a mirror with no key does not keep a JSON key that is gone: %j',
  async (target) => {
    const { sync, write } = amongFiles({ 'in.json': '[{"id":1,"note":"old"}]' }, 'CREATE TABLE b (id int, note text)');
    const keyless = { mode: 'mirror', fields: [], maxDeletePercent: 100 };
    expectDone(await sync('in.json', target, keyless), { inserted: 1 });
    write('in.json', '[{"id":1}]');
    expectRefused(await sync('in.json', target, keyless), 'the source no longer gives note');
    const source = { file: 'in.json', optionalColumns: ['note'] };
    expectDone(await sync(source, target, keyless), { inserted: 1, deleted: 1 });
  },
);

it('a key that is gone does not go stale in a column with a default', async () => {
  const table = `CREATE TABLE b (id int PRIMARY KEY, state text DEFAULT 'new')`;
  const { sync, write, lake } = amongFiles({ 'in.json': '[{"id":1,"state":"paid"}]' }, table);
  expectDone(await sync('in.json', { table: 'b' }), { inserted: 1 });
  write('in.json', '[{"id":1}]');
  expectRefused(await sync('in.json', { table: 'b' }), /does not give state.*keepColumns/);
  expectDone(await sync('in.json', { table: 'b', keepColumns: ['state'] }), { unchanged: 1 });
  expectDone(await sync({ file: 'in.json', optionalColumns: ['state'] }, { table: 'b' }), { updated: 1 });
  expect(lake.rows('SELECT * FROM b')).toEqual([[1, null]]);
});

it('the text that MySQL puts in JSON for bytes is not taken for their value', () => {
  const columns = [{ name: 'id', type: 'text' as const }];
  const rows = { engine: 'MySQL', columns, isQuery: true, readsJson: true, read: () => expect.unreachable() };
  const { rowIn } = selectionOf(rows, undefined);
  expect(rowIn(['{"v": "2024-01-02"}']).get('id')).toBe('2024-01-02');
  expect(() => rowIn(['{"v": "base64:type15:AP8="}']).get('id')).toThrow('Select HEX() of it');
});

it('a file keeps a column of its own that JSON has no key for', async () => {
  const { sync, text } = amongFiles({ 'in.json': '[{"id":1,"v":2}]', 'out.csv': 'id,v,own\n1,1,mine\n' });
  expectRefused(await sync('in.json', 'out.csv'), 'list it in source.optionalColumns and excludeColumns');
  const source = { file: 'in.json', optionalColumns: ['own'] };
  expectDone(await sync(source, 'out.csv', { excludeColumns: ['own'] }), { updated: 1 });
  expect(text('out.csv')).toBe('id,v,own\n1,2,mine\n');
});

it.each(['out.csv', 'out.json', 'out.parquet'])('%s does not keep a column that is now excluded', async (file) => {
  const { sync } = amongFiles({ 'in.csv': 'id,pass\n1,private\n' });
  expectDone(await sync('in.csv', file), { inserted: 1 });
  expectRefused(await sync('in.csv', file, { excludeColumns: ['pass'] }), /pass in 1 row.*Clear them there/);
});

it('a lookup in SQLite follows the collation of an index, and with none rejects what may match', async () => {
  const db = sqliteFile(`CREATE TABLE a (id INTEGER PRIMARY KEY, v TEXT); INSERT INTO a VALUES (1, 'ann  ');
    CREATE TABLE l (k TEXT COLLATE RTRIM, name TEXT); INSERT INTO l VALUES ('ann', 'found');
    CREATE TABLE b (id INTEGER PRIMARY KEY, v TEXT)`);
  const lookup = { connection: 'shop', table: 'l', match: { k: 'v' }, column: 'name' };
  const run = () => directly({ shop: db, lake: db }).sync({ fields: [{ source: 'id' }, { target: 'v', lookup }] });
  expectRefused(await run(), 'in another spelling');
  db.exec('CREATE INDEX by_k ON l (k)');
  expectDone(await run(), { inserted: 1 });
  expect(db.rows('SELECT * FROM b')).toEqual([[1, 'found']]);
});

it('blank text in a SQLite column of numbers is replaced once the source has null', async () => {
  const table = (name: string) => `CREATE TABLE ${name} (id INTEGER PRIMARY KEY, n INTEGER, r REAL);`;
  const shop = sqliteFile(`${table('a')} INSERT INTO a VALUES (1, 5, 1.5), (2, '', '')`);
  const lake = sqliteFile(table('b'));
  const { sync, run } = directly({ shop, lake });
  expectDone(await sync({ fields: [] }), { inserted: 2 });
  expectDone(await run(), { unchanged: 2 });
  shop.exec(`UPDATE a SET n = nullif(n, ''), r = nullif(r, '')`);
  expectDone(await run(), { updated: 1 });
  expect(lake.rows('SELECT * FROM b')).toEqual(shop.rows('SELECT * FROM a'));
  expectDone(await run(), { unchanged: 2 });
});
