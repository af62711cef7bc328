import type { Secrets } from '../secrets/store.ts';
import type { ManifestSource, Revision } from '../sources/source.ts';
import { suggest } from '../support/suggest.ts';
import type { Loaded, Project } from './load.ts';
import type { MeshScope } from './resolve.ts';

/** Where a Project comes from, and which of its meshes are meant. */
export interface Origin {
  source: ManifestSource;
  load: (revision: Revision) => Loaded;
  secrets: Secrets;
  chooses: (scope: MeshScope) => boolean;
}

/** Throws when none is chosen. `mesh` is the name that was asked for, if one was. */
export function chosenMeshes(
  project: Project,
  { chooses }: Pick<Origin, 'chooses'>,
  { mesh }: { mesh?: string },
): [MeshScope, ...MeshScope[]] {
  const [first, ...others] = project.meshes.filter(chooses);
  if (first) return [first, ...others];
  const names = project.meshes.map(({ name }) => name);
  throw new Error(
    mesh === undefined ? 'no Mesh matches the selector' : `there is no Mesh "${mesh}".${suggest(mesh, names)}`,
  );
}
