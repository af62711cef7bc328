import { lastGood } from '../../daemon/last-good.ts';
import { readStatuses } from '../../daemon/read-status.ts';
import type { Project } from '../../manifests/load.ts';
import { formatDiagnostic, type LocatedDiagnostic } from '../../manifests/located-diagnostic.ts';
import type { Origin } from '../../manifests/origin.ts';
import { accepted } from '../../manifests/rejected.ts';
import type { ManagedMesh } from '../../reconcile/pass.ts';
import type { MeshOptions, OutputOptions } from '../options.ts';
import { withManagedMeshes } from '../project.ts';
import { renderStatuses } from '../render/status.ts';
import { paint, printResult } from '../terminal.ts';

export default function status(options: MeshOptions & OutputOptions): Promise<number> {
  let rejected: { revision: string; problems: LocatedDiagnostic[] } | undefined;

  /** After a bad commit, the meshes are shown against the last good one, as that is what a controller holds them to. */
  async function enforced(origin: Origin): Promise<Project> {
    const revision = await origin.source.read();
    const loaded = origin.load(revision);
    if (!loaded.project) rejected = { revision: revision.id, problems: loaded.problems };
    return loaded.project ?? (await lastGood(origin)) ?? accepted(loaded);
  }

  const show = async (managedMeshes: ManagedMesh[]): Promise<number> => {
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
    return (rejected ?? meshes.some(({ error }) => error)) ? 1 : 0;
  };
  return withManagedMeshes(options, show, enforced);
}
