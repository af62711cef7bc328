import { lineageOf } from '../../kinds/places.ts';
import type { Project } from '../../manifests/load.ts';
import type { MeshView } from '../../page/api.ts';
import type { Entry } from '../status-cache.ts';
import { pendingOf } from './pending.ts';
import { some } from './some.ts';
import { summaryOf, worstFirst } from './summary.ts';

const MOST_RUNS = 30;

/** With `chosen`, the pending changes and the runs are those of that resource alone. */
export function meshView(entry: Entry, newest: Project | undefined, chosen: string | undefined): MeshView {
  const { status, detail } = entry;
  const declared = detail?.scope.resources.get(chosen ?? '');
  const lineage = declared ? lineageOf(declared) : { reads: [], writes: [] };
  const runs = detail?.runs?.ended.filter(({ resource }) => resource === (chosen ?? resource)) ?? [];
  return {
    summary: summaryOf(entry),
    resources: worstFirst(status.resources),
    chosen: chosen === undefined ? undefined : { resource: chosen, ...lineage },
    pending: pendingOf(entry, newest, chosen),
    runs: some(runs.reverse(), MOST_RUNS, (run) => run),
  };
}
