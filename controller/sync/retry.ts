import { setTimeout as sleep } from 'node:timers/promises';
import type { RunContext } from '../connectors/connector.ts';
import { backoff } from '../support/backoff.ts';
import { isTransient } from '../support/transient.ts';
import { placeOfFailure } from './failure-place.ts';
import type { RunnablePlan, RunOptions } from './plan.ts';
import type { SyncReport } from './report.ts';

const USUAL_RETRIES = 3;
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;

/** A run's report, and the error for which it failed. */
export type Attempt = SyncReport & { error?: unknown };

/**
 * Tries a run again that failed for a transient reason. Each attempt compares afresh, so it does just what the next run
 * would. The pauses of 1, 4 and 16 seconds outlast the ten that a beacon takes to come back.
 */
export async function withRetries(
  { spec }: RunnablePlan,
  { show, approveDeletes, approveClearing }: RunOptions,
  context: RunContext,
  attempt: (context: RunContext) => Promise<Attempt>,
): Promise<SyncReport> {
  const { signal, onProgress } = context;
  const most = show ? 0 : (spec.retries ?? USUAL_RETRIES);
  const failed: SyncReport[] = [];
  for (;;) {
    const { error, ...report } = await attempt(failed.length ? { ...context, mayHaveWritesInFlight: true } : context);
    const whole = { ...afterAttempts(report, failed), ...placeOfFailure(report, error) };
    if (!isTransient(error) || failed.length >= most || signal.aborted) return whole;
    // After a pause, and perhaps a failover, the rows to delete could be others than a person has approved.
    if (approveDeletes === true || approveClearing === true)
      return {
        ...whole,
        failure: `${String(report.failure)}. It was not tried again, as an approval is for one attempt`,
      };

    const pauseMs = backoff(2 * failed.length, FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
    failed.push(report);
    onProgress(`retry ${failed.length} of ${most} in ${Math.ceil(pauseMs / 1000)} s, after: ${String(report.failure)}`);
    if (!(await sleep(pauseMs, true, { signal }).catch(() => false))) return whole;
  }
}

type Written = Pick<SyncReport, 'inserted' | 'updated' | 'deleted' | 'unchanged'>;

/** A target with no transaction keeps what a failed attempt wrote, which the last one then finds unchanged. */
function afterAttempts(last: SyncReport, failed: readonly SyncReport[]): SyncReport {
  if (!failed.length) return last;
  const notes = [...new Set([...failed, last].flatMap((report) => report.notes ?? []))];
  const earlierTables = failed.flatMap(({ tables = [] }) => tables);
  return {
    ...failed.reduce(withWritesOf, last),
    tables: last.tables?.map((one) =>
      earlierTables.filter(({ table }) => table === one.table).reduce(withWritesOf, one),
    ),
    notes: notes.length ? notes : undefined,
    retries: failed.map(({ failure }) => String(failure)),
  };
}

function withWritesOf<T extends Written>(counts: T, { inserted, updated, deleted }: Written): T {
  return {
    ...counts,
    inserted: counts.inserted + inserted,
    updated: counts.updated + updated,
    deleted: counts.deleted + deleted,
    unchanged: Math.max(0, counts.unchanged - inserted - updated),
  };
}
