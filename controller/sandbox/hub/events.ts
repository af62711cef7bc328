import { randomUUID } from 'node:crypto';
import { Hono } from 'hono';
import { isoNow } from '../clock.ts';
import type { Row } from '../values.ts';
import type { Run } from './engine.ts';

const KEPT_QUEUE_EVENTS = 5000;
// A real hub keeps them all, on disk.
const KEPT_TIMELINE_EVENTS = 50_000;
const TIMELINE_PAGE = 10_000;

/** The hub's two logs: of its queue, in memory, and its timeline, which outlives a restart. */
export interface Events {
  routes: Hono;
  work: (topic: 'enqueued' | 'completed' | 'failed', workItemHash: string) => void;
  /** A real hub also records each pause, each task and each event of its queue. */
  runStopped: (run: Run) => void;
  restart: () => void;
}

export function createEvents(): Events {
  const queue: (Row & { EventGUID: string })[] = [];
  const timeline: (Row & { At: string })[] = [];

  const routes = new Hono();
  routes
    .get('/Queue/Events', (c) => {
      const since = c.req.query('since') ?? '';
      const start = queue.findLastIndex(({ EventGUID }) => EventGUID === since) + 1;
      if (since && !start) return c.json({ Reason: 'history-too-old' }, 410);
      const Events = queue.slice(start, start + Number(c.req.query('limit') ?? 500));
      return c.json({ Events, Cursor: Events.at(-1)?.EventGUID ?? since, More: start + Events.length < queue.length });
    })
    .get('/Timeline', (c) => {
      const From = timeOf(c.req.query('from') ?? 'now-300s');
      const To = timeOf(c.req.query('to') ?? 'now');
      if (From > To) return c.json({ Error: '"from" must be <= "to"' }, 400);
      const found = timeline.filter(({ At }) => At >= From && At < To);
      return c.json({ From, To, Past: found.slice(0, TIMELINE_PAGE), More: found.length > TIMELINE_PAGE });
    });

  return {
    routes,
    work(topic, WorkItemHash) {
      queue.push({ Topic: `queue.${topic}`, Payload: { WorkItemHash }, EventGUID: randomUUID(), EmittedAt: isoNow() });
      if (queue.length > KEPT_QUEUE_EVENTS) queue.shift();
    },
    runStopped({ Hash: RunHash, OperationHash, Status, StopTime, ElapsedMs: DurationMs }) {
      const At = StopTime ?? isoNow();
      timeline.push({ At, EventType: 'Execution.ExecutionComplete', RunHash, OperationHash, Status, DurationMs });
      if (timeline.length > KEPT_TIMELINE_EVENTS) timeline.shift();
    },
    restart() {
      queue.length = 0;
    },
  };
}

/** Of `now`, such as `now-30s`, or a date. */
function timeOf(text: string): string {
  const relative = /^now(?:-(\d+)s)?$/.exec(text);
  return new Date(relative ? Date.now() - Number(relative[1] ?? 0) * 1000 : text).toISOString();
}
