import type { RecordedRun } from '../../daemon/history/recorded-run.ts';
import type { RunDetail, RunsView, RunView } from '../../page/api.ts';
import type { Entry } from '../status-cache.ts';
import { chosenResource } from './chosen.ts';
import { runLine } from './resources.ts';
import { summaryOf } from './summary.ts';

/** The last runs of one resource, or with none named, of the whole mesh. Newest first. */
export async function recordedRuns({ detail }: Entry, resource: string | undefined): Promise<RecordedRun[]> {
  return (await detail?.runsOf(resource)) ?? [];
}

export function runView(run: RecordedRun): RunView {
  return { resource: run.resource, ...runLine(run) };
}

/** Only the run that is open comes with its tables, steps and rejected rows: `id`, or else the resource's newest. */
export async function runsView(entry: Entry, resource: string | undefined, id: string | undefined): Promise<RunsView> {
  const runs = await recordedRuns(entry, resource);
  const open = resource === undefined ? undefined : runs.find((run) => run.id === (id ?? run.id));
  return {
    summary: summaryOf(entry),
    chosen: resource === undefined ? undefined : chosenResource(entry, resource),
    runs: runs.map(runView),
    open: open && runDetail(open),
  };
}

function runDetail(run: RecordedRun): RunDetail {
  const { tables, rejectedRows, steps, recordLost } = run;
  return { ...runView(run), tables, rejectedRows, steps, recordLost };
}
