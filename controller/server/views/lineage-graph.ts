import { isKind, type Resource, type Scope } from '../../kinds/kind.ts';
import { lineageOf, placesOverlap } from '../../kinds/places.ts';
import { readsFrom } from '../../kinds/reads-from.ts';
import { schemaKind } from '../../kinds/schema.ts';
import { dependencyOrder } from '../../manifests/references.ts';
import type { Lineage } from '../../page/api.ts';
import { groupBy } from '../../support/collections.ts';
import { oncePerObject } from '../../support/once-per-object.ts';
import { isPattern } from '../../support/patterns.ts';

/** The tables and resources of a revision, and how rows flow between them. A scope lasts as long as its revision. */
export const lineageIn = oncePerObject(trace);

function isQuery(place: string): boolean {
  return place.endsWith(' (query)');
}

function tablesDeclaredBy(resource: Resource): string[] {
  if (!isKind(resource, schemaKind)) return [];
  return resource.spec.tables.map(({ name }) => `${resource.spec.connection}.${name}`);
}

/** A query is drawn from the known tables that it names, and only failing that from its connection. */
function sourcesOf(resource: Resource, tables: readonly string[]): string[] {
  const { reads, writes } = lineageOf(resource);
  if (!reads.some((place) => isQuery(place) || isPattern(place))) return reads;
  const found = tables.filter(readsFrom(resource)).filter((place) => !isPattern(place) || !writes.includes(place));
  const isTraced = (query: string): boolean => found.some((place) => place.startsWith(query.replace(' (query)', '.')));
  return [...new Set([...reads.filter((place) => !isQuery(place) || !isTraced(place)), ...found])];
}

function edgesIn({ resources }: Scope): Lineage['edges'] {
  const all = [...resources.values()].map((resource) => ({ resource, ...lineageOf(resource) }));
  const written = [...new Set(all.flatMap(({ writes }) => writes))];
  const named = all.flatMap(({ resource, reads }) => [...reads, ...tablesDeclaredBy(resource)]);
  const tables = [...new Set([...written, ...named.filter((place) => !isQuery(place) && !isPattern(place))])];
  const flows = all.map((one) => ({
    ...one,
    sources: sourcesOf(one.resource, one.reads.some(isQuery) ? tables : written),
  }));
  const read = [...new Set(flows.flatMap(({ sources }) => sources))].filter(
    (place) => !isQuery(place) && !isPattern(place),
  );
  return flows.flatMap(({ resource: { id }, sources, writes }): Lineage['edges'] => {
    // A Replication writes by pattern. Those of its tables that another resource reads by name are drawn beside that.
    const covered = writes
      .filter(isPattern)
      .flatMap((pattern) => read.filter((table) => placesOverlap(pattern, table)));
    return [
      ...sources.map((table): [string, string] => [table, id]),
      ...[...new Set([...writes, ...covered])].map((table): [string, string] => [id, table]),
    ];
  });
}

function trace(scope: Scope): Lineage {
  const edges = edgesIn(scope);
  const arriving = groupBy(edges, ([, to]) => to);
  const feeders = (id: string): string[] => arriving.get(id)?.map(([from]) => from) ?? [];
  const columns = new Map<string, number>();
  // A feeder that has no column yet closes a cycle, and is passed over.
  for (const id of dependencyOrder(new Set(edges.map(([, to]) => to)), feeders))
    columns.set(
      id,
      feeders(id).reduce((most, from) => Math.max(most, (columns.get(from) ?? -1) + 1), 0),
    );
  return { nodes: [...columns].map(([id, column]) => ({ id, column })), edges };
}
