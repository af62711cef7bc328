import { describe, expect, it } from 'vitest';
import { control } from '../support/controller.ts';
import { annotated, doc } from '../support/manifests.ts';
import { eventually, sandboxMesh } from '../support/mesh.ts';
import { shopOn } from '../support/shop.ts';
import { mapping } from '../worker/harness.ts';
import { batch, commits, guarded, holdNext, mirror, MIRRORED, other, quiet, schedule, STALE, tick } from './harness.ts';

const running = mirror({ schedule });
const suspended = mirror({ schedule, suspend: true });

describe('a stop needs nothing but the hub', () => {
  it.each([
    ['is suspended', [suspended]],
    ['is suspended while paused', [annotated(suspended, { reconcile: 'paused' })]],
    ['is suspended with a mistake', [mirror({ schedule, suspend: true, source: { connection: 'typo', table: 'a' } })]],
    ['loses its schedule', [mirror()]],
    ['is removed', []],
  ])('when a Mapping %s', async (_, after) => {
    const world = await guarded();
    const { mesh, project } = world;
    await project.apply([running, other()]);
    await world.killWorker();
    await world.tick();
    const beacons = ['source-beacon', 'lake-databeacon', 'configs-databeacon'];
    for (const name of beacons) mesh.sandbox.stopBeacon(name);
    await project.tryApply([...after, other()]);
    expect((await project.plan([...after, other()])).changes).toEqual([]);
    for (const name of beacons) mesh.sandbox.startBeacon(name);
    await world.startWorker();
    await world.tickAndWait();
    expect(world.pairs()).toEqual(STALE);

    await project.apply([running, other()]);
    await world.tickAndWait();
    expect(world.pairs()).toEqual(MIRRORED);
  });

  it.each(['the controller', 'apply'])('and %s does not wait for a databeacon that hangs', async (who) => {
    const world = await guarded();
    const { mesh, project } = world;
    const { source, commit } = commits(project);
    await project.apply([running]);
    await world.killWorker();
    await world.tick();
    const hanging = holdNext(mesh);
    commit([running]);
    const applying = who === 'apply' ? world.cli([suspended], 'apply', '--yes') : void control(source);
    await hanging.reached();
    commit([suspended]);
    await eventually(async () => expect(await project.schedules()).toEqual([`mapping.m ${schedule} stopped`]));
    await world.startWorker();
    await world.tickAndWait();
    hanging.release();
    await applying;
    await world.tickAndWait();
    expect(world.pairs()).toEqual(STALE);
  });

  it('when a mirror becomes an upsert', async () => {
    const world = await guarded();
    await world.project.apply([running]);
    await world.killWorker();
    await world.tick();
    await world.project.tryApply([mapping({ schedule })]);
    await world.startWorker();
    await world.tickAndWait();
    await world.project.apply([mapping({ schedule })]);
    await world.tickAndWait();
    expect(world.pairs()).toEqual([...MIRRORED, ...STALE]);
  });

  it.each([
    ['a deny window', { windows: [{ type: 'deny', schedule: '* * * * *', duration: '1h' }] }, [suspended]],
    ['a rollout that halts', { rollout: [{ name: 'all' }] }, [suspended, other({ dependsOn: ['typo'] })]],
  ])('and is not held back by %s', async (_, spec, after) => {
    const world = await guarded();
    const { source, commit } = commits(world.project);
    const first = commit([running]);
    const controller = control(source);
    await eventually(() => expect(controller.mesh()?.appliedRevision).toBe(first));
    const revision = commit([world.project.project(spec), ...after]);
    await eventually(() => expect(controller.mesh()).toMatchObject({ revision: first, rollout: { revision } }));
    await controller.passes(2);
    expect(await world.mesh.writesDuring(() => controller.passes(3))).toEqual([]);
    await world.tickAndWait();
    expect(world.pairs()).toEqual(STALE);
  });
});

it("drops the ticks of the hub's own cron, which count neither as failures nor as successes", async () => {
  const world = await guarded();
  const everySecond = { schedule: '* * * * * *' };
  const { source, commit } = commits(world.project);
  await world.project.apply([running]);
  await world.killWorker();
  const [{ GUID } = {}] = await world.project.scheduleEntries();
  await world.mesh.call('DELETE', `/Schedule/${String(GUID)}`);
  const body = { Hash: world.project.hash('Mapping/m'), Parameters: everySecond.schedule };
  await world.mesh.call('POST', '/Schedule/Operation', body);
  await world.mesh.call('GET', `/Schedule/Start/${String((await world.project.scheduleEntries())[0]?.GUID)}`);
  await eventually(async () => expect((await world.mesh.list('/Beacon/Work')).length).toBeGreaterThan(1));

  commit([mirror({ ...everySecond, suspend: true }), other(everySecond)]);
  const controller = control(source);
  await controller.passes(1);
  await world.startWorker();
  await eventually(() => expect(world.worker().runs().length).toBeGreaterThan(1));
  expect(world.pairs()).toEqual(STALE);
  expect(controller.resource('Mapping/m')).toMatchObject({ state: 'in-sync', lastRun: undefined });
});

it('drops the ticks at the next apply, if the first was cut off once the schedule had stopped', async () => {
  const world = await guarded();
  await world.project.apply([running]);
  await world.killWorker();
  await world.tick();
  world.mesh.intercept = ({ path }, serve) => (path === '/Beacon/Work' ? Promise.reject(new Error('cut')) : serve());
  expect((await world.project.tryApply([suspended])).faults['Mapping/m']).toMatch(/^failed: run queue/);
  world.mesh.intercept = undefined;
  await world.project.tryApply([suspended]);
  await world.startWorker();
  await world.quiet();
  expect(world.pairs()).toEqual(STALE);
});

it('ends a run that is under way, and those that wait behind it', async () => {
  const world = await guarded();
  const { mesh, project, worker } = world;
  await project.apply([running]);
  const gate = holdNext(mesh);
  await world.tick();
  await gate.reached();
  await world.tick();
  await project.apply([suspended]);
  const asked = () => mesh.requests.filter(({ path }) => path.endsWith('/Progress')).length;
  const before = asked();
  await eventually(() => expect(asked()).toBeGreaterThan(before + 1));
  gate.release();
  await eventually(() =>
    expect(worker().events.map(({ type }) => type)).toEqual(['joined', 'began', 'ran', 'refused']),
  );
  expect(world.pairs()).toEqual(STALE);
});

it('stops a suspended schedule that someone starts, also where drift is only reported', async () => {
  const world = await guarded();
  const docs = [world.project.project({ drift: 'report' }), suspended];
  await world.project.apply(docs);
  await world.mesh.call('GET', `/Schedule/Start/${String((await world.project.scheduleEntries())[0]?.GUID)}`);
  await world.project.apply(docs);
  await world.tickAndWait();
  expect(world.pairs()).toEqual(STALE);
});

it('lets a person run a suspended Mapping by its name, whatever passes come meanwhile', async () => {
  const world = await guarded();
  await world.project.apply([running]);
  await world.project.apply([suspended]);
  const gate = holdNext(world.mesh, (action) => action === 'Request');
  const run = world.cli([suspended], 'run', 'm');
  await gate.reached();
  await world.project.apply([suspended]);
  gate.release();
  expect([(await run).code, world.pairs()]).toEqual([0, MIRRORED]);
});

it('does not run the changes to a paused Mapping with --local', async () => {
  const world = await guarded();
  await world.project.apply([mapping()]);
  await world.killWorker();
  const { stderr } = await world.cli([annotated(mirror(), { reconcile: 'paused' })], 'run', 'm', '--local');
  expect([stderr, world.pairs()]).toEqual([expect.stringContaining('Mapping/m is paused'), STALE]);
});

describe('a Batch', () => {
  const steps = ['Mapping/m', 'Mapping/other'];
  const both = [mirror(), other(), batch(steps)];

  it('goes on without a step that is taken out, whose queued ticks are dropped', async () => {
    const world = await guarded();
    await world.project.apply(both);
    await world.killWorker();
    await world.tick();
    const after = [mirror(), other(), batch(['Mapping/other'])];
    await world.project.tryApply(after);
    await world.startWorker();
    await world.tickAndWait();
    await world.project.apply(after);
    await world.tickAndWait();
    expect([world.pairs(), world.lake.rows('SELECT k, v FROM c')]).toEqual([STALE, MIRRORED]);
  });

  it('does so within one apply, also where drift is only reported', async () => {
    const world = await guarded();
    const reporting = world.project.project({ drift: 'report' });
    await world.project.apply([reporting, ...both]);
    await world.project.apply([reporting, other(), batch(['Mapping/other'])]);
    await world.tickAndWait();
    expect([world.pairs(), world.lake.rows('SELECT k, v FROM c')]).toEqual([STALE, MIRRORED]);
  });

  it('cannot even be started on the hub while it names a removed step', async () => {
    const world = await guarded();
    await world.project.apply(both);
    await world.project.tryApply([other(), batch(steps)]);
    await expect(world.run('Batch/all')).rejects.toThrow('not found');
  });

  it.each([
    ['paused', annotated(batch(steps), { reconcile: 'paused' }), true],
    ['orphaned', annotated(batch(steps), { prune: 'never' }), false],
  ])('that is %s stops when a step is removed', async (_, marked, staysDeclared) => {
    const world = await guarded();
    await world.project.apply(both);
    await world.project.apply([mirror(), other(), marked]);
    await world.project.tryApply([other(), ...(staysDeclared ? [marked] : [])]);
    await world.tickAndWait();
    expect(world.pairs()).toEqual(STALE);
  });

  it('goes on when it is held together with its steps, or gains a step with a mistake', async () => {
    for (const after of [[], [mirror(), other(), batch([...steps, 'Mapping/typo'])]]) {
      const world = await guarded();
      await world.project.apply(both);
      await world.project.tryApply(after);
      await world.tickAndWait();
      expect(world.pairs()).toEqual(MIRRORED);
    }
  });

  it('says how to go on with a suspended step, and runs none of its steps even by name', async () => {
    const world = await guarded();
    await world.project.apply(both);
    const step = mirror({ suspend: true });
    const { faults } = await world.project.tryApply([step, other(), batch(steps)]);
    expect(faults['Batch/all']).toMatch(/^blocked: all.yaml:\d+.*Suspend the Batch too.*It is stopped/);
    const after = [step, other(), batch(steps, { suspend: true })];
    await world.project.apply(after);
    expect((await world.cli(after, 'run', 'Batch/all')).stderr).toContain('Mapping/m is suspended');
    expect([world.pairs(), world.lake.rows('SELECT k FROM c')]).toEqual([STALE, []]);
  });

  it('whose graph does not name its steps is taken to hold those of its manifest', async () => {
    const world = await guarded();
    await world.project.apply(both);
    const Hash = world.project.hash('Batch/all');
    const stored = (await world.mesh.call('GET', `/Operation/${Hash}`)).body as { Meshops: object };
    await world.mesh.call('POST', '/Operation', { ...stored, Meshops: { ...stored.Meshops, steps: undefined } });
    await world.project.tryApply([other(), batch(steps)]);
    await world.tickAndWait();
    expect(world.pairs()).toEqual(STALE);
  });
});

describe('an Operation', () => {
  async function copying() {
    const mesh = await sandboxMesh();
    const shop = shopOn(mesh);
    const copy = (spec = {}) => shop.operation('copy', spec);
    await shop.apply([copy(), shop.dashboard('d')]);
    await shop.insert('shop', 'Book', [{ Title: 'x' }]);
    return { mesh, shop, copy };
  }

  it.each([
    ['left alone', 1],
    ['suspended', 0],
    ['removed', 0],
  ])('that is %s while the Data Mapper is away writes %i rows for its queued ticks', async (what, rows) => {
    for (const inBatch of [false, true]) {
      const { mesh, shop, copy } = await copying();
      const rest = [shop.dashboard('d'), ...(inBatch ? [doc('Batch', 'all', { steps: ['copy'], schedule })] : [])];
      const own = inBatch ? {} : { schedule };
      await shop.apply([copy(own), ...rest]);
      mesh.sandbox.stopBeacon('retold-data-mapper');
      await tick(mesh, shop);
      await eventually(async () => expect(JSON.stringify(await mesh.list('/Beacon/Work'))).toContain('Pending'));
      await shop.tryApply([...(what === 'removed' ? [] : [copy({ ...own, suspend: what === 'suspended' })]), ...rest]);
      mesh.sandbox.startBeacon('retold-data-mapper');
      await tick(mesh, shop);
      await quiet(mesh);
      expect(await shop.rows('Copy', 'Title')).toHaveLength(rows);
    }
  });
});
