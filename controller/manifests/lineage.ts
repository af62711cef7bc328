import type { Scope } from '../kinds/kind.ts';
import { lineageOf } from '../kinds/places.ts';
import { readsFrom } from '../kinds/reads-from.ts';
import type { ResourceId } from '../mesh/names.ts';
import { dependencyOrder } from './references.ts';
import type { MeshScope } from './resolve.ts';

/** Gives, for some places, the resources that read them or anything made from them, in the order that rows flow. */
export function downstreamIn({ resources }: Scope): (places: readonly string[]) => ResourceId[] {
  const all = [...resources.values()].map((resource) => ({ id: resource.id, reads: readsFrom(resource) })).reverse();
  const known = new Map<string, string[]>();
  function follow(node: string): string[] {
    const resource = resources.get(node);
    return resource ? lineageOf(resource).writes : all.filter(({ reads }) => reads(node)).map(({ id }) => id);
  }
  const next = (node: string): string[] => known.get(node) ?? known.set(node, follow(node)).get(node) ?? [];
  return (places) =>
    dependencyOrder(places, next)
      .filter((node) => resources.has(node))
      .reverse();
}

/** The resources that one names in a list of its spec. */
export function listed(scope: MeshScope, resource: ResourceId, field: 'dependsOn' | 'steps'): ResourceId[] {
  return (scope.references.get(resource) ?? []).filter(({ path }) => path[0] === field).map(({ to }) => to);
}
