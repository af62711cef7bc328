import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { ControllerEvent, Emit } from '../daemon/events.ts';
import { hasFailed } from '../daemon/run-history.ts';
import { needsAttention, STATES } from '../reconcile/states.ts';
import type { ResourceStatus } from '../daemon/status.ts';

/** Per mesh, so that a fault that hits everything does not flood Prometheus. */
const MOST_NAMED_RESOURCES = 100;
/** Gauges whose names end as a counter's must. */
const MISNAMED_DEFAULTS = ['handles', 'requests', 'resources'].map((name) => `nodejs_active_${name}_total`);

export interface Metrics {
  registry: Registry;
  observe: Emit;
}

/** No series names a resource that is healthy, so their number does not grow with the Project. */
export function createMetrics(): Metrics {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  for (const name of MISNAMED_DEFAULTS) registry.removeSingleMetric(name);

  const about = <L extends string>(
    name: string,
    help: string,
    ...labelNames: L[]
  ): { name: string; help: string; labelNames: L[]; registers: Registry[] } => ({
    name: `meshops_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const buckets = [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60];
  const source = {
    fetches: new Counter(about('source_fetches_total', 'Reads of the source, by what they found.', 'result')),
    duration: new Histogram({
      ...about('source_fetch_duration_seconds', 'Time to read and check the source.'),
      buckets,
    }),
    ready: new Gauge(about('source_ready', '1 when the source is readable and its revision is valid.')),
    info: new Gauge(about('source_info', 'The revision in the source, and the one enforced.', 'revision', 'enforced')),
  };
  const byMesh = {
    passes: new Counter(about('passes_total', 'Passes over a mesh, by result.', 'mesh', 'result')),
    duration: new Histogram({ ...about('pass_duration_seconds', 'Time that a pass took.', 'mesh'), buckets }),
    success: new Gauge(about('last_success_timestamp_seconds', 'When a pass last left nothing to attend to.', 'mesh')),
    reachable: new Gauge(about('mesh_reachable', '1 when the last pass could read the hub.', 'mesh')),
    resources: new Gauge(about('resources', 'Resources by state.', 'mesh', 'state')),
    unhealthy: new Gauge(
      about('resource_unhealthy', '1 for each resource that needs attention.', 'mesh', 'resource', 'state'),
    ),
    changes: new Counter(about('changes_total', 'Changes to objects, by outcome.', 'mesh', 'action', 'outcome')),
    drift: new Counter(about('drift_corrections_total', 'Objects put back after a change on the mesh.', 'mesh')),
    rollout: new Gauge(
      about(
        'rollout_phase',
        '1 for the phase that a mesh is in, when there is a rollout or a window.',
        'mesh',
        'phase',
      ),
    ),
    held: new Gauge(about('prunes_held', 'Resources whose removal is held.', 'mesh')),
    requests: new Histogram({
      ...about('request_duration_seconds', 'Latency of requests to a mesh.', 'mesh', 'result'),
      buckets,
    }),
    runs: new Counter(about('runs_total', "Runs of the Project's graphs that ended, by status.", 'mesh', 'status')),
    rejectedRows: new Gauge(
      about('last_run_rejected_rows', 'The rows that a last run skipped and went on.', 'mesh', 'resource'),
    ),
    failedRuns: new Gauge(about('last_run_failed', '1 for each resource whose last run failed.', 'mesh', 'resource')),
  };

  /** By mesh and metric, the labels of its series: the library can remove a series only by its whole set. */
  const series = new Map<string, Map<Counter | Gauge | Histogram, Map<string, Record<string, string>>>>();
  function labelled(
    metric: Counter | Gauge | Histogram,
    mesh: string,
    others: Record<string, string> = {},
  ): Record<string, string> {
    const metrics = series.get(mesh) ?? new Map<typeof metric, Map<string, Record<string, string>>>();
    const labels = { mesh, ...others };
    series.set(
      mesh,
      metrics.set(
        metric,
        (metrics.get(metric) ?? new Map<string, typeof labels>()).set(JSON.stringify(others), labels),
      ),
    );
    return labels;
  }
  function clear(mesh: string, metrics: readonly (Counter | Gauge | Histogram)[]): void {
    for (const metric of metrics) {
      for (const labels of series.get(mesh)?.get(metric)?.values() ?? []) metric.remove(labels);
      series.get(mesh)?.delete(metric);
    }
  }
  const add = (metric: Counter, mesh: string, labels = {}, amount = 1): void =>
    metric.inc(labelled(metric, mesh, labels), amount);
  const set = (metric: Gauge, mesh: string, value: number, labels = {}): void =>
    metric.set(labelled(metric, mesh, labels), value);

  function observePass({ status, results, seconds }: ControllerEvent & { type: 'pass' }): void {
    const { mesh, resources, error } = status;
    const some = (test: (one: ResourceStatus) => boolean): ResourceStatus[] =>
      resources.filter(test).slice(0, MOST_NAMED_RESOURCES);
    const result = error ? 'error' : resources.some(needsAttention) ? 'partial' : 'success';
    add(byMesh.passes, mesh, { result });
    byMesh.duration.observe(labelled(byMesh.duration, mesh), seconds);
    set(byMesh.reachable, mesh, Number(!error));
    if (result === 'success') set(byMesh.success, mesh, Date.now() / 1000);
    for (const state of STATES)
      set(byMesh.resources, mesh, resources.filter((one) => one.state === state).length, { state });
    set(byMesh.held, mesh, resources.filter(({ state }) => state === 'held').length);
    for (const { change, outcome } of results) add(byMesh.changes, mesh, { action: change.action, outcome });
    add(
      byMesh.drift,
      mesh,
      {},
      results.filter(({ change, outcome }) => change.cause === 'drift' && outcome === 'done').length,
    );
    clear(mesh, [byMesh.unhealthy, byMesh.failedRuns, byMesh.rejectedRows, byMesh.rollout]);
    if (status.rollout) set(byMesh.rollout, mesh, 1, { phase: status.rollout.phase });
    for (const { resource, state } of some(needsAttention)) set(byMesh.unhealthy, mesh, 1, { resource, state });
    for (const { resource } of some(({ lastRun }) => hasFailed(lastRun))) set(byMesh.failedRuns, mesh, 1, { resource });
    for (const { resource, lastRun } of some(({ lastRun }) => Boolean(lastRun?.rejected)))
      set(byMesh.rejectedRows, mesh, lastRun?.rejected ?? 0, { resource });
  }

  function observe(event: ControllerEvent): void {
    switch (event.type) {
      case 'source': {
        const { state, revision = '', enforcedRevision = '' } = event.status;
        source.fetches.inc({ result: state });
        source.duration.observe(event.seconds);
        source.ready.set(Number(state === 'ready'));
        source.info.reset();
        source.info.set({ revision, enforced: enforcedRevision }, 1);
        return;
      }
      case 'pass': {
        observePass(event);
        return;
      }
      case 'request': {
        const result = event.status > 0 && event.status < 400 ? 'ok' : 'error';
        byMesh.requests.observe(labelled(byMesh.requests, event.mesh, { result }), event.seconds);
        return;
      }
      case 'run': {
        add(byMesh.runs, event.mesh, { status: event.run.status });
        return;
      }
      case 'mesh-removed':
        clear(event.mesh, Object.values(byMesh));
        series.delete(event.mesh);
    }
  }

  return { registry, observe };
}

export function addLeaderGauge(registry: Registry, leads: () => boolean): void {
  new Gauge({
    name: 'meshops_leader',
    help: '1 on the replica that enforces, and 0 on a standby.',
    registers: [registry],
    collect() {
      this.set(Number(leads()));
    },
  });
}
