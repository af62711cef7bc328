import { meshOf } from '../kinds/mesh.ts';
import { parseSelector, selects } from '../kinds/selector.ts';
import type { OnRead } from '../kubernetes/source.ts';
import { projectLoader, type Project } from '../manifests/load.ts';
import { chosenMeshes, type Origin } from '../manifests/origin.ts';
import { accepted } from '../manifests/rejected.ts';
import { withClients } from '../reconcile/each-mesh.ts';
import type { ManagedMesh } from '../reconcile/pass.ts';
import { secretsFrom } from '../secrets/store.ts';
import type { MeshOptions } from './options.ts';
import { openSource, type ClusterOptions } from './source.ts';

export async function originOf(options: MeshOptions & ClusterOptions, onRead?: OnRead): Promise<Origin> {
  const selector = options.selector === undefined ? undefined : parseSelector(options.selector);
  return {
    source: await openSource(options, onRead),
    load: projectLoader({
      vars: options.var,
      url: options.url,
      offline: options.offline,
      perResource: options.kubernetes,
    }),
    secrets: secretsFrom({ ...options, env: process.env }),
    chooses: (scope) => scope.name === (options.mesh ?? scope.name) && selects(selector, meshOf(scope).labels),
  };
}

/** Changing a whole fleet is never the default. */
export function requireChoice(managedMeshes: readonly ManagedMesh[], { mesh, selector, all }: MeshOptions): void {
  if (managedMeshes.length > 1 && mesh === undefined && selector === undefined && !all) {
    throw new Error(`the project has ${managedMeshes.length} Meshes. Choose with --mesh NAME, -l SELECTOR or --all`);
  }
}

/** Loads the project, and lends `use` each chosen mesh. */
export async function withManagedMeshes<T>(
  options: MeshOptions,
  use: (managedMeshes: ManagedMesh[]) => Promise<T>,
  obtain = async ({ source, load }: Origin): Promise<Project> => accepted(load(await source.read())),
): Promise<T> {
  const origin = await originOf(options);
  const project = await obtain(origin).finally(() => origin.source.close());
  return withClients(project, chosenMeshes(project, origin, options), origin.secrets, use);
}
