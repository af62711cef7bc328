import { expect, it, onTestFinished } from 'vitest';
import { connect } from '../../controller/mesh/client.ts';
import { callWorker } from '../../controller/mesh/worker-calls.ts';
import { isolateGit, repository } from '../sources/repository.ts';
import { meshops } from '../support/cli.ts';
import { doc, table } from '../support/manifests.ts';
import { sqliteFile } from './driver-harness.ts';
import { KEY, mapping } from './harness.ts';
import { openedBy, withOwnSource } from './own-source.ts';

isolateGit();

const SHOP = `CREATE TABLE a (k TEXT PRIMARY KEY, v TEXT); INSERT INTO a VALUES ('one', 'a private value')`;
const LAKE = 'CREATE TABLE b (k TEXT PRIMARY KEY, v TEXT)';
const COPIED = [['one', 'a private value']];
const constant = (value: string) => mapping({ fields: [KEY, { target: 'v', value }] });
const saying = (text: string) => expect.stringContaining(text) as string;

async function onOneWorker(docs = [mapping()], more = {}) {
  const [shop, lake] = [sqliteFile(SHOP), sqliteFile(LAKE)];
  const setting = await withOwnSource({ shop: openedBy('w', shop), lake: openedBy('w', lake, more) }, docs);
  return { ...setting, shop, lake };
}

it.each([
  ['only workers', {}],
  ['workers and a beacon', { beacon: 'lake-databeacon' }],
])('applies and runs a Schema, a Mapping and a Batch on a Connection with %s', async (_what, more) => {
  const docs = [
    doc('Schema', 'lake', { connection: 'lake', tables: [table('Copy', { k: 'string', v: 'string' })] }),
    mapping(),
    mapping({ target: { connection: 'lake', table: 'Copy' } }, 'copy'),
    doc('Batch', 'all', { steps: ['Mapping/m', 'Mapping/copy'] }),
  ];
  const { project, lake, run, startWorker } = await onOneWorker(docs, more);
  await startWorker('w');
  await project.apply(docs);
  expect(await project.plan(docs)).toMatchObject({ changes: [], blocked: [] });
  expect(await run('Batch/all')).toMatchObject({ status: 'Complete', steps: [{ inserted: 1 }, { inserted: 1 }] });
  expect(lake.rows('SELECT k, v FROM b UNION ALL SELECT k, v FROM Copy')).toEqual([...COPIED, ...COPIED]);
  expect(await run()).toMatchObject({ status: 'Complete', inserted: 0, unchanged: 1 });
});

it('gives the hub no plan, address or row, also for a dry run and for discover', async () => {
  const docs = [mapping({ source: { connection: 'shop', query: 'SELECT k, v FROM a WHERE 7 = 7' } })];
  const { mesh, project, shop, lake, run, meshops, startWorker } = await onOneWorker(docs);
  await startWorker('w');
  await project.apply(docs);
  const [dry, listed, described] = await Promise.all([
    meshops('run', 'm', '--dry-run'),
    meshops('discover', 'w'),
    meshops('discover', 'w/shop/a'),
  ]);
  expect(dry).toMatchObject({ code: 0, stdout: saying('v: "a private value"') });
  expect(listed).toMatchObject({ code: 0, stdout: saying('shop') });
  expect(described.stdout).toMatch(/\bv +text/i);
  expect(lake.rows('SELECT * FROM b')).toEqual([]);
  expect(await run()).toMatchObject({ status: 'Complete', inserted: 1 });

  const known = JSON.stringify([mesh.requests, await mesh.list('/Operation'), await mesh.list('/Manifest')]);
  expect(known).toContain('"revision"');
  for (const text of ['7 = 7', 'a private value', shop.config.SQLiteFilePath]) expect(known).not.toContain(text);
});

it('runs only what its source holds or has held', async () => {
  const { project, source, lake, run, startWorker } = await onOneWorker([constant('first')]);
  await startWorker('w');
  await project.apply([constant('unknown')]);
  expect(await run()).toMatchObject({ status: 'Failed', reason: saying('does not hold this revision of Mapping/m') });
  expect(lake.rows('SELECT * FROM b')).toEqual([]);

  source.write('all.yaml', project.yaml([constant('second')]));
  for (const value of ['second', 'first']) {
    await project.apply([constant(value)]);
    expect(await run()).toMatchObject({ status: 'Complete' });
    expect(lake.rows('SELECT v FROM b')).toEqual([[value]]);
  }
});

it("refuses another worker's Connection, and any when it has no source", async () => {
  const elsewhere = doc('Connection', 'elsewhere', openedBy('other', sqliteFile('')));
  const { mesh, project, run, startWorker } = await onOneWorker([mapping(), elsewhere]);
  const [owner] = await Promise.all([startWorker('w'), startWorker('other')]);
  await project.apply([mapping()]);
  const { hub, http } = connect({ url: mesh.url });
  onTestFinished(() => http.close());
  const asking = (worker: string) =>
    callWorker(hub, worker, { asks: 'catalog', resource: 'Connection/shop', names: [] });
  await expect(asking('other')).rejects.toThrow('it is not among the workers of Connection/shop');

  await owner.stop();
  await expect(asking('w')).rejects.toThrow('the request is for worker "w", which is not connected');
  expect((await run()).reason).toContain('the Mapping belongs to worker "w", which is not connected');
  await startWorker('w', ['--url', mesh.url]);
  expect((await run()).reason).toContain('Start it with -f, --git or --kubernetes');
});

it.each([
  ['valid', (yaml: string) => yaml],
  ['invalid', (yaml: string) => `${yaml}---\nkind: Nonsense\n`],
])('runs an older commit after a restart, when the newest is %s', async (_what, spoil) => {
  const { project, lake, run, meshops, startWorker } = await onOneWorker();
  const { url, commit } = repository();
  for (const value of ['first', 'second']) commit({ 'all.yaml': project.yaml([constant(value)]) });
  commit({ 'all.yaml': spoil(project.yaml([constant('third')])) });
  await startWorker('w', ['--git', url]);
  expect(await meshops('discover', 'w/shop')).toMatchObject({ code: 0 });

  // The worker has not read the source between these two.
  commit({ 'all.yaml': project.yaml([constant('fourth')]) });
  commit({ 'all.yaml': spoil(project.yaml([constant('fifth')])) });
  for (const value of ['first', 'fourth']) {
    await project.apply([constant(value)]);
    expect(await run()).toMatchObject({ status: 'Complete' });
    expect(lake.rows('SELECT v FROM b')).toEqual([[value]]);
  }
});

it('does not start on a source that has never been valid', async () => {
  const { url, commit } = repository();
  commit({ 'all.yaml': 'kind: Nonsense\n' });
  expect(await meshops(['worker', '--git', url])).toMatchObject({ code: 1, stderr: saying('there is no Project') });
});

it('finds that two mirrors of one table conflict', async () => {
  const docs = [mapping({ mode: 'mirror' }), mapping({ mode: 'mirror' }, 'rival')];
  const { project, startWorker } = await onOneWorker(docs.slice(0, 1));
  await startWorker('w');
  const refusal = await project.plan(docs).then(({ reasons }) => JSON.stringify(reasons), String);
  expect(refusal).toMatch(/Mapping\/rival.*delete|delete.*Mapping\/rival/);
});
