import { stepsOf } from '../kinds/batch.ts';
import { isPaused, isScheduled, isSuspended } from '../kinds/kind.ts';
import type { LiveMesh } from '../mesh/live.ts';
import { graphHash, type ResourceId } from '../mesh/names.ts';
import { graph, graphId, graphIn, type GraphSpec } from '../mesh/objects/graph.ts';
import { schedule } from '../mesh/objects/schedule.ts';
import { digestOf } from './change.ts';
import type { DesiredMesh } from './compile.ts';
import { hasWrite, writesOf } from './graph-writes.ts';
import type { Plan, Policy } from './plan.ts';

/** Why what a resource has on the mesh must not run. */
export interface Stop {
  /** Follows "as". */
  reason: string;
  /**
   * - `asked`: its own manifest says so, or is gone.
   * - `forced`: it would run what is suspended, or delete another's rows.
   * - `outdated`: its graph deletes what the manifest no longer says. A new graph may run.
   * - `removed step`: as `outdated`, and this graph is not to stay on the mesh.
   */
  cause: 'asked' | 'forced' | 'outdated' | 'removed step';
}

interface Situation {
  desired: DesiredMesh;
  live: LiveMesh;
  policy: Policy;
  plan: Plan;
  /** The ids of the objects that the plan deletes. */
  deleted: ReadonlySet<string>;
}

/** What must not run, of the resources that are declared or that stay on the mesh after `plan`. */
export function stopsIn(desired: DesiredMesh, live: LiveMesh, policy: Policy, plan: Plan): Map<ResourceId, Stop> {
  const deleted = new Set(plan.changes.flatMap(({ action, object }) => (action === 'delete' ? object.id : [])));
  const staying = [...live.objects.values()].flatMap(({ id, type, owner }) =>
    owner && (type === graph || type === schedule) && !deleted.has(id) ? owner.resource : [],
  );
  const stops = new Map<ResourceId, Stop>();
  for (const resource of new Set([...policy.resources.keys(), ...staying])) {
    const stop = stopOf(resource, { desired, live, policy, plan, deleted });
    if (stop) stops.set(resource, stop);
  }
  return stops;
}

/** Why only a person who names it may run a resource, if that is so. */
export function whySuspended(
  resource: ResourceId,
  { resources, suspended }: Pick<Policy, 'resources' | 'suspended'>,
  steps: readonly ResourceId[] = stepsOf(resources.get(resource)),
): string | undefined {
  const culprit = [resource, ...steps].find((id) => isSuspended(resources.get(id)) || suspended?.has(id));
  return culprit && `${culprit === resource ? 'it' : `its step ${culprit}`} is suspended`;
}

function stopOf(resource: ResourceId, situation: Situation): Stop | undefined {
  const { live, policy, plan } = situation;
  const stop = (cause: Stop['cause'], reason: string | undefined | false): Stop | undefined =>
    reason ? { cause, reason } : undefined;
  const running = graphIn(live.objects, graphId(graphHash(policy.project, resource)));
  const steps = running ? (running.steps ?? stepsOf(policy.resources.get(resource))) : [];
  const atOnce =
    stop('asked', whySuspended(resource, policy, [])) ??
    stop('forced', plan.tableConflicts.get(resource)?.isRunning && 'it deletes the rows of another writer');
  const suspendedStep = stop('forced', whySuspended(resource, policy));
  const formerStep = stop('outdated', whySuspended(resource, policy, steps));
  if (policy.frozen) return atOnce ?? suspendedStep ?? formerStep;
  return (
    atOnce ??
    stop('removed step', whyStepIsGone(resource, steps, situation)) ??
    suspendedStep ??
    formerStep ??
    stop('asked', plan.leaving.includes(resource) && 'it is removed') ??
    stop('asked', hasLostSchedule(resource, situation) && 'its schedule is removed') ??
    stop('outdated', running && deletesLess(resource, running, situation) && 'it is to delete other rows, or none')
  );
}

function whyStepIsGone(batch: ResourceId, steps: readonly ResourceId[], situation: Situation): string | undefined {
  const { desired, live, policy, plan, deleted } = situation;
  const declared = policy.resources.get(batch);
  const isRemoved = (step: ResourceId): boolean => {
    // One whose manifest could not even be read is blocked, and not gone.
    if (policy.resources.has(step) || desired.blocked.has(step)) return false;
    if (plan.removed.includes(step) && policy.deferPrune?.(step)) return false;
    const id = graphId(graphHash(policy.project, step));
    // A Batch that is held or kept together with its step goes on with it.
    return declared !== undefined || !live.objects.has(id) || deleted.has(id) || plan.leaving.includes(step);
  };
  const removed = steps.find(isRemoved);
  if (removed) return `its step ${removed} is removed`;
  const wanted = declared && !isPaused(declared) ? stepsOf(declared) : steps;
  const takenOut = steps.find((step) => !wanted.includes(step));
  return takenOut && `${takenOut} is no longer one of its steps`;
}

function hasLostSchedule(resource: ResourceId, { live, policy }: Situation): boolean {
  const declared = policy.resources.get(resource);
  return declared !== undefined && !isPaused(declared) && !isScheduled(declared) && resource in live.ledger.schedules;
}

function deletesLess(resource: ResourceId, running: GraphSpec, { desired, live, policy }: Situation): boolean {
  const id = graphId(running.hash);
  const wanted = desired.objects.get(id);
  if (!wanted || isPaused(policy.resources.get(resource))) return false;
  const deleting = writesOf(running).filter(
    ({ deletes, writer }) => deletes && !isPaused(policy.resources.get(writer)),
  );
  if (!deleting.length) return false;
  const wantedWrites = writesOf(graphIn(desired.objects, id));
  return deleting.some((write) => !hasWrite(wantedWrites, write)) && live.ledger.applied[id] !== digestOf(wanted);
}
