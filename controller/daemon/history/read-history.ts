import type { ResourceId } from '../../mesh/names.ts';
import { eachMesh } from '../../reconcile/each-mesh.ts';
import type { ManagedMesh } from '../../reconcile/pass.ts';
import { messageOf } from '../../support/redact.ts';
import { RunHistory, type FoundRuns } from './run-history.ts';

export interface MeshHistory extends FoundRuns {
  mesh: string;
  url: string;
  error?: string;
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
      return { ...identity, ...(await history.readRunsOf(resource, scope, limit)) };
    } catch (error) {
      return { ...identity, error: messageOf(error), runs: [] };
    }
  });
}
