import { z } from 'zod';
import { isPattern, matchesPattern } from '../support/patterns.ts';
import type { Resource } from './kind.ts';
import { lineageOf, placesOverlap } from './places.ts';

const querying = z.object({ source: z.object({ connection: z.string(), query: z.string() }) });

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
