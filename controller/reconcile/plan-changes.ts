import { isPaused } from '../kinds/kind.ts';
import type { LiveMesh } from '../mesh/live.ts';
import { graphHash, type ResourceId } from '../mesh/names.ts';
import { graph, graphId } from '../mesh/objects/graph.ts';
import { OBJECT_TYPES } from '../mesh/objects/index.ts';
import { isType, labelOf, type Desired, type Live, type MeshObject } from '../mesh/objects/object.ts';
import { schedule, scheduleObject } from '../mesh/objects/schedule.ts';
import { changeFor, deletionOf, type Change } from './change.ts';
import type { DesiredMesh } from './compile.ts';
import { obstacleTo, whyUnrunnable } from './obstacles.ts';
import { pair, type Pairing } from './ownership.ts';
import type { Hold, Plan, Policy } from './plan.ts';
import { guardPrune, whyUnsafe } from './prune-guard.ts';
import { restarts } from './stop-changes.ts';
import type { Stop } from './stops.ts';

export interface PlanInProgress extends Plan {
  pairing: Pairing;
  live: LiveMesh;
  policy: Policy;
  stops: ReadonlyMap<ResourceId, Stop>;
  /** The ids of the objects in `changes`. */
  changing: Set<string>;
}

/** Pure. The changes other than stops, given which resources give way and which are stopped. */
export function planChanges(
  desired: DesiredMesh,
  live: LiveMesh,
  policy: Policy,
  guards: Pick<PlanInProgress, 'tableConflicts' | 'stops'>,
): PlanInProgress {
  const pairing = pair(desired.objects, live.objects, policy.resources);
  const givingWay = [...guards.tableConflicts]
    .filter(([resource]) => policy.resources.has(resource))
    .map(([resource, { reason }]) => [resource, desired.explain(resource, [{ path: [], message: reason }])] as const);
  const draft: PlanInProgress = {
    ...guards,
    pairing,
    live,
    policy,
    blocked: new Map([...givingWay, ...desired.blocked, ...pairing.conflicts]),
    changes: [],
    changing: new Set(),
    withheld: [],
    inPlace: [],
    removed: [],
    leaving: [],
    pruneApproved: false,
    stopped: new Map(),
  };
  planWrites(draft, [...desired.objects.values()]);
  planSurplusRemoval(draft);
  planPruning(draft);
  planLostSchedules(draft);
  return draft;
}

function planWrites(draft: PlanInProgress, desired: Desired[]): void {
  const { pairing, live, blocked, policy } = draft;
  /** By object id, why it will not be there for those that need it. */
  const lacking = new Map<string, string>();
  /** The new objects of a frozen revision. What needs one waits with it, which is no fault. */
  const waiting = new Set<string>();
  for (const wanted of desired.sort((a, b) => levelOf(a) - levelOf(b))) {
    const object =
      isType(wanted, schedule) && staysStopped(wanted.resource, draft)
        ? { ...wanted, spec: { ...wanted.spec, active: false } }
        : wanted;
    const { id, type, resource, needs } = object;
    if ((pairing.conflicts.has(resource) || draft.tableConflicts.has(resource)) && type.remove) continue;
    const about = (reason: string | undefined): string | undefined => reason && `${labelOf(object)}: ${reason}`;
    const change = changeFor(object, pairing.pairs.get(id), live.ledger.applied);
    const steps = change && isType(object, graph) ? (object.spec.steps ?? []) : [];
    const blockedStep = steps.find((step) => blocked.has(step));
    let obstacle =
      needs.map((need) => lacking.get(need)).find(Boolean) ??
      about(obstacleTo(object, change, live)) ??
      (blockedStep && `needs ${blockedStep}, which is blocked`);
    if (obstacle) {
      if (!blocked.has(resource)) blocked.set(resource, obstacle);
    } else if (change) {
      const retired = pairing.surplus.get(resource)?.map((old) => old.id) ?? [];
      const waits = needs.some((need) => waiting.has(need)) ? holding('out-of-sync', policy.frozen) : undefined;
      const hold = propose(draft, { ...change, needs: [...needs, ...retired] }, waits ?? pausedStep(steps, draft));
      if (!change.live && hold?.state === 'out-of-sync') waiting.add(id);
      else if (hold) obstacle = about(change.live ? live.unread.get(id) : hold.reason);
    } else draft.inPlace.push(object);
    if (obstacle) lacking.set(id, obstacle);
  }
}

export function staysStopped(resource: ResourceId, { stops, changing, policy }: PlanInProgress): boolean {
  const stop = stops.get(resource);
  return stop !== undefined && !restarts(resource, stop, changing, policy);
}

/** A Batch holds a copy of each step, which must not get the changes that the step itself is kept from. */
function pausedStep(steps: readonly ResourceId[], { withheld }: PlanInProgress): Hold | undefined {
  const held = withheld.find(
    ({ state, cause, object, resource }) =>
      state === 'paused' && cause === 'manifest' && object.type === graph && steps.includes(resource),
  );
  return held && { state: 'paused', reason: `its step ${held.resource} is paused` };
}

/** Removes what declared resources no longer want. One that is blocked keeps what it has. */
function planSurplusRemoval(draft: PlanInProgress): void {
  const { pairing, live, policy, blocked } = draft;
  for (const [resource, objects] of pairing.surplus) {
    if (!policy.resources.has(resource) || blocked.has(resource)) continue;
    const isKnown = objects.some(({ id }) => id in live.ledger.applied) || !Object.keys(live.ledger.applied).length;
    for (const object of objects) {
      const handMade = object.owner?.resource === resource && !isKnown;
      propose(draft, deletionOf(object, resource, handMade ? 'drift' : 'manifest'));
    }
  }
}

function planPruning(draft: PlanInProgress): void {
  const { pairing, live, policy } = draft;
  // One whose manifest could not even be read is blocked, and not gone.
  const gone = [...pairing.surplus].filter(
    ([resource]) => !policy.resources.has(resource) && !draft.blocked.has(resource),
  );
  draft.removed = gone
    .filter(([resource, objects]) => !whyKept(objects, policy) && !policy.undone?.has(resource))
    .map(([resource]) => resource);
  const verdict = guardPrune(draft.removed, live, policy);
  draft.pruneApproved = verdict.approved;
  for (const [resource, objects] of gone) {
    const kept = holding('orphaned', whyKept(objects, policy));
    const unsafe = holding('held', whyUnsafe(live));
    const waits =
      holding('held', policy.undone?.has(resource) ? undefined : verdict.held) ??
      holding('out-of-sync', policy.deferPrune?.(resource));
    if (unsafe && !kept && !waits) draft.leaving.push(resource);
    const hold = kept ?? unsafe ?? waits;
    for (const object of objects) propose(draft, deletionOf(object, resource, 'manifest'), hold);
  }
}

/** A resource that is blocked, or not yet pruned, goes on as it was last applied: also after a hub restart. */
function planLostSchedules(draft: PlanInProgress): void {
  const { pairing, live, policy, changing } = draft;
  for (const [resource, { cron, active }] of Object.entries(live.ledger.schedules)) {
    const isManaged = policy.resources.has(resource) && !draft.blocked.has(resource) && !policy.frozen;
    const hash = graphHash(policy.project, resource);
    const runs = live.objects.get(graphId(hash));
    const spec = { graph: hash, cron, active: active && !draft.stops.has(resource) };
    const lost = { ...scheduleObject(spec), resource, needs: [] };
    if (isManaged || pairing.conflicts.has(resource) || !isType(runs, graph) || !runs.owner) continue;
    if (live.objects.has(lost.id) || changing.has(lost.id) || changing.has(runs.id) || whyUnrunnable(runs.spec, live))
      continue;
    const change = changeFor(lost, undefined, live.ledger.applied);
    if (change) propose(draft, { ...change, cause: 'drift' });
  }
}

function propose(draft: PlanInProgress, change: Change, hold = holdOn(change, draft.policy)): Hold | undefined {
  if (hold) draft.withheld.push({ ...change, ...hold });
  else {
    draft.changes.push(change);
    draft.changing.add(change.object.id);
  }
  return hold;
}

function holdOn(change: Change, { resources, drift, frozen, hold }: Policy): Hold | undefined {
  const resource = resources.get(change.resource);
  if (isPaused(resource)) return { state: 'paused', reason: 'it is paused' };
  if (frozen && change.cause === 'manifest') return { state: 'out-of-sync', reason: frozen };
  // Every hub restart loses the schedules. That is nobody's edit, so it is healed even where drift is only reported.
  const isLostSchedule = change.object.type === schedule && change.action === 'create';
  if (
    change.cause === 'drift' &&
    (resource?.annotations['meshops.dev/drift'] ?? drift) === 'report' &&
    !isLostSchedule
  ) {
    return { state: 'drifted', reason: 'it was changed on the mesh, and drift is only reported' };
  }
  return hold?.(change);
}

function holding(state: Hold['state'], reason: string | undefined): Hold | undefined {
  return reason ? { state, reason } : undefined;
}

function whyKept(objects: readonly Live[], { prune }: Policy): string | undefined {
  if (objects.some(({ owner }) => owner?.keep)) return 'it is kept, as it was annotated with meshops.dev/prune: never';
  return prune.enabled ? undefined : "it is kept, as the Project's prune.enabled is false";
}

export function levelOf({ type }: MeshObject): number {
  return OBJECT_TYPES.indexOf(type);
}
