import { z } from 'zod';
import { describeProblem } from '../../connectors/row-problem.ts';
import { describeFailures } from '../../graphs/batch-outcome.ts';
import { parseNodeHash } from '../../graphs/flow.ts';
import { outcomeOf, type Outcome, type RowCounts, type StepOutcome } from '../../graphs/outcome.ts';
import { stepsOf } from '../../kinds/batch.ts';
import { lineageOf } from '../../kinds/places.ts';
import { locateRunFailure } from '../../manifests/run-failure.ts';
import type { MeshScope } from '../../manifests/resolve.ts';
import type { ResourceId } from '../../mesh/names.ts';
import { hasEnded, wasScheduled, type RunRecord, type RunSummary } from '../../mesh/runs.ts';
import { redact } from '../../support/redact.ts';
import { publicCause, publicRunReason } from '../public-reasons.ts';
import { COUNTS, hasResult, type Counts, type RecordedRun } from './recorded-run.ts';

const MOST_REJECTED_ROWS = 10;
const NO_REASON = 'the hub gave no reason';
const RECORD_LOST = 'the hub has lost the record of this run in a restart';

/** As `mesh/objects/graph.ts` writes it. */
const graphState = z.object({ meshops: z.object({ revision: z.string() }) });

/** What is worth keeping of a run's record, which can hold all of its rows. */
export interface RunDetail extends Pick<RecordedRun, 'revision' | 'trigger'> {
  outcome: Outcome;
  /** By the number of a Batch's step, when its first task started. */
  stepStarts: ReadonlyMap<number, string>;
}

export function detailOf(record: RunRecord, declaredSteps: readonly ResourceId[]): RunDetail {
  const outcome = outcomeOf(record, declaredSteps);
  for (const { problems } of outcome.rows) problems?.splice(MOST_REJECTED_ROWS);
  const stepStarts = new Map<number, string>();
  for (const [hash, { Executions }] of Object.entries(record.TaskManifests ?? {})) {
    const { step } = parseNodeHash(hash);
    if (step !== undefined && Executions[0] && !stepStarts.has(step)) stepStarts.set(step, Executions[0].StartTime);
  }
  const ownTrigger = wasScheduled(record) ? 'schedule' : 'manual';
  return {
    outcome,
    stepStarts,
    revision: graphState.safeParse(record.OperationState).data?.meshops.revision,
    trigger: outcome.isContinuation ? 'batch' : ownTrigger,
  };
}

/** The run of a resource's graph, and then for a Batch the run of each step that began or was skipped. */
export function describeRun(
  resource: ResourceId,
  summary: RunSummary,
  detail: RunDetail | 'lost' | undefined,
  scope: MeshScope,
): [RecordedRun, ...RecordedRun[]] {
  const times = timesOf(summary.StartTime ?? undefined, hasEnded(summary) ? summary.StopTime : undefined);
  const bare: RecordedRun = { id: summary.Hash, resource, status: summary.Status, ...times };
  if (typeof detail !== 'object') return withoutRecord({ ...bare, recordLost: detail && true }, scope);

  const { outcome, revision, trigger } = detail;
  const own = { ...bare, revision, trigger, progress: progressOf(bare, outcome) };
  if (!outcome.steps) return [withResult(own, outcome.rows[0], outcome.reason, scope)];
  const stepRuns = new Map(outcome.steps.map((step) => [step, stepRun(own, step, detail, scope)]));
  const steps = [...stepRuns].flatMap(([step, run]) => run ?? skippedRun(own, step, outcome) ?? []);
  return [batchRun(own, stepRuns, outcome, scope), ...steps];
}

function timesOf(
  startedAt: string | undefined,
  endedAt: string | null | undefined,
): Pick<RecordedRun, 'startedAt' | 'endedAt' | 'seconds'> {
  if (!startedAt || !endedAt) return { startedAt };
  return { startedAt, endedAt, seconds: (Date.parse(endedAt) - Date.parse(startedAt)) / 1000 };
}

function progressOf(
  { endedAt }: RecordedRun,
  { progress, node, amount, steps, step }: Outcome,
): RecordedRun['progress'] {
  if (endedAt) return undefined;
  const at = steps?.find(({ number }) => number === step)?.resource;
  return { message: progress ?? node, done: amount?.done, total: amount?.total, step: at };
}

function endedBadly(run: RecordedRun): boolean {
  return hasResult(run) && run.status !== 'Complete';
}

/** A Batch that completed ran each step. Of one that failed, only the record tells. */
function withoutRecord(run: RecordedRun, scope: MeshScope): [RecordedRun, ...RecordedRun[]] {
  if (endedBadly(run)) return [withResult(run, undefined, run.recordLost ? RECORD_LOST : run.status, scope)];
  const steps = run.status === 'Complete' ? stepsOf(scope.resources.get(run.resource)) : [];
  const asStep = { ...run, seconds: undefined, trigger: 'batch', batch: run.resource } as const;
  return [run, ...steps.map((resource) => ({ ...asStep, resource }))];
}

function withResult(
  run: RecordedRun,
  rows: RowCounts | undefined,
  reason: string | undefined,
  scope: MeshScope,
): RecordedRun {
  const declared = scope.resources.get(run.resource);
  const [target] = declared ? lineageOf(declared).writes : [];
  // A Replication names its own tables, and has none when it failed before it found them.
  const ownTable = run.resource.startsWith('Replication/') ? undefined : target;
  const counts = rows && total([rows]);
  const tables = rows?.tables?.map((one) => ({ table: one.table, counts: total([one]) ?? {} }));
  const rejected = rows?.problems?.filter(({ kind }) => kind === 'rejected');
  const described: RecordedRun = {
    ...run,
    counts,
    tables: tables ?? (counts && ownTable ? [{ table: ownTable, counts }] : undefined),
    rejected: counts?.rejected,
    rejectedRows: rejected?.length ? rejected.map((problem) => redact(describeProblem(problem))) : undefined,
  };
  if (!endedBadly(run)) return described;
  const failed = {
    ...described,
    reason: reason ?? NO_REASON,
    table: rows?.failedTable ?? tables?.find((one) => one.counts.rejected)?.table ?? ownTable,
    cause: publicCause(reason, counts),
    position: locateRunFailure(scope, run.resource, rows, reason),
  };
  return { ...failed, publicReason: publicRunReason(failed) };
}

function stepRun(
  batch: RecordedRun,
  { number, resource, status, reason, rows }: StepOutcome,
  { stepStarts }: RunDetail,
  scope: MeshScope,
): RecordedRun | undefined {
  if (!rows || resource === undefined) return undefined;
  const isGoing = status === 'Running';
  const nextStart = [...stepStarts].find(([other]) => other > number)?.[1];
  const run: RecordedRun = {
    id: batch.id,
    resource,
    status: isGoing ? batch.status : status,
    ...timesOf(stepStarts.get(number) ?? batch.startedAt, isGoing ? undefined : (nextStart ?? batch.endedAt)),
    revision: batch.revision,
    trigger: 'batch',
    batch: batch.resource,
    progress: isGoing ? { ...batch.progress, step: undefined } : undefined,
  };
  return withResult(run, rows, reason, scope);
}

/** Without it, the history of a step whose data has gone stale would show nothing but successes. */
function skippedRun(
  batch: RecordedRun,
  { number, resource, status }: StepOutcome,
  { steps = [], isContinued }: Outcome,
): RecordedRun | undefined {
  const isSkipped = status === 'Skipped' || (status === 'Not run' && !isContinued);
  const skippedAfter = describeFailures(steps.filter((step) => step.number < number && step.rows));
  if (!endedBadly(batch) || !isSkipped || !skippedAfter || resource === undefined) return undefined;
  const { id, startedAt, endedAt, revision } = batch;
  const asStep = { trigger: 'batch', batch: batch.resource } as const;
  return { id, resource, status: 'Skipped', startedAt, endedAt, revision, ...asStep, skippedAfter };
}

function batchRun(
  run: RecordedRun,
  stepRuns: ReadonlyMap<StepOutcome, RecordedRun | undefined>,
  outcome: Outcome,
  scope: MeshScope,
): RecordedRun {
  const begun = [...stepRuns.values()].filter((one) => one !== undefined);
  const counts = total(outcome.rows);
  const described: RecordedRun = {
    ...run,
    counts,
    rejected: counts?.rejected,
    tables: begun.flatMap(({ tables = [] }) => tables),
    rejectedRows: begun.find(({ rejectedRows }) => rejectedRows)?.rejectedRows,
    steps: [...stepRuns].map(([{ number, resource = `step ${number}`, status, reason }, own]) => ({
      resource,
      status,
      reason,
      seconds: own?.seconds,
      counts: own?.counts,
    })),
  };
  if (!endedBadly(run)) return described;
  const step = begun.find(endedBadly);
  const failed = {
    ...described,
    reason: outcome.reason ?? NO_REASON,
    failedStep: step?.resource ?? outcome.steps?.find(({ status }) => status === 'Failed')?.resource,
    table: step?.table,
    cause: step?.cause ?? publicCause(outcome.reason),
    position: step?.position ?? locateRunFailure(scope, run.resource, undefined),
  };
  return { ...failed, publicReason: publicRunReason({ ...failed, counts: step?.counts }) };
}

/** Undefined when nothing was counted. */
function total(parts: readonly Counts[]): Counts | undefined {
  const counts: Counts = {};
  for (const part of parts) {
    for (const name of COUNTS) if (part[name] !== undefined) counts[name] = (counts[name] ?? 0) + part[name];
  }
  return Object.keys(counts).length ? counts : undefined;
}
