import type { Scope } from '../../kinds/kind.ts';
import { lineageOf } from '../../kinds/places.ts';
import { readsFrom } from '../../manifests/lineage.ts';
import { dependencyOrder } from '../../manifests/references.ts';
import type { Lineage, LineageView } from '../../page/api.ts';
import { hasFailed } from '../../daemon/run-history.ts';
import { groupBy } from '../../support/collections.ts';
import type { Entry } from '../status-cache.ts';
import { summaryOf } from './summary.ts';

/** A scope lasts as long as its revision. */
const lineages = new WeakMap<Scope, Lineage>();

export function lineageView(entry: Entry): LineageView {
  const scope = entry.detail?.scope;
  const lineage = scope ? (lineages.get(scope) ?? trace(scope)) : { nodes: [], edges: [] };
  if (scope) lineages.set(scope, lineage);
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

function trace({ resources }: Scope): Lineage {
  const all = [...resources.values()].map((resource) => ({ resource, ...lineageOf(resource) }));
  const tables = [...new Set(all.flatMap(({ reads, writes }) => [...reads, ...writes]))].filter((one) => !isQuery(one));
  const edges = all.flatMap(({ resource, reads, writes }): Lineage['edges'] => {
    // A query is drawn from the known tables that it names, and only failing that from its connection.
    const named = reads.some(isQuery) ? tables.filter(readsFrom(resource)) : [];
    return [
      ...(named.length ? named : reads).map((table): [string, string] => [table, resource.id]),
      ...writes.map((table): [string, string] => [resource.id, table]),
    ];
  });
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
