import { describe, expect, it } from 'vitest';
import { control } from '../support/controller.ts';
import { annotated, type Doc, type Spec } from '../support/manifests.ts';
import { eventually } from '../support/mesh.ts';
import { KEY } from '../worker/harness.ts';
import { batch, commits, guarded, holdNext, mirror, MIRRORED, other, schedule, STALE } from './harness.ts';

type World = Awaited<ReturnType<typeof guarded>>;
/** The mirror's manifest after the commit, from the fields that it had before. */
type Guard = (spec: Spec) => Doc[];

const edit = { fields: [KEY, { target: 'v', value: 'edited' }] };
const EDITED = [['a', 'edited']];

const GUARDS = {
  unguarded: (spec) => [mirror({ ...spec, ...edit })],
  blocked: (spec) => [mirror({ ...spec, ...edit, source: { connection: 'shop', table: 'typo' } })],
  paused: (spec) => [annotated(mirror({ ...spec, ...edit }), { reconcile: 'paused' })],
  held: () => [],
  suspended: (spec) => [mirror({ ...spec, suspend: true })],
  removed: () => [],
} satisfies Record<string, Guard>;
type GuardName = keyof typeof GUARDS;

/** The manifests before and after the commit. A removal is held when four others go with it. */
function revisions({ project }: World, guard: GuardName, spec: Spec, ...rest: Doc[]) {
  const bystanders = [1, 2, 3, 4].map((n) => project.dashboard(`d${n}`));
  return {
    before: [mirror(spec), ...rest, ...bystanders],
    after: [...GUARDS[guard](spec), ...rest, ...(guard === 'held' ? [] : bystanders)],
  };
}

/** Applies the commit while a tick of `docs` is waiting for the worker. */
async function queued(world: World, { before, after }: ReturnType<typeof revisions>) {
  await world.project.apply(before);
  await world.killWorker();
  await world.tick();
  await world.project.tryApply(after);
  await world.startWorker();
  await world.quiet();
}

/** Applies the commit between the death of a worker in a run, and the start of the next. */
async function redelivered(world: World, { before, after }: ReturnType<typeof revisions>) {
  await world.project.apply(before);
  const gate = holdNext(world.mesh);
  await world.tick();
  await gate.reached();
  await world.killWorker();
  gate.release();
  await world.project.tryApply(after);
  await world.startWorker();
  await world.quiet();
}

async function ticked({ project, tickAndWait }: World, { before, after }: ReturnType<typeof revisions>) {
  await project.apply(before);
  await project.tryApply(after);
  await tickAndWait();
}

const alone = (world: World, guard: GuardName) => revisions(world, guard, { schedule });
const asStep = (world: World, guard: GuardName) => revisions(world, guard, {}, batch(['Mapping/m']));

const WAYS = {
  cron: (world, guard) => ticked(world, alone(world, guard)),
  'a Batch': (world, guard) => ticked(world, asStep(world, guard)),
  'a queued tick': (world, guard) => queued(world, alone(world, guard)),
  "a Batch's queued tick": (world, guard) => queued(world, asStep(world, guard)),
  'a redelivery': (world, guard) => redelivered(world, alone(world, guard)),
  "a Batch's redelivery": (world, guard) => redelivered(world, asStep(world, guard)),

  async 'cron after a hub restart'(world, guard) {
    const { before, after } = alone(world, guard);
    await world.project.apply(before);
    await world.project.tryApply(after);
    world.mesh.sandbox.restartHub();
    await eventually(() => expect(world.worker().events.filter(({ type }) => type === 'joined')).toHaveLength(2));
    await world.project.tryApply(after);
    await world.tickAndWait();
  },

  async '--with-deps'(world, guard) {
    const { before, after } = revisions(world, guard, {}, other({ dependsOn: ['Mapping/m'] }));
    await world.project.apply(before);
    await world.project.tryApply(after);
    const { code } = await world.cli(after, 'run', 'other', '--with-deps');
    expect([code, world.lake.rows('SELECT k, v FROM c')]).toEqual(guard === 'unguarded' ? [0, MIRRORED] : [1, []]);
  },

  async 'a canary'(world, guard) {
    const { before, after } = revisions(world, guard, {});
    const { source, commit } = commits(world.project);
    const first = commit(before);
    const controller = control(source);
    await eventually(() => expect(controller.mesh()?.appliedRevision).toBe(first));
    const revision = commit([world.project.project({ rollout: [{ name: 'all', canaries: ['Mapping/m'] }] }), ...after]);
    const phase = guard === 'unguarded' ? 'passed' : 'halted';
    await eventually(() => {
      if (after.some(({ kind }) => kind === 'Mapping'))
        expect(controller.mesh()?.rollout).toMatchObject({ revision, phase });
      else expect(controller.source()).toMatchObject({ revision, state: 'invalid' });
    });
    await controller.passes(2);
  },
} satisfies Record<string, (world: World, guard: GuardName) => Promise<void>>;

/** As the table in docs/applying.md has it. The first column shows that each way does run the mirror. */
const ROWS: [keyof typeof WAYS, ...string[][][]][] = [
  // unguarded, blocked, paused, held, suspended, removed
  ['cron', EDITED, MIRRORED, MIRRORED, MIRRORED, STALE, STALE],
  ['cron after a hub restart', EDITED, MIRRORED, STALE, MIRRORED, STALE, STALE],
  ['a queued tick', MIRRORED, MIRRORED, MIRRORED, MIRRORED, STALE, STALE],
  ['a redelivery', MIRRORED, MIRRORED, MIRRORED, MIRRORED, STALE, STALE],
  ['a Batch', EDITED, MIRRORED, MIRRORED, STALE, STALE, STALE],
  ["a Batch's queued tick", MIRRORED, MIRRORED, MIRRORED, STALE, STALE, STALE],
  ["a Batch's redelivery", MIRRORED, MIRRORED, MIRRORED, STALE, STALE, STALE],
  ['--with-deps', EDITED, STALE, STALE, STALE, STALE, STALE],
  ['a canary', EDITED, STALE, STALE, STALE, STALE, STALE],
];

describe.each(ROWS)('under %s', (way, ...rows) => {
  const guards = Object.keys(GUARDS) as GuardName[];
  it.each(guards.map((guard, column) => [guard, rows[column]] as const))(
    'a mirror that is %s leaves %j',
    async (guard, expected) => {
      const world = await guarded();
      await WAYS[way](world, guard);
      expect(world.pairs()).toEqual(expected);
    },
  );
});
