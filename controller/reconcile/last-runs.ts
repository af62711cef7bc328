import { outcomeOf } from '../graphs/outcome.ts';
import type { Hub } from '../mesh/hub.ts';
import { parseGraphHash, type ResourceId } from '../mesh/names.ts';
import { hasEnded, listRuns, readRun } from '../mesh/runs.ts';
import { publicRunReason } from './public-reasons.ts';

export interface Run {
  id: string;
  resource: ResourceId;
  status: string;
  startedAt: string | undefined;
  /** Why it ended other than `Complete`. Known for a resource's last run, and kept once a later one has ended. */
  reason?: string;
  /** The same without any value of a row. */
  publicReason?: string;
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
  const reasons = new Map(
    known?.ended.filter(hasFailed).map(({ id, reason, publicReason }) => [id, { reason, publicReason }]),
  );
  for (const summary of await listRuns(hub)) {
    const named = parseGraphHash(summary.OperationHash);
    // A run that was dropped on purpose has neither succeeded nor failed.
    if (named?.project !== project || summary.Status === 'Abandoned') continue;
    const { resource } = named;
    const run: Run = { id: summary.Hash, resource, status: summary.Status, startedAt: summary.StartTime ?? undefined };
    Object.assign(run, reasons.get(run.id));
    if (hasEnded(summary)) history.ended.push(run);
    if (hasEnded(summary) || !history.last.has(resource)) history.last.set(resource, run);
  }
  const failed = history.ended.filter((run) => run.status !== 'Complete' && history.last.get(run.resource) === run);
  await Promise.all(
    failed.map(async (run) => {
      const read = async (): Promise<string | undefined> => {
        const outcome = outcomeOf(await readRun(hub, run.id));
        const { step, reason } = outcome;
        run.publicReason = publicRunReason(outcome);
        return step && reason ? `step ${step}: ${reason}` : reason;
      };
      run.reason ??= (await read().catch(() => undefined)) ?? run.status;
    }),
  );
  return history;
}

/** The history has no pages, so a follower spends at most this share of its time reading it. */
const READING_SHARE = 1 / 200;

/** Gives a function that gives the history: read afresh at most once an interval, and less often as it grows. */
export function followRuns(
  hub: Hub,
  project: string,
  intervalMs: number,
  onEnded: (run: Run) => void,
): () => Promise<RunHistory | undefined> {
  let history: RunHistory | undefined;
  let nextReadAt = 0;
  return async () => {
    const [started, before] = [Date.now(), history];
    if (started < nextReadAt) return history;
    history = await readRunHistory(hub, project, before).catch(() => before);
    nextReadAt = started + Math.max(intervalMs, (Date.now() - started) / READING_SHARE);
    const known = new Set((before ?? history)?.ended.map(({ id }) => id));
    history?.ended.filter(({ id }) => !known.has(id)).forEach(onEnded);
    return history;
  };
}
