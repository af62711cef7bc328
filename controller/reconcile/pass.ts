import { connectionsIn, refOf } from '../kinds/connection.ts';
import { askingAbout } from '../kinds/direct.ts';
import { tablesNamedIn } from '../kinds/mapping-fields.ts';
import { configsOf, meshOf } from '../kinds/mesh.ts';
import { movedTablesIn } from '../kinds/moved-tables.ts';
import { tablesUsedIn } from '../kinds/used-tables.ts';
import type { Project } from '../manifests/load.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import type { MeshClient } from '../mesh/client.ts';
import { writeLedger, type Ledger } from '../mesh/ledger.ts';
import { readLive, type LiveMesh, type Shortcuts } from '../mesh/live.ts';
import { connection } from '../mesh/objects/connection.ts';
import type { MeshObject } from '../mesh/objects/object.ts';
import type { Secrets } from '../secrets/store.ts';
import { differ } from '../support/differ.ts';
import { messageOf } from '../support/redact.ts';
import { applyChanges, type Result } from './apply.ts';
import type { Change } from './change.ts';
import type { CompileMemo } from './compile-memo.ts';
import { compile, type DesiredMesh } from './compile.ts';
import { nextLedger, stoppedAfter } from './next-ledger.ts';
import { plan, type Plan, type Policy } from './plan.ts';
import { statesOf, type ResourceState } from './states.ts';

/** One revision of a Project, and one of its meshes, with the means to reach it. */
export interface ManagedMesh {
  project: Project;
  scope: MeshScope;
  client: MeshClient;
  secrets: Secrets;
  memo?: CompileMemo;
}

export type PassOptions = Pick<Policy, 'approvePrune' | 'deferPrune' | 'hold' | 'frozen' | 'undone' | 'suspended'>;

/** What was read of a mesh, and the plan that was made from it. */
export interface Pass {
  revision: string;
  policy: Policy;
  live: LiveMesh;
  desired: DesiredMesh;
  plan: Plan;
}

export interface Observers {
  onResult?: (result: Result) => void;
  /** Gives what the ledger is to say of a rollout. Without it, that stays as it is. */
  progress?: (pass: Pass, states: readonly ResourceState[]) => Ledger['rollout'];
}

export interface Applied {
  /** The plan that was followed last. */
  pass: Pass;
  results: Result[];
  states: ResourceState[];
  /** What is on the mesh now, by id. */
  objects: ReadonlyMap<string, MeshObject>;
  ledger: Ledger;
}

/** Reads the mesh, and works out what would make it equal to the manifests. Writes nothing. */
export async function planMesh(
  { project, scope, client, secrets, memo }: ManagedMesh,
  options: PassOptions = {},
  shortcuts: Shortcuts = {},
): Promise<Pass> {
  const live = await readLive(client, {
    project: project.name,
    resources: [...scope.resources.keys()],
    connections: connectionsIn(scope).map((one) => ({ ...refOf(one), asking: askingAbout(one, null, one) })),
    sources: [...tablesNamedIn(scope), ...movedTablesIn(scope)],
    usedTables: (ledger) => tablesUsedIn(scope, ledger),
    configs: configsOf(meshOf(scope)),
    ...shortcuts,
  });
  const desired = await compile(scope, live, secrets, memo, shortcuts.only);
  const { prune, drift } = project.spec;
  const policy = { ...options, project: project.name, resources: scope.resources, prune, drift, now: Date.now() };
  return { revision: project.revision, policy, live, desired, plan: plan(desired, live, policy) };
}

/**
 * Carries out a plan. What lies behind a new or changed connection cannot be seen before it is open, so connections go
 * first, and the rest is then planned again with its tables in view. Beyond what the first plan named, it only
 * adds the tables and endpoints that the manifests declare.
 */
export async function applyPlan(managed: ManagedMesh, first: Pass, observers: Observers = {}): Promise<Applied> {
  const connections = first.plan.changes.filter(({ object }) => object.type === connection);
  if (!connections.length) return carryOut(managed, first, first.plan.changes, [], observers);

  const stops = first.plan.changes.filter((change) => change.stops);
  const opened = await carryOut(managed, first, [...stops, ...connections], [], observers);
  const key = ({ action, object }: Change): string => `${String(action === 'delete')} ${object.id}`;
  const named = new Set(first.plan.changes.map(key));
  const failed = new Map(
    opened.results.flatMap((one) => (one.outcome === 'done' ? [] : [[one.change.object.id, one.reason] as const])),
  );
  const second = await planMesh(managed, {
    ...first.policy,
    hold(change) {
      if (change.object.type === connection)
        return { state: 'failed', reason: failed.get(change.object.id) ?? 'the beacon did not keep it' };
      if (change.object.type.remove && !named.has(key(change)))
        return { state: 'out-of-sync', reason: 'it was not in the plan. Apply again' };
      return first.policy.hold?.(change);
    },
  });
  return carryOut(managed, second, second.plan.changes, opened.results, observers);
}

async function carryOut(
  { project, scope, client }: ManagedMesh,
  pass: Pass,
  changes: readonly Change[],
  earlier: readonly Result[],
  { onResult, progress }: Observers,
): Promise<Applied> {
  const applied = await applyChanges({ ...client, revision: pass.revision }, changes, onResult);
  const results = [...earlier, ...applied];
  const states = statesOf(scope.resources, pass.plan, results);
  const ledger = pass.policy.frozen
    ? { ...pass.live.ledger, stopped: stoppedAfter(pass, results) }
    : { ...nextLedger(pass, results, states), ...(progress && { rollout: progress(pass, states) }) };
  if (differ(ledger, pass.live.ledger)) {
    await writeLedger(client.hub, project.name, ledger).catch((error: unknown) => {
      const own = states.find(({ resource }) => resource === scope.meshId);
      Object.assign(own ?? {}, { state: 'failed', reason: `the ledger could not be written: ${messageOf(error)}` });
    });
  }
  const objects = new Map<string, MeshObject>(pass.live.objects);
  for (const { change } of results.filter(({ outcome }) => outcome === 'done')) {
    if (change.live) objects.delete(change.live.id);
    if (change.action !== 'delete') objects.set(change.object.id, change.object);
  }
  return { pass, results, states, objects, ledger };
}
