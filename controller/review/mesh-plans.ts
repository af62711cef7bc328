import { eachMesh } from '../reconcile/each-mesh.ts';
import { EarlyStops } from '../reconcile/early-stops.ts';
import { planMesh, type ManagedMesh, type Pass, type PassOptions } from '../reconcile/pass.ts';
import { viewOf } from '../reconcile/plan-view.ts';
import { messageOf } from '../support/redact.ts';
import type { Review } from './comparison.ts';
import { impactOf } from './impact.ts';

export interface MeshPlan {
  managed: ManagedMesh;
  /** Absent when the mesh could not be read. */
  pass?: Pass;
  view: Review;
}

/** One mesh that cannot be read does not stop the others. With `stopsEarly`, a slow plan does not delay its stops. */
export function planAll(
  managedMeshes: readonly ManagedMesh[],
  { approvePrune }: PassOptions = {},
  stopsEarly = false,
): Promise<MeshPlan[]> {
  return eachMesh(managedMeshes, async (managed) => {
    try {
      const options = { approvePrune };
      const planning = planMesh(managed, options, { readsOnce: true });
      const pass = await (stopsEarly ? new EarlyStops(() => ({ managed, options })).during(planning) : planning);
      const downstream = impactOf(managed.scope, [...pass.plan.changes, ...pass.plan.withheld]);
      return { managed, pass, view: { ...viewOf(managed.scope, pass), downstream } };
    } catch (error) {
      const nothing = { changes: [], withheld: [], blocked: [], downstream: [] };
      return {
        managed,
        view: { mesh: managed.scope.name, url: managed.client.hub.url, ...nothing, error: messageOf(error) },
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
  const project = plans[0]?.managed.project;
  return { project: project?.name, revision: project?.revision, meshes: plans.map(({ view }) => view) };
}
