import { lastGood } from '../daemon/last-good.ts';
import type { Project } from '../manifests/load.ts';
import type { LocatedDiagnostic } from '../manifests/located-diagnostic.ts';
import type { Origin } from '../manifests/origin.ts';
import { accepted } from '../manifests/rejected.ts';
import type { ManagedMesh } from '../reconcile/pass.ts';
import type { MeshOptions } from './options.ts';
import { withManagedMeshes } from './project.ts';

export interface RejectedRevision {
  revision: string;
  problems: LocatedDiagnostic[];
}

/** As `withManagedMeshes`. After a bad commit it takes the last good one, as that is what a controller holds meshes to. */
export function withEnforcedRevision<T>(
  options: MeshOptions,
  use: (managedMeshes: ManagedMesh[], rejected: RejectedRevision | undefined) => Promise<T>,
): Promise<T> {
  let rejected: RejectedRevision | undefined;
  async function enforced(origin: Origin): Promise<Project> {
    const revision = await origin.source.read();
    const loaded = origin.load(revision);
    if (!loaded.project) rejected = { revision: revision.id, problems: loaded.problems };
    return loaded.project ?? (await lastGood(origin)) ?? accepted(loaded);
  }
  return withManagedMeshes(options, (managedMeshes) => use(managedMeshes, rejected), enforced);
}
