import { addressOf, meshOf } from '../kinds/mesh.ts';
import type { Project } from '../manifests/load.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import { connect } from '../mesh/client.ts';
import type { Secrets } from '../secrets/store.ts';
import type { ManagedMesh } from './pass.ts';
import pLimit from 'p-limit';

const MESHES_AT_ONCE = 16;

export function eachMesh<T, R>(items: readonly T[], work: (item: T) => Promise<R>): Promise<R[]> {
  return pLimit(MESHES_AT_ONCE).map(items, work);
}

/** Lends `use` these meshes of a Project, each with a client that is closed afterwards. */
export function withClients<T>(
  project: Project,
  scopes: readonly MeshScope[],
  secrets: Secrets,
  use: (managedMeshes: ManagedMesh[]) => Promise<T>,
): Promise<T> {
  const managedMeshes = scopes.map((scope) => {
    return { project, scope, secrets, client: connect(addressOf(meshOf(scope).spec, secrets)) };
  });
  return use(managedMeshes).finally(() => Promise.all(managedMeshes.map(({ client }) => client.http.close())));
}
