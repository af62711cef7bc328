import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { Registry } from 'prom-client';
import { isRecord } from '../support/collections.ts';
import { pageRoutes, type PageSettings } from './page.ts';
import { isSignedPush } from './push-webhook.ts';

/** The most that GitHub sends. */
const MAX_WEBHOOK_BYTES = 25 * 2 ** 20;
/** Beside the controller's own, so that both can run on one machine. */
const DEV_PAGE_PORT = 9465;

export interface ServerSettings extends PageSettings {
  port: number;
  registry: Registry;
  wake: () => void;
  webhookSecret: string | undefined;
}

export interface Listening {
  url: string;
  close: () => void;
}

export async function serve(settings: ServerSettings): Promise<Listening> {
  const { host, port, registry, status, wake, webhookSecret } = settings;
  const app = pageRoutes(settings)
    .get('/healthz', (c) => c.text('ok\n'))
    .get('/readyz', (c) => (status().ready ? c.text('ok\n') : c.text('not ready\n', 503)))
    .get('/metrics', async (c) => c.body(await registry.metrics(), 200, { 'content-type': registry.contentType }));

  if (webhookSecret) {
    app.post('/webhook', bodyLimit({ maxSize: MAX_WEBHOOK_BYTES }), async (c) => {
      const verdict = isSignedPush(c.req.raw.headers, new Uint8Array(await c.req.arrayBuffer()), webhookSecret);
      if (verdict === 'push') wake();
      return c.text(`${verdict}\n`, verdict === 'bad-signature' ? 401 : 202);
    });
  }
  return listen(app, host, port);
}

/** The page alone, on loopback. Its port is the same at each start where it can be, so that an open tab comes back. */
export async function servePage(settings: Omit<PageSettings, 'host'>, port?: number): Promise<Listening> {
  const host = '127.0.0.1';
  const app = pageRoutes({ ...settings, host });
  try {
    return await listen(app, host, port ?? DEV_PAGE_PORT);
  } catch (error) {
    if (!isRecord(error) || error.code !== 'EADDRINUSE') throw error;
    if (port === undefined) return listen(app, host, 0);
    throw new Error(`--page-port ${port} is in use. Stop what listens there, or give another port`, { cause: error });
  }
}

export async function listen(app: Pick<Hono, 'fetch'>, host: string, port: number): Promise<Listening> {
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => void listener(request, response)).listen(port, host);
  await once(server, 'listening');
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
