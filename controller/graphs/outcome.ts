import { z } from 'zod';
import type { Amount } from '../connectors/progress.ts';
import type { RunRecord } from '../mesh/runs.ts';
import { activityIn } from '../sync/progress.ts';
import { batchOutcome, type BatchOutcome } from './batch-outcome.ts';
import { parseNodeHash } from './flow.ts';
import { countsOf, reasonFor, type RowCounts } from './job-outcome.ts';
import { STALLED } from './reasons.ts';
import { partsOf } from './run-parts.ts';

export type { StepOutcome } from './batch-outcome.ts';
export { countsIn, type RowCounts } from './job-outcome.ts';

export interface Outcome extends Partial<BatchOutcome> {
  status: string;
  /** The node that it is waiting for. */
  node?: string;
  /** What the beacon that it is waiting for last said. */
  progress?: string;
  amount?: Amount;
  /** One entry for each step up to the last that began; just one when it is not a Batch. */
  rows: RowCounts[];
}

const waiting = z.object({ Progress: z.object({ Message: z.string() }) });

/** Reads a run of one of meshops's graphs, ended or not. A Batch that 0.1.0 stored names no steps, so it takes `declared`. */
export function outcomeOf(record: RunRecord, declared: readonly string[] = []): Outcome {
  const { Status: status } = record;
  const parts = partsOf(record);
  const common = { status, ...waitingIn(record) };
  const batch = batchOutcome(record, parts, declared);
  if (batch) return { ...common, ...batch };
  const part = parts.get(undefined);
  const rows = part?.outputs.size ? [countsOf(part.outputs)] : [];
  if (part?.error) return { ...common, rows, reason: reasonFor(part.error, part.outputs) };
  return { ...common, rows, reason: status === 'Stalled' ? STALLED : undefined };
}

function waitingIn({ WaitingTasks }: RunRecord): Pick<Outcome, 'node' | 'progress' | 'amount'> {
  const [hash, task] = Object.entries(WaitingTasks)[0] ?? [];
  if (hash === undefined) return {};
  const said = waiting.safeParse(task).data?.Progress.Message;
  const { message, amount } = said === undefined ? {} : activityIn(said);
  return { node: parseNodeHash(hash).node, progress: message, amount };
}
