import { describe, expect, onTestFinished, test } from 'vitest';
import { connect } from '../../controller/mesh/client.ts';
import { readRunEvents } from '../../controller/mesh/run-events.ts';
import { listRuns, readRuns, runGraph, wasScheduled } from '../../controller/mesh/runs.ts';
import { readTimeline } from '../../controller/mesh/timeline.ts';
import { line, type Step } from './graph.ts';
import { eventually, LAKE, Row, useMesh } from './mesh.ts';

const mesh = useMesh();
const ask: Step = { hash: 'ask', type: 'beacon-databeaconaccess-listconnections', data: { AffinityKey: LAKE } };
const fail: Step = { hash: 'fail', type: 'set-value' };

function openHub() {
  const { hub, http } = connect({ url: mesh.url() });
  onTestFinished(() => http.close());
  const run = async (operation: Row) => runGraph(hub, await mesh.save(operation), () => undefined, { given: 1 });
  return { hub, run };
}

describe('the records of runs', () => {
  test("hold the graph's initial state and when each task started, and can be read several at once", async () => {
    const { hub, run } = openHub();
    const first = await run({ Graph: line(ask), InitialOperationState: { revision: 'abc' } });
    const second = await run({ Graph: line(fail) });
    expect(first.OperationState).toEqual({ revision: 'abc', given: 1 });
    const taskStart = Date.parse(first.TaskManifests?.ask?.Executions[0]?.StartTime ?? '');
    expect(taskStart).toBeGreaterThanOrEqual(Date.parse(first.StartTime ?? ''));
    expect(taskStart).toBeLessThanOrEqual(Date.parse(first.StopTime ?? ''));

    const Hashes = [first.Hash, 'run-lost-1', second.Hash];
    const found = [first, second].map(({ Hash, Status }) => ({ Hash, Status }));
    expect(await readRuns(hub, Hashes)).toMatchObject(found);
    const { body } = await mesh.call('POST', '/Manifest/Batch', { Hashes });
    expect(body).toMatchObject({ Manifests: found, NotFound: ['run-lost-1'] });
  });

  test('tell a scheduled run from one that was triggered', async () => {
    const { hub, run } = openHub();
    const triggered = await run({ Graph: line() });
    const Hash = await mesh.save({ Graph: line() });
    const added = await mesh.call('POST', '/Schedule/Operation', {
      Hash,
      ScheduleType: 'cron',
      Parameters: '* * * * * *',
    });
    await mesh.call('GET', `/Schedule/Start/${String(Row.parse(added.body).GUID)}`);
    await eventually(async () => {
      const ticks = (await listRuns(hub)).filter(({ OperationHash }) => OperationHash === Hash).slice(0, 1);
      const records = await readRuns(hub, [triggered.Hash, ...ticks.map((tick) => tick.Hash)]);
      expect(records.map(wasScheduled)).toEqual([false, true]);
    });
  });
});

test("the queue's events name the runs that have sent work since a cursor, and say when one is too old", async () => {
  const { hub, run } = openHub();
  const before = await run({ Graph: line(ask) });
  const start = await readRunEvents(hub, '');
  expect(start?.runs).toContain(before.Hash);
  const [sent, unsent] = [await run({ Graph: line(ask) }), await run({ Graph: line(fail) })];
  const since = await readRunEvents(hub, String(start?.cursor));
  expect([before, sent, unsent].map(({ Hash }) => since?.runs.includes(Hash))).toEqual([false, true, false]);
  expect(await readRunEvents(hub, 'from-before-a-restart')).toBeUndefined();
});

test('the timeline has the end of each run once, whether or not it sent work', async () => {
  const { hub, run } = openHub();
  const runs = [await run({ Graph: line(ask, { ...ask, hash: 'again' }) }), await run({ Graph: line(fail) })];
  const ours = async (from: string, to: string) =>
    (await readTimeline(hub, from, to)).runs.filter((found) => runs.some(({ Hash }) => Hash === found.Hash));
  await eventually(async () =>
    expect(await ours('now-30s', 'now')).toMatchObject(
      runs.map(({ Hash, OperationHash, Status }) => ({ Hash, OperationHash, Status })),
    ),
  );
  expect(await ours('now-30s', String(runs[0]?.StartTime))).toEqual([]);
});
