import type { MeshScope } from '../manifests/resolve.ts';
import type { ResourceId } from '../mesh/names.ts';
import { graph } from '../mesh/objects/graph.ts';
import { isType } from '../mesh/objects/object.ts';
import { differ } from '../support/differ.ts';
import { applyChanges, type Result } from './apply.ts';
import type { Change } from './change.ts';
import { writesOf } from './graph-writes.ts';
import { planMesh, type ManagedMesh, type PassOptions } from './pass.ts';
import type { Plan } from './plan.ts';
import type { ResourceState } from './states.ts';

/** Each is a request of its own. */
const MOST_EDITS = 16;

/**
 * A pass reads every graph and config row, which takes longer the more there are. So before it, a few edited resources
 * are planned by themselves, from a fresh read of what they need. A graph is written then only if nothing that was left
 * unread could bear on it. All else waits for the pass.
 */
export class EarlyEdits {
  #last: { scope: MeshScope; states: readonly ResourceState[] } | undefined;

  /** After each pass. */
  record(scope: MeshScope, states: readonly ResourceState[]): void {
    this.#last = { scope, states };
  }

  /** Gives the writes that succeeded. One that failed is the pass's to try again, and to report. */
  async apply(managed: ManagedMesh, options: PassOptions): Promise<Result[]> {
    const edited = this.#editedIn(managed.scope);
    this.#last = undefined;
    // Which of two claimants is blocked depends on what both have on the mesh.
    if (!edited.length || edited.length > MOST_EDITS || managed.scope.conflicts.length) return [];
    const { plan, revision } = await planMesh(managed, options, { only: edited });
    const changes = plan.changes.filter((change) => edited.includes(change.resource) && canGoFirst(change, plan));
    const results = await applyChanges({ ...managed.client, revision }, changes);
    return results.filter(({ outcome }) => outcome === 'done');
  }

  /** Those that were in sync, and have another spec now. */
  #editedIn({ resources }: MeshScope): ResourceId[] {
    if (!this.#last) return [];
    const { scope, states } = this.#last;
    return states.flatMap(({ resource, state }) => {
      const now = resources.get(resource);
      const isEdited = now?.kind.runnable && differ(now.spec, scope.resources.get(resource)?.spec);
      return isEdited && state === 'in-sync' ? resource : [];
    });
  }
}

function canGoFirst({ object, live, resource, needs }: Change, plan: Plan): boolean {
  // A Batch waits for its steps.
  if (!isType(object, graph) || !isType(live, graph) || object.spec.steps) return false;
  // Any other graph on the hub could stand in the way of a new write to a table.
  if (differ(writesOf(object.spec), writesOf(live.spec))) return false;
  const ownChanges = plan.changes.filter((change) => change.resource === resource);
  const isInPlace = (id: string): boolean => plan.inPlace.some((one) => one.id === id);
  return !plan.blocked.has(resource) && ownChanges.every(isPlainUpdate) && needs.every(isInPlace);
}

/** It takes no new name, which another could hold, and nothing is to be stopped or removed before it. */
function isPlainUpdate({ action, object, live, stops }: Change): boolean {
  return action === 'update' && !stops && live?.owner !== undefined && live.id === object.id;
}
