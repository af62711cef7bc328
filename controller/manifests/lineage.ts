import type { Resource, Scope } from '../kinds/kind.ts';
import type { ResourceId } from '../mesh/names.ts';
import { groupBy, isRecord } from '../support/collections.ts';
import { dependencyOrder } from './references.ts';

/** Where a resource's rows come from and go to: `connection.Table`, `connection (query)` or `file NAME`. */
export interface Lineage {
  reads: string[];
  writes: string[];
}

/** These hold users' own keys, which name no table whatever they are called. */
const OPAQUE = new Set(['config', 'mappingConfiguration', 'vars', 'binds']);

export function lineageOf({ spec }: Resource): Lineage {
  if (!isRecord(spec)) return { reads: [], writes: [] };
  const { target, ...rest } = spec;
  const { source, config } = rest;
  const related =
    isRecord(source) && isRecord(config) && config.RelatedEntity !== undefined
      ? { connection: config.RelatedConnectionHash ?? source.connection, table: config.RelatedEntity }
      : undefined;
  return { reads: [...new Set(placesIn([rest, related]))], writes: placesIn(target) };
}

/** Gives, for some tables, the resources that read them or anything made from them: the nearest first. */
export function downstreamIn({ resources }: Scope): (tables: readonly string[]) => ResourceId[] {
  const lineages = new Map([...resources].map(([id, resource]) => [id, lineageOf(resource)]));
  const uses = [...lineages].flatMap(([id, { reads }]) => reads.map((table) => ({ id, table })));
  const readers = groupBy(uses, ({ table }) => table);
  const next = (node: string): string[] => lineages.get(node)?.writes ?? readers.get(node)?.map(({ id }) => id) ?? [];
  return (tables) =>
    dependencyOrder(tables, next)
      .filter((node) => lineages.has(node))
      .reverse();
}

function placesIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(placesIn);
  if (!isRecord(value)) return [];
  const { connection, table, query, file } = value;
  if (typeof connection === 'string' && typeof table === 'string') return [`${connection}.${table}`];
  if (typeof connection === 'string' && typeof query === 'string') return [`${connection} (query)`];
  if (typeof file === 'string') return [`file ${file}`];
  return Object.entries(value).flatMap(([key, inner]) => (OPAQUE.has(key) ? [] : placesIn(inner)));
}
