import { connect } from 'node:net';
import { Hono } from 'hono';
import { onTestFinished } from 'vitest';
import { CONFIGS_BEACON } from '../../controller/sandbox/mapper/config-tables.ts';
import { listen, type SandboxRequest } from '../../controller/sandbox/server.ts';
import { anyMesh, isWrite, sandboxMesh, type Intercept } from '../support/mesh.ts';
import { startDatabeacon } from './databeacon/databeacon.ts';

export const BEACONS = { shop: 'source-beacon', lake: 'lake-databeacon' };

/**
 * A mesh whose databeacons reach PostgreSQL and MariaDB: the real one that `MESH_URL` names, and otherwise a fresh
 * sandbox with our own. Either records its requests. Set `intercept` to stand between meshops and it.
 */
export async function databaseMesh() {
  if (process.env.MESH_URL) return relayedMesh();
  const mesh = await sandboxMesh({ databeacons: [CONFIGS_BEACON] });
  for (const name of Object.values(BEACONS)) onTestFinished(await startDatabeacon(mesh.url, name));
  return Object.assign(mesh, { beaconUrl: () => undefined });
}

async function relayedMesh() {
  const real = await anyMesh();
  const requests: SandboxRequest[] = [];
  const hook: { intercept?: Intercept } = {};
  const app = new Hono();
  app.all('*', async ({ req }) => {
    const { pathname, search } = new URL(req.url);
    const sent = { method: req.method, headers: { 'content-type': 'application/json' } };
    const reply = await fetch(real.url + pathname + search, { ...sent, body: (await req.text()) || null });
    return new Response(await reply.arrayBuffer(), { status: reply.status, headers: sent.headers });
  });
  const { server, url } = await listen(app, 0, (request, serve) => {
    requests.push(request);
    return hook.intercept ? hook.intercept(request, serve) : serve();
  });
  server.on('upgrade', ({ headers }, socket) => {
    const { hostname, port } = new URL(real.url);
    const hub = connect(Number(port), hostname);
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${String(value)}`);
    hub.write(['GET / HTTP/1.1', ...lines, '', ''].join('\r\n'));
    socket.on('error', () => hub.destroy()).pipe(hub);
    hub.on('error', () => socket.destroy()).pipe(socket);
  });
  onTestFinished(() => server.close().closeAllConnections());

  async function writesDuring(work: () => Promise<unknown>) {
    const before = requests.length;
    await work();
    return requests.slice(before).filter(isWrite);
  }
  return Object.assign(hook, real, { url, requests, writesDuring });
}
