import { expect, test } from 'vitest';
import { doc, type Doc } from '../support/manifests.ts';
import { sandboxMesh } from '../support/mesh.ts';
import { shopOn } from '../support/shop.ts';
import { faultyLink, namespace, patiently } from './cluster.ts';
import { deploy, startReplica, startWorker, type Replica } from './release.ts';

const NIGHTLY = { schedule: '0 2 * * *' };
/** Long enough that a starved machine does not cost the leader its Lease. */
const VALUES = { interval: '2s', leaseDuration: '120s' };

async function setUp(values = {}, apiPort?: number) {
  const [space, mesh] = [await namespace(), await sandboxMesh()];
  const shop = shopOn(mesh);
  await deploy(space, { ...VALUES, ...values });
  const replica = await startReplica(space, apiPort);
  const project = `Project/${shop.name}`;
  async function settle(...docs: Doc[]) {
    await space.apply(shop.yaml(docs));
    for (const { kind, metadata } of docs) await space.reaches(`${kind}/${metadata.name}`, 'InSync');
  }
  return { space, mesh, shop, replica, project, settle };
}

/** Waits for several more reads with this result, which outlasts the interval that pruning waits for. */
async function moreReads(replica: Replica, result: string) {
  const reads = () => replica.metric(`meshops_source_fetches_total{result="${result}"}`);
  const before = await reads();
  await patiently(async () => expect(await reads()).toBeGreaterThan(before + 3));
}

test('the example resources become Ready, and then nothing more is written', async () => {
  const [space, mesh] = [await namespace(), await sandboxMesh()];
  await deploy(space, { ...VALUES, vars: { hub: mesh.url }, workers: [{ name: 'meshops-worker' }] });
  await startWorker(space);
  const replica = await startReplica(space);
  expect(replica.command).toBe('controller');
  await patiently(async () => expect([await replica.leads(), await replica.probe('/readyz')]).toEqual([true, 200]));

  await space.kubectl('apply', '-f', 'manifests');
  await space.kubectl('wait', '--for=condition=Ready', '--timeout=240s', 'meshops', '--all');

  expect((await mesh.list('/Schedule')).map(({ TargetHash }) => TargetHash)).toContain(
    'meshops.bookstore.batch.nightly',
  );
  expect(await space.kubectl('get', 'operations')).toMatch(
    /NAME +TYPE +SCHEDULE +READY +REASON +SYNCED +AGE\nauthors +PassthroughClone +0 \*\/6 \* \* \* +True +InSync +1\/1/,
  );
  const before = await space.get('Batch/nightly');
  expect(before.status).toMatchObject({ observedGeneration: 1, meshes: [{ name: 'local', state: 'in-sync' }] });
  await patiently(async () => {
    const events = (await space.events()).filter(({ id }) => id === 'Batch/nightly');
    expect(events.map(({ reason }) => reason)).toEqual(expect.arrayContaining(['Applied', 'InSync']));
  });
  expect(await space.kubectl('describe', 'batches/nightly')).toMatch(/Normal +Applied .* meshops +on local: created/);

  expect(await mesh.writesDuring(() => moreReads(replica, 'ready'))).toEqual([]);
  expect((await space.get('Batch/nightly')).metadata.resourceVersion).toBe(before.metadata.resourceVersion);
  expect(replica.output.stderr).not.toContain('forbidden');
});

test('resources that arrive last to first wait for each other, and watches alone wake the loop', async () => {
  const { space, mesh, shop, project } = await setUp({ interval: '1h' });
  await space.create(shop.operation('copy', NIGHTLY));
  await space.reaches('Operation/copy', 'NoProject');
  await space.create(shop.project({}));
  await space.reaches('Operation/copy', 'NoMesh');
  await space.create(doc('Mesh', 'main', { url: mesh.url }));
  expect(await space.reaches('Operation/copy', 'Invalid')).toContain('there is no Connection/shop');
  await space.apply(shop.yaml([]));
  await space.reaches('Operation/copy', 'InSync');
  await space.reaches(project, 'InSync');

  await space.patch('Operation/copy', { spec: { schedule: '0 3 * * *' } });
  await space.reaches('Operation/copy', 'InSync');
  expect(await shop.schedules()).toEqual(['operation.copy 0 3 * * *']);
});

test('what a CRD cannot check shows in the status of that resource, which is neither changed nor pruned', async () => {
  const { space, shop, replica, project, settle } = await setUp();
  await settle(shop.operation('a', NIGHTLY), shop.operation('b'));

  await space.patch('Operation/a', { spec: { schedule: '0 25 * * *', source: { tabel: 'Book' } } });
  await space.create(shop.operation('c'), doc('Project', 'rival'), doc('Mesh', 'bad', { url: '${nowhere}' }));
  const message = await space.reaches('Operation/a', 'Invalid');
  expect(message).toContain('not a usable cron expression');
  expect(message).toContain('spec.source.tabel: unknown field');
  expect(await space.reaches('Project/rival', 'Invalid')).toContain(project);
  expect(await space.reaches('Mesh/bad', 'Invalid')).toContain('"nowhere" is not defined');
  await space.reaches('Operation/c', 'InSync');
  await moreReads(replica, 'ready');

  expect(await shop.graphs()).toEqual(['operation.a', 'operation.b', 'operation.c']);
  expect(await shop.schedules()).toEqual(['operation.a 0 2 * * *']);
  expect(await space.events()).toContainEqual({ id: 'Operation/a', type: 'Warning', reason: 'Invalid', message });
});

test('deleting a resource prunes it under the guard, deleting the Project orphans, and neither waits', async () => {
  const { space, mesh, shop, replica, project, settle } = await setUp();
  const names = ['a', 'b', 'c', 'd', 'e', 'f', 'g'];
  await settle(...names.map((name) => shop.operation(name)));

  await space.kubectl('delete', 'operations/a');
  await patiently(async () => expect(await shop.graphs()).not.toContain('operation.a'));
  await patiently(async () => expect(await space.events()).toMatchObject(expect.arrayContaining([pruned(project)])));

  // While the Mesh is invalid nothing is pruned, so the next pass sees all four go, however slowly kubectl works.
  await space.patch('Mesh/main', { spec: { timezone: 'Nowhere' } });
  await space.reaches('Mesh/main', 'Invalid');
  await space.kubectl('delete', 'operations', 'b', 'c', 'd', 'e');
  await space.patch('Mesh/main', { spec: { timezone: null } });
  const token = /prune-\w+/.exec(String(await space.reaches(project, 'Held')))?.[0];
  expect(await shop.graphs()).toHaveLength(6);
  await space.patch(project, { spec: { prune: { approved: [token] } } });
  await space.reaches(project, 'InSync');
  expect(await shop.graphs()).toEqual(['operation.f', 'operation.g']);

  await space.kubectl('delete', 'projects', shop.name);
  await space.reaches('Operation/f', 'NoProject');
  const writes = await mesh.writesDuring(async () => {
    await space.kubectl('delete', 'operations/f');
    await moreReads(replica, 'invalid');
    await replica.stop();
    await space.kubectl('delete', 'meshops', '--all', '--timeout=120s');
  });
  expect(writes).toEqual([]);
  expect(await shop.graphs()).toEqual(['operation.f', 'operation.g']);
});

const pruned = (id: string): unknown => expect.objectContaining({ id, reason: 'Pruned' });

test('an outage of the API server prunes nothing, and what changed during it is applied afterwards', async () => {
  const link = await faultyLink();
  const { space, mesh, shop, replica, settle } = await setUp({ leaseDuration: '300s' }, link.port);
  await settle(shop.operation('a', NIGHTLY), shop.operation('b'));

  link.set('refuse');
  await space.create(shop.operation('c'));
  mesh.sandbox.restartHub();
  await moreReads(replica, 'unreadable');
  await patiently(async () => expect(await shop.schedules()).toEqual(['operation.a 0 2 * * *']));
  expect(await shop.graphs()).toEqual(['operation.a', 'operation.b']);

  link.set(undefined);
  await space.reaches('Operation/c', 'InSync');
  expect(await shop.graphs()).toEqual(['operation.a', 'operation.b', 'operation.c']);
});

test('each mesh has its own result, and a secret that a mesh echoes is in no status or Event', async () => {
  const password = 'correct-horse-battery';
  const [space, good, bad] = [await namespace(), await sandboxMesh(), await sandboxMesh({ users: { ops: password } })];
  bad.intercept = async ({ path, body }, serve) =>
    path.endsWith('/Authenticate') ? Response.json({ Error: JSON.stringify(body) }, { status: 400 }) : serve();
  const shop = shopOn(good);
  await space.call('POST', `${space.core}/secrets`, { metadata: { name: 'hubs' }, stringData: { HUB: password } });
  await deploy(space, { ...VALUES, secrets: { existing: ['hubs'] } });
  const replica = await startReplica(space);
  const auth = { username: 'ops', password: { secret: 'HUB' } };
  await space.apply(shop.yaml([shop.operation('a'), doc('Mesh', 'other', { url: bad.url, auth })]));

  await patiently(async () =>
    expect((await space.get('Operation/a')).status).toMatchObject({
      synced: '1/2',
      meshes: [
        { name: 'main', state: 'in-sync' },
        { name: 'other', state: 'unreachable' },
      ],
    }),
  );
  expect(await space.reaches('Operation/a', 'Unreachable')).toContain("See the controller's page or log");
  await patiently(async () =>
    expect(JSON.stringify(await space.events())).toContain("See the controller's page or log"),
  );
  const everything = (await space.kubectl('get', 'meshops', '-o', 'yaml')) + JSON.stringify(await space.events());
  expect(everything + replica.output.stderr).not.toContain(password);
});

test("the chart's worker waits for its Mesh, and then runs a Mapping", async () => {
  const { space, shop, settle } = await setUp({ workers: [{ name: 'meshops-worker' }] });
  await startWorker(space);
  const ends = { source: { connection: 'shop', table: 'Book' }, target: { connection: 'lake', table: 'Copy' } };
  const fields = [{ source: 'Title', key: true }];
  await settle(doc('Mapping', 'titles', { ...ends, fields }), shop.connection('shop', { endpoints: ['Book'] }));

  await shop.insert('shop', 'Book', [{ GUIDBook: 'book-1', Title: 'Emma' }]);
  await shop.run('Mapping/titles');
  expect(await shop.rows('Copy', 'Title')).toEqual([['Emma']]);
  await patiently(async () =>
    expect((await space.get('Mapping/titles')).status).toMatchObject({ meshes: [{ lastRun: 'Complete' }] }),
  );
});

test('a change that a window holds back says so', async () => {
  const { space, shop, project, settle } = await setUp();
  await settle(shop.operation('a', NIGHTLY));
  await space.patch(project, { spec: { windows: [{ type: 'deny', schedule: '* * * * *', duration: '1h' }] } });
  await space.patch('Operation/a', { spec: { schedule: '0 3 * * *' } });
  await patiently(async () => expect(await space.reaches('Operation/a', 'Pending')).toContain('window'));
  expect(await shop.schedules()).toEqual(['operation.a 0 2 * * *']);
});
