import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { repository } from '../sources/repository.ts';
import { sandboxMesh } from '../support/mesh.ts';
import { shopOn } from '../support/shop.ts';
import { faultyLink, namespace, patiently, type Namespace } from './cluster.ts';
import { deploy, startReplica, type Replica } from './release.ts';

const NIGHTLY = { schedule: '0 2 * * *' };

const leasePath = ({ name }: Namespace) => `/apis/coordination.k8s.io/v1/namespaces/${name}/leases/meshops`;
const leading = (replica: Replica, is = true) => patiently(async () => expect(await replica.leads()).toBe(is));

async function pair(space: Namespace, leaderPort?: number) {
  const leader = await startReplica(space, leaderPort);
  await leading(leader);
  const standby = await startReplica(space);
  await patiently(async () => expect(await standby.probe('/readyz')).toBe(200));
  expect([await standby.leads(), await standby.probe('/healthz')]).toEqual([false, 200]);
  return { leader, standby };
}

test('when the leader is killed in the middle of a write, the standby takes over and leaves no duplicate', async () => {
  const [space, mesh] = [await namespace(), await sandboxMesh()];
  const shop = shopOn(mesh);
  await deploy(space, { interval: '2s', leaseDuration: '30s' });
  const { leader, standby } = await pair(space);

  // The hub makes the schedule, and the leader dies before it hears so.
  mesh.intercept = async ({ method, path }, serve) => {
    const reply = await serve();
    if (method === 'POST' && path.startsWith('/Schedule')) leader.signal('SIGKILL');
    return reply;
  };
  await space.apply(shop.yaml([shop.operation('a', NIGHTLY), shop.operation('b', NIGHTLY)]));
  await leader.ended;
  expect(await shop.schedules()).not.toEqual([]);

  await leading(standby);
  await space.reaches('Operation/a', 'InSync');
  await space.reaches('Operation/b', 'InSync');
  expect(await shop.graphs()).toEqual(['operation.a', 'operation.b']);
  expect(await shop.schedules()).toEqual(['operation.a 0 2 * * *', 'operation.b 0 2 * * *']);
  expect((await shop.configRows()).map(({ Hash }) => Hash)).toEqual(['a', 'b']);
});

test('a leader that cannot renew stops in mid-pass before the standby starts, and can lead again', async () => {
  const [space, mesh, link] = [await namespace(), await sandboxMesh(), await faultyLink()];
  const shop = shopOn(mesh);
  await deploy(space, { interval: '2s', leaseDuration: '30s' });
  const { leader, standby } = await pair(space, link.port);
  await space.apply(shop.yaml([]));
  await space.reaches(`Project/${shop.name}`, 'InSync');

  // The graph's reply comes only after the Lease is lost. A pass that went on would then make the schedule.
  let cutOff = false;
  mesh.intercept = async ({ method, path }, serve) => {
    if (!cutOff && method === 'POST' && path === '/Operation') {
      cutOff = true;
      link.set('hang');
      await leading(leader, false);
    }
    return serve();
  };
  await space.create(shop.operation('a', NIGHTLY));
  await leading(standby);
  await space.reaches('Operation/a', 'InSync');
  expect(await shop.schedules()).toEqual(['operation.a 0 2 * * *']);
  expect(leader.output.stderr).not.toMatch(/created (graph|schedule)/);
  expect(timeOf(leader, 'no longer leading')).toBeLessThan(timeOf(standby, 'leading'));
  expect(await leader.get('/metrics')).not.toContain('meshops_mesh_reachable{');

  link.set(undefined);
  await standby.stop();
  await leading(leader);
  await space.patch('Operation/a', { spec: { schedule: '0 3 * * *' } });
  await space.reaches('Operation/a', 'InSync');
  expect(await shop.schedules()).toEqual(['operation.a 0 3 * * *']);
});

function timeOf({ output }: Replica, message: string) {
  const line = output.stderr.split('\n').findLast((one) => one.includes(`"msg":"${message}"`));
  return Date.parse(z.object({ time: z.string() }).parse(JSON.parse(String(line))).time);
}

test('a leader that finds the Lease taken sends the mesh nothing more', async () => {
  const [space, mesh] = [await namespace(), await sandboxMesh()];
  const shop = shopOn(mesh);
  await deploy(space, { interval: '1s', leaseDuration: '30s' });
  const leader = await startReplica(space);
  await space.apply(shop.yaml([shop.operation('a', NIGHTLY)]));
  await space.reaches('Operation/a', 'InSync');

  await space.call('PATCH', leasePath(space), { spec: { holderIdentity: 'another', leaseDurationSeconds: 3600 } });
  await patiently(() => expect(leader.output.stderr).toContain('no longer leading'));
  await sleep(1000);
  mesh.sandbox.restartHub();
  const before = mesh.requests.length;
  await sleep(3000);
  expect(mesh.requests.slice(before)).toEqual([]);
  expect(await leader.probe('/healthz')).toBe(200);
});

test('with a git source, a standby passes a webhook on, and a leader that is stopped frees the Lease', async () => {
  const [space, mesh, git] = [await namespace(), await sandboxMesh(), repository()];
  const shop = shopOn(mesh);
  git.commit({ 'all.yaml': shop.yaml([shop.operation('a')]) });
  await space.call('POST', `${space.core}/secrets`, { metadata: { name: 'hook' }, stringData: { secret: 'shared' } });
  const source = { type: 'git', git: { url: git.url, ref: 'main' } };
  await deploy(space, { source, interval: '1h', leaseDuration: '30s', webhook: { secret: 'hook' } });
  const { leader, standby } = await pair(space);
  await patiently(async () => expect(await shop.graphs()).toEqual(['operation.a']));

  git.commit({ 'all.yaml': shop.yaml([shop.operation('a'), shop.operation('b')]) });
  const headers = { 'x-gitlab-token': 'shared', 'x-gitlab-event': 'Push Hook' };
  expect((await fetch(`${standby.url}/webhook`, { method: 'POST', headers, body: '{}' })).status).toBe(202);
  await patiently(async () => expect(await shop.graphs()).toEqual(['operation.a', 'operation.b']));
  expect(standby.output.stderr).not.toContain('created');

  expect((await standby.stop()).code).toBe(0);
  expect((await leader.stop()).code).toBe(0);
  expect(await space.call('GET', leasePath(space))).toMatchObject({ spec: { holderIdentity: '' } });
});
