import { compareRevisions } from '../../checking/comparison.ts';
import type { Project } from '../../manifests/load.ts';
import type { MeshScope } from '../../manifests/resolve.ts';
import type { ChangeView } from '../../reconcile/view.ts';
import type { Entry } from '../board.ts';

/** By the newest revision, and the mesh's part of the one that it is held to. */
const compared = new WeakMap<Project, WeakMap<MeshScope, Promise<ChangeView[]>>>();

/**
 * What the newest revision will change on a mesh that a rollout holds to an earlier one. No pass plans that, so it is
 * worked out from the two revisions, once.
 */
export async function upcomingChanges(
  { status, detail }: Entry,
  newest: Project | undefined,
): Promise<(ChangeView & { reason: string })[]> {
  const { rollout } = status;
  if (!detail || !newest || rollout?.revision !== newest.revision || detail.project.revision === newest.revision)
    return [];
  const known = compared.get(newest) ?? new WeakMap<MeshScope, Promise<ChangeView[]>>();
  const changes =
    known.get(detail.scope) ??
    compareRevisions(detail.project, newest, ({ name }) => name === status.mesh).then(([review]) =>
      review ? [...review.changes, ...review.withheld] : [],
    );
  compared.set(newest, known.set(detail.scope, changes));
  const reason = `it comes with revision ${newest.revision.slice(0, 12)}, which is ${rollout.phase}`;
  return (await changes).map((change) => ({ ...change, reason }));
}
