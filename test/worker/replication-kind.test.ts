import { createHmac } from 'node:crypto';
import { expect, it } from 'vitest';
import { lineageOf } from '../../controller/kinds/places.ts';
import { directory, meshops } from '../support/cli.ts';
import { doc, load, yamlOf, type Doc, type Spec } from '../support/manifests.ts';
import { sqliteFile } from './driver-harness.ts';
import { openedBy, withOwnSource } from './own-source.ts';

const SHOP = `CREATE TABLE customer (id INTEGER PRIMARY KEY, email TEXT, city TEXT, updated_at DATETIME);
  CREATE TABLE tag (name TEXT); CREATE TABLE tmp_1 (n INTEGER);
  INSERT INTO customer VALUES (1, 'ada@example.com', 'Paris', NULL), (2, NULL, 'Oslo', NULL), (3, NULL, 'Rome', NULL);
  INSERT INTO tag VALUES ('a'), ('a')`;
const SOURCE = { connection: 'shop', exclude: ['tmp_*'] };
const replication = (spec: Spec = {}) =>
  doc('Replication', 'shop', { source: SOURCE, target: { connection: 'lake', create: true }, ...spec });
const writerOf = (table: string) =>
  doc('Mapping', 'm', {
    source: { connection: 'shop', table: 'customer' },
    target: { connection: 'lake', table, create: true },
  });
const UNOPENED = ['shop', 'lake'].map((name) =>
  doc('Connection', name, { workers: ['w'], type: 'SQLite', config: { SQLiteFilePath: `${name}.sqlite` } }),
);
const loaded = (docs: Doc[]) => load({ 'all.yaml': yamlOf([doc('Project', 'p'), ...UNOPENED, ...docs]) });

async function twoSites(docs: Doc[]) {
  const [shop, lake] = [sqliteFile(SHOP), sqliteFile('')];
  const connections = { shop: openedBy('far', shop), lake: openedBy('near', lake) };
  const sites = await withOwnSource(connections, docs);
  const secrets = directory({ MASK_KEY: 'key' });
  await Promise.all([
    sites.startWorker('far', ['-f', sites.source.path, '--secrets-dir', secrets.path]),
    sites.startWorker('near'),
  ]);
  await sites.project.apply(docs);
  return { ...sites, shop, lake };
}

it('runs as a step of a Batch across sites, masked where it is read, and is verified', async () => {
  const masked = replication({ tables: [{ table: 'customer', fields: [{ source: 'email', mask: 'hash' }] }] });
  const { mesh, lake, meshops } = await twoSites([masked, doc('Batch', 'all', { steps: ['Replication/shop'] })]);
  expect(await meshops('run', 'Batch/all')).toMatchObject({ code: 0 });
  const hash = createHmac('sha256', 'key').update('ada@example.com').digest('hex');
  expect(lake.rows('SELECT * FROM customer WHERE id = 1')).toEqual([[1, hash, 'Paris', null]]);
  expect(lake.rows(`SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY 1`)).toEqual([['customer'], ['tag']]);
  expect((await meshops('status')).stdout).toMatch(/Replication\/shop +in-sync/);
  const equal = await meshops('verify', 'shop');
  expect([equal.code, equal.stdout.split('\n')[0]]).toEqual([0, '✓ Replication/shop  equal, 5 rows']);

  lake.exec(
    `UPDATE customer SET city = 'Bern' WHERE id = 1; DELETE FROM customer WHERE id = 2; INSERT INTO tag VALUES ('a')`,
  );
  const { code, stdout } = await meshops('verify', 'Batch/all');
  expect(code).toBe(2);
  expect(stdout).toContain('city: "Bern" → "Paris"');
  expect(stdout).toContain('✗ customer  1 equal, 1 missing, 1 different');
  expect(stdout).toContain('✗ tag  2 equal, 1 extra');
  expect(lake.rows('SELECT city FROM customer ORDER BY id')).toEqual([['Bern'], ['Rome']]);
  expect(JSON.stringify(mesh.requests)).not.toContain('ada@example.com');
});

it('deletes a row that has left its where across sites, by an incremental run', async () => {
  const where = [{ column: 'city', op: '!=', value: 'Bern' }];
  const tables = [{ table: 'customer', where, target: { where: [] }, incremental: { column: 'updated_at' } }];
  const { shop, lake, run } = await twoSites([replication({ tables })]);
  shop.exec(`UPDATE customer SET updated_at = '2020-01-0' || id || ' 00:00:00'`);
  expect(await run('Replication/shop')).toMatchObject({ status: 'Complete', inserted: 5 });
  expect(await run('Replication/shop')).toMatchObject({ status: 'Complete', read: 3 });
  shop.exec(`UPDATE customer SET city = 'Bern', updated_at = '2020-02-01 00:00:00' WHERE id = 1`);
  expect(await run('Replication/shop')).toMatchObject({ status: 'Complete', deleted: 1 });
  expect(lake.rows('SELECT id FROM customer')).toEqual([[2], [3]]);
});

it('is drafted by discover, ready to run', async () => {
  const { source, lake, meshops } = await twoSites([]);
  const { stdout } = await meshops('discover', 'far/shop', '--to', 'near/lake');
  expect(stdout).toMatch(/^#.*customer\.email/m);
  expect(stdout).toMatch(/^#.*customer\.updated_at/m);
  source.write('draft.yaml', stdout);
  expect(await meshops('run', 'Replication/shop', '--local')).toMatchObject({ code: 0 });
  expect(lake.rows('SELECT name FROM tag')).toEqual([['a'], ['a']]);
});

it('and a Mapping that is still on the mesh cannot write to one table', async () => {
  const { project } = await twoSites([writerOf('people'), { ...writerOf('tmp_2'), metadata: { name: 'other' } }]);
  const { reasons } = await project.plan([replication()]);
  expect(reasons['Replication/shop']).toContain('Mapping/m is on the mesh and writes to lake.people');
  const apart = replication({ source: { connection: 'shop', exclude: ['tmp_*', 'people'] } });
  expect((await project.plan([apart])).reasons).toEqual({});
});

it('refuses a second writer of its tables, and has their names in its lineage', () => {
  expect(loaded([replication(), writerOf('people')]).messages.join()).toContain('Mapping/m also writes to lake.people');
  const { project, messages } = loaded([replication({ tables: [{ table: 'customer' }] }), writerOf('tmp_2')]);
  expect(messages).toEqual([]);
  const resource = project?.meshes[0]?.resources.get('Replication/shop');
  expect(resource && lineageOf(resource)).toEqual({
    reads: ['shop.*', 'shop.customer'],
    writes: ['lake.*', 'lake.customer'],
  });
});

it('keeps a name that is excluded from only one of the schemas that it merges', () => {
  const writer = doc('Mapping', 'm', {
    source: { connection: 'shop', table: 'a' },
    target: { connection: 'lake', schema: 'all', table: 'log' },
  });
  const messagesWith = (...include: string[]) =>
    loaded([
      replication({
        source: { connection: 'shop', include, exclude: ['old.log'] },
        target: { connection: 'lake', schema: 'all' },
      }),
      writer,
    ]).messages;
  expect(messagesWith('old.*', 'new.*').join()).toContain('Mapping/m also writes to lake.all.log');
  expect(messagesWith('old.*')).toEqual([]);
});

it('is run by a Test', async () => {
  const test = (city: string) =>
    doc('Test', city.toLowerCase(), {
      given: [{ connection: 'shop', table: 'customer', primaryKey: ['id'], rows: [{ id: 1, city: 'Paris' }] }],
      run: ['Replication/shop'],
      expect: [{ connection: 'lake', table: 'customer', rows: [{ id: 1, city }] }],
    });
  const docs = [doc('Project', 'p'), ...UNOPENED, replication(), test('Paris'), test('Bern')];
  const { stdout } = await meshops(['test'], { cwd: directory({ 'all.yaml': yamlOf(docs) }).path });
  expect(stdout).toContain('✓ paris');
  expect(stdout).toContain('✗ bern');
});
