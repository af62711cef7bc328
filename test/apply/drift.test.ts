import { describe, expect, it } from 'vitest';
import { Row } from '../contract/mesh.ts';
import { annotated, type Spec } from '../support/manifests.ts';
import { anyMesh, sandboxMesh, type TestMesh } from '../support/mesh.ts';
import { shopOn, type Shop } from '../support/shop.ts';

const schedule = '0 2 * * *';
type Edit = (mesh: TestMesh, shop: Shop) => Promise<unknown>;

const editNodes =
  (change: (node: Spec) => Spec): Edit =>
  async (mesh, shop) => {
    const stored = Row.parse((await mesh.call('GET', `/Operation/${shop.hash('Operation/copy')}`)).body);
    const Graph = stored.Graph as { Nodes: Spec[] };
    await mesh.call('POST', '/Operation', { ...stored, Graph: { ...Graph, Nodes: Graph.Nodes.map(change) } });
  };
const editRow: Edit = async (mesh, shop) => {
  const [row] = await shop.configRows();
  await mesh.configs('PUT', 'OperationConfig', { IDOperationConfig: row?.IDOperationConfig, Name: 'edited' });
};
const onEntry =
  (route: string): Edit =>
  async (mesh, shop) => {
    const [method = '', path] = route.split(' ');
    await mesh.call(method, `${String(path)}/${String((await shop.scheduleEntries())[0]?.GUID)}`);
  };

describe('a change on the mesh is called drift, and corrected', () => {
  it.each<[string, Edit, string]>([
    ['a row was edited', editRow, 'update OperationConfig'],
    [
      "a node's Settings override its Data",
      editNodes((node) => (node.Title === 'write' ? { ...node, Settings: { Entity: 'Other' } } : node)),
      'update graph',
    ],
    [
      'the graph was emptied',
      (mesh, shop) => mesh.call('POST', '/Operation', { Hash: shop.hash('Operation/copy') }),
      'update graph',
    ],
    [
      'the graph was deleted',
      (mesh, shop) => mesh.call('DELETE', `/Operation/${shop.hash('Operation/copy')}`),
      'create graph',
    ],
    ['the schedule was stopped', onEntry('GET /Schedule/Stop'), 'update schedule'],
    ['the schedule was deleted', onEntry('DELETE /Schedule'), 'create schedule'],
    [
      'a second schedule was added',
      (mesh, shop) =>
        mesh.call('POST', '/Schedule/Operation', { Hash: shop.hash('Operation/copy'), Parameters: schedule }),
      'update schedule',
    ],
  ])('%s', async (_name, edit, expected) => {
    const mesh = await anyMesh();
    const shop = shopOn(mesh);
    const docs = [shop.operation('copy', { schedule })];
    await shop.apply(docs);
    await edit(mesh, shop);
    const { changes } = await shop.plan(docs);
    expect(changes.map(({ action, type, cause }) => `${action} ${type}: ${cause}`)).toEqual([`${expected}: drift`]);
    await shop.apply(docs);
    expect(await shop.schedules()).toEqual([`operation.copy ${schedule}`]);
    expect((await shop.run('Operation/copy')).rows).toMatchObject([{ written: 0 }]);
  });

  it('but moving a node in the editor is none', async () => {
    const mesh = await anyMesh();
    const shop = shopOn(mesh);
    await shop.apply([shop.operation('copy')]);
    await editNodes((node) => ({ ...node, X: 1 }))(mesh, shop);
    expect((await shop.plan([shop.operation('copy')])).changes).toEqual([]);
  });
});

it('one plan tells a change to the manifests from a change to the mesh', async () => {
  const mesh = await anyMesh();
  const shop = shopOn(mesh);
  await shop.apply([shop.operation('copy', { schedule })]);
  await editRow(mesh, shop);
  const { changes } = await shop.plan([shop.operation('copy', { schedule: '0 3 * * *' })]);
  expect(changes.map(({ type, cause }) => `${type}: ${cause}`)).toEqual([
    'OperationConfig: drift',
    'schedule: manifest',
  ]);
});

it.each(['Project', 'resource'])(
  'drift is only reported when the %s says so, but a lost schedule is still restored',
  async (who) => {
    const mesh = await anyMesh();
    const shop = shopOn(mesh);
    const docs = (spec: Spec) => {
      const copy = shop.operation('copy', { schedule, ...spec });
      return who === 'Project' ? [shop.project({ drift: 'report' }), copy] : [annotated(copy, { drift: 'report' })];
    };
    await shop.apply(docs({}));
    await editRow(mesh, shop);
    await onEntry('DELETE /Schedule')(mesh, shop);
    expect((await shop.tryApply(docs({}))).faults['Operation/copy']).toMatch(/^drifted: OperationConfig/);
    expect([await shop.configRows(), await shop.schedules()]).toMatchObject([[{ Name: 'edited' }], { length: 1 }]);
    await shop.apply(docs({ title: 'from git' }));
    expect(await shop.configRows()).toMatchObject([{ Name: 'from git' }]);
  },
);

it('a paused resource is left alone', async () => {
  const mesh = await anyMesh();
  const shop = shopOn(mesh);
  await shop.apply([shop.operation('copy', { schedule })]);
  await editRow(mesh, shop);
  const { states } = await shop.apply([annotated(shop.operation('copy', { title: 'new' }), { reconcile: 'paused' })]);
  expect(states).toContainEqual(expect.objectContaining({ resource: 'Operation/copy', state: 'paused' }));
  expect([await shop.configRows(), await shop.schedules()]).toMatchObject([[{ Name: 'edited' }], { length: 1 }]);
});

it('a hub restart does not stop a resource that is blocked or held', async () => {
  const mesh = await sandboxMesh();
  const shop = shopOn(mesh);
  await shop.apply([
    shop.operation('copy', { schedule }),
    annotated(shop.mapping('kept', { schedule }), { prune: 'never' }),
  ]);
  const broken = [shop.operation('copy', { schedule: '0 9 * * *', source: { connection: 'shop', table: 'Nope' } })];
  await shop.tryApply(broken);
  mesh.sandbox.restartHub();
  await shop.tryApply(broken);
  expect(await shop.schedules()).toEqual([`mapping.kept ${schedule}`, `operation.copy ${schedule}`]);
  expect(await mesh.writesDuring(() => shop.tryApply(broken))).toEqual([]);
});

it('a lost ledger is rebuilt, and loses nothing', async () => {
  const mesh = await anyMesh();
  const shop = shopOn(mesh);
  const docs = [shop.operation('copy', { schedule }), shop.dashboard('board'), shop.mapping('map')];
  await shop.apply(docs);
  const before = [await shop.configRows(), await shop.scheduleEntries()];
  await mesh.call('DELETE', `/Operation/meshops.${shop.name}.ledger`);
  await shop.apply(docs.slice(0, 1));
  expect([await shop.configRows(), await shop.scheduleEntries()]).toEqual(before);
  expect([await shop.graphs(), await shop.configRows('DashboardConfig')]).toEqual([['operation.copy'], []]);
});

it('a ledger of a later format stops meshops before it writes', async () => {
  const mesh = await anyMesh();
  const shop = shopOn(mesh);
  await mesh.save({ Hash: `meshops.${shop.name}.ledger`, Meshops: { version: 99 } });
  await expect(shop.plan([])).rejects.toThrow(/Upgrade meshops/);
});
