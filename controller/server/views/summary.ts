import type { Health, MeshSummary, ResourceRow } from '../../page/api.ts';
import { STATES } from '../../reconcile/states.ts';
import { groupBy } from '../../support/collections.ts';
import { oncePerObject } from '../../support/once-per-object.ts';
import type { Entry } from '../status-cache.ts';
import { countWith, resourceRows, troubleOf } from './resources.ts';

const LONG_TROUBLE = /^(.{200}).+/su;

/** From worst to best. */
export const HEALTHS: readonly Health[] = ['unreachable', 'failing', 'pending', 'healthy'];

export const summaryOf = oncePerObject((entry: Entry): MeshSummary => {
  const { resources, labels = {}, ...identity } = entry.status;
  const rows = resourceRows(entry);
  const byState = groupBy(rows, ({ state }) => state);
  const worst = rows.find(troubleOf);
  return {
    ...identity,
    labels,
    health: identity.error ? 'unreachable' : healthOf(worst),
    checkedAt: new Date(entry.checkedAt).toISOString(),
    states: [...STATES, 'unknown' as const]
      .map((state) => ({ state, count: byState.get(state)?.length ?? 0 }))
      .filter(({ count }) => count),
    failedRuns: countWith('run-failed', rows),
    stale: countWith('stale', rows),
    trouble: (identity.error ?? (worst && inWords(worst)))?.replace(LONG_TROUBLE, '$1…'),
  };
});

function healthOf(worst: ResourceRow | undefined): Health {
  if (!worst) return 'healthy';
  return troubleOf(worst) === 'pending' ? 'pending' : 'failing';
}

function inWords(row: ResourceRow): string {
  const { resource, state, reason, lastRun, freshness } = row;
  const trouble = troubleOf(row);
  if (trouble === 'run-failed') return `The last run of ${resource} failed: ${String(lastRun?.reason)}`;
  if (trouble === 'stale') return `${resource} is stale: no successful run within ${String(freshness?.limit)}`;
  return `${resource} is ${state}: ${String(reason)}`;
}
