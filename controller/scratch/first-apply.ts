import type { ResourceId } from '../mesh/names.ts';
import { applyPlan, planMesh } from '../reconcile/pass.ts';
import type { ResourceState } from '../reconcile/states.ts';
import { withDependencies } from '../running/run-on-hub.ts';
import { inRunOrder } from './run-order.ts';
import type { ScratchMesh } from './scratch-mesh.ts';

export interface FirstApply {
  /** How many objects were created. */
  created: number;
  states: ResourceState[];
  /** What moves rows and is in sync, each after all that it depends on or reads from. */
  ready: ResourceId[];
}

/** Makes the tables, seeds them, and applies the rest. */
export async function firstApply({ managed, seed }: ScratchMesh): Promise<FirstApply> {
  const { scope } = managed;
  const tables = await applyPlan(managed, await planMesh(managed));
  await seed();
  // A seed file can create tables too, which unblocks what reads them.
  const { results, states } = await applyPlan(managed, await planMesh(managed));
  const created = [...tables.results, ...results].filter(({ outcome }) => outcome === 'done').length;
  const inSync = new Set(states.filter(({ state }) => state === 'in-sync').map(({ resource }) => resource));
  const ready = withDependencies(scope, [...inSync]).filter(
    (id) => inSync.has(id) && scope.resources.get(id)?.kind.movement !== undefined,
  );
  return { created, states, ready: inRunOrder(scope, ready) };
}
