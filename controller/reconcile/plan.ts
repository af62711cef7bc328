import type { ProjectSpec } from '../kinds/project.ts';
import type { LiveMesh } from '../mesh/live.ts';
import { graphHash, type ResourceId } from '../mesh/names.ts';
import { graph, graphId } from '../mesh/objects/graph.ts';
import { OBJECT_TYPES } from '../mesh/objects/index.ts';
import { isType, labelOf, type Desired, type Live, type MeshObject } from '../mesh/objects/object.ts';
import { schedule, scheduleObject } from '../mesh/objects/schedule.ts';
import { changeFor, deletionOf, type Change } from './change.ts';
import type { DesiredMesh } from './compile.ts';
import { obstacleTo, whyUnrunnable } from './obstacles.ts';
import { pair, type Pairing, type Resources } from './ownership.ts';
import { guardPrune, whyUnsafe, type PrunePolicy } from './prune-guard.ts';

/** A reason to leave a change unmade, and the state in which that leaves its resource. */
export interface Hold {
  state: 'paused' | 'drifted' | 'failed' | 'held' | 'orphaned' | 'out-of-sync';
  reason: string;
}

export interface Policy extends PrunePolicy {
  project: string;
  resources: Resources;
  drift: ProjectSpec['drift'];
  hold?: (change: Change) => Hold | undefined;
  /** Why nothing that the manifests have changed is to be applied. Drift is still corrected. */
  frozen?: string;
  /** The resources of a revision that is being taken back. Removing those needs no approval. */
  undone?: ReadonlyMap<ResourceId, unknown>;
}

export interface Plan {
  /** In the order in which they can be applied. */
  changes: Change[];
  withheld: (Change & Hold)[];
  /** By resource, why some or all of it cannot be applied. */
  blocked: Map<ResourceId, string>;
  /** The desired objects that need no change. */
  inPlace: Desired[];
  /** The resources that are on the mesh, and no longer in the manifests. */
  removed: ResourceId[];
  pruneApproved: boolean;
}

interface Draft extends Plan {
  pairing: Pairing;
  live: LiveMesh;
  policy: Policy;
}

/** Pure. */
export function plan(desired: DesiredMesh, live: LiveMesh, policy: Policy): Plan {
  const pairing = pair(desired.objects, live.objects, policy.resources);
  const blocked = new Map([...desired.blocked, ...pairing.conflicts]);
  const result: Plan = { changes: [], withheld: [], blocked, inPlace: [], removed: [], pruneApproved: false };
  const draft = Object.assign(result, { pairing, live, policy });
  planWrites(draft, [...desired.objects.values()]);
  planTidying(draft);
  planPruning(draft);
  planLostSchedules(draft);
  result.changes.sort((a, b) => rank(a) - rank(b));
  return result;
}

function planWrites(draft: Draft, desired: Desired[]): void {
  const { pairing, live, blocked, policy } = draft;
  /** By object id, why it will not be there for those that need it. */
  const lacking = new Map<string, string>();
  /** The new objects of a frozen revision. What needs one waits with it, which is no fault. */
  const waiting = new Set<string>();
  for (const object of desired.sort((a, b) => levelOf(a) - levelOf(b))) {
    const { id, type, resource, needs } = object;
    if (pairing.conflicts.has(resource) && type.remove) continue;
    const about = (reason: string | undefined): string | undefined => reason && `${labelOf(object)}: ${reason}`;
    const change = changeFor(object, pairing.pairs.get(id), live.ledger.applied);
    let problem = needs.map((need) => lacking.get(need)).find(Boolean) ?? about(obstacleTo(object, change, live));
    if (problem) {
      if (!blocked.has(resource)) blocked.set(resource, problem);
    } else if (change) {
      const retired = pairing.surplus.get(resource)?.map((old) => old.id) ?? [];
      const waits = needs.some((need) => waiting.has(need)) ? holding('out-of-sync', policy.frozen) : undefined;
      const hold = propose(draft, { ...change, needs: [...needs, ...retired] }, waits);
      if (!change.live && hold?.state === 'out-of-sync') waiting.add(id);
      else if (hold) problem = about(change.live ? live.unread.get(id) : hold.reason);
    } else draft.inPlace.push(object);
    if (problem) lacking.set(id, problem);
  }
}

/** Removes what declared resources no longer want. One that is blocked keeps what it has. */
function planTidying(draft: Draft): void {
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

function planPruning(draft: Draft): void {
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
    const hold =
      holding('orphaned', whyKept(objects, policy)) ??
      holding('held', policy.undone?.has(resource) ? whyUnsafe(live) : verdict.held) ??
      holding('out-of-sync', policy.deferPrune?.(resource));
    for (const object of objects) propose(draft, deletionOf(object, resource, 'manifest'), hold);
  }
}

/** A resource that is blocked, or not yet pruned, goes on as it was last applied: also after a hub restart. */
function planLostSchedules(draft: Draft): void {
  const { pairing, live, policy } = draft;
  const changing = new Set(draft.changes.map(({ object }) => object.id));
  for (const [resource, { cron, active }] of Object.entries(live.ledger.schedules)) {
    const isManaged = policy.resources.has(resource) && !draft.blocked.has(resource) && !policy.frozen;
    const hash = graphHash(policy.project, resource);
    const runs = live.objects.get(graphId(hash));
    const lost = { ...scheduleObject({ graph: hash, cron, active }), resource, needs: [] };
    if (isManaged || pairing.conflicts.has(resource) || !isType(runs, graph) || !runs.owner) continue;
    if (live.objects.has(lost.id) || changing.has(lost.id) || changing.has(runs.id) || whyUnrunnable(runs.spec, live))
      continue;
    const change = changeFor(lost, undefined, live.ledger.applied);
    if (change) propose(draft, { ...change, cause: 'drift' });
  }
}

function propose(draft: Draft, change: Change, hold = holdOn(change, draft.policy)): Hold | undefined {
  if (hold) draft.withheld.push({ ...change, ...hold });
  else draft.changes.push(change);
  return hold;
}

function holdOn(change: Change, { resources, drift, frozen, hold }: Policy): Hold | undefined {
  const annotations = resources.get(change.resource)?.annotations;
  if (annotations?.['meshops.dev/reconcile']) return { state: 'paused', reason: 'it is paused' };
  if (frozen && change.cause === 'manifest') return { state: 'out-of-sync', reason: frozen };
  // Every hub restart loses the schedules. That is nobody's edit, so it is healed even where drift is only reported.
  const isLostSchedule = change.object.type === schedule && change.action === 'create';
  if (change.cause === 'drift' && (annotations?.['meshops.dev/drift'] ?? drift) === 'report' && !isLostSchedule) {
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

function levelOf({ type }: MeshObject): number {
  return OBJECT_TYPES.indexOf(type);
}

/** Deletions come first, and in reverse: they free names, and no old schedule runs beside its successor. */
function rank({ action, object }: Change): number {
  return action === 'delete' ? -1 - levelOf(object) : levelOf(object);
}
