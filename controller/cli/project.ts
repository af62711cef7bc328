import { addressOf, meshOf } from '../kinds/mesh.ts';
import { parseSelector, selects } from '../kinds/selector.ts';
import { projectLoader, type Loaded, type Project } from '../manifests/load.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import { connect } from '../mesh/client.ts';
import type { Origin } from '../daemon/last-good.ts';
import type { ManagedMesh } from '../reconcile/pass.ts';
import { secretsFrom } from '../secrets/store.ts';
import type { OnRead } from '../kubernetes/source.ts';
import { suggest } from '../support/suggest.ts';
import type { MeshOptions } from './options.ts';
import { Rejected } from '../manifests/rejected.ts';
import { openSource, type ClusterOptions } from './source.ts';

export async function originOf(options: MeshOptions & ClusterOptions, onRead?: OnRead): Promise<Origin> {
  const selector = options.selector === undefined ? undefined : parseSelector(options.selector);
  return {
    source: await openSource(options, onRead),
    load: projectLoader({ vars: options.var, url: options.url, perResource: options.kubernetes }),
    secrets: secretsFrom({ ...options, env: process.env }),
    chooses: (scope) => scope.name === (options.mesh ?? scope.name) && selects(selector, meshOf(scope).labels),
  };
}

export function accepted({ project, problems }: Loaded): Project {
  if (!project) throw new Rejected(problems);
  return project;
}

/** Whether the revision was rejected for a `--var` that it has no use for. */
export function lacksVariable({ problems }: Loaded, name: string): boolean {
  return problems.some(({ message }) => message.startsWith(`--var ${name}:`));
}

export function chosenMeshes(
  project: Project,
  { chooses }: Pick<Origin, 'chooses'>,
  { mesh }: MeshOptions,
): [MeshScope, ...MeshScope[]] {
  const [first, ...others] = project.meshes.filter(chooses);
  if (first) return [first, ...others];
  const names = project.meshes.map(({ name }) => name);
  throw new Error(
    mesh === undefined ? 'no Mesh matches the selector' : `there is no Mesh "${mesh}".${suggest(mesh, names)}`,
  );
}

/** Changing a whole fleet is never the default. */
export function requireChoice(targets: readonly ManagedMesh[], { mesh, selector, all }: MeshOptions): void {
  if (targets.length > 1 && mesh === undefined && selector === undefined && !all) {
    throw new Error(`the project has ${targets.length} Meshes. Choose with --mesh NAME, -l SELECTOR or --all`);
  }
}

/** Loads the project, and lends `use` a target for each chosen mesh. */
export async function withTargets<T>(
  options: MeshOptions,
  use: (targets: ManagedMesh[]) => Promise<T>,
  obtain = async ({ source, load }: Origin): Promise<Project> => accepted(load(await source.read())),
): Promise<T> {
  const origin = await originOf(options);
  const project = await obtain(origin).finally(() => origin.source.close());
  const { secrets } = origin;
  const targets = chosenMeshes(project, origin, options).map((scope) => {
    return { project, scope, secrets, client: connect(addressOf(meshOf(scope).spec, secrets)) };
  });
  return use(targets).finally(() => Promise.all(targets.map(({ client }) => client.http.close())));
}
