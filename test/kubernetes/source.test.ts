import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { expect, onTestFinished, test } from 'vitest';
import { KINDS } from '../../controller/kinds/index.ts';
import { connectCluster } from '../../controller/kubernetes/api.ts';
import { pluralOf } from '../../controller/kubernetes/names.ts';
import { kubernetesSource } from '../../controller/kubernetes/source.ts';
import { closing, scratch, texts } from '../sources/scratch.ts';
import { meshops } from '../support/cli.ts';
import { doc } from '../support/manifests.ts';
import { eventually } from '../support/mesh.ts';

function resource(kind: string, name: string, more = {}) {
  const metadata = { name, uid: name, resourceVersion: '1', generation: 1, creationTimestamp: '2026-01-01T00:00:00Z' };
  return { ...doc(kind, name), metadata: { ...metadata, ...more } };
}

/** Lists in pages of one, and watches. It is here for the faults that a real API server cannot be made to show. */
async function apiServer(...items: ReturnType<typeof resource>[]) {
  const watches = new Map<string, ServerResponse>();
  const faults = { page: '' };
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(String(request.url), 'http://localhost');
    const [plural, page] = [String(pathname.split('/').at(-1)), Number(searchParams.get('continue'))];
    const all = items.filter(({ kind }) => pluralOf(kind) === plural);
    const metadata = { continue: page + 1 < all.length ? String(page + 1) : '' };
    if (searchParams.has('watch')) watches.set(plural, response).get(plural)?.flushHeaders();
    else if (faults.page === `${plural} ${page}`) response.writeHead(410).end('{"message":"continue is too old"}');
    else response.end(JSON.stringify({ items: all.slice(page, page + 1), metadata }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());

  const config = new KubeConfig();
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  config.loadFromClusterAndUser({ name: 'test', server: url, skipTLSVerify: true }, { name: 'test' });
  const source = closing(kubernetesSource(connectCluster('ops', config)));
  const send = (type: string, object: unknown) =>
    watches.get('batches')?.write(`${JSON.stringify({ type, object })}\n`);

  async function watching() {
    const wakes = { count: 0 };
    await source.watch?.(() => wakes.count++);
    await eventually(() => expect(watches.size).toBe(KINDS.length));
    await sleep(1000);
    wakes.count = 0;
    return wakes;
  }
  return { source, items, watches, faults, send, watching };
}

test("a revision holds every page, oldest first, less what is being deleted and other tools' annotations", async () => {
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': 'copy', 'meshops.dev/prune': 'never' };
  const { source } = await apiServer(
    resource('Batch', 'a', { annotations }),
    resource('Batch', 'going', { deletionTimestamp: '2026-01-02T00:00:00Z' }),
    resource('Batch', 'z', { creationTimestamp: '2025-01-01T00:00:00Z' }),
  );
  const files = texts(await source.read());
  expect(Object.keys(files)).toEqual(['Batch/z', 'Batch/a']);
  expect(files['Batch/a']).toContain('"annotations":{"meshops.dev/prune":"never"}');
});

test('a list that fails part of the way is an error, and not a smaller revision', async () => {
  const { source, faults } = await apiServer(resource('Batch', 'a'), resource('Batch', 'b'));
  faults.page = 'batches 1';
  await expect(source.read()).rejects.toThrow(/batches answered HTTP 410: continue is too old/);
});

test('a write to a status is no new revision, and wakes nothing', async () => {
  const { source, items, send, watching } = await apiServer(resource('Batch', 'a'));
  const [{ id }, wakes] = [await source.read(), await watching()];
  send('ADDED', items[0]);
  await eventually(() => expect(wakes.count).toBe(1));

  items[0] = resource('Batch', 'a', { resourceVersion: '2' });
  send('MODIFIED', { ...items[0], status: { synced: '1/1' } });
  await sleep(1000);
  expect([wakes.count, (await source.read()).id]).toEqual([1, id]);

  send('DELETED', items[0]);
  await eventually(() => expect(wakes.count).toBe(2));
});

test.each([
  ['expires', (watch: ServerResponse) => watch.write('{"type":"ERROR","object":{"kind":"Status","code":410}}\n')],
  ['is ended', (watch: ServerResponse) => watch.end()],
  ['is cut in mid-line', (watch: ServerResponse) => watch.write('{"type":', () => watch.destroy())],
])('a watch that %s is opened again, and wakes the loop for what it missed', async (_name, fail) => {
  const { watches, send, watching } = await apiServer();
  const wakes = await watching();
  for (const [plural, watch] of watches) if (plural === 'batches') fail(watch);
  await eventually(() => expect(wakes.count).toBe(1));
  send('ADDED', resource('Batch', 'a'));
  await eventually(() => expect(wakes.count).toBe(2));
});

test('a broken kubeconfig is reported without its contents', async () => {
  const KUBECONFIG = join(scratch({ config: 'users:\n- user: {token: very-secret\n name: [' }), 'config');
  const { code, stderr } = await meshops(['controller', '--kubernetes'], { env: { KUBECONFIG } });
  expect([code, stderr]).toEqual([1, expect.stringContaining('the kubeconfig cannot be read')]);
  expect(stderr).not.toContain('very-secret');
});

test.each([
  [['--kubernetes', '--git', 'x'], 'cannot be used with'],
  [['--namespace', 'ops'], '--namespace goes with --kubernetes or --lease'],
  [['--lease', '../x'], 'A Kubernetes name is'],
  [['--lease-duration', '500ms'], 'at least 1s'],
])('controller %j is refused', async (flags, message) => {
  const { code, stderr } = await meshops(['controller', ...flags], { cwd: scratch() });
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
});
