import type { RowCounts } from '../graphs/outcome.ts';
import { jobOf } from '../kinds/sync-planning.ts';
import type { ResourceId } from '../mesh/names.ts';
import { fullName } from '../sql/describe.ts';
import { isRecord } from '../support/collections.ts';
import type { Path } from '../support/diagnostic.ts';
import type { FieldSpec } from '../sync/spec/schema.ts';
import { formatPosition } from './located-diagnostic.ts';
import type { MeshScope } from './resolve.ts';

/**
 * Where the manifests now have what a run failed on, as `file:line`: the field, query or table if that is known,
 * and otherwise the resource's spec. It is looked up afresh, as a graph that held lines would change with every edit.
 */
export function locateRunFailure(
  scope: MeshScope,
  id: ResourceId,
  rows: RowCounts | undefined,
  reason = '',
): string | undefined {
  const resource = scope.resources.get(id);
  if (!resource) return undefined;
  const { spec, replication } = jobOf(resource) ?? {};
  const { failedTable } = rows ?? {};
  const locate = (path: Path): string => formatPosition({ ...scope.positionOf(id, path), column: undefined });
  if (!spec) return locate(pathInOperation(resource.spec, reason));
  if (!replication) return locate(pathInMapping(spec.fields, rows));

  const index = replication.tables.findIndex((one) => [one.table, fullName(one)].some((name) => name === failedTable));
  const settings = replication.tables[index];
  return locate(settings ? ['tables', index, ...pathInMapping(settings.fields, rows)] : pathInMapping([], rows));
}

function pathInMapping(fields: readonly FieldSpec[], { failurePath, failedColumn }: RowCounts = {}): Path {
  if (failurePath || failedColumn === undefined) return failurePath ?? [];
  const written = fields.findIndex(({ source, target = source }) => target === failedColumn);
  const index = written < 0 ? fields.findIndex(({ source }) => source === failedColumn) : written;
  return index < 0 ? [] : ['fields', index];
}

/** The reason of an Operation begins with its column or its node, where it has one. */
function pathInOperation(spec: unknown, reason: string): Path {
  const [, subject] = /^([^\s:]+): /.exec(reason) ?? [];
  if (subject === undefined || !isRecord(spec)) return [];
  if (subject === 'read-source') return ['source'];
  for (const holder of ['config', 'mappingConfiguration']) {
    const [setting] =
      Object.entries(spec[holder] ?? {}).find(([, columns]) => isRecord(columns) && subject in columns) ?? [];
    if (setting !== undefined) return [holder, setting, subject];
  }
  return [];
}
