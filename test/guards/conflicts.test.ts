import { describe, expect, it } from 'vitest';
import { control } from '../support/controller.ts';
import { annotated, doc, of } from '../support/manifests.ts';
import { eventually, sandboxMesh } from '../support/mesh.ts';
import { shopOn } from '../support/shop.ts';
import { mapping } from '../worker/harness.ts';
import {
  batch,
  commits,
  guarded,
  mirror,
  MIRRORED,
  other,
  pairsTable,
  quiet,
  schedule,
  STALE,
  tick,
} from './harness.ts';

const EXTRA = { shop: `${pairsTable('extra')} INSERT INTO extra (k, v) VALUES ('e', 'extra')` };
const from = { source: { connection: 'shop', table: 'extra' } };
const owner = mirror({ schedule });
const upsert = mapping({ ...from, schedule }, 'u');
const UPSERTED = [['e', 'extra'], ...STALE];

describe('a second writer of a mirrored table', () => {
  it.each([
    ['is new', [owner], [owner, upsert]],
    ['wrote elsewhere before', [owner, other({ ...from, schedule }, 'u')], [owner, upsert]],
    ['is a mirror too', [owner], [owner, mirror({ ...from, schedule }, 'u')]],
    [
      'comes as the mirror is paused and changed',
      [owner],
      [annotated(mapping({ schedule }), { reconcile: 'paused' }), upsert],
    ],
    ['comes as the mirror is removed, and that is held', [owner], [upsert]],
  ])('is blocked when it %s, and the mirror goes on', async (_, before, after) => {
    const world = await guarded(EXTRA);
    await world.project.apply(before);
    const { faults } = await world.project.tryApply(after);
    expect(faults['Mapping/u']).toMatch(/^blocked: all.yaml:\d+.*Mapping\/m is on the mesh and writes to .*lake\.b/);
    expect(faults['Mapping/m'] ?? '').not.toContain('blocked');
    await world.tickAndWait();
    expect(world.pairs()).toEqual(MIRRORED);
    expect(
      world
        .worker()
        .runs()
        .flatMap(({ report }) => report.deleted || []),
    ).toEqual([1]);
  });

  it('runs neither in a Batch, nor as a dependency, nor locally, and the mirror can still be changed and run', async () => {
    const world = await guarded(EXTRA);
    await world.project.apply([mirror(), other(), batch(['Mapping/other'])]);
    const after = [mirror({ title: 'new' }), upsert, other({ dependsOn: ['Mapping/u'] }), batch(['Mapping/u'])];
    const { faults } = await world.project.tryApply(after);
    expect(Object.keys(faults).sort()).toEqual(['Batch/all', 'Mapping/u']);
    expect((await world.cli(after, 'run', 'm')).code).toBe(0);
    await world.tickAndWait();
    await world.cli(after, 'run', 'other', '--with-deps');
    await world.killWorker();
    await world.cli(after, 'run', 'u', '--local');
    expect(world.pairs()).toEqual(MIRRORED);
  });

  it('halts a rollout before its canary', async () => {
    const world = await guarded(EXTRA);
    const { source, commit } = commits(world.project);
    const first = commit([owner]);
    const controller = control(source);
    await eventually(() => expect(controller.mesh()?.appliedRevision).toBe(first));
    commit([world.project.project({ rollout: [{ name: 'all', canaries: ['Mapping/u'] }] }), owner, upsert]);
    await eventually(() => expect(controller.mesh()?.rollout?.reason).toContain('Mapping/u is blocked'));
    expect(world.pairs()).toEqual(STALE);
  });

  it('is blocked in another Project too', async () => {
    const world = await guarded(EXTRA);
    await world.project.apply([owner]);
    const theirs = world.project.yaml([upsert]).replace(`name: ${world.project.name}\n`, 'name: second\n');
    const { source, commit } = commits(world.project);
    commit(theirs);
    const controller = control(source);
    await controller.passes(1);
    expect(controller.resource('Mapping/u')?.reason).toContain(`Mapping/m of Project ${world.project.name}`);
    expect((await world.mesh.list('/Schedule')).map(({ TargetHash }) => TargetHash)).toEqual([
      world.project.hash('Mapping/m'),
    ]);
  });

  it.each([
    ['becomes an upsert', [mapping({ schedule })], [...MIRRORED, ...UPSERTED]],
    ['is removed', [], UPSERTED],
  ])('is let in by the commit in which the mirror %s', async (_, rest, rows) => {
    const world = await guarded(EXTRA);
    await world.project.apply([owner, other()]);
    await world.project.apply([upsert, other(), ...rest]);
    await world.tickAndWait();
    expect(world.pairs()).toEqual(rows);
  });
});

describe('a mirror of a table that has a writer', () => {
  it.each([
    ['is new', [upsert], UPSERTED],
    ['is as new as the other', [], UPSERTED],
    ['was an upsert', [upsert, mapping({ schedule })], [...MIRRORED, ...UPSERTED]],
  ])('is blocked when it %s', async (_, before, rows) => {
    const world = await guarded(EXTRA);
    await world.project.apply(before);
    expect(Object.keys((await world.project.tryApply([owner, upsert])).faults)).toEqual(['Mapping/m']);
    await world.tickAndWait();
    expect(world.pairs()).toEqual(rows);
  });

  it('is stopped when both are on the mesh already, until the manifests part them', async () => {
    const world = await guarded(EXTRA);
    await world.project.apply([upsert]);
    const { body: stored } = await world.mesh.call('GET', `/Operation/${world.project.hash('Mapping/u')}`);
    await world.project.apply([owner], { approvePrune: true });
    await world.mesh.call('POST', '/Operation', stored);
    const { faults } = await world.project.tryApply([owner, upsert]);
    expect(faults).toEqual({ 'Mapping/m': expect.stringContaining('It is stopped') as unknown });
    await world.tickAndWait();
    expect(world.pairs()).toEqual(UPSERTED);
    await world.project.apply([owner, other({ ...from, schedule }, 'u')]);
    await world.tickAndWait();
    expect(world.pairs()).toEqual(MIRRORED);
  });
});

it('a mirror keeps its table when it is renamed', async () => {
  const world = await guarded();
  await world.project.apply([mirror(), batch(['Mapping/m'])]);
  await world.project.apply([annotated(mirror({}, 'n'), { 'moved-from': 'm' }), batch(['Mapping/n'])]);
  await world.tickAndWait();
  expect(world.pairs()).toEqual(MIRRORED);
});

describe('between Operations', () => {
  async function replacing(spec = {}) {
    const mesh = await sandboxMesh();
    const shop = shopOn(mesh);
    const first = shop.operation('first', { schedule, ...spec });
    await shop.apply([first]);
    await shop.insert('shop', 'Book', [{ Title: 'x' }]);
    const config = { GUIDTemplate: `second-${of('IDBook')}`, Projection: { Title: 'second' } };
    return {
      shop,
      first,
      second: (more = {}) => shop.operation('second', { schedule, config, ...more }),
      written: async () => {
        await tick(mesh, shop);
        await quiet(mesh);
        return shop.sql('lake', 'SELECT Title, Deleted FROM Copy');
      },
    };
  }

  it.each([
    ['Replace', 'Append'],
    ['Append', 'Replace'],
    ['Replace', 'Replace'],
  ])('a %s goes on, and a new %s is blocked', async (old, resetMode) => {
    const { shop, first, second, written } = await replacing({ resetMode: old });
    expect(Object.keys((await shop.tryApply([first, second({ resetMode })])).faults)).toEqual(['Operation/second']);
    expect(await written()).toEqual([{ Title: 'x', Deleted: 0 }]);
  });

  it("a newcomer that takes another's hash, or connection name, blocks only itself", async () => {
    const { shop, first, second, written } = await replacing();
    const twin = doc('Connection', 'twin', { beacon: 'source-beacon', name: shop.slug('lake') });
    const { faults } = await shop.tryApply([second({ hash: 'first' }), twin, first]);
    expect(Object.keys(faults).sort()).toEqual(['Connection/twin', 'Operation/second']);
    expect(await written()).toEqual([{ Title: 'x', Deleted: 0 }]);
  });
});
