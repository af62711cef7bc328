import { describeFailures, stepName } from '../graphs/batch-outcome.ts';
import { outcomeOf, type Outcome } from '../graphs/outcome.ts';
import type { RunOptions } from '../sync/plan.ts';
import { listed } from '../manifests/lineage.ts';
import { dependencyOrder } from '../manifests/references.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import type { Hub } from '../mesh/hub.ts';
import { graphHash, type ResourceId } from '../mesh/names.ts';
import { followRun, listRuns, runGraph, type RunRecord } from '../mesh/runs.ts';
import { count } from '../support/collections.ts';
import { locatedReason, timed, type OnProgress, type RunProgress, type RunReport } from './run-report.ts';

/** `roots`, each after all that it depends on. A Batch depends on what its steps do, apart from its own steps. */
export function withDependencies(scope: MeshScope, roots: readonly ResourceId[]): ResourceId[] {
  return dependencyOrder(roots, (resource) => {
    const steps = listed(scope, resource, 'steps');
    return [resource, ...steps].flatMap((one) => listed(scope, one, 'dependsOn')).filter((one) => !steps.includes(one));
  });
}

/** The resource itself, or the steps of a Batch. */
export function membersOf(scope: MeshScope, resource: ResourceId): ResourceId[] {
  const steps = listed(scope, resource, 'steps');
  return steps.length ? steps : [resource];
}

/** Runs a resource's graph to its end. `options` are for its Mappings with fields. */
export async function runResource(
  hub: Hub,
  scope: MeshScope,
  resource: ResourceId,
  options?: RunOptions,
  onProgress?: OnProgress,
): Promise<RunReport> {
  const members = listed(scope, resource, 'steps');
  const onRecord = (going: RunRecord): void => {
    onProgress?.({ resource, ...progressIn(outcomeOf(going, members)) });
  };
  const hash = graphHash(scope.project, resource);
  const [records, seconds] = await timed(async () =>
    withContinuations(hub, await runGraph(hub, hash, onRecord, options && { options }), onRecord),
  );
  const [run] = records;
  const recordedMs = records.reduce((sum, { ElapsedMs }) => sum + (ElapsedMs ?? NaN), 0);
  const common = { mesh: scope.name, resource, run: run.Hash, seconds: recordedMs / 1000 || seconds };

  const { status, reason, rows, ...outcome } = joinOutcomes(records.map((record) => outcomeOf(record, members)));
  if (!outcome.steps) {
    const located = locatedReason(scope, resource, { reason, rows: rows[0] });
    return { ...common, status, reason: located, steps: rows.map((counts) => ({ resource, ...counts })) };
  }
  const steps = outcome.steps.map((step) => ({ ...step, reason: locatedReason(scope, stepName(step), step) }));
  return {
    ...common,
    status,
    reason: describeFailures(steps) || reason,
    steps: steps.flatMap((step) =>
      step.rows ? { resource: stepName(step), status: step.status, reason: step.reason, ...step.rows } : [],
    ),
    skippedSteps: steps.filter((step) => !step.rows).map(stepName),
  };
}

/** The Data Mapper tells nothing of its progress, so an Operation has only the counts of the nodes that are done. */
function progressIn({
  steps = [],
  step: number = 0,
  node,
  progress,
  amount,
  rows,
}: Outcome): Omit<RunProgress, 'resource'> {
  const current = steps[number - 1];
  const step = current && { number, of: steps.length, resource: stepName(current) };
  const { read } = rows.at(-1) ?? {};
  const message = progress ?? [node ?? 'starting', read && `read ${count(read, 'row')}`].filter(Boolean).join(', ');
  return { step, message, amount };
}

/** A run that has ended, and those that it launched for the rest of its Batch, each followed to its end. */
async function withContinuations(
  hub: Hub,
  first: RunRecord,
  onRecord: (run: RunRecord) => void,
): Promise<[RunRecord, ...RunRecord[]]> {
  const next = outcomeOf(first).isContinued && (await continuationOf(hub, first));
  return next ? [first, ...(await withContinuations(hub, await followRun(hub, next, onRecord), onRecord))] : [first];
}

/** The hub does not say which run it launched. That began before this one ended, and after any other that did. */
async function continuationOf(
  hub: Hub,
  { Hash, OperationHash, StartTime, ElapsedMs }: RunRecord,
): Promise<string | undefined> {
  const endedAt = Date.parse(StartTime ?? '') + (ElapsedMs ?? 0);
  const runs = (await listRuns(hub)).filter((run) => run.OperationHash === OperationHash);
  const later = runs.slice(runs.findIndex((run) => run.Hash === Hash) + 1);
  return later.findLast((run) => Date.parse(run.StartTime ?? '') <= endedAt)?.Hash;
}

/** Each step as the run had it in which it began. */
function joinOutcomes(outcomes: readonly Outcome[]): Outcome {
  return outcomes.reduce((earlier, later) => {
    const steps = (later.steps ?? []).map((step, index) =>
      earlier.steps?.[index]?.rows ? earlier.steps[index] : step,
    );
    return { ...later, steps };
  });
}
