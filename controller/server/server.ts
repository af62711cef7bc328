import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { Registry } from 'prom-client';
import type { ControllerStatus } from '../reconcile/controller.ts';
import { isSignedPush } from './push-webhook.ts';

/** The most that GitHub sends. */
const MAX_WEBHOOK_BYTES = 25 * 2 ** 20;
const LOOPBACK = /^(localhost|127(\.\d+){3}|::1|\[::1\])$/;

export interface ServerSettings {
  host: string;
  port: number;
  registry: Registry;
  status: () => ControllerStatus;
  wake: () => void;
  webhookSecret: string | undefined;
}

export async function serve(settings: ServerSettings): Promise<{ url: string; close: () => void }> {
  const { host, port, registry, status, wake, webhookSecret } = settings;
  const app = new Hono()
    .get('/healthz', (c) => c.text('ok\n'))
    .get('/readyz', (c) => (status().ready ? c.text('ok\n') : c.text('not ready\n', 503)))
    .get('/metrics', async (c) => c.body(await registry.metrics(), 200, { 'content-type': registry.contentType }));

  // It names resources and files, so it is for this machine alone, and not for a page that has borrowed its address.
  if (LOOPBACK.test(host)) {
    app.get('/status', (c) => (LOOPBACK.test(new URL(c.req.url).hostname) ? c.json(status()) : c.notFound()));
  }
  if (webhookSecret) {
    app.post('/webhook', bodyLimit({ maxSize: MAX_WEBHOOK_BYTES }), async (c) => {
      const verdict = isSignedPush(c.req.raw.headers, new Uint8Array(await c.req.arrayBuffer()), webhookSecret);
      if (verdict === 'push') wake();
      return c.text(`${verdict}\n`, verdict === 'bad-signature' ? 401 : 202);
    });
  }

  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => void listener(request, response)).listen(port, host);
  await once(server, 'listening');
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
