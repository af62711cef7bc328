import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { Hono } from 'hono';
import { WebSocketServer } from 'ws';
import { isForeign } from '../server.ts';
import type { Store } from '../store.ts';
import type { Row } from '../values.ts';
import { serveBeacon } from './beacon-socket.ts';
import { BUILT_IN_TASKS } from './built-in-tasks.ts';
import { dispatchRoutes } from './dispatch.ts';
import { createEvents } from './events.ts';
import { createOperations } from './operations.ts';
import { createSchedules } from './schedules.ts';
import { createSignIn } from './sign-in.ts';
import { createWorkQueue, type WorkQueue } from './work-queue.ts';

export interface Hub {
  queue: WorkQueue;
  routes: Hono;
  upgrade: (request: IncomingMessage, socket: Duplex, head: Buffer) => void;
  expireSessions: () => void;
  restart: () => void;
}

export function createHub(store: Store, users: Record<string, string> | undefined): Hub {
  const events = createEvents();
  const queue = createWorkQueue(events.work);
  const signIn = createSignIn(users);
  const operations = createOperations(store, queue, events.runStopped);
  const schedules = createSchedules(operations.tick);
  const sockets = new WebSocketServer({ noServer: true, maxPayload: 256 * 1024 * 1024 });

  const routes = new Hono();
  routes
    .get('/status', (c) =>
      c.json({
        Status: 'Running',
        ScheduleEntries: schedules.count(),
        ScheduleRunning: false,
        AuthEnabled: Boolean(users),
        AuthMode: users ? 'authenticated' : 'promiscuous',
        SupportsUserManagement: Boolean(users),
      }),
    )
    .route('/', signIn.routes)
    .get('/TaskType', (c) => c.json(taskTypes(queue)))
    .route('/', dispatchRoutes(queue))
    .route('/', events.routes)
    .route('/', operations.routes)
    .route('/', schedules.routes);

  return {
    queue,
    routes,
    upgrade(request, socket, head) {
      // A real hub asks for no session here, even when sign-in is required.
      if (isForeign(request)) socket.destroy();
      else sockets.handleUpgrade(request, socket, head, (opened) => serveBeacon(queue, opened));
    },
    expireSessions: signIn.expire,
    restart() {
      events.restart();
      operations.restart();
      schedules.clear();
      signIn.expire();
      for (const socket of sockets.clients) socket.terminate();
    },
  };
}

// As on a real hub, `start` and `end` are not listed.
function taskTypes(queue: WorkQueue): Row[] {
  const onBeacons = [...queue.catalogue].map(([Hash, { Capability, Action, SettingsSchema }]) => {
    return { Hash, Capability, Action, SettingsInputs: SettingsSchema };
  });
  return [...[...BUILT_IN_TASKS.keys()].map((Hash) => ({ Hash })), ...onBeacons];
}
