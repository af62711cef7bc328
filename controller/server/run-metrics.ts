import { Counter, Gauge } from 'prom-client';
import { isStale } from '../daemon/freshness.ts';
import { hasFailed, type RecordedRun } from '../daemon/history/recorded-run.ts';
import type { MeshStatus, ResourceStatus } from '../daemon/status.ts';
import { failuresIn, runsLink } from './failures.ts';
import type { Describe, MeshSeries } from './mesh-series.ts';

/** Per mesh and metric, so that a fault that hits everything does not flood Prometheus. */
export const MOST_NAMED_RESOURCES = 100;
/** Per mesh, the resources whose last runs are measured. Each has up to nine series. */
export const MOST_MEASURED_RESOURCES = 250;
const OUTCOMES = ['read', 'inserted', 'updated', 'written', 'deleted', 'unchanged', 'rejected'] as const;

export interface RunMetrics {
  observeStatus: (status: MeshStatus) => void;
  observeRun: (mesh: string, run: RecordedRun) => void;
}

export function createRunMetrics(about: Describe, series: MeshSeries, pageUrl: string | undefined): RunMetrics {
  const gauge = (name: string, help: string, ...labels: string[]): Gauge =>
    new Gauge(about(name, help, 'mesh', ...labels));
  const runs = new Counter(
    about('runs_total', "Runs of the Project's graphs that ended, by status.", 'mesh', 'status'),
  );
  const rows = new Counter(about('rows_total', 'Rows of the runs that ended, by outcome.', 'mesh', 'outcome'));
  const gauges = {
    success: gauge('resource_last_success_timestamp_seconds', 'When its last successful run ended.', 'resource'),
    duration: gauge('last_run_duration_seconds', 'Time that its last run took.', 'resource'),
    rows: gauge('last_run_rows', 'Rows of its last run, by outcome.', 'resource', 'outcome'),
    unmeasured: gauge('resources_unmeasured', 'Resources that have run, and are past the cap on series.'),
    rejected: gauge('last_run_rejected_rows', 'The rows that a last run skipped and went on.', 'resource'),
    failed: gauge('last_run_failed', '1 for each resource whose last run failed.', 'resource'),
    failure: gauge(
      'run_failure_info',
      'Where and why a last run failed.',
      'resource',
      'step',
      'table',
      'cause',
      'page',
    ),
    stale: gauge('resource_stale', '1 for each resource that is stale.', 'resource', 'page'),
    staleCount: gauge('resources_stale', 'Resources that are stale.'),
  };

  function measure(mesh: string, { resource, lastRun, lastSuccessAt }: ResourceStatus): void {
    if (lastSuccessAt) series.set(gauges.success, mesh, Date.parse(lastSuccessAt) / 1000, { resource });
    if (lastRun?.seconds !== undefined) series.set(gauges.duration, mesh, lastRun.seconds, { resource });
    for (const outcome of OUTCOMES) {
      const amount = lastRun?.counts?.[outcome];
      if (amount !== undefined) series.set(gauges.rows, mesh, amount, { resource, outcome });
    }
  }

  function observeStatus({ mesh, resources }: MeshStatus): void {
    const some = (test: (one: ResourceStatus) => boolean): ResourceStatus[] =>
      resources.filter(test).slice(0, MOST_NAMED_RESOURCES);
    series.clear(mesh, Object.values(gauges));

    // An order that a run does not change, so that series do not come and go.
    const ran = resources.filter(({ lastRun }) => lastRun?.endedAt);
    const ranked = [...ran.filter(({ freshness }) => freshness), ...ran.filter(({ freshness }) => !freshness)];
    for (const one of ranked.slice(0, MOST_MEASURED_RESOURCES)) measure(mesh, one);
    series.set(gauges.unmeasured, mesh, Math.max(0, ran.length - MOST_MEASURED_RESOURCES));

    for (const { resource } of some(({ lastRun }) => hasFailed(lastRun)))
      series.set(gauges.failed, mesh, 1, { resource });
    for (const { resource, lastRun } of some(({ lastRun }) => !hasFailed(lastRun) && Boolean(lastRun?.rejected)))
      series.set(gauges.rejected, mesh, lastRun?.rejected ?? 0, { resource });
    for (const { resource, step, table = '', cause = '' } of failuresIn(resources).slice(0, MOST_NAMED_RESOURCES)) {
      const page = runsLink(pageUrl, mesh, step ?? resource) ?? '';
      series.set(gauges.failure, mesh, 1, { resource, step: step ?? '', table, cause, page });
    }
    for (const { resource } of some(isStale))
      series.set(gauges.stale, mesh, 1, { resource, page: runsLink(pageUrl, mesh, resource) ?? '' });
    series.set(gauges.staleCount, mesh, resources.filter(isStale).length);
  }

  /** The run of a Batch stands for those of its steps. */
  function observeRun(mesh: string, { batch, status, counts = {} }: RecordedRun): void {
    if (batch) return;
    series.add(runs, mesh, { status });
    for (const outcome of OUTCOMES) series.add(rows, mesh, { outcome }, counts[outcome] ?? 0);
  }

  return { observeStatus, observeRun };
}
