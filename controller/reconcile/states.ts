import { isPaused } from '../kinds/kind.ts';
import { NeedsAttention } from '../mesh/errors.ts';
import type { ResourceId } from '../mesh/names.ts';
import { labelOf } from '../mesh/objects/object.ts';
import type { Result } from './apply.ts';
import type { Resources } from './ownership.ts';
import type { Plan } from './plan.ts';

/** From worst to best. */
export const STATES = ['failed', 'blocked', 'paused', 'held', 'out-of-sync', 'drifted', 'orphaned', 'in-sync'] as const;
export type State = (typeof STATES)[number];

export interface ResourceState {
  resource: ResourceId;
  state: State;
  reason?: string;
}

/** Whether the manifests ask for something that is not so. A paused or orphaned resource is as someone wanted it. */
export function needsAttention({ state }: ResourceState): boolean {
  return state !== 'in-sync' && state !== 'paused' && state !== 'orphaned';
}

/** Whether a revision cannot be called applied while a resource is so. */
export function isUnfinished({ state }: ResourceState): boolean {
  return state === 'failed' || state === 'blocked' || state === 'out-of-sync';
}

/** Each resource's worst state, given the results of those of the plan's changes that have been tried. */
export function statesOf(resources: Resources, plan: Plan, results: readonly Result[] = []): ResourceState[] {
  const states = new Map<ResourceId, ResourceState>();
  const note = (resource: ResourceId, state: State, reason?: string): void => {
    const known = states.get(resource);
    if (!known || STATES.indexOf(state) < STATES.indexOf(known.state))
      states.set(resource, { resource, state, reason });
  };
  for (const resource of resources.values()) note(resource.id, isPaused(resource) ? 'paused' : 'in-sync');
  for (const [resource, reason] of plan.blocked) note(resource, 'blocked', reason);
  for (const change of plan.withheld) {
    note(
      change.resource,
      change.state,
      resources.has(change.resource) ? `${labelOf(change.object)}: ${change.reason}` : change.reason,
    );
  }
  const tried = new Set(results.map(({ change }) => change));
  for (const change of plan.changes.filter((one) => !tried.has(one))) {
    if (change.cause === 'drift') note(change.resource, 'drifted', `${labelOf(change.object)} was changed on the mesh`);
    else note(change.resource, 'out-of-sync', `${labelOf(change.object)} is to be ${change.action}d`);
  }
  for (const result of results) {
    const { change } = result;
    if (result.outcome === 'skipped') note(change.resource, 'blocked', result.reason);
    if (result.outcome !== 'failed') continue;
    note(
      change.resource,
      result.error instanceof NeedsAttention ? 'blocked' : 'failed',
      `${labelOf(change.object)}: ${result.reason}`,
    );
  }
  const done = new Set(results.flatMap(({ change, outcome }) => (outcome === 'done' ? change : [])));
  const notYetStopped = new Set(
    plan.changes.flatMap((change) => (change.stops && !done.has(change) ? change.resource : [])),
  );
  for (const [resource, { reason, cause }] of plan.stopped) {
    const known = states.get(resource);
    if (!known || notYetStopped.has(resource) || (cause === 'asked' && !needsAttention(known))) continue;
    known.reason = [known.reason?.replace(/\.$/, ''), `It is stopped, as ${reason}`].filter(Boolean).join('. ');
    if (resources.has(resource) && !needsAttention(known)) known.state = 'blocked';
  }
  return [...states.values()];
}
