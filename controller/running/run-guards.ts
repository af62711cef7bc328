import type { RunOptions } from '../sync/plan.ts';
import { stepsOf } from '../kinds/batch.ts';
import { connectionsIn, fingerprintOn } from '../kinds/connection.ts';
import { isPaused, isSuspended } from '../kinds/kind.ts';
import { jobOf, planOf } from '../kinds/sync-planning.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import { graphHash, type ResourceId } from '../mesh/names.ts';
import { graphId } from '../mesh/objects/graph.ts';
import { changeFor } from '../reconcile/change.ts';
import { planMesh, type ManagedMesh, type Pass } from '../reconcile/pass.ts';
import { statesOf } from '../reconcile/states.ts';
import { createsTarget } from '../sync/spec/schema.ts';
import { membersOf } from './run-on-hub.ts';

/** What is suspended runs only when a person names it, and not as a dependency or a step. */
export function requireUnsuspended({ resources }: MeshScope, queue: readonly ResourceId[], named: ResourceId): void {
  const suspended = queue
    .flatMap((id) => [id, ...stepsOf(resources.get(id))])
    .find((id) => id !== named && isSuspended(resources.get(id)));
  if (suspended) throw new Error(`${suspended} is suspended, so nothing was run. Resume it, or run it by its own name`);
}

export type Approvals = Pick<RunOptions, 'approveDeletes' | 'approveClearing'>;

/** What an approval adds to the run of the resource that was named, and to no other. */
export async function approvalOf(
  { scope, client }: ManagedMesh,
  named: ResourceId,
  flags: Approvals,
): Promise<RunOptions> {
  const resource = scope.resources.get(named);
  if (stepsOf(resource).length)
    throw new Error(
      `--approve-${flags.approveDeletes ? 'deletes' : 'clearing'} is for one Mapping, and ${named} is a Batch. Run the step with it, then the Batch`,
    );
  const job = jobOf(resource);
  const worker = job && !scope.faulty.has(named) ? planOf(job, scope).worker : undefined;
  const approvedOn = (await client.hub.beacons()).find(({ Name }) => Name === worker)?.BeaconID;
  return { ...flags, approvedOn };
}

/** What runs must be what the manifests say, and its beacons must be there: the hub would give their work to others. */
export async function requireApplied(
  managed: ManagedMesh,
  resources: readonly ResourceId[],
  local: ReadonlySet<ResourceId>,
): Promise<void> {
  const { scope, secrets } = managed;
  // The plan would work these out one by one, once it has read the mesh.
  const fingerprints = connectionsIn(scope)
    .filter(({ id }) => !scope.faulty.has(id))
    .map((connection) => fingerprintOn(scope.project, connection, secrets));
  const check = async (onlyDeclaredTables: boolean): Promise<string | undefined> => {
    const shortcuts = { trustsLedger: true, readsOnce: true, onlyDeclaredTables };
    const [pass] = await Promise.all([planMesh(managed, {}, shortcuts), ...fingerprints]);
    return whyNotApplied(managed, pass, resources, local);
  };
  const workersJudgeTables = !local.size && resources.every((id) => judgesItsTables(scope, id));
  if (workersJudgeTables && !(await check(true))) return;
  // A refusal is always given with the tables in view, as one of them may be its cause.
  const refusal = await check(false);
  if (refusal) throw new Error(refusal);
}

/** A worker's run describes its tables, and judges them as a plan does, before it writes. Its graph holds nothing of them. */
function judgesItsTables(scope: MeshScope, resource: ResourceId): boolean {
  return membersOf(scope, resource).every((id) => {
    const job = jobOf(scope.resources.get(id));
    // A table that is to be created can be the plan's to make.
    return job !== undefined && !createsTarget(job.spec);
  });
}

function whyNotApplied(
  { project, scope }: ManagedMesh,
  { plan, desired, live }: Pass,
  resources: readonly ResourceId[],
  local: ReadonlySet<ResourceId>,
): string | undefined {
  const inPlace = new Set(plan.inPlace.map(({ id }) => id));
  const pending = new Set(plan.changes.map(({ object }) => object.id));
  for (const resource of resources) {
    const id = graphId(graphHash(project.name, resource));
    const wanted = desired.objects.get(id);
    if (wanted && isPaused(scope.resources.get(resource)) && changeFor(wanted, live.objects.get(id), {}))
      return `${resource} is paused, and is not on the mesh as the manifests have it`;
    // A local run needs the tables and endpoints, but not the graph.
    const isThere = wanted && (local.has(resource) ? !plan.tableConflicts.has(resource) : inPlace.has(id));
    if (isThere && !wanted.needs.some((need) => pending.has(need))) continue;
    const { state, reason } = statesOf(scope.resources, plan).find((one) => one.resource === resource) ?? {};
    return (state === 'blocked' || state === 'paused') && reason && !isThere
      ? `${resource} is ${state}: ${reason}`
      : `${resource} is not on the mesh as the manifests have it. Apply them first`;
  }
  return undefined;
}

/** With no mesh to tell which of two writers of a table came first, neither runs. */
export function requireNoConflict(scope: MeshScope, resources: readonly ResourceId[]): void {
  for (const resource of scope.resources.values()) {
    const diagnostics = resource.kind.diagnostics?.(resource, scope) ?? [];
    const conflict = diagnostics.find(
      (one) => 'claimants' in one && one.claimants.some((id) => resources.includes(id)),
    );
    if (conflict) throw new Error(`nothing was run: ${scope.explain(resource.id, [conflict])}`);
  }
}
