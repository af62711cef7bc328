import { readHistories } from '../../daemon/history/read-history.ts';
import { resourceNamed } from '../../running/prepare-runs.ts';
import type { MeshOptions, OutputOptions } from '../options.ts';
import { withEnforcedRevision } from '../enforced-revision.ts';
import { renderHistories } from '../render/history.ts';
import { printResult } from '../terminal.ts';

interface Options extends MeshOptions, OutputOptions {
  limit?: number;
  details?: boolean;
}

export default function history(options: Options, name: string | undefined): Promise<number> {
  return withEnforcedRevision(options, async (managedMeshes) => {
    const resource = name === undefined ? undefined : resourceNamed(name, managedMeshes);
    const chosen = managedMeshes.filter(({ scope }) => resource === undefined || scope.resources.has(resource));
    const meshes = await readHistories(chosen, resource, options.limit);
    const result = { project: managedMeshes[0]?.project.name, resource, meshes };
    printResult(options, result, () => renderHistories(meshes, { resource, details: options.details }));
    return meshes.some(({ error }) => error) ? 1 : 0;
  });
}
