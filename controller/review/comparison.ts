import { meshOf } from '../kinds/mesh.ts';
import type { Project } from '../manifests/load.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import { emptyLedger } from '../mesh/ledger.ts';
import { connection } from '../mesh/objects/connection.ts';
import { isType, labelOf } from '../mesh/objects/object.ts';
import { changeFor, type Change } from '../reconcile/change.ts';
import { plan } from '../reconcile/plan.ts';
import { viewOf, viewOfChange, type PlanView } from '../reconcile/plan-view.ts';
import { beaconsFor, compileOffline, meshAfter } from './offline-mesh.ts';
import { impactOf, type Impact } from './impact.ts';
import { settingChanges, type Side } from './setting-changes.ts';

/** In the place of a URL, as no mesh is read. */
const NOT_READ = '';

/** One mesh's plan, as a reviewer is shown it. */
export interface Review extends PlanView {
  downstream: Impact[];
  /** Why the mesh could not be read. */
  error?: string;
  /** Only between two revisions: what has to be done by hand first, unless it has been. */
  manual?: PlanView['blocked'];
}

/** For each chosen mesh of either revision, what applying `head` would do if the mesh were equal to `base`. */
export async function compareRevisions(
  base: Project | undefined,
  head: Project,
  chooses: (scope: MeshScope) => boolean,
): Promise<Review[]> {
  const urlOf = (scope: MeshScope): string => meshOf(scope).spec.url;
  const earlier = base?.meshes.map((scope) => ({ project: base, scope })) ?? [];
  const pairs = head.meshes.map((scope) => ({
    scope,
    before:
      earlier.find((side) => side.scope.name === scope.name) ??
      earlier.find((side) => urlOf(side.scope) === urlOf(scope)),
  }));
  const reviews: Review[] = [];
  for (const { scope, before } of pairs)
    if (chooses(scope)) reviews.push(await compareMesh(before, { project: head, scope }));

  // A mesh that leaves the project is left as it is.
  for (const side of earlier.filter((one) => chooses(one.scope) && !pairs.some(({ before }) => before === one))) {
    const { name, meshId } = side.scope;
    const changes = settingChanges(side, undefined, new Set()).filter(({ resource }) => resource === meshId);
    reviews.push({ mesh: name, url: NOT_READ, changes, withheld: [], blocked: [], downstream: [], manual: [] });
  }
  return reviews;
}

async function compareMesh(base: Side | undefined, head: Side): Promise<Review> {
  const { project, scope } = head;
  const before = await meshAfter(base?.scope, project.name);
  const desired = await compileOffline(scope, { ...before, ledger: emptyLedger() });
  // With the ledger, a rename is told from an addition.
  const manual = [...(await compileOffline(scope, before)).blocked]
    .filter(([resource]) => !desired.blocked.has(resource))
    .map(([resource, reason]) => ({ resource, reason }));

  // Only the real mesh knows whether a manual step has been taken. Here it is named, and blocks nothing.
  const objects = new Map(before.objects);
  const byHand: Change[] = [];
  for (const object of desired.objects.values()) {
    const change = changeFor(object, objects.get(object.id), {});
    const obstacle = change && object.type.obstacle?.({ desired: object.spec, live: change.live?.spec });
    if (!obstacle) continue;
    objects.set(object.id, object);
    if (isType(object, connection) && !object.spec.recipe) continue;
    byHand.push(change);
    manual.push({ resource: object.resource, reason: `${labelOf(object)}: ${obstacle}` });
  }

  const live = { ...before, ...beaconsFor(desired), objects };
  const { prune, drift } = project.spec;
  const policy = { project: project.name, resources: scope.resources, prune, drift, now: 0 };
  const planned = plan(desired, live, policy);
  const view = viewOf(scope, { revision: project.revision, policy, live, desired, plan: planned });
  const changes = [...byHand, ...planned.changes];
  const shown = new Set([...changes, ...view.withheld, ...view.blocked].map(({ resource }) => resource));
  return {
    ...view,
    url: NOT_READ,
    changes: [...settingChanges(base, head, shown), ...changes.map(viewOfChange)],
    manual,
    downstream: impactOf(scope, [...changes, ...planned.withheld]),
  };
}
