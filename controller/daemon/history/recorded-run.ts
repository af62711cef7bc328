import type { RowCounts } from '../../graphs/outcome.ts';
import type { ResourceId } from '../../mesh/names.ts';
import { withCommas } from '../../support/collections.ts';

/** The Data Mapper counts inserts and updates together, as `written`. */
export const COUNTS = [
  'read',
  'inserted',
  'updated',
  'written',
  'deleted',
  'unchanged',
  'duplicate',
  'rejected',
  'filtered',
] as const satisfies (keyof RowCounts)[];

export type Counts = Partial<Record<(typeof COUNTS)[number], number>>;

export interface RunStep {
  resource: ResourceId;
  /** As in `StepOutcome`. */
  status: string;
  seconds?: number;
  reason?: string;
  counts?: Counts;
}

export interface RunProgress {
  message?: string;
  /** Rows. The total is not always known. */
  done?: number;
  total?: number;
  /** Of a Batch, the step that it is at. */
  step?: ResourceId;
}

/**
 * One run of one resource. A step of a Batch is a run of its own resource, with the id of the Batch's run. Of a run
 * whose record has not been read, or that the hub has lost, only the status and times are known.
 */
export interface RecordedRun {
  id: string;
  resource: ResourceId;
  /** The hub's word for it; or `Skipped`, for a step that did not begin because of an earlier one. */
  status: string;
  startedAt: string | undefined;
  /** Absent while it is under way. */
  endedAt?: string;
  seconds?: number;
  /** The revision that had last changed the graph which ran. */
  revision?: string;
  trigger?: 'schedule' | 'manual' | 'batch';
  /** The Batch that it was a step of. */
  batch?: ResourceId;
  /** Over all its tables. */
  counts?: Counts;
  tables?: { table: string; counts: Counts }[];
  /** The number of rows that it rejected. */
  rejected?: number;
  /** The first of those rows, each in a line. They quote values. */
  rejectedRows?: string[];
  /** Present if and only if it failed. */
  reason?: string;
  /** The same without any value of a row. */
  publicReason?: string;
  /** Of a run that failed, the `file:line` of the manifest to look at: for a Batch, that of the step. */
  position?: string;
  /** Of a run that failed, the table that it was writing. */
  table?: string;
  /** Of a run that failed, the kind of cause, as one of a fixed set of phrases. */
  cause?: string;
  /** Of a Batch, the first step that failed. `table`, `cause` and `position` are that step's. */
  failedStep?: ResourceId;
  /** Of a step that its Batch skipped: the earlier steps that failed, and why. It can quote a row. */
  skippedAfter?: string;
  /** Of a Batch, in order. */
  steps?: RunStep[];
  /** Of a run that is under way. */
  progress?: RunProgress;
  /** The hub has lost its record in a restart. */
  recordLost?: boolean;
}

/** In words. Those that are 0 are left out. */
export function describeCounts(counts: Counts): string {
  return COUNTS.flatMap((name) => (counts[name] ? `${withCommas(counts[name])} ${name}` : [])).join(', ');
}

/** A run that was dropped on purpose, or a step that was skipped, has neither succeeded nor failed. */
export function hasResult({ status, endedAt }: RecordedRun): boolean {
  return endedAt !== undefined && status !== 'Abandoned' && status !== 'Skipped';
}

export function hasFailed(run: Pick<RecordedRun, 'reason'> | undefined): boolean {
  return run?.reason !== undefined;
}
