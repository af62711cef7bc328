import { createHmac } from 'node:crypto';
import { expect, it } from 'vitest';
import { gitSource } from '../../controller/sources/git.ts';
import { gitServer } from '../sources/http-server.ts';
import { isolateGit, repository } from '../sources/repository.ts';
import { meshops, startController } from '../support/cli.ts';
import { control } from '../support/controller.ts';
import { anyMesh, eventually, sandboxMesh } from '../support/mesh.ts';
import { shopOn } from '../support/shop.ts';

isolateGit();
const schedule = '0 2 * * *';

it('plan and apply take a repository, a ref and a path', async () => {
  const shop = shopOn(await anyMesh());
  const repo = repository();
  const first = repo.commit({ 'prod/all.yaml': shop.yaml([shop.mapping('one')]), 'other.yaml': 'kind: Project' });
  repo.git('tag', 'v1');
  repo.commit({ 'prod/all.yaml': shop.yaml([shop.mapping('two')]) });
  const source = ['--git', repo.url, '--path', 'prod', '--ref', 'v1'];
  expect(JSON.parse((await meshops(['plan', ...source, '-o', 'json'])).stdout)).toMatchObject({ revision: first });
  expect((await meshops(['apply', ...source])).code).toBe(0);
  expect(await shop.graphs()).toEqual(['mapping.one']);
});

it('a signed webhook wakes the loop at once, and an unsigned one is refused', async () => {
  const shop = shopOn(await anyMesh());
  const repo = repository();
  repo.commit({ 'all.yaml': shop.yaml([shop.mapping('one'), shop.mapping('two')]) });
  const controller = await startController(['--git', repo.url, '--interval', '1h'], {
    env: { MESHOPS_WEBHOOK_SECRET: 'hook' },
  });
  await eventually(async () => expect(await controller.get('/readyz')).toBe('ok\n'));
  repo.commit({ 'all.yaml': shop.yaml([shop.mapping('one')]) });
  const push = async (secret: string) => {
    const signature = `sha256=${createHmac('sha256', secret).update('{}').digest('hex')}`;
    const headers = { 'x-github-event': 'push', 'x-hub-signature-256': signature };
    return (await fetch(`${controller.url}/webhook`, { method: 'POST', body: '{}', headers })).status;
  };
  expect([await push('guess'), await push('hook')]).toEqual([401, 202]);
  await eventually(async () => expect(await shop.graphs()).toEqual(['mapping.one']));
});

it('an outage causes no write and shows as a source that is not ready, and a force-push is followed', async () => {
  const mesh = await sandboxMesh();
  const shop = shopOn(mesh);
  const repo = repository();
  const head = repo.commit({ 'all.yaml': shop.yaml(['one', 'two', 'three'].map((name) => shop.mapping(name))) });
  const server = await gitServer(repo.url);
  const controller = control(gitSource({ url: server.url }));
  await controller.passes(1);

  const writes = await mesh.writesDuring(async () => {
    server.failing = /./;
    await eventually(() => expect(controller.source()).toMatchObject({ state: 'unreadable', enforcedRevision: head }));
    await controller.passes(3);
  });
  expect(writes).toEqual([]);
  const amended = repo.commit({ 'all.yaml': shop.yaml(['one', 'two'].map((name) => shop.mapping(name))) }, '--amend');
  server.failing = undefined;
  await eventually(() => expect(controller.mesh()?.appliedRevision).toBe(amended));
  expect(await shop.graphs()).toHaveLength(2);
});

it('a bad commit leaves the last good one enforced, also across a restart, and shows in status and metrics', async () => {
  const mesh = await sandboxMesh();
  const shop = shopOn(mesh);
  const repo = repository();
  const good = repo.commit({ 'all.yaml': shop.yaml([shop.mapping('one', { schedule })]) });
  await meshops(['apply', '--git', repo.url]);
  repo.commit({ 'all.yaml': shop.yaml([shop.mapping('one'), shop.mapping('never-applied')]) });
  const bad = repo.commit({ 'all.yaml': shop.yaml([shop.mapping('one', { shedule: schedule })]) });
  mesh.sandbox.restartHub();

  const controller = await startController(['--git', repo.url]);
  await eventually(async () => expect(await shop.schedules()).toEqual([`mapping.one ${schedule}`]));
  expect(await shop.graphs()).toEqual(['mapping.one']);
  expect(await controller.get('/metrics')).toContain(`meshops_source_info{revision="${bad}",enforced="${good}"} 1`);
  expect(await controller.get('/metrics')).toContain('meshops_source_ready 0');
  const { code, stdout } = await meshops(['status', '--git', repo.url]);
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /is invalid, so the last good one stands.*\n.*Did you mean "schedule"[^]*Mapping\/one +in-sync/,
  );
});

it('a write that fails is retried with no new commit, and the applied revision waits for it', async () => {
  const mesh = await sandboxMesh();
  const shop = shopOn(mesh);
  const repo = repository();
  const first = repo.commit({ 'all.yaml': shop.yaml([]) });
  const controller = control(gitSource({ url: repo.url }));
  await controller.passes(1);
  mesh.intercept = async ({ path }, serve) =>
    path === '/Schedule/Operation' ? new Response('', { status: 503 }) : serve();
  const second = repo.commit({ 'all.yaml': shop.yaml([shop.mapping('one', { schedule })]) });
  await eventually(() => expect(controller.resource('Mapping/one')?.state).toBe('failed'));
  expect(controller.mesh()).toMatchObject({ revision: second, appliedRevision: first });
  mesh.intercept = undefined;
  await eventually(() => expect(controller.mesh()?.appliedRevision).toBe(second));
  expect(await shop.schedules()).toHaveLength(1);
});
