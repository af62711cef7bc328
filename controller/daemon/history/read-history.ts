import type { MeshScope } from '../../manifests/resolve.ts';
import type { Hub } from '../../mesh/hub.ts';
import type { ResourceId } from '../../mesh/names.ts';
import { strandedRuns } from '../../mesh/stranded-runs.ts';
import { eachMesh } from '../../reconcile/each-mesh.ts';
import type { ManagedMesh } from '../../reconcile/pass.ts';
import { messageOf } from '../../support/redact.ts';
import type { RecordedRun } from './recorded-run.ts';
import { RunHistory, type FoundRuns } from './run-history.ts';
import { batchesIn } from './run-index.ts';

export interface MeshHistory extends FoundRuns {
  mesh: string;
  url: string;
  error?: string;
  /** The runs of Batches that are under way, and have not reached the resource's step yet. */
  waitsFor?: RecordedRun[];
}

/** The last runs of a resource, or of the Project, on each of these meshes. It asks no beacon, and writes nothing. */
export function readHistories(
  managedMeshes: readonly ManagedMesh[],
  resource: ResourceId | undefined,
  limit?: number,
): Promise<MeshHistory[]> {
  return eachMesh(managedMeshes, async ({ scope, client: { hub } }): Promise<MeshHistory> => {
    const identity = { mesh: scope.name, url: hub.url };
    try {
      const history = new RunHistory(hub, scope.project);
      await history.list();
      const { runs, searchedBackTo } = await history.readRunsOf(resource, scope, limit);
      const ahead = resource === undefined ? [] : batchesAhead(resource, history, scope);
      return {
        ...identity,
        runs: await withAbsences(runs, hub),
        waitsFor: await withAbsences(ahead, hub),
        searchedBackTo,
      };
    } catch (error) {
      return { ...identity, error: messageOf(error), runs: [] };
    }
  });
}

/** Of each of its Batches the oldest such run, which later ones wait for. */
function batchesAhead(resource: ResourceId, history: RunHistory, scope: MeshScope): RecordedRun[] {
  const isAhead = ({ endedAt, steps = [] }: RecordedRun): boolean =>
    !endedAt && steps.some((step) => step.resource === resource && step.status === 'Not run');
  const batches = batchesIn(scope).get(resource) ?? [];
  return batches.flatMap((batch) => history.knownRunsOf(batch, scope).findLast(isAhead) ?? []);
}

/** The record of a run whose beacon is away reads like that of one which is getting on. */
async function withAbsences(runs: RecordedRun[], hub: Hub): Promise<RecordedRun[]> {
  if (runs.every(({ endedAt }) => endedAt)) return runs;
  const stranded = await strandedRuns(hub);
  return runs.map((run) => {
    const beacon = run.endedAt ? undefined : stranded.get(run.id);
    if (!beacon) return run;
    const message = `waiting for "${beacon}", which is not connected to the hub`;
    return { ...run, progress: { step: run.progress?.step, message } };
  });
}
