import { outcomeOf } from '../graphs/outcome.ts';
import type { Hub } from '../mesh/hub.ts';
import { parseGraphHash, type ResourceId } from '../mesh/names.ts';
import { hasEnded, listRuns, readRun } from '../mesh/runs.ts';

export interface Run {
  id: string;
  resource: ResourceId;
  status: string;
  startedAt: string | undefined;
  /** Why it ended other than `Complete`. Known for a resource's last run. */
  reason?: string;
}

export interface RunHistory {
  /** The Project's runs that have ended, oldest first. */
  ended: Run[];
  /** By resource, the last of those; or where none has ended, the one that is going. */
  last: Map<ResourceId, Run>;
}

export function hasFailed(run: Pick<Run, 'reason'> | undefined): boolean {
  return run?.reason !== undefined;
}

/** A run's record holds its rows, so it is read only for a last run that failed, and not again if `known` has it. */
export async function readRunHistory(hub: Hub, project: string, known?: RunHistory): Promise<RunHistory> {
  const history: RunHistory = { ended: [], last: new Map() };
  for (const summary of await listRuns(hub)) {
    const named = parseGraphHash(summary.OperationHash);
    if (named?.project !== project) continue;
    const { resource } = named;
    const run = { id: summary.Hash, resource, status: summary.Status, startedAt: summary.StartTime ?? undefined };
    if (hasEnded(summary)) history.ended.push(run);
    if (hasEnded(summary) || !history.last.has(resource)) history.last.set(resource, run);
  }
  const failed = history.ended.filter((run) => run.status !== 'Complete' && history.last.get(run.resource) === run);
  await Promise.all(
    failed.map(async (run) => {
      const before = known?.last.get(run.resource);
      const read = async (): Promise<string | undefined> => outcomeOf(await readRun(hub, run.id)).reason;
      run.reason =
        (before?.id === run.id ? before.reason : undefined) ?? (await read().catch(() => undefined)) ?? run.status;
    }),
  );
  return history;
}
