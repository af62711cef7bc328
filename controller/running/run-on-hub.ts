import { outcomeOf } from '../graphs/outcome.ts';
import type { RunOptions } from '../sync/plan.ts';
import { listed } from '../manifests/lineage.ts';
import { dependencyOrder } from '../manifests/references.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import type { Hub } from '../mesh/hub.ts';
import { graphHash, type ResourceId } from '../mesh/names.ts';
import { runGraph, type RunRecord } from '../mesh/runs.ts';
import { timed, type OnProgress, type RunReport } from './run-report.ts';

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
    const outcome = outcomeOf(going);
    onProgress?.({ resource, step: members[(outcome.step ?? 0) - 1], outcome });
  };
  const hash = graphHash(scope.project, resource);
  const [run, seconds] = await timed(() => runGraph(hub, hash, onRecord, options && { options }));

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
