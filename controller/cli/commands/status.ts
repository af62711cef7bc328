import type { Project } from '../../manifests/load.ts';
import { formatProblem, type Problem } from '../../manifests/problem.ts';
import { lastGood, type Origin } from '../../reconcile/last-good.ts';
import { readRunHistory } from '../../reconcile/last-runs.ts';
import { planMesh, type Target } from '../../reconcile/pass.ts';
import { statesOf } from '../../reconcile/states.ts';
import { resourceStatuses, type MeshStatus } from '../../reconcile/status.ts';
import { messageOf } from '../../support/redact.ts';
import type { MeshOptions, OutputOptions } from '../options.ts';
import { eachMesh } from '../planning.ts';
import { accepted, withTargets } from '../project.ts';
import { renderStatus } from '../render/status.ts';
import { paint, printResult } from '../terminal.ts';

export default function status(options: MeshOptions & OutputOptions): Promise<number> {
  let rejected: { revision: string; problems: Problem[] } | undefined;

  /** After a bad commit, the meshes are shown against the last good one, as that is what a controller holds them to. */
  async function enforced(origin: Origin): Promise<Project> {
    const revision = await origin.source.read();
    const loaded = origin.load(revision);
    if (!loaded.project) rejected = { revision: revision.id, problems: loaded.problems };
    return loaded.project ?? (await lastGood(origin)) ?? accepted(loaded);
  }

  const show = async (targets: Target[]): Promise<number> => {
    const meshes = await eachMesh(targets, statusOf);
    printResult(options, { project: targets[0]?.project.name, rejected, meshes }, () => [
      ...(rejected
        ? [
            paint('red', `Revision ${rejected.revision.slice(0, 12)} is invalid, so the last good one stands.`),
            ...rejected.problems.map((problem) => paint(undefined, formatProblem(problem))),
            '',
          ]
        : []),
      ...meshes.flatMap(renderStatus).slice(0, -1),
    ]);
    return (rejected ?? meshes.some(({ error }) => error)) ? 1 : 0;
  };
  return withTargets(options, show, enforced);
}

async function statusOf(target: Target): Promise<MeshStatus> {
  const { project, scope, client } = target;
  const identity = { mesh: scope.name, url: client.hub.url, revision: project.revision };
  try {
    const [{ plan, live }, runs] = await Promise.all([planMesh(target), readRunHistory(client.hub, project.name)]);
    const resources = resourceStatuses(scope, statesOf(scope.resources, plan), live.objects, runs);
    return { ...identity, appliedRevision: live.ledger.revision, resources };
  } catch (error) {
    return { ...identity, error: messageOf(error), resources: [] };
  }
}
