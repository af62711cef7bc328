import type { Result } from '../reconcile/apply.ts';
import { eachMesh } from '../reconcile/each-mesh.ts';
import { applyPlan } from '../reconcile/pass.ts';
import { needsAttention, type ResourceState } from '../reconcile/states.ts';
import { messageOf } from '../support/redact.ts';
import type { MeshPlan } from './mesh-plans.ts';

export interface ApplyReport {
  mesh: string;
  error?: string;
  results: Result[];
  /** The resources that the apply left other than the manifests ask. Drift that is only to be reported is not one. */
  unresolved: ResourceState[];
}

/** One mesh that fails does not stop the others. */
export function applyPlans(plans: readonly MeshPlan[]): Promise<ApplyReport[]> {
  return eachMesh(plans, applyOne);
}

async function applyOne({ managed, pass, view: { mesh, error } }: MeshPlan): Promise<ApplyReport> {
  const results: Result[] = [];
  if (!pass) return { mesh, error, results, unresolved: [] };
  try {
    const { states } = await applyPlan(managed, pass, { onResult: (result) => results.push(result) });
    return { mesh, results, unresolved: states.filter((one) => needsAttention(one) && one.state !== 'drifted') };
  } catch (thrown) {
    return { mesh, error: messageOf(thrown), results, unresolved: [] };
  }
}
