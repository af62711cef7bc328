import type { Project } from '../../manifests/load.ts';
import { formatDiagnostic, type LocatedDiagnostic } from '../../manifests/located-diagnostic.ts';
import { lastGood, peekLedger, type Origin } from '../../daemon/last-good.ts';
import { readRunHistory } from '../../daemon/run-history.ts';
import { planMesh, type ManagedMesh } from '../../reconcile/pass.ts';
import { isStaged, steer, type RolloutDecision } from '../../daemon/rollout/waves.ts';
import { statesOf } from '../../reconcile/states.ts';
import { resourceStatuses, type MeshStatus } from '../../daemon/status.ts';
import { messageOf } from '../../support/redact.ts';
import type { MeshOptions, OutputOptions } from '../options.ts';
import { eachMesh } from '../../review/mesh-plans.ts';
import { accepted, withTargets } from '../project.ts';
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

  const show = async (targets: ManagedMesh[]): Promise<number> => {
    const [statuses, courses] = await Promise.all([eachMesh(targets, statusOf), coursesOf(targets)]);
    const meshes = statuses.map((one) => ({ ...one, rollout: courses?.get(one.mesh)?.status }));
    printResult(options, { project: targets[0]?.project.name, rejected, meshes }, () => [
      ...(rejected
        ? [
            paint('red', `Revision ${rejected.revision.slice(0, 12)} is invalid, so the last good one stands.`),
            ...rejected.problems.map((problem) => paint(undefined, formatDiagnostic(problem))),
            '',
          ]
        : []),
      ...renderStatuses(meshes),
    ]);
    return (rejected ?? meshes.some(({ error }) => error)) ? 1 : 0;
  };
  return withTargets(options, show, enforced);
}

/** Where a controller would stand with each mesh. That depends on the ledgers of all of them, chosen or not. */
async function coursesOf([first]: readonly ManagedMesh[]): Promise<Map<string, RolloutDecision> | undefined> {
  if (!first || !isStaged(first.project)) return undefined;
  const { project, secrets } = first;
  const ledgers = await eachMesh(
    project.meshes,
    async (scope) => [scope.name, (await peekLedger(scope, secrets)) ?? null] as const,
  );
  return steer(project, new Map(ledgers), Date.now());
}

async function statusOf(target: ManagedMesh): Promise<MeshStatus> {
  const { project, scope, client } = target;
  const identity = { mesh: scope.name, url: client.hub.url, revision: project.revision };
  try {
    const [{ plan, live }, runs] = await Promise.all([planMesh(target), readRunHistory(client.hub, scope)]);
    const resources = resourceStatuses(scope, statesOf(scope.resources, plan), live.objects, runs);
    return { ...identity, appliedRevision: live.ledger.revision, resources };
  } catch (error) {
    return { ...identity, error: messageOf(error), resources: [] };
  }
}
