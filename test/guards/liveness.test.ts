import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { Rows, type Row } from '../contract/mesh.ts';
import { eventually } from '../support/mesh.ts';
import { startWorker } from '../worker/harness.ts';
import { darkProxy } from './dark-proxy.ts';
import { guarded, holdNext, mirror, MIRRORED, schedule, STALE } from './harness.ts';

beforeEach(() => {
  vi.useFakeTimers({ toFake: ['Date', 'setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
});

/** Lets the heartbeats of so many seconds go by, and the answers to them arrive. */
async function pass(seconds: number) {
  for (let passed = 0; passed < seconds; passed += 5) {
    vi.advanceTimersByTime(5000);
    await sleep(30);
  }
}

const joins = ({ events }: ReturnType<typeof startWorker>) => events.filter(({ type }) => type === 'joined').length;

/** The worker reaches the hub through a proxy. */
async function behindProxy() {
  const world = await guarded();
  await world.project.apply([mirror({ schedule })]);
  await world.killWorker();
  const proxy = await darkProxy(world.mesh.url);
  const worker = startWorker({ url: proxy.url });
  await worker.joined;
  const listed = async () => (await world.mesh.list('/Beacon')).filter(({ Name }) => Name === 'meshops-worker');
  return { ...world, proxy, worker, listed };
}

it('a worker whose socket is half open joins again, gets the work it missed, and outlasts the old socket', async () => {
  const { proxy, worker, tick, quiet, tickAndWait, lake, pairs } = await behindProxy();
  proxy.darken();
  await tick();
  await pass(25);
  await quiet();
  expect(pairs()).toEqual(MIRRORED);

  await proxy.closeDark();
  lake.insert('b (k, v)', STALE);
  await tickAndWait();
  expect([pairs(), joins(worker)]).toEqual([MIRRORED, 2]);
});

it('a run whose requests went dark does not hold up its redelivery', async () => {
  const { mesh, proxy, tick, quiet, pairs } = await behindProxy();
  const gate = holdNext(mesh);
  await tick();
  await gate.reached();
  proxy.darken();
  gate.release();
  await pass(25);
  await quiet();
  expect(pairs()).toEqual(MIRRORED);
});

it('a worker that the hub has dropped without a word joins again', async () => {
  const { mesh, listed, tickAndWait, pairs } = await behindProxy();
  await mesh.call('DELETE', `/Beacon/${String((await listed())[0]?.BeaconID)}`);
  await pass(5);
  await tickAndWait();
  expect(pairs()).toEqual(MIRRORED);
});

it('a standby leaves a live worker alone, and takes over from one that is cut off, once that has stopped', async () => {
  const { mesh, proxy, worker, tick, quiet, pairs } = await behindProxy();
  const standby = startWorker({ url: mesh.url });
  await pass(60);
  const tries = standby.events.length;
  await eventually(() => expect(standby.events.length).toBeGreaterThan(tries));
  expect([joins(worker), joins(standby)]).toEqual([1, 0]);

  proxy.darken(true);
  await tick();
  await pass(25);
  expect([worker.events[1], joins(standby)]).toEqual([
    { type: 'disconnected', reason: 'the hub stopped answering' },
    0,
  ]);
  await pass(20);
  await quiet();
  expect([pairs(), joins(standby)]).toEqual([MIRRORED, 1]);
});

it.each([
  [45, {}],
  [65, { 'Mapping/m': expect.stringContaining('"lake-databeacon" is not connected') as unknown }],
])("a databeacon that is listed, and silent for %i s by the hub's clock, gives %j", async (seconds, faults) => {
  const { mesh, project } = await guarded();
  const hubTime = Date.now() - 3_600_000;
  const heard = ({ Name }: Row) => new Date(hubTime - (Name === 'lake-databeacon' ? seconds * 1000 : 0)).toISOString();
  mesh.intercept = async ({ path }, serve) => {
    if (path !== '/Beacon') return serve();
    const beacons = Rows.parse(await (await serve()).json()).map((one) => ({ ...one, LastHeartbeat: heard(one) }));
    return Response.json(beacons, { headers: { date: new Date(hubTime).toUTCString() } });
  };
  const found = (await project.tryApply([mirror()])).faults;
  expect({ 'Mapping/m': found['Mapping/m'] }).toEqual(faults);
});

it('the hub hears the progress of a run that waited for its worker', async () => {
  const world = await guarded();
  await world.project.apply([mirror({ schedule })]);
  await world.killWorker();
  await world.tick();
  const gate = holdNext(world.mesh);
  await world.startWorker();
  await gate.reached();
  expect(await world.mesh.list('/Beacon/Work')).toMatchObject([{ Status: 'Running' }]);
  gate.release();
  await world.quiet();
  expect([await world.mesh.list('/Manifest'), world.pairs()]).toMatchObject([[{ Status: 'Complete' }], MIRRORED]);
});

it.each([
  [0, 'Complete', MIRRORED],
  [95, 'Failed', STALE],
])('with a graph that cannot take work back, one that lasts %i s is %s', async (seconds, Status, rows) => {
  const world = await guarded();
  const { mesh, project } = world;
  await project.apply([mirror({ schedule })]);
  const stored = JSON.stringify((await mesh.call('GET', `/Operation/${project.hash('Mapping/m')}`)).body);
  await mesh.call('POST', '/Operation', JSON.parse(stored.replace(',"CanHandBack":true', '')));
  await world.killWorker();
  await world.tick();
  const gate = holdNext(mesh);
  await world.startWorker();
  await gate.reached();
  await pass(seconds);
  gate.release();
  await world.quiet();
  expect([await mesh.list('/Manifest'), world.pairs()]).toMatchObject([[{ Status }], rows]);
});
