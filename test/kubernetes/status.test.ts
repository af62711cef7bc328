import { expect, test } from 'vitest';
import { conditionOf, nextStatus, readyOf } from '../../controller/kubernetes/conditions.ts';
import { transitionNotes } from '../../controller/kubernetes/events.ts';
import { Observations } from '../../controller/kubernetes/observations.ts';
import { idOf, manifestOf, stored, type Stored } from '../../controller/kubernetes/resources.ts';
import { projectLoader } from '../../controller/manifests/load.ts';
import type { ResourceStatus } from '../../controller/daemon/status.ts';
import { doc } from '../support/manifests.ts';

function resource(kind: string, name: string, spec = {}, generation = 1): Stored {
  const metadata = { name, uid: name, resourceVersion: '1', generation, creationTimestamp: '' };
  return stored.parse({ ...doc(kind, name, spec), metadata });
}

const project = resource('Project', 'shop');
const meshes = ['eu', 'us'].map((name) => resource('Mesh', name, { url: `http://${name}` }));
const lake = (generation = 1) => resource('Connection', 'lake', { beacon: `lake-${generation}` }, generation);

function controller() {
  const observations = new Observations();
  return {
    read: (id: string, ...resources: Stored[]) => {
      const files = resources.map((one) => ({ path: idOf(one), bytes: Buffer.from(JSON.stringify(manifestOf(one))) }));
      observations.read(id, resources);
      observations.loaded(projectLoader({ perResource: true })({ id, files }));
    },
    pass: (mesh: string, revision: string, ...others: ResourceStatus[]) => {
      const resources = [{ resource: 'Connection/lake', state: 'in-sync' } as const, ...others];
      observations.passed({ mesh, url: '', revision, resources });
    },
    status: (of: Stored, now = new Date(0)) => nextStatus(of, observations.about(idOf(of)), now),
  };
}

test('a pass over an old spec never makes the new one Ready', () => {
  const { read, pass, status } = controller();
  read('r1', project, ...meshes, lake());
  for (const mesh of ['eu', 'us']) pass(mesh, 'r1');
  const ready = status(lake());
  expect(readyOf(ready)?.status).toBe('True');

  read('r2', project, ...meshes, lake(2));
  pass('eu', 'r2');
  expect(status({ ...lake(2), status: ready })).toMatchObject({
    synced: '1/2',
    conditions: [{ status: 'Unknown', reason: 'Pending', observedGeneration: 2 }],
  });
});

test('a change to another resource, or a new leader, rewrites no status and makes no Event', () => {
  const [first, second] = [controller(), controller()];
  first.read('r1', project, ...meshes, lake());
  for (const mesh of ['eu', 'us']) first.pass(mesh, 'r1');
  const before = first.status(lake());

  for (const one of [first, second]) {
    one.read('r2', project, ...meshes, lake(), resource('Connection', 'other', { beacon: 'b' }));
    const after = one.status({ ...lake(), status: before }, new Date());
    expect(after).toEqual(before);
    expect(transitionNotes(before, after)).toEqual([]);
  }
});

test("controllers that split a fleet keep each other's results", () => {
  const [eu, us] = [controller(), controller()];
  for (const one of [eu, us]) one.read('r1', project, ...meshes, lake());
  eu.pass('eu', 'r1');
  us.pass('us', 'r1');
  const both = us.status({ ...lake(), status: eu.status(lake()) });
  expect(both).toMatchObject({ synced: '2/2', conditions: [{ status: 'True' }] });
  expect(eu.status({ ...lake(), status: both })).toEqual(both);
});

test('the Project tells of a held removal, with the token that approves it', () => {
  const { read, pass, status } = controller();
  read('r1', project, ...meshes, lake());
  pass('eu', 'r1', { resource: 'Batch/gone', state: 'held', reason: 'To go ahead, add prune-0123456789ab' });
  const ready = readyOf(status(project));
  expect(ready).toMatchObject({ status: 'False', reason: 'Held' });
  expect(ready?.message).toMatch(/^on eu \(and 1 more\): Batch\/gone: .* add prune-0123456789ab to/);
});

test('a message is of bounded length', () => {
  const { read, status } = controller();
  const wordy = resource('Connection', 'lake', { beacon: 'b', ['x'.repeat(5000)]: 1 });
  read('r1', project, ...meshes, wordy);
  expect(readyOf(status(wordy))?.message).toMatch(/^.{599}…$/);
});

test('under an invalid Project, a changed resource says why it waits, and an unchanged one stays Ready', () => {
  const { read, pass, status } = controller();
  read('r1', project, ...meshes, lake());
  pass('eu', 'r1');
  const broken = resource('Project', 'shop', { drift: 'no' }, 2);
  read('r2', broken, ...meshes, lake(2));
  const reasons = [broken, lake(2), ...meshes].map((one) => readyOf(status(one))?.reason);
  expect(reasons).toEqual(['Invalid', 'ProjectInvalid', 'InSync', 'Pending']);
});

test('Fresh is False while any mesh is stale, with an Event each way, and leaves Ready alone', () => {
  const { read, pass, status } = controller();
  read('r1', project, ...meshes, lake());
  const judge = (before: Stored, ...states: ('fresh' | 'stale' | 'unknown')[]) => {
    for (const [n, state] of states.entries()) {
      const runs = { lastSuccessAt: '2027-01-01T03:00:00.000Z', freshness: { state, limit: '1h' } };
      pass(n ? 'us' : 'eu', 'r1', { resource: 'Connection/lake', state: 'in-sync', ...runs });
    }
    return { ...before, status: status(before) };
  };
  const fresh = judge(lake(), 'fresh', 'fresh');
  const stale = judge(fresh, 'unknown', 'stale');
  expect(conditionOf(fresh.status, 'Fresh')?.status).toBe('True');
  expect(conditionOf(judge(fresh, 'fresh', 'unknown').status, 'Fresh')?.status).toBe('Unknown');
  expect(readyOf(stale.status)?.status).toBe('True');
  expect(transitionNotes(fresh.status, stale.status)).toEqual([
    {
      type: 'Warning',
      reason: 'Stale',
      message: 'on us: it last succeeded at 2027-01-01 03:00:00 UTC, and its limit is 1h',
    },
  ]);
  expect(transitionNotes(stale.status, judge(stale, 'fresh', 'fresh').status)).toMatchObject([{ reason: 'Fresh' }]);
});
