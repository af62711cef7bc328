import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Hono } from 'hono';
import type { BuiltInBeacon } from './built-in-beacon.ts';
import { createDatabeacon } from './databeacon/databeacon.ts';
import { createHub } from './hub/hub.ts';
import { CONFIGS_BEACON, createConfigTables } from './mapper/config-tables.ts';
import { createMapper } from './mapper/mapper.ts';
import { savedMappingRoutes } from './mapper/saved-mappings.ts';
import { listen, type Intercept } from './server.ts';
import { openStore } from './store.ts';

export { runSeed } from './seed.ts';
export type { SandboxRequest } from './server.ts';

export const DATABEACONS = [CONFIGS_BEACON, 'source-beacon', 'lake-databeacon'];

export interface SandboxOptions {
  /** On loopback only. By default a free one. */
  port?: number;
  /**
   * Graphs, connections, enabled endpoints and saved mappings survive here; schedules do not. By default a temporary
   * directory, removed on close.
   */
  dataDir?: string;
  databeacons?: string[];
  mapper?: string;
  /** Name to password. When set, sign-in is required. */
  users?: Record<string, string>;
  /** The bearer token for writes under /mapper. */
  mapperToken?: string;
  /**
   * Sees each HTTP request first. It may answer in the mesh's place, or call `serve` and return, alter or withhold
   * the reply. If it rejects, the connection is cut.
   */
  intercept?: Intercept;
}

export interface Sandbox {
  url: string;
  mapperUrl: string;
  beaconUrl(name: string): string;
  dataDir: string;
  stopBeacon(name: string): void;
  startBeacon(name: string): void;
  /** Schedules and sessions are lost, and outside beacons are cut off. Graphs, runs and built-in beacons stay. */
  restartHub(): void;
  expireSessions(): void;
  close(): Promise<void>;
}

export async function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const { databeacons = DATABEACONS, mapper = 'retold-data-mapper' } = options;
  const dataDir = resolve(options.dataDir ?? mkdtempSync(join(tmpdir(), 'meshops-sandbox-')));
  mkdirSync(dataDir, { recursive: true });
  const store = openStore(dataDir);
  const hub = createHub(store, options.users);
  const beacons = new Map<string, BuiltInBeacon>();
  const app = new Hono();

  for (const name of new Set(databeacons)) {
    const databeacon = createDatabeacon(hub.queue, store, name);
    beacons.set(name, databeacon);
    app.route(beaconPath(name), databeacon.routes);
  }
  beacons.set(mapper, createMapper(hub.queue, mapper));
  app.route('/mapper', savedMappingRoutes(store, options.mapperToken));
  app.route('/', hub.routes);

  function beacon(name: string): BuiltInBeacon {
    const found = beacons.get(name);
    if (!found) throw new Error(`The sandbox has no beacon named ${name}.`);
    return found;
  }

  function release(): void {
    hub.restart();
    for (const each of beacons.values()) each.stop();
    store.close();
    if (options.dataDir === undefined) rmSync(dataDir, { recursive: true, force: true });
  }

  try {
    for (const each of beacons.values()) each.start();
    if (beacons.has(CONFIGS_BEACON)) await createConfigTables(hub.queue);
    const { server, url } = await listen(app, options.port ?? 0, options.intercept ?? ((_request, serve) => serve()));
    server.on('upgrade', hub.upgrade);
    let closed: Promise<void> | undefined;
    return {
      url,
      mapperUrl: url,
      beaconUrl: (name) => url + beaconPath(name),
      dataDir,
      stopBeacon: (name) => beacon(name).stop(),
      startBeacon: (name) => beacon(name).start(),
      restartHub: hub.restart,
      expireSessions: hub.expireSessions,
      close: () =>
        (closed ??= new Promise((done) => {
          server.close(() => done()).closeAllConnections();
          release();
        })),
    };
  } catch (error) {
    release();
    throw error;
  }
}

// Hex, because a name may hold characters that mean something in a URL or a route.
const beaconPath = (name: string): string =>
  `/beacons/${name.replace(/[^\w-]/gu, (character) => `~${Buffer.from(character).toString('hex')}`)}`;
