import { isKind, type Resource, type Scope } from '../../kinds/kind.ts';
import { lineageOf } from '../../kinds/places.ts';
import { schemaKind } from '../../kinds/schema.ts';
import { isPattern, readsFrom } from '../../kinds/reads-from.ts';
import { dependencyOrder } from '../../manifests/references.ts';
import type { Lineage, LineageView, Upstream } from '../../page/api.ts';
import { neighbours } from '../../page/reach.ts';
import { hasFailed } from '../../daemon/history/recorded-run.ts';
import { groupBy } from '../../support/collections.ts';
import { oncePerObject } from '../../support/once-per-object.ts';
import type { Entry } from '../status-cache.ts';
import { resourceRows, troubleOf } from './resources.ts';
import { summaryOf } from './summary.ts';

/** A scope lasts as long as its revision. */
const lineageIn = oncePerObject(trace);

export function lineageView(entry: Entry): LineageView {
  const { nodes, edges } = entry.scope ? lineageIn(entry.scope) : { nodes: [], edges: [] };
  const rows = new Map(resourceRows(entry).map((row) => [row.resource, row]));
  const upstream = troubleUpstream(entry);
  const marked = nodes.map((node) => {
    const row = rows.get(node.id);
    const own = row && { state: row.state, runFailed: hasFailed(row.lastRun), stale: row.freshness?.state === 'stale' };
    return { ...node, ...own, downstreamOf: upstream.get(node.id) };
  });
  return { summary: summaryOf(entry), nodes: marked, edges };
}

/** For each table and resource that lies downstream of a failing or stale resource, the nearest such. */
export function troubleUpstream(entry: Entry): Map<string, Upstream> {
  const next = neighbours(entry.scope ? lineageIn(entry.scope).edges : [], 'down');
  /** By node, the trouble that it hands on. What is added while this is walked is walked too, the nearest first. */
  const handedOn = new Map<string, Upstream>();
  for (const row of resourceRows(entry)) {
    const { resource } = row;
    const trouble = troubleOf(row);
    if (trouble && trouble !== 'pending')
      handedOn.set(resource, { resource, trouble: trouble === 'stale' ? trouble : 'failing' });
  }
  const found = new Map<string, Upstream>();
  for (const [id, upstream] of handedOn) {
    for (const fed of next.get(id) ?? []) {
      if (!found.has(fed) && fed !== upstream.resource) found.set(fed, upstream);
      if (!handedOn.has(fed)) handedOn.set(fed, upstream);
    }
  }
  return found;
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
