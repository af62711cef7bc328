import type { LineageView, Upstream } from '../../page/api.ts';
import { neighbours } from '../../page/reach.ts';
import { hasFailed } from '../../daemon/history/recorded-run.ts';
import type { Entry } from '../status-cache.ts';
import { lineageIn } from './lineage-graph.ts';
import { resourceRows, troubleOf } from './resources.ts';
import { summaryOf } from './summary.ts';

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
