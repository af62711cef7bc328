import type { ChosenResource } from '../../page/api.ts';
import type { Entry } from '../status-cache.ts';
import { lineageIn } from './lineage-graph.ts';
import { troubleUpstream } from './lineage.ts';
import { resourceRows } from './resources.ts';

export function chosenResource(entry: Entry, resource: string): ChosenResource {
  const edges = entry.scope ? lineageIn(entry.scope).edges : [];
  return {
    resource,
    reads: edges.filter(([, to]) => to === resource).map(([from]) => from),
    writes: edges.filter(([from]) => from === resource).map(([, to]) => to),
    row: resourceRows(entry).find((row) => row.resource === resource),
    downstreamOf: troubleUpstream(entry).get(resource),
  };
}
