import type { RowCounts } from '../../graphs/outcome.ts';
import type { MeshScope } from '../../manifests/resolve.ts';

export function locateRunFailure(scope: MeshScope, resource: string, rows: RowCounts | undefined): string | undefined {
  if (!scope.resources.has(resource)) return undefined;
  return /^(.*?:\d+):\d+: /.exec(scope.explain(resource, [{ path: rows?.failurePath ?? [], message: '' }]))?.[1];
}
