import fc from 'fast-check';
import { expect, it } from 'vitest';
import { batch, guarded, holdNext, mirror, pairsTable, schedule } from '../guards/harness.ts';
import { annotated } from '../support/manifests.ts';
import { KEY, mapping } from '../worker/harness.ts';
import { SEEDS } from './story.ts';

const NAMES = ['x', 'y', 'z'] as const;
type Name = (typeof NAMES)[number];

const manifest = fc.record({
  state: fc.constantFrom('plain', 'plain', 'suspended', 'removed', 'paused', 'broken'),
  isScheduled: fc.boolean(),
});

const step = fc.record({
  mirrors: fc.record({ x: manifest, y: manifest, z: manifest }),
  steps: fc.shuffledSubarray([...NAMES]),
  /** An upsert into the table of the mirror `x`. */
  hasRival: fc.boolean(),
  approvePrune: fc.boolean(),
  /** What the commit is applied in the middle of. */
  during: fc.constantFrom('nothing', 'queued ticks', 'a redelivery', 'a hub restart', 'an absent databeacon'),
});
type Step = typeof step extends fc.Arbitrary<infer Value> ? Value : never;

const plain = { state: 'plain', isScheduled: true } as const;
const SOUND = { mirrors: { x: plain, y: plain, z: plain }, steps: [...NAMES], hasRival: false };

function manifests({ mirrors, steps, hasRival }: Pick<Step, keyof typeof SOUND>) {
  const declared = NAMES.filter((name) => mirrors[name].state !== 'removed').map((name) => {
    const { state, isScheduled } = mirrors[name];
    const spec = {
      source: { connection: 'shop', table: state === 'broken' ? 'typo' : 'a' },
      target: { connection: 'lake', table: name },
      schedule: isScheduled ? schedule : '',
      suspend: state === 'suspended',
      ...((state === 'paused' || state === 'broken') && { fields: [KEY, { target: 'v', value: 'never applied' }] }),
    };
    return state === 'paused' ? annotated(mirror(spec, name), { reconcile: 'paused' }) : mirror(spec, name);
  });
  const ends = { source: { connection: 'shop', table: 'extra' }, target: { connection: 'lake', table: 'x' } };
  return [
    ...declared,
    ...(steps.length ? [batch(steps.map((name) => `Mapping/${name}`))] : []),
    ...(hasRival ? [mapping({ ...ends, schedule }, 'rival')] : []),
  ];
}

it.each(SEEDS)('through the commits of seed %i, what is stopped writes nothing, and the rest goes on', async (seed) => {
  const world = await guarded({
    shop: `${pairsTable('extra')} INSERT INTO extra (k, v) VALUES ('rival', 'theirs')`,
    lake: NAMES.map(pairsTable).join(''),
  });
  const { mesh, project, shop, lake } = world;
  const rowsOf = (name: Name) => lake.rows(`SELECT k, v FROM ${name} ORDER BY k`);
  const isListed = async () => expect(JSON.stringify(await mesh.list('/Beacon'))).toContain('meshops-worker');
  await project.apply(manifests(SOUND));

  /** Each starts something, and gives what ends it. */
  const events: Record<Step['during'], () => Promise<() => unknown>> = {
    nothing: () => Promise.resolve(isListed),
    async 'queued ticks'() {
      await world.killWorker();
      await world.tick();
      await world.tick();
      return world.startWorker;
    },
    async 'a redelivery'() {
      const gate = holdNext(mesh);
      await world.tick();
      if ((await project.scheduleEntries()).some(({ Active }) => Active)) await gate.reached();
      await world.killWorker();
      mesh.intercept = undefined;
      gate.release();
      return world.startWorker;
    },
    async 'a hub restart'() {
      await world.killWorker();
      await world.tick();
      mesh.sandbox.restartHub();
      return world.startWorker;
    },
    'an absent databeacon'() {
      mesh.sandbox.stopBeacon('source-beacon');
      return Promise.resolve(() => mesh.sandbox.startBeacon('source-beacon'));
    },
  };

  for (const [version, next] of fc.sample(fc.noBias(step), { seed, numRuns: 5 }).entries()) {
    const docs = manifests(next);
    const end = await events[next.during]();
    const { faults } = await project.tryApply(docs, next);
    shop.exec(`UPDATE a SET v = '${version}'`);
    await end();
    await world.tickAndWait();
    const { faults: left } = await project.tryApply(docs, next);
    await world.tickAndWait();

    for (const name of NAMES) {
      const { state, isScheduled } = next.mirrors[name];
      const values = rowsOf(name).map(([, value]) => value);
      const isHeld = faults[`Mapping/${name}`]?.includes('this would remove') ?? false;
      const mayBeHeld = isHeld || (!next.approvePrune && next.during === 'an absent databeacon');
      if (state === 'suspended' || (state === 'removed' && !mayBeHeld)) expect(values).not.toContain(String(version));
      if (state === 'plain' && isScheduled && !left[`Mapping/${name}`]) expect(values).toEqual([String(version)]);
      expect(values).not.toContain('never applied');
    }
    const graphs = await project.graphs();
    expect(graphs.includes('mapping.rival') && graphs.includes('mapping.x')).toBe(false);
    if (next.hasRival && !left['Mapping/rival']) expect(rowsOf('x')).toContainEqual(['rival', 'theirs']);
  }

  // An approval empties the table of the Mapping that it names, and no other.
  await project.apply(manifests(SOUND), { approvePrune: true });
  await world.tickAndWait();
  shop.exec('DELETE FROM a');
  const named = NAMES[seed % NAMES.length];
  await Promise.all([
    world.tick(),
    ...[`Mapping/${String(named)}`, 'Batch/all'].map((id) => world.run(id, { approveDeletes: true })),
  ]);
  await world.quiet();
  expect(NAMES.map((name) => rowsOf(name).length)).toEqual(NAMES.map((name) => (name === named ? 0 : 1)));
});
