import { lineageOf } from '../../kinds/places.ts';
import type { ChosenResource } from '../../page/api.ts';
import type { Entry } from '../status-cache.ts';
import { troubleUpstream } from './lineage.ts';
import { resourceRows } from './resources.ts';

export function chosenResource(entry: Entry, resource: string): ChosenResource {
  const declared = entry.scope?.resources.get(resource);
  return {
    resource,
    ...(declared ? lineageOf(declared) : { reads: [], writes: [] }),
    row: resourceRows(entry).find((row) => row.resource === resource),
    downstreamOf: troubleUpstream(entry).get(resource),
  };
}
