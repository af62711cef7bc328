import { z } from 'zod';
import type { Resource, Scope } from '../kinds/kind.ts';
import { lineageOf, placesOverlap } from '../kinds/places.ts';
import type { ResourceId } from '../mesh/names.ts';
import { matchesPattern } from '../support/patterns.ts';
import { dependencyOrder } from './references.ts';
import type { MeshScope } from './resolve.ts';

const querying = z.object({ source: z.object({ connection: z.string(), query: z.string() }) });

export function isPattern(place: string): boolean {
  return /[*?]/.test(place);
}

/**
 * Whether a resource reads a place. A query is taken to read each table of its Connection whose name, and schema if it
 * has one, are words in it.
 */
export function readsFrom(resource: Resource): (place: string) => boolean {
  const named = new Set(lineageOf(resource).reads);
  const patterns = [...named].filter(isPattern);
  const { connection, query } = querying.safeParse(resource.spec).data?.source ?? {};
  const words = new Set(query?.toLowerCase().match(/[\p{L}\p{N}_$]+/gu));
  const isWord = (name: string): boolean =>
    isPattern(name) ? [...words].some((word) => matchesPattern(name, word)) : words.has(name);
  const prefix = `${String(connection)}.`;
  return (place) =>
    named.has(place) ||
    (isPattern(place) ? [...named] : patterns).some((own) => placesOverlap(own, place)) ||
    (place.startsWith(prefix) && place.slice(prefix.length).toLowerCase().split('.').every(isWord));
}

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
