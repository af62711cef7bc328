import { describe, expect, it } from 'vitest';
import { annotated, doc, type Doc } from '../support/manifests.ts';
import { anyMesh, sandboxMesh, type TestMesh } from '../support/mesh.ts';
import { shopOn, type Shop } from '../support/shop.ts';

const schedule = '0 2 * * *';

/** What the Data Mapper leaves behind after an Operation was made, edited and scheduled by hand. */
async function madeByHand(mesh: TestMesh, shop: Shop, Hash: string) {
  await shop.apply([shop.dashboard('first'), shop.operation('first')]);
  const compile = () =>
    mesh.save({ Tags: ['data-mapper', 'operation', 'extraction', Hash], Graph: { Nodes: [], Connections: [] } });
  const graphs = [await compile(), await compile()];
  for (const graph of graphs) await mesh.call('POST', '/Schedule/Operation', { Hash: graph, Parameters: schedule });
  await mesh.configs('POST', 'OperationConfig', {
    Scope: shop.name,
    Hash,
    Name: 'by hand',
    CompiledOperationHash: graphs[1],
  });
  const row = (await shop.configRows()).find((one) => one.Hash === Hash);
  const schedules = async () =>
    (await mesh.list('/Schedule')).filter(({ TargetHash }) => graphs.includes(String(TargetHash)));
  return { row, graphs, schedules, kept: [shop.dashboard('first'), shop.operation('first')] };
}

describe('what the Project does not own', () => {
  it('survives pruning', async () => {
    const mesh = await anyMesh();
    const shop = shopOn(mesh);
    const { row, graphs, schedules } = await madeByHand(mesh, shop, `${shop.name}-theirs`);
    const { body: ours } = await mesh.call('GET', `/Operation/${shop.hash('Operation/first')}`);
    const copy = await mesh.save({ ...(ours as object), Hash: undefined });
    await shop.apply([], { approvePrune: true });
    expect(await shop.configRows()).toEqual([row]);
    expect((await mesh.list('/Operation')).map(({ Hash }) => Hash)).toEqual(expect.arrayContaining([...graphs, copy]));
    expect(await schedules()).toHaveLength(2);
  });

  it('is a conflict until it is adopted, which keeps its id and leaves one schedule', async () => {
    const mesh = await anyMesh();
    const shop = shopOn(mesh);
    const { row, schedules, kept } = await madeByHand(mesh, shop, shop.name);
    const wanted = shop.operation(shop.name, { schedule });
    const { faults } = await shop.tryApply([...kept, wanted]);
    expect(faults).toEqual({
      [`Operation/${shop.name}`]: expect.stringMatching(/was not made by meshops.*meshops.dev\/adopt/) as unknown,
    });
    expect([await shop.graphs(), await shop.schedules()]).toEqual([['operation.first'], []]);
    expect(await shop.configRows()).toContainEqual(row);

    await shop.apply([...kept, annotated(wanted, { adopt: 'true' })]);
    expect(await shop.configRows()).toMatchObject([{}, { IDOperationConfig: row?.IDOperationConfig, Name: shop.name }]);
    expect([await schedules(), await shop.schedules()]).toEqual([[], [`operation.${shop.name} ${schedule}`]]);
    await shop.apply([...kept, wanted]);
  });

  it('includes a graph that merely has our hash', async () => {
    const mesh = await anyMesh();
    const shop = shopOn(mesh);
    await mesh.save({ Hash: shop.hash('Mapping/map'), Name: 'theirs' });
    expect((await shop.tryApply([shop.mapping('map')])).faults['Mapping/map']).toMatch(/was not made by meshops/);
    await shop.apply([]);
    expect(await shop.graphs()).toEqual(['mapping.map']);
  });
});

describe('two Projects', () => {
  it('share a mesh and the names of resources without harm', async () => {
    const mesh = await anyMesh();
    const [a, b] = [shopOn(mesh), shopOn(mesh)];
    for (const shop of [a, b]) await shop.apply([shop.operation('copy', { schedule })]);
    await a.apply([], { approvePrune: true });
    expect([await a.graphs(), await b.graphs(), await b.schedules()]).toEqual([
      [],
      ['operation.copy'],
      [`operation.copy ${schedule}`],
    ]);
    expect(await b.configRows()).toHaveLength(1);
  });

  it('do not flip a row between them, and hand it over only by adoption', async () => {
    const mesh = await anyMesh();
    const [a, b] = [shopOn(mesh), shopOn(mesh)];
    const [first, second] = [a.operation('copy', { schedule }), b.operation('copy', { schedule, scope: a.name })];
    await a.apply([first]);
    expect((await b.tryApply([second])).faults['Operation/copy']).toMatch(/belongs to another Project/);
    await b.apply([annotated(second, { adopt: 'true' })]);
    expect((await a.tryApply([first])).faults['Operation/copy']).toMatch(/belongs to another Project/);
    expect([await a.schedules(), await b.schedules()]).toEqual([[], [`operation.copy ${schedule}`]]);
    await b.apply([second]);
  });
});

it('moved-from keeps ids, and is no prune', async () => {
  const mesh = await anyMesh();
  const shop = shopOn(mesh);
  const main = doc('Mesh', 'main', { url: mesh.url, mapper: { url: mesh.mapperUrl || undefined } });
  const named = (name: string): Doc[] => [shop.operation(name, { schedule }), shop.dashboard(name), shop.mapping(name)];
  const ids = async () => [
    (await shop.configRows()).map((row) => row.IDOperationConfig),
    (await shop.configRows('DashboardConfig')).map((row) => row.IDDashboardConfig),
    mesh.mapperUrl && (await shop.savedMappings()).map((row) => row.IDMappingConfig),
  ];
  await shop.apply([main, ...named('old')]);
  const before = await ids();
  await shop.apply([main, ...named('new').map((one) => annotated(one, { 'moved-from': 'old' }))]);
  expect(await ids()).toEqual(before);
  expect([await shop.graphs(), await shop.schedules()]).toEqual([
    ['mapping.new', 'operation.new'],
    [`operation.new ${schedule}`],
  ]);
  await shop.apply([main, ...named('new')]);
});

it('one set of manifests serves two meshes whose ids differ, with no local state', async () => {
  const [one, two] = [await sandboxMesh(), await sandboxMesh()];
  await shopOn(two).apply([]);
  for (const mesh of [one, two, one, two]) {
    const shop = shopOn(mesh, {}, 'same');
    await shop.apply([shop.operation('copy', { schedule })]);
    expect([await shop.graphs(), await shop.schedules(), await shop.configRows()]).toMatchObject([
      { length: 1 },
      { length: 1 },
      { length: 1 },
    ]);
    expect((await shop.run('Operation/copy')).status).toBe('Complete');
  }
});
