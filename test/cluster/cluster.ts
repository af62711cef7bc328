import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { expect, inject, onTestFinished, vi } from 'vitest';
import { z } from 'zod';
import { connectCluster, type ApiCall } from '../../controller/kubernetes/api.ts';
import { readyOf } from '../../controller/kubernetes/conditions.ts';
import { collectionPath } from '../../controller/kubernetes/names.ts';
import { stored } from '../../controller/kubernetes/resources.ts';
import { Row, unique } from '../contract/mesh.ts';
import { scratch } from '../sources/scratch.ts';
import type { Doc } from '../support/manifests.ts';
import { kubeconfigText, run, type ClusterAccess } from './tools.ts';

export const patiently = <T>(check: () => Promise<T> | T) => vi.waitFor(check, { timeout: 180_000, interval: 250 });

export function kubeconfig(namespace: string, changes: Partial<ClusterAccess> = {}) {
  return join(scratch({ config: kubeconfigText({ ...inject('cluster'), ...changes }, namespace) }), 'config');
}

function apiFor(file: string) {
  const config = new KubeConfig();
  config.loadFromFile(file);
  return connectCluster(undefined, config);
}

/** A new namespace, as its administrator sees it. */
export async function namespace() {
  const name = unique('test-');
  // Caches and settings stay out of the home of whoever runs the tests.
  const env = { KUBECONFIG: kubeconfig(name), HOME: dirname(inject('cluster').caFile) };
  const api = apiFor(env.KUBECONFIG);
  const call = (method: ApiCall['method'], path: string, body?: unknown) =>
    api.json({ method, path, body, signal: new AbortController().signal, timeoutMs: 120_000 }, Row);
  await call('POST', '/api/v1/namespaces', { metadata: { name } });

  const pathOf = (id: string) => id.replace(/^\w+/, (kind) => collectionPath(name, kind));
  const get = async (id: string) => stored.parse(await call('GET', pathOf(id)));
  const core = `/api/v1/namespaces/${name}`;
  return {
    ...{ name, env, call, get, core },
    kubectl: (...args: string[]) => run('kubectl', args, env),
    apply: (yaml: string, ...flags: string[]) => run('kubectl', ['apply', '-f', '-', ...flags], env, yaml),
    async create(...docs: Doc[]) {
      for (const one of docs) await call('POST', pathOf(one.kind), one);
    },
    patch: (id: string, change: Row) => call('PATCH', pathOf(id), change),
    /** Waits until the Ready condition of the present generation has this reason, and gives its message. */
    reaches: (id: string, reason: string) =>
      patiently(async () => {
        const { metadata, status } = await get(id);
        expect(readyOf(status), JSON.stringify(status)).toMatchObject({
          reason,
          observedGeneration: metadata.generation,
        });
        return readyOf(status)?.message;
      }),
    async events() {
      const about = z.object({ kind: z.string(), name: z.string() });
      const event = z.object({ involvedObject: about, type: z.string(), reason: z.string(), message: z.string() });
      const { items } = z.object({ items: z.array(event) }).parse(await call('GET', `${core}/events`));
      return items.map(({ involvedObject: of, ...one }) => ({ id: `${of.kind}/${of.name}`, ...one }));
    },
  };
}

export type Namespace = Awaited<ReturnType<typeof namespace>>;

/** A way to the API server that can fail: by hanging up, or by swallowing all that is sent. */
export async function faultyLink() {
  const sockets = new Set<Socket>();
  let fault: 'refuse' | 'hang' | undefined;
  const server = createServer((client) => {
    sockets.add(client.on('error', () => undefined));
    if (fault === 'refuse') client.destroy();
    if (!fault) pipeline(client, connect(inject('cluster').port, '127.0.0.1'), client, () => client.destroy());
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  function set(next: typeof fault) {
    fault = next;
    for (const socket of sockets) {
      if (next === 'hang') socket.unpipe().pause();
      else socket.destroy();
    }
  }
  onTestFinished(() => {
    set('refuse');
    server.close();
  });
  return { port: (server.address() as AddressInfo).port, set };
}
