import { createLogUpdate } from 'log-update';
import { outcomeOf } from '../graphs/outcome.ts';
import { dependencyOrder } from '../manifests/references.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import type { Hub } from '../mesh/hub.ts';
import { graphHash, type ResourceId } from '../mesh/names.ts';
import { runGraph } from '../mesh/runs.ts';
import { renderProgress, type RunReport } from './render/run.ts';

function listed(scope: MeshScope, resource: ResourceId, field: 'dependsOn' | 'steps'): ResourceId[] {
  return (scope.references.get(resource) ?? []).filter(({ path }) => path[0] === field).map(({ to }) => to);
}

/** `roots`, each after all that it depends on. A Batch depends on what its steps do, apart from its own steps. */
export function withDependencies(scope: MeshScope, roots: readonly ResourceId[]): ResourceId[] {
  return dependencyOrder(roots, (resource) => {
    const steps = listed(scope, resource, 'steps');
    return [resource, ...steps].flatMap((one) => listed(scope, one, 'dependsOn')).filter((one) => !steps.includes(one));
  });
}

/** Runs a resource's graph to its end, with progress on standard error. */
export async function runResource(hub: Hub, scope: MeshScope, resource: ResourceId): Promise<RunReport> {
  const members = listed(scope, resource, 'steps');
  const live = process.stderr.isTTY ? createLogUpdate(process.stderr, { showCursor: true }) : undefined;
  const started = performance.now();
  const seconds = (): number => (performance.now() - started) / 1000;
  let shown: string | undefined;

  const run = await runGraph(hub, graphHash(scope.project, resource), (going) => {
    const outcome = outcomeOf(going);
    const line = renderProgress(resource, members[(outcome.step ?? 0) - 1], outcome);
    if (live) live(`${line}  ${seconds().toFixed(0)} s`);
    else if (line !== shown && seconds() > 1) process.stderr.write(`${(shown = line)}\n`);
  }).finally(() => live?.clear());

  const { status, reason, rows, step } = outcomeOf(run);
  const failedIn = members[(step ?? 0) - 1];
  return {
    mesh: scope.name,
    resource,
    run: run.Hash,
    status,
    reason: reason && failedIn ? `${failedIn}: ${reason}` : reason,
    seconds: (run.ElapsedMs ?? seconds() * 1000) / 1000,
    steps: rows.map((counts, index) => ({ resource: members[index] ?? resource, ...counts })),
  };
}
