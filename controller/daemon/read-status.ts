import type { Ledger } from '../mesh/ledger.ts';
import { eachMesh } from '../reconcile/each-mesh.ts';
import { planMesh, type ManagedMesh } from '../reconcile/pass.ts';
import { statesOf } from '../reconcile/states.ts';
import { messageOf } from '../support/redact.ts';
import { peekLedger } from './last-good.ts';
import { isStaged, planRollout, type RolloutStatus } from './rollout/waves.ts';
import { RunHistory } from './history/run-history.ts';
import { earliestNeeded, resourceStatuses, withRuns, type MeshStatus } from './status.ts';

/** The statuses that a controller would report of these meshes, read once. Writes nothing. */
export async function readStatuses(managedMeshes: readonly ManagedMesh[]): Promise<MeshStatus[]> {
  const [statuses, rollouts] = await Promise.all([eachMesh(managedMeshes, statusOf), readRollouts(managedMeshes)]);
  return statuses.map((one) => ({ ...one, rollout: rollouts?.get(one.mesh) }));
}

/** Where a controller would stand with each mesh. That depends on the ledgers of all of them, chosen or not. */
async function readRollouts([first]: readonly ManagedMesh[]): Promise<
  Map<string, RolloutStatus | undefined> | undefined
> {
  if (!first || !isStaged(first.project)) return undefined;
  const { project, secrets } = first;
  const ledgers = new Map(
    await eachMesh(project.meshes, async (scope) => [scope.name, (await peekLedger(scope, secrets)) ?? null] as const),
  );
  const decisions = [...planRollout(project, ledgers, Date.now())];
  return new Map(decisions.map(([mesh, { status }]) => [mesh, status && asRecorded(status, ledgers.get(mesh))]));
}

/** No trial is under way of a revision that controllers have not seen, such as a checkout's while they follow git. */
function asRecorded(status: RolloutStatus, ledger: Ledger | null | undefined): RolloutStatus {
  if (status.phase !== 'trial' || ledger?.enforced === status.revision) return status;
  const failed = ledger?.rollout?.failed;
  const halt = failed ? `. Revision ${failed.revision.slice(0, 12)} halted: ${failed.reason}` : '';
  return { ...status, phase: 'waiting', reason: `no controller has taken up this revision${halt}` };
}

async function statusOf(managed: ManagedMesh): Promise<MeshStatus> {
  const { project, scope, client } = managed;
  const identity = { mesh: scope.name, url: client.hub.url, revision: project.revision };
  try {
    const history = new RunHistory(client.hub, scope.project);
    const [{ plan, live }] = await Promise.all([planMesh(managed, {}, { readsOnce: true }), history.list()]);
    const states = resourceStatuses(scope, statesOf(scope.resources, plan), live.objects);
    for (;;) {
      const overview = await history.overview(scope);
      const resources = withRuns(states, scope, live.objects, overview);
      if (await history.recall(earliestNeeded(resources, scope, live.objects, overview), 'freshness')) continue;
      return { ...identity, appliedRevision: live.ledger.revision, resources };
    }
  } catch (error) {
    return { ...identity, error: messageOf(error), resources: [] };
  }
}
