import type { ProjectSpec } from '../kinds/project.ts';
import type { LiveMesh } from '../mesh/live.ts';
import type { ResourceId } from '../mesh/names.ts';
import { OBJECT_TYPES } from '../mesh/objects/index.ts';
import type { Desired } from '../mesh/objects/object.ts';
import { schedule } from '../mesh/objects/schedule.ts';
import type { Change } from './change.ts';
import type { DesiredMesh } from './compile.ts';
import { planChanges, levelOf, staysStopped, type PlanInProgress } from './plan-changes.ts';
import type { Resources } from './ownership.ts';
import type { PrunePolicy } from './prune-guard.ts';
import { afterStops, stopChanges } from './stop-changes.ts';
import { stopsIn, type Stop } from './stops.ts';
import { tableConflicts, type TableConflict } from './table-conflicts.ts';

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
  /** The resources that the newest revision suspends, on a mesh that is held to an older one. */
  suspended?: ReadonlySet<ResourceId>;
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
  /** The resources whose removal waits only for the rest of the mesh to be readable. */
  leaving: ResourceId[];
  pruneApproved: boolean;
  /** The resources that give way to another writer of a table. */
  tableConflicts: ReadonlyMap<ResourceId, TableConflict>;
  /** What does not run once the changes are made. */
  stopped: ReadonlyMap<ResourceId, Stop>;
}

/** Pure. */
export function plan(desired: DesiredMesh, live: LiveMesh, policy: Policy): Plan {
  let conflicts = new Map<ResourceId, TableConflict>();
  let stops = new Map<ResourceId, Stop>();
  // A resource that gives way keeps its old graph, to which another may have to give way in turn.
  for (;;) {
    const draft = planChanges(desired, afterStops(live, stops, policy), policy, { tableConflicts: conflicts, stops });
    const moreConflicts = new Map([...conflicts, ...tableConflicts(desired, live, draft.changes, policy.project)]);
    const moreStops = new Map([
      ...stops,
      ...stopsIn(desired, live, policy, { ...draft, tableConflicts: moreConflicts }),
    ]);
    if (moreConflicts.size === conflicts.size && moreStops.size === stops.size) return withStops(draft, live);
    conflicts = moreConflicts;
    stops = moreStops;
  }
}

function withStops(draft: PlanInProgress, live: LiveMesh): Plan {
  const { stops, changing, policy } = draft;
  return {
    ...draft,
    changes: [...stopChanges(live, stops, changing, policy), ...draft.changes].sort((a, b) => rank(a) - rank(b)),
    stopped: new Map([...stops].filter(([resource]) => staysStopped(resource, draft))),
  };
}

/**
 * Schedules are stopped first, and then their runs dropped. Deletions follow, in reverse: they free names, and no old
 * schedule runs beside its successor.
 */
function rank({ action, object, stops }: Change): number {
  if (stops) return -OBJECT_TYPES.length - (object.type === schedule ? 2 : 1);
  return action === 'delete' ? -1 - levelOf(object) : levelOf(object);
}
