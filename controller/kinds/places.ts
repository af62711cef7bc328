import { fullName } from '../sql/describe.ts';
import { isRecord } from '../support/collections.ts';
import type { Resource } from './kind.ts';

/** Where a resource's rows come from and go to: `connection.Table`, `connection (query)` or `file NAME`. */
export interface Lineage {
  reads: string[];
  writes: string[];
}

/** These hold users' own keys, which name no table whatever they are called. */
const OPAQUE = new Set(['config', 'mappingConfiguration', 'vars', 'binds', 'value']);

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

function placesIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(placesIn);
  if (!isRecord(value)) return [];
  const { connection, schema, table, query, file } = value;
  if (typeof connection === 'string' && typeof table === 'string')
    return [`${connection}.${fullName({ schema: typeof schema === 'string' ? schema : undefined, table })}`];
  if (typeof connection === 'string' && typeof query === 'string') return [`${connection} (query)`];
  if (typeof file === 'string') return [`file ${file}`];
  return Object.entries(value).flatMap(([key, inner]) => (OPAQUE.has(key) ? [] : placesIn(inner)));
}
