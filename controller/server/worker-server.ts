import { Hono } from 'hono';
import { Counter, Gauge, Histogram } from 'prom-client';
import type { WorkerObserver } from '../daemon/worker-service.ts';
import type { WorkerEvent } from '../worker/worker.ts';
import { describerFor } from './mesh-series.ts';
import { listen, type Listening } from './server.ts';
import { processRegistry } from './process-metrics.ts';

const ROW_OUTCOMES = ['read', 'inserted', 'updated', 'deleted', 'unchanged', 'rejected'] as const;
const DURATION_BUCKETS = [0.1, 0.5, 2.5, 10, 60, 300, 1800, 7200];

/**
 * A worker's metrics and probes. It is ready once it knows its meshes and is on the hub of each. No series names a
 * resource: those are the controller's, which has them from the hub.
 */
export async function serveWorker(address: { host: string; port: number }): Promise<Listening & WorkerObserver> {
  const registry = processRegistry();
  const about = describerFor(registry, 'meshops_worker');
  const connected = new Gauge(about('connected', '1 while the worker is on the hub.', 'hub'));
  const running = new Gauge(about('runs_in_progress', 'Runs that have begun and not ended.'));
  const runs = new Counter(about('runs_total', 'Runs that ended, by status.', 'status'));
  const retries = new Counter(about('retries_total', 'Attempts that followed a transient failure.'));
  const rows = new Counter(about('rows_total', 'Rows of the runs that ended, by outcome.', 'outcome'));
  const duration = new Histogram({
    ...about('run_duration_seconds', 'Time that a run took.'),
    buckets: DURATION_BUCKETS,
  });
  // A series that first appears at 1 shows no increase.
  for (const status of ['Complete', 'Failed', 'Refused']) runs.inc({ status }, 0);
  for (const outcome of ROW_OUTCOMES) rows.inc({ outcome }, 0);

  /** By the URL of each hub, whether the worker is on it. */
  let hubs: Map<string, boolean> | undefined;

  function setHubs(states: Map<string, boolean>): void {
    hubs = states;
    connected.reset();
    for (const [hub, isJoined] of states) connected.set({ hub }, Number(isJoined));
  }

  function onEvent(url: string, event: WorkerEvent): void {
    if ((event.type === 'joined' || event.type === 'disconnected') && hubs?.has(url))
      setHubs(hubs.set(url, event.type === 'joined'));
    if (event.type === 'refused') runs.inc({ status: 'Refused' });
    if (event.type === 'began') running.inc();
    if (event.type !== 'ran') return;
    const { report, seconds } = event;
    running.dec();
    runs.inc({ status: report.failure === undefined ? 'Complete' : 'Failed' });
    retries.inc(report.retries?.length ?? 0);
    duration.observe(seconds);
    for (const outcome of ROW_OUTCOMES) rows.inc({ outcome }, report[outcome]);
  }

  function whyNotReady(): string | undefined {
    if (!hubs) return 'the source has not been read';
    const away = [...hubs.values()].filter((isJoined) => !isJoined).length;
    return away ? `not on ${away} of ${hubs.size} hubs` : undefined;
  }

  const app = new Hono()
    .get('/healthz', (c) => c.text('ok\n'))
    .get('/readyz', (c) => {
      const why = whyNotReady();
      return why ? c.text(`not ready: ${why}\n`, 503) : c.text('ok\n');
    })
    .get('/metrics', async (c) => c.body(await registry.metrics(), 200, { 'content-type': registry.contentType }));
  return {
    ...(await listen(app, address.host, address.port)),
    onMeshes: (urls) => setHubs(new Map(urls.map((url) => [url, hubs?.get(url) ?? false]))),
    onEvent,
  };
}
