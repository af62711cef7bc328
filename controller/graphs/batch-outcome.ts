import { z } from 'zod';
import { hasEnded, type RunRecord } from '../mesh/runs.ts';
import { redact } from '../support/redact.ts';
import { BEGIN_NODE, LAUNCH_NODE } from './batch.ts';
import { caughtReason, countsOf, reasonFor, type RowCounts } from './job-outcome.ts';
import { BATCH_FAILURES, STALLED } from './reasons.ts';
import type { RunPart, RunParts } from './run-parts.ts';

export interface StepOutcome {
  /** From 1. */
  number: number;
  resource: string | undefined;
  /**
   * `Complete`, `Failed` or `Running`; how the run ended, if it was cut off in this step; `Skipped` for one that depends
   * on a failed step; `Earlier` for one that completed in the run that launched this one; and otherwise `Not run`.
   */
  status: string;
  reason?: string;
  /** Defined exactly when the step began in this run. */
  rows?: RowCounts;
}

export interface BatchOutcome {
  /** Why it did not complete. That of a Batch names each step that failed or was skipped. */
  reason: string | undefined;
  /** The number of the Batch step that it is at, or else the first that failed. */
  step: number | undefined;
  /** Of a Batch: all of them, in order. */
  steps: StepOutcome[];
  rows: RowCounts[];
  /** Whether it launched another run for the steps that were left, after a beacon's error. */
  isContinued: boolean | undefined;
  /** Whether it is such a run. */
  isContinuation: boolean | undefined;
}

const words = z
  .string()
  .catch('')
  .transform((text) => text.split(' ').filter(Boolean));
const numbers = words.transform((all) => all.map(Number));
/** As `graphs/batch.ts` keeps it. */
const batchState = z.object({ steps: words, failed: numbers, skipped: numbers });

const FAILED_EARLIER = 'it failed in the run before this one';
const EDITED = "its steps were edited after a beacon's error, so the rest were not run";

/** Undefined for the run of anything but a Batch. */
export function batchOutcome(
  record: RunRecord,
  parts: RunParts,
  declared: readonly string[],
): BatchOutcome | undefined {
  const { GlobalState } = record;
  const { steps: named, failed, skipped } = batchState.parse(GlobalState);
  const begun = [...parts].flatMap(([number, { outputs }]) =>
    number !== undefined && (!named.length || outputs.has(BEGIN_NODE)) ? number : [],
  );
  if (!named.length && !begun.length) return undefined;
  const names = named.length ? named : declared;
  const last = Math.max(0, ...begun);

  function outcomeOfStep(number: number): Omit<StepOutcome, 'number' | 'resource'> {
    const part = begun.includes(number) ? parts.get(number) : undefined;
    if (part)
      return {
        ...endOf(part, failed.includes(number), number === last ? record : undefined),
        rows: countsOf(part.outputs),
      };
    if (failed.includes(number)) return { status: 'Failed', reason: FAILED_EARLIER };
    if (GlobalState[`step${number}`]) return { status: 'Earlier' };
    return { status: skipped.includes(number) ? 'Skipped' : 'Not run' };
  }
  const steps = Array.from({ length: Math.max(names.length, last) }, (_, index) => ({
    number: index + 1,
    resource: names[index],
    ...outcomeOfStep(index + 1),
  }));

  const own = parts.get(undefined);
  const isContinued = own?.outputs.has(LAUNCH_NODE) || undefined;
  const isOver = hasEnded(record) && record.Status !== 'Complete';
  const reasons = [describeFailures(steps, isContinued), ownReason(own)].filter(Boolean);
  return {
    reason: isOver && reasons.length ? reasons.join('; ') : undefined,
    step: hasEnded(record) ? steps.find(({ reason }) => reason !== undefined)?.number : last || undefined,
    steps,
    rows: steps.slice(0, last).map(({ rows }) => rows ?? {}),
    isContinued,
    isContinuation: own?.outputs.get('if-launched')?.Result === true || undefined,
  };
}

/** `run` is given for the last step that began, which shares the end of a run that was cut off. */
function endOf(
  { error, outputs }: RunPart,
  isMarkedFailed: boolean,
  run: RunRecord | undefined,
): Pick<StepOutcome, 'status' | 'reason'> {
  if (error) return { status: 'Failed', reason: reasonFor(error, outputs) };
  if (isMarkedFailed) return { status: 'Failed', reason: caughtReason(outputs) ?? 'the hub gave no reason' };
  if (!run || run.Status === 'Failed') return { status: 'Complete' };
  if (!hasEnded(run)) return { status: 'Running' };
  return { status: run.Status, reason: run.Status === 'Stalled' ? STALLED : undefined };
}

function ownReason(part: RunPart | undefined): string | undefined {
  const { node, message } = part?.error ?? {};
  if (message === undefined || node === BATCH_FAILURES.steps) return undefined;
  return node === BATCH_FAILURES.edited ? EDITED : redact(message);
}

export function stepName({ number, resource }: StepOutcome): string {
  return resource ?? `step ${number}`;
}

/** Empty when no step has failed. */
export function describeFailures(steps: readonly StepOutcome[], isContinued = false): string {
  const failures = steps.flatMap((step) => (step.reason === undefined ? [] : `${stepName(step)}: ${step.reason}`));
  if (!failures.length) return '';
  const listing = (label: string, statuses: readonly string[]): string[] => {
    const names = steps.filter(({ status }) => statuses.includes(status)).map(stepName);
    return names.length ? [`${label}: ${names.join(', ')}`] : [];
  };
  const others = isContinued
    ? [...listing('skipped', ['Skipped']), ...listing('left to the next run', ['Not run'])]
    : listing('skipped', ['Skipped', 'Not run']);
  return [...failures, ...others].reduce((text, part) => `${text.replace(/\.$/, '')}; ${part}`);
}
