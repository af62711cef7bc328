import { hasFailed } from '../../daemon/history/recorded-run.ts';
import { readStatuses } from '../../daemon/read-status.ts';
import type { ResourceStatus } from '../../daemon/status.ts';
import { formatDiagnostic } from '../../manifests/located-diagnostic.ts';
import { needsAttention } from '../../reconcile/states.ts';
import { withEnforcedRevision } from '../enforced-revision.ts';
import type { MeshOptions, OutputOptions } from '../options.ts';
import { renderStatuses } from '../render/status.ts';
import { paint, printResult } from '../terminal.ts';

export default function status(options: MeshOptions & OutputOptions & { exitCode?: boolean }): Promise<number> {
  return withEnforcedRevision(options, async (managedMeshes, rejected) => {
    const meshes = await readStatuses(managedMeshes);
    printResult(options, { project: managedMeshes[0]?.project.name, rejected, meshes }, () => [
      ...(rejected
        ? [
            paint('red', `Revision ${rejected.revision.slice(0, 12)} is invalid, so the last good one stands.`),
            ...rejected.problems.map((diagnostic) => paint(undefined, formatDiagnostic(diagnostic))),
            '',
          ]
        : []),
      ...renderStatuses(meshes),
    ]);
    if (rejected ?? meshes.some(({ error }) => error)) return 1;
    return options.exitCode && meshes.some(({ resources }) => resources.some(isAmiss)) ? 2 : 0;
  });
}

/** Data that is not known to be fresh does not pass. */
function isAmiss(one: ResourceStatus): boolean {
  return needsAttention(one) || hasFailed(one.lastRun) || (one.freshness?.state ?? 'fresh') !== 'fresh';
}
