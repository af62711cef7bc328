import { createLogUpdate } from 'log-update';
import { outcomeOf } from '../graphs/outcome.ts';
import type { RunOptions } from '../sync/plan.ts';
import { listed } from '../manifests/lineage.ts';
import { dependencyOrder } from '../manifests/references.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import type { Hub } from '../mesh/hub.ts';
import { graphHash, type ResourceId } from '../mesh/names.ts';
import { runGraph, type RunRecord } from '../mesh/runs.ts';
import { renderProgress, type RunReport } from '../cli/render/run.ts';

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

/** Shows the lines that `work` gives on standard error: in a terminal one over the other, and elsewhere those that are news. */
export async function withProgress<T>(
  work: (show: (line: string) => void) => Promise<T>,
): Promise<[T, seconds: number]> {
  const live = process.stderr.isTTY ? createLogUpdate(process.stderr, { showCursor: true }) : undefined;
  const started = performance.now();
  const seconds = (): number => (performance.now() - started) / 1000;
  let shown = { line: '', at: 0 };
  const result = await work((line) => {
    if (live) live(`${line}  ${seconds().toFixed(0)} s`);
    else if (line !== shown.line && seconds() > shown.at + 1) {
      shown = { line, at: seconds() };
      process.stderr.write(`${line}\n`);
    }
  }).finally(() => live?.clear());
  return [result, seconds()];
}

/** Runs a resource's graph to its end. `options` are for its Mappings with fields. */
export async function runResource(
  hub: Hub,
  scope: MeshScope,
  resource: ResourceId,
  options?: RunOptions,
): Promise<RunReport> {
  const members = listed(scope, resource, 'steps');
  const [run, seconds] = await withProgress((show) => {
    const onProgress = (going: RunRecord): void => {
      const outcome = outcomeOf(going);
      show(renderProgress(resource, members[(outcome.step ?? 0) - 1], outcome));
    };
    return runGraph(hub, graphHash(scope.project, resource), onProgress, options && { options });
  });

  const { status, reason, rows, step } = outcomeOf(run);
  const failedIn = members[(step ?? 0) - 1];
  return {
    mesh: scope.name,
    resource,
    run: run.Hash,
    status,
    reason: reason && failedIn ? `${failedIn}: ${reason}` : reason,
    seconds: (run.ElapsedMs ?? seconds * 1000) / 1000,
    steps: rows.map((counts, index) => ({ resource: members[index] ?? resource, ...counts })),
  };
}
