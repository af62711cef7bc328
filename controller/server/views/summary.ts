import type { Health, MeshSummary } from '../../page/api.ts';
import { hasFailed } from '../../daemon/run-history.ts';
import { needsAttention, STATES } from '../../reconcile/states.ts';
import type { MeshStatus, ResourceStatus } from '../../daemon/status.ts';
import { groupBy } from '../../support/collections.ts';
import type { Entry } from '../status-cache.ts';

const LONG_TROUBLE = /^(.{200}).+/su;
const summaries = new WeakMap<Entry, MeshSummary>();

/** From worst to best. */
export const HEALTHS: readonly Health[] = ['unreachable', 'failing', 'pending', 'healthy'];

export function summaryOf(entry: Entry): MeshSummary {
  const summary = summaries.get(entry) ?? summarise(entry);
  summaries.set(entry, summary);
  return summary;
}

/** Those that are as bad as each other keep their order. */
export function worstFirst(resources: readonly ResourceStatus[]): ResourceStatus[] {
  return resources.toSorted((a, b) => urgency(b) - urgency(a));
}

function isBroken({ state }: ResourceStatus): boolean {
  return state === 'failed' || state === 'blocked';
}

function urgency(one: ResourceStatus): number {
  if (isBroken(one)) return 4;
  if (hasFailed(one.lastRun)) return 3;
  return needsAttention(one) ? 2 : Number(one.state !== 'in-sync');
}

function summarise({ status, detail, checkedAt }: Entry): MeshSummary {
  const { resources, ...identity } = status;
  const byState = groupBy(resources, ({ state }) => state);
  const [worst] = worstFirst(resources.filter((one) => needsAttention(one) || hasFailed(one.lastRun)));
  return {
    ...identity,
    labels: detail?.scope.resources.get(detail.scope.meshId)?.labels ?? {},
    health: healthOf(status, worst),
    checkedAt: new Date(checkedAt).toISOString(),
    states: STATES.map((state) => ({ state, count: byState.get(state)?.length ?? 0 })).filter(({ count }) => count),
    failedRuns: resources.filter(({ lastRun }) => hasFailed(lastRun)).length,
    trouble: (status.error ?? (worst && troubleWith(worst)))?.replace(LONG_TROUBLE, '$1…'),
  };
}

function healthOf({ error }: MeshStatus, worst: ResourceStatus | undefined): Health {
  if (error) return 'unreachable';
  if (!worst) return 'healthy';
  return isBroken(worst) || hasFailed(worst.lastRun) ? 'failing' : 'pending';
}

function troubleWith(one: ResourceStatus): string {
  return hasFailed(one.lastRun) && !isBroken(one)
    ? `The last run of ${one.resource} failed: ${String(one.lastRun?.reason)}`
    : `${one.resource} is ${one.state}: ${String(one.reason)}`;
}
