import { Counter, Gauge, Histogram, type Registry } from 'prom-client';
import type { ControllerEvent, Emit } from '../daemon/events.ts';
import { needsAttention, STATES } from '../reconcile/states.ts';
import { describerFor, MeshSeries } from './mesh-series.ts';
import { processRegistry } from './process-metrics.ts';
import { createRunMetrics, MOST_NAMED_RESOURCES } from './run-metrics.ts';

export interface Metrics {
  registry: Registry;
  observe: Emit;
}

/** `pageUrl` is for the links in alerts. */
export function createMetrics(pageUrl?: string): Metrics {
  const registry = processRegistry();

  const about = describerFor(registry, 'meshops');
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
  };
  const series = new MeshSeries();
  const runs = createRunMetrics(about, series, pageUrl);

  function observePass({ status, results, seconds }: ControllerEvent & { type: 'pass' }): void {
    const { mesh, resources, error } = status;
    const result = error ? 'error' : resources.some(needsAttention) ? 'partial' : 'success';
    series.add(byMesh.passes, mesh, { result });
    series.observe(byMesh.duration, mesh, seconds);
    series.set(byMesh.reachable, mesh, Number(!error));
    if (result === 'success') series.set(byMesh.success, mesh, Date.now() / 1000);
    // What was wrong with a mesh that cannot be read is not known to be mended, and the rest not known to be right.
    const known = error ? resources.filter(({ state }) => state !== 'in-sync') : resources;
    for (const state of STATES)
      series.set(byMesh.resources, mesh, known.filter((one) => one.state === state).length, { state });
    series.set(byMesh.resources, mesh, resources.length - known.length, { state: 'unknown' });
    series.set(byMesh.held, mesh, resources.filter(({ state }) => state === 'held').length);
    for (const { change, outcome } of results) series.add(byMesh.changes, mesh, { action: change.action, outcome });
    const corrected = results.filter(({ change, outcome }) => change.cause === 'drift' && outcome === 'done');
    series.add(byMesh.drift, mesh, {}, corrected.length);
    series.clear(mesh, [byMesh.unhealthy, byMesh.rollout]);
    if (status.rollout) series.set(byMesh.rollout, mesh, 1, { phase: status.rollout.phase });
    for (const { resource, state } of resources.filter(needsAttention).slice(0, MOST_NAMED_RESOURCES))
      series.set(byMesh.unhealthy, mesh, 1, { resource, state });
    runs.observeStatus(status);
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
        series.observe(byMesh.requests, event.mesh, event.seconds, { result });
        return;
      }
      case 'run': {
        runs.observeRun(event.mesh, event.run);
        return;
      }
      case 'status': {
        runs.observeStatus(event.status);
        return;
      }
      case 'mesh-removed':
        series.forget(event.mesh);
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
