import { isKind, type Resource, type Scope } from '../../kinds/kind.ts';
import { lineageOf } from '../../kinds/places.ts';
import { schemaKind } from '../../kinds/schema.ts';
import { isPattern, readsFrom } from '../../kinds/reads-from.ts';
import { dependencyOrder } from '../../manifests/references.ts';
import type { Lineage, LineageView } from '../../page/api.ts';
import { hasFailed } from '../../daemon/run-history.ts';
import { groupBy } from '../../support/collections.ts';
import { oncePerObject } from '../../support/once-per-object.ts';
import type { Entry } from '../status-cache.ts';
import { summaryOf } from './summary.ts';

/** A scope lasts as long as its revision. */
const lineageIn = oncePerObject(trace);

export function lineageView(entry: Entry): LineageView {
  const scope = entry.detail?.scope;
  const lineage = scope ? lineageIn(scope) : { nodes: [], edges: [] };
  const statuses = new Map(entry.status.resources.map((one) => [one.resource, one]));
  const nodes = lineage.nodes.map((node) => {
    const status = statuses.get(node.id);
    return status ? { ...node, state: status.state, runFailed: hasFailed(status.lastRun) } : node;
  });
  return { summary: summaryOf(entry), nodes, edges: lineage.edges };
}

function isQuery(place: string): boolean {
  return place.endsWith(' (query)');
}

function tablesDeclaredBy(resource: Resource): string[] {
  if (!isKind(resource, schemaKind)) return [];
  return resource.spec.tables.map(({ name }) => `${resource.spec.connection}.${name}`);
}

function edgesIn({ resources }: Scope): Lineage['edges'] {
  const all = [...resources.values()].map((resource) => ({ resource, ...lineageOf(resource) }));
  const written = [...new Set(all.flatMap(({ writes }) => writes))];
  const writtenPatterns = written.filter(isPattern);
  const read = all.flatMap(({ reads }) => reads).filter((place) => !isQuery(place) && !isPattern(place));
  const declared = all.flatMap(({ resource }) => tablesDeclaredBy(resource));
  const tables = [...new Set([...written, ...read, ...declared])];
  return all.flatMap(({ resource, reads, writes }): Lineage['edges'] => {
    // A table can be written under one name and read under another, where either is a Replication's pattern.
    const candidates = reads.some(isQuery) ? tables : reads.some(isPattern) ? written : writtenPatterns;
    const found = candidates
      .filter(readsFrom(resource))
      .filter((place) => !writes.includes(place) || !isPattern(place));
    // A query is drawn from the known tables that it names, and only failing that from its connection.
    const isTraced = (query: string): boolean =>
      found.some((place) => place.startsWith(query.replace(' (query)', '.')));
    const sources = new Set([...reads.filter((place) => !isQuery(place) || !isTraced(place)), ...found]);
    return [
      ...[...sources].map((table): [string, string] => [table, resource.id]),
      ...writes.map((table): [string, string] => [resource.id, table]),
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
