import { outcomeOf } from '../graphs/outcome.ts';
import { stepsOf } from '../kinds/batch.ts';
import type { Scope } from '../kinds/kind.ts';
import { jobOf } from '../kinds/sync-planning.ts';
import type { Hub } from '../mesh/hub.ts';
import { parseGraphHash, type ResourceId } from '../mesh/names.ts';
import { hasEnded, listRuns, readRun } from '../mesh/runs.ts';
import { hasFailed, type RecordedRun } from './history/recorded-run.ts';
import { publicRunReason } from './public-reasons.ts';

export { hasFailed, type RecordedRun };

export interface RunHistory {
  /** The Project's runs that have ended, oldest first. */
  ended: RecordedRun[];
  /** By resource, the last of those; or where none has ended, the one that is going. */
  last: Map<ResourceId, RecordedRun>;
}

/** A run's record holds its rows, so it is read only for a last run that failed or may have skipped rows, and not again if `known` has it. */
export async function readRunHistory(hub: Hub, scope: Scope, known?: RunHistory): Promise<RunHistory> {
  const history: RunHistory = { ended: [], last: new Map() };
  const reasons = new Map(
    known?.ended.filter(hasFailed).map(({ id, reason, publicReason }) => [id, { reason, publicReason }]),
  );
  for (const summary of await listRuns(hub)) {
    const named = parseGraphHash(summary.OperationHash);
    // A run that was dropped on purpose has neither succeeded nor failed.
    if (named?.project !== scope.project || summary.Status === 'Abandoned') continue;
    const { resource } = named;
    const run: RecordedRun = {
      id: summary.Hash,
      resource,
      status: summary.Status,
      startedAt: summary.StartTime ?? undefined,
    };
    Object.assign(run, reasons.get(run.id));
    if (hasEnded(summary)) history.ended.push(run);
    if (hasEnded(summary) || !history.last.has(resource)) history.last.set(resource, run);
  }
  const failed = history.ended.filter((run) => run.status !== 'Complete' && history.last.get(run.resource) === run);
  await Promise.all(
    failed.map(async (run) => {
      const read = async (): Promise<string | undefined> => {
        const outcome = outcomeOf(await readRun(hub, run.id));
        run.publicReason = publicRunReason(outcome);
        return outcome.reason;
      };
      run.reason ??= (await read().catch(() => undefined)) ?? run.status;
    }),
  );
  const completed = [...history.last.values()].filter(({ status }) => status === 'Complete');
  await Promise.all(
    completed
      .filter(({ resource }) => maySkipRows(resource, scope))
      .map(async (run) => {
        const before = known?.last.get(run.resource);
        run.rejected = (before?.id === run.id ? before.rejected : undefined) ?? (await rejectedIn(hub, run.id));
      }),
  );
  return history;
}

function maySkipRows(id: ResourceId, { resources }: Scope): boolean {
  const members = [id, ...stepsOf(resources.get(id))].map((one) => resources.get(one));
  return members
    .map(jobOf)
    .some(
      (job) => job && [job.spec, ...(job.replication?.tables ?? [])].some(({ continueOnError }) => continueOnError),
    );
}

async function rejectedIn(hub: Hub, run: string): Promise<number | undefined> {
  const record = await readRun(hub, run).catch(() => undefined);
  return record && outcomeOf(record).rows.reduce((sum, { rejected = 0 }) => sum + rejected, 0);
}

/** The history has no pages, so a follower spends at most this share of its time reading it. */
const READING_SHARE = 1 / 200;

/** Gives a function that gives the history: read afresh at most once an interval, and less often as it grows. */
export function followRuns(
  hub: Hub,
  intervalMs: number,
  onEnded: (run: RecordedRun) => void,
): (scope: Scope) => Promise<RunHistory | undefined> {
  let history: RunHistory | undefined;
  let nextReadAt = 0;
  return async (scope) => {
    const started = Date.now();
    const before = history;
    if (started < nextReadAt) return history;
    history = await readRunHistory(hub, scope, before).catch(() => before);
    nextReadAt = started + Math.max(intervalMs, (Date.now() - started) / READING_SHARE);
    const known = new Set((before ?? history)?.ended.map(({ id }) => id));
    history?.ended.filter(({ id }) => !known.has(id)).forEach(onEnded);
    return history;
  };
}
