import { expect, it } from 'vitest';
import { eventually } from '../support/mesh.ts';
import { KEY, methodOf, PAIRS, syncing } from './harness.ts';

const FILLED = {
  shop: `${PAIRS.shop} INSERT INTO a (k, v) VALUES ('a', 'new'), ('b', 'new'), ('c', 'new')`,
  lake: `${PAIRS.lake} INSERT INTO b (k, v) VALUES ('a', 'old'), ('b', 'old')`,
};
const SYNCED = ['a', 'b', 'c'].map((key) => [key, 'new']);
const ONE_BY_ONE = { batchSize: 1, concurrency: 1 };

it('waits out a beacon that restarts, and counts the writes of both attempts', async () => {
  const { mesh, sync, pairs } = await syncing(FILLED);
  let updates = 0;
  mesh.intercept = (request, serve) => {
    if (methodOf(request) !== 'PUT' || ++updates !== 2) return serve();
    mesh.sandbox.stopBeacon('lake-databeacon');
    return serve().finally(() => mesh.sandbox.startBeacon('lake-databeacon'));
  };
  expect(await sync(ONE_BY_ONE)).toMatchObject({
    ...{ status: 'Complete', read: 3, inserted: 1, updated: 2, unchanged: 0 },
    retries: [expect.stringContaining('the beacon left meanwhile')],
  });
  expect(pairs()).toEqual(SYNCED);
});

it('does not try again after an insert that is in doubt, though its cause is transient', async () => {
  const { mesh, sync, pairs } = await syncing(FILLED);
  mesh.intercept = async (request, serve) => {
    const reply = await serve();
    return methodOf(request) === 'POST' ? new Response('restarting', { status: 503 }) : reply;
  };
  const { reason, retries } = await sync(ONE_BY_ONE);
  expect([reason, retries]).toEqual([expect.stringContaining('They were not sent again'), undefined]);
  expect(pairs()).toEqual(SYNCED);
});

it('does not try bad data again', async () => {
  const { sync } = await syncing(FILLED);
  const { status, retries } = await sync({ fields: [KEY, { source: 'v', type: 'integer' }] });
  expect([status, retries]).toEqual(['Failed', undefined]);
});

it('ends its pause when the worker is stopped', async () => {
  const { mesh, sync, worker } = await syncing(FILLED);
  mesh.intercept = (request, serve) =>
    methodOf(request) === 'PUT' ? Promise.resolve(new Response('restarting', { status: 503 })) : serve();
  void sync({ ...ONE_BY_ONE, retries: 10 }).catch(() => undefined);
  await eventually(() => expect(mesh.requests.some((request) => methodOf(request) === 'PUT')).toBe(true));
  await worker.stop();
  expect(mesh.requests.filter((request) => methodOf(request) === 'PUT')).toHaveLength(1);
});
