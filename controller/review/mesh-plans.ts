import pLimit from 'p-limit';
import type { Review } from './comparison.ts';
import { impactOf } from './impact.ts';
import { EarlyStops } from '../reconcile/early-stops.ts';
import { planMesh, type PassOptions, type ManagedMesh } from '../reconcile/pass.ts';
import type { Pass } from '../reconcile/next-ledger.ts';
import { viewOf } from '../reconcile/plan-view.ts';
import { messageOf } from '../support/redact.ts';
import { paint, warn } from '../cli/terminal.ts';

const MESHES_AT_ONCE = 16;

export interface MeshPlan {
  target: ManagedMesh;
  /** Absent when the mesh could not be read. */
  pass?: Pass;
  view: Review;
}

export function eachMesh<T, R>(items: readonly T[], work: (item: T) => Promise<R>): Promise<R[]> {
  return pLimit(MESHES_AT_ONCE).map(items, work);
}

/** One mesh that cannot be read does not stop the others. With `stopsEarly`, a slow plan does not delay its stops. */
export function planAll(
  targets: readonly ManagedMesh[],
  { approvePrune }: PassOptions = {},
  stopsEarly = false,
): Promise<MeshPlan[]> {
  return eachMesh(targets, async (target) => {
    try {
      const options = { approvePrune };
      const planning = planMesh(target, options);
      const pass = await (stopsEarly ? new EarlyStops(() => ({ target, options })).during(planning) : planning);
      const { failed } = pass.live.ledger.rollout ?? {};
      if (failed?.revision === pass.revision)
        warn(paint('red', `The rollout of this revision halted on Mesh ${target.scope.name}: ${failed.reason}`));
      const downstream = impactOf(target.scope, [...pass.plan.changes, ...pass.plan.withheld]);
      return { target, pass, view: { ...viewOf(target.scope, pass), downstream } };
    } catch (error) {
      const nothing = { changes: [], withheld: [], blocked: [], downstream: [] };
      return {
        target,
        view: { mesh: target.scope.name, url: target.client.hub.url, ...nothing, error: messageOf(error) },
      };
    }
  });
}

/** What `plan -o json` prints. */
export interface PlanDocument {
  project?: string;
  revision?: string;
  /** With `--base`: the commit that was compared with, and how many later ones were passed over as not valid. */
  base?: { ref: string; revision: string; rejected: number };
  meshes: Review[];
}

export function planDocument(plans: readonly MeshPlan[]): PlanDocument {
  const project = plans[0]?.target.project;
  return { project: project?.name, revision: project?.revision, meshes: plans.map(({ view }) => view) };
}
