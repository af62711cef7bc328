import { expect, it } from 'vitest';
import { control } from '../support/controller.ts';
import { eventually } from '../support/mesh.ts';
import { mapping } from '../worker/harness.ts';
import { batch, commits, guarded, holdNext, other, schedule, STALE } from './harness.ts';

const up = mapping({ mode: 'mirror', schedule }, 'up');
const down = other({ mode: 'mirror', dependsOn: ['Mapping/up'] }, 'down');
const docs = [up, down, batch(['Mapping/up', 'Mapping/down'], { schedule: '' })];

/** Both mirrors find their source empty, so each would empty its target. */
async function emptied() {
  const world = await guarded({ shop: 'DELETE FROM a', lake: `INSERT INTO c (k, v) VALUES ('stale', 'x')` });
  await world.project.apply(docs);
  return { ...world, targets: () => [world.pairs(), world.lake.rows('SELECT k, v FROM c')] };
}

it.each([
  [['down'], [STALE, []]],
  [
    ['up', '--with-deps'],
    [[], STALE],
  ],
  [
    ['down', '--with-deps'],
    [STALE, STALE],
  ],
  [
    ['down', '--with-deps', '--local'],
    [STALE, STALE],
  ],
  [
    ['down', '--local'],
    [STALE, []],
  ],
  [['Batch/all'], [STALE, STALE]],
])('run %j --approve-deletes leaves %j', async (args, rows) => {
  const world = await emptied();
  if (args.includes('--local')) await world.killWorker();
  await world.cli(docs, 'run', ...args, '--approve-deletes');
  expect(world.targets()).toEqual(rows);
});

it('covers the named Mapping after dependencies that need no approval', async () => {
  const world = await emptied();
  world.lake.exec('DELETE FROM b');
  expect((await world.cli(docs, 'run', 'down', '--with-deps', '--approve-deletes')).code).toBe(0);
  expect(world.targets()).toEqual([[], []]);
});

it('does not reach the steps of a Batch that is started on the hub', async () => {
  const world = await emptied();
  await world.run('Batch/all', { approveDeletes: true });
  expect(world.targets()).toEqual([STALE, STALE]);
});

it('is not shared with a tick that waits beside it, nor left for a later one', async () => {
  const world = await emptied();
  const gate = holdNext(world.mesh);
  await world.tick();
  await gate.reached();
  const approved = world.run('Mapping/up', { approveDeletes: true });
  await eventually(async () => expect(await world.mesh.list('/Beacon/Work')).toHaveLength(2));
  await world.tick();
  gate.release();
  await approved;
  await world.quiet();
  expect(world.worker().runs()).toHaveLength(3);
  expect(world.pairs()).toEqual([]);
  world.lake.insert('b (k, v)', STALE);
  await world.tickAndWait();
  expect(world.pairs()).toEqual(STALE);
});

it('lapses when the run is delivered again', async () => {
  const world = await emptied();
  const gate = holdNext(world.mesh, (action) => action === 'QueryTable' && hasRun());
  const hasRun = () => world.mesh.requests.some(({ path }) => path.endsWith('/Trigger'));
  const run = world.cli(docs, 'run', 'up', '--approve-deletes');
  await gate.reached();
  await world.killWorker();
  gate.release();
  await world.startWorker();
  expect((await run).stdout).toContain('--approve-deletes');
  expect(world.pairs()).toEqual(STALE);
});

it('is never given to a canary, not even with an approved prune', async () => {
  const world = await emptied();
  const { source, commit } = commits(world.project);
  const { faults } = await world.project.tryApply([]);
  const approved = /prune-[0-9a-f]+/.exec(Object.values(faults).join());
  const rollout = [{ name: 'all', canaries: ['Mapping/up'] }];
  commit([world.project.project({ rollout, prune: { approved: [String(approved)] } }), up]);
  const controller = control(source);
  await eventually(() => expect(controller.mesh()?.rollout?.reason).toContain('the canary Mapping/up ended Failed'));
  expect(world.pairs()).toEqual(STALE);
});
