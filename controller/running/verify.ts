import type { RowCounts } from '../graphs/outcome.ts';
import type { ResourceId } from '../mesh/names.ts';
import type { ManagedMesh } from '../reconcile/pass.ts';
import { resolveBinds, type AskForBind } from './binds.ts';
import type { PreparedRun, RunFlags } from './prepare-runs.ts';
import { runLocally, syncResource } from './run-locally.ts';
import { membersOf } from './run-on-hub.ts';

/** A row that could not be converted, or whose key an earlier one has, is not in the target either. */
export function differs({ inserted, updated, deleted, rejected, duplicate }: RowCounts): boolean {
  return [inserted, updated, deleted, rejected, duplicate].some(Boolean);
}

/** A whole comparison of the resource, or of each step of a Batch. None writes anything. */
export async function prepareVerification(
  managed: ManagedMesh,
  named: ResourceId,
  {
    bind,
    limit,
    filesDir,
    modulesDir,
    local = false,
  }: Pick<RunFlags, 'bind' | 'limit' | 'filesDir' | 'modulesDir' | 'local'>,
  ask: AskForBind,
): Promise<PreparedRun[]> {
  const { scope } = managed;
  const members = membersOf(scope, named);
  const resources = members.map((id) => syncResource(scope, id, 'verify'));
  const options = {
    binds: await resolveBinds(scope, members, bind, ask),
    show: { what: 'differences', limit },
  } as const;
  return resources.map(
    (resource) => (onProgress) =>
      runLocally(managed, resource, options, { filesDir, modulesDir, opensDatabases: local }, onProgress),
  );
}
