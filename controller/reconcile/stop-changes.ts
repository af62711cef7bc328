import { isPaused } from '../kinds/kind.ts';
import type { LiveMesh } from '../mesh/live.ts';
import { graphHash, type ResourceId } from '../mesh/names.ts';
import { graphId } from '../mesh/objects/graph.ts';
import { isType, type Live } from '../mesh/objects/object.ts';
import { runQueueObject } from '../mesh/objects/run-queue.ts';
import { schedule, scheduleId, type ScheduleSpec } from '../mesh/objects/schedule.ts';
import { deletionOf, digestOf, type Change } from './change.ts';
import type { Policy } from './plan.ts';
import { whySuspended, type Stop } from './stops.ts';

type Stops = ReadonlyMap<ResourceId, Stop>;

/** The mesh as it will be once the schedules are stopped. The rest of a plan starts from there. */
export function afterStops(live: LiveMesh, stops: Stops, { project }: Policy): LiveMesh {
  const stopped = [...stops.keys()].flatMap((resource) => {
    const running = runningSchedule(live, graphHash(project, resource));
    return running ? [switchedOff(running)] : [];
  });
  if (!stopped.length) return live;
  const applied = { ...live.ledger.applied, ...Object.fromEntries(stopped.map((one) => [one.id, digestOf(one)])) };
  const objects = new Map([...live.objects, ...stopped.map((one) => [one.id, one] as const)]);
  return { ...live, objects, ledger: { ...live.ledger, applied } };
}

/** Whether a resource runs again after the changes to these objects, as they replace the graph that was at fault. */
export function restarts(resource: ResourceId, stop: Stop, changing: ReadonlySet<string>, policy: Policy): boolean {
  if (stop.cause === 'asked' || stop.cause === 'forced' || whySuspended(resource, policy)) return false;
  return changing.has(graphId(graphHash(policy.project, resource)));
}

/** The changes that stop what must not run. Nothing holds them back, and they need nothing but the hub. */
export function stopChanges(live: LiveMesh, stops: Stops, changing: ReadonlySet<string>, policy: Policy): Change[] {
  const { enforced, stopped = [] } = live.ledger;
  return [...stops].flatMap(([resource, { reason, cause }]) => {
    const hash = graphHash(policy.project, resource);
    const running = runningSchedule(live, hash);
    const graph = live.objects.get(graphId(hash));
    const changes: Change[] = [];
    if (running) {
      const differences = [{ path: ['active'], from: true, to: false }];
      const object = switchedOff(running);
      const why = live.ledger.applied[object.id] === digestOf(object) ? 'drift' : 'manifest';
      changes.push({
        action: 'update',
        cause: why,
        resource,
        object,
        live: running,
        differences,
        needs: [],
        stops: true,
      });
    }
    // Once only, as a person may run a suspended resource by its name.
    if (running ?? (graph?.owner && enforced !== undefined && !stopped.includes(resource)))
      changes.push({ ...deletionOf(runQueueObject({ graph: hash, reason }), resource, 'manifest'), stops: true });
    const declared = policy.resources.get(resource);
    // Anyone could still start it from the hub. It is made again when its manifest can be applied.
    if (cause === 'removed step' && graph?.owner && declared && !isPaused(declared) && !changing.has(graph.id))
      changes.push(deletionOf(graph, resource, 'manifest'));
    return changes;
  });
}

function runningSchedule({ objects }: LiveMesh, hash: string): Live<ScheduleSpec> | undefined {
  const found = objects.get(scheduleId(hash));
  if (!isType(found, schedule) || !found.owner) return undefined;
  return found.spec.active || found.spec.entries?.some(({ Active }) => Active) ? found : undefined;
}

/** Writing it leaves the first of the hub's entries, and removes the others. */
function switchedOff(running: Live<ScheduleSpec>): Live<ScheduleSpec> {
  const entries = running.spec.entries?.slice(0, 1).map((entry) => ({ ...entry, Active: false }));
  return { ...running, spec: { ...running.spec, active: false, entries } };
}
