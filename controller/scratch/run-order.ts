import { lineageOf } from '../kinds/places.ts';
import { readsFrom } from '../kinds/reads-from.ts';
import { listed } from '../manifests/lineage.ts';
import { dependencyOrder } from '../manifests/references.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import type { ResourceId } from '../mesh/names.ts';

/** Each after those of them that it depends on, and those that write what it reads. */
export function inRunOrder(scope: MeshScope, ids: readonly ResourceId[]): ResourceId[] {
  const resources = ids.flatMap((id) => scope.resources.get(id) ?? []);
  const writers = resources.map((resource) => ({ id: resource.id, places: lineageOf(resource).writes }));
  const readers = new Map(resources.map((resource) => [resource.id, readsFrom(resource)]));
  return dependencyOrder(ids, (id) => [
    ...listed(scope, id, 'dependsOn').filter((other) => readers.has(other)),
    ...writers.filter(({ places }) => places.some((place) => readers.get(id)?.(place))).map((writer) => writer.id),
  ]);
}
