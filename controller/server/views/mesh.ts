import type { Project } from '../../manifests/load.ts';
import type { MeshView } from '../../page/api.ts';
import type { Entry } from '../status-cache.ts';
import { chosenResource } from './chosen.ts';
import { pendingOf } from './pending.ts';
import { resourceRows } from './resources.ts';
import { recordedRuns, runView } from './runs.ts';
import { some } from './some.ts';
import { summaryOf } from './summary.ts';

const MOST_RUNS = 30;

/** With `chosen`, the pending changes and the runs are those of that resource alone. */
export async function meshView(
  entry: Entry,
  newest: Project | undefined,
  chosen: string | undefined,
): Promise<MeshView> {
  return {
    summary: summaryOf(entry),
    resources: resourceRows(entry),
    chosen: chosen === undefined ? undefined : chosenResource(entry, chosen),
    pending: pendingOf(entry, newest, chosen),
    runs: some(await recordedRuns(entry, chosen), MOST_RUNS, runView),
  };
}
