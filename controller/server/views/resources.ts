import { hasFailed, type RecordedRun } from '../../daemon/history/recorded-run.ts';
import type { ResourceStatus } from '../../daemon/status.ts';
import type { ResourceRow, RunView } from '../../page/api.ts';
import { needsAttention } from '../../reconcile/states.ts';
import { oncePerObject } from '../../support/once-per-object.ts';
import type { Entry } from '../status-cache.ts';

/** From worst to best. A resource's trouble is the first that it has. */
const TROUBLES = {
  broken: ({ state }: ResourceRow) => state === 'failed' || state === 'blocked',
  'run-failed': ({ lastRun }: ResourceRow) => hasFailed(lastRun),
  stale: ({ freshness }: ResourceRow) => freshness?.state === 'stale',
  pending: ({ resource, state }: ResourceRow) => state !== 'unknown' && needsAttention({ resource, state }),
};
export type Trouble = keyof typeof TROUBLES;
const WORST_FIRST = Object.keys(TROUBLES) as Trouble[];

export function troubleOf(row: ResourceRow): Trouble | undefined {
  return WORST_FIRST.find((trouble) => TROUBLES[trouble](row));
}

export function countWith(trouble: Trouble, rows: readonly ResourceRow[]): number {
  return rows.filter(TROUBLES[trouble]).length;
}

/** Worst first. Those that are as bad as each other keep their order. */
export const resourceRows = oncePerObject(({ status: { error, resources }, scope }: Entry): ResourceRow[] => {
  const rows = resources.map(rowOf);
  if (!error) return rows.sort((a, b) => rank(a) - rank(b));
  // A controller that has never read the mesh still knows what the manifests declare.
  if (!rows.length) return [...(scope?.resources.keys() ?? [])].map((resource) => ({ resource, state: 'unknown' }));
  return rows.sort((a, b) => rank(a) - rank(b)).map(asLastSeen);
});

/** What a list shows of a run. Its tables, steps and rejected rows would make an answer a hundred times as long. */
export function runLine(run: Omit<RecordedRun, 'resource'>): Omit<RunView, 'resource'> {
  const { id, status, startedAt, endedAt, seconds, revision, trigger, batch } = run;
  const { counts, rejected, reason, position, skippedAfter, progress } = run;
  return {
    id,
    status,
    startedAt,
    endedAt,
    seconds,
    revision,
    trigger,
    batch,
    counts,
    rejected,
    reason,
    position,
    skippedAfter,
    progress,
  };
}

function rowOf({ lastRun, running, ...rest }: ResourceStatus): ResourceRow {
  return { ...rest, lastRun: lastRun && runLine(lastRun), running: running && runLine(running) };
}

function asLastSeen(row: ResourceRow): ResourceRow {
  return { ...row, state: 'unknown', lastState: row.state, running: undefined, nextRun: undefined };
}

function rank(row: ResourceRow): number {
  const trouble = troubleOf(row);
  return trouble ? WORST_FIRST.indexOf(trouble) : WORST_FIRST.length + Number(row.state === 'in-sync');
}
