import type { ProjectSpec } from '../kinds/project.ts';
import type { LiveMesh } from '../mesh/live.ts';
import type { ResourceId } from '../mesh/names.ts';
import { count } from '../support/collections.ts';
import { digest } from '../support/digest.ts';

const ALWAYS_ALLOWED = 3;
const MEMORY_MS = 3_600_000;

export interface PrunePolicy {
  prune: ProjectSpec['prune'];
  /** `--approve-prune`. */
  approvePrune?: boolean;
  /** Why a resource that is gone from the manifests is not to be pruned just yet. */
  deferPrune?: (resource: ResourceId) => string | undefined;
  now: number;
}

export interface PruneVerdict {
  /** Why none of them is pruned. */
  held?: string;
  /** Whether someone approved it, so that it does not count against later passes. */
  approved: boolean;
}

/** Whether the resources that are gone from the manifests are few enough to be removed from the mesh, or approved. */
export function guardPrune(removed: readonly ResourceId[], live: LiveMesh, policy: PrunePolicy): PruneVerdict {
  const token = `prune-${digest([...removed].sort())}`;
  if (policy.approvePrune || policy.prune.approved.includes(token)) return { approved: true };

  const owned = new Set([...live.objects.values()].flatMap(({ owner }) => owner?.resource ?? []));
  const recent = Object.keys(recentDeletions(live.ledger.deletions, policy.now)).filter((id) => !owned.has(id)).length;
  const going = removed.length + recent;
  const total = owned.size + recent;
  const tooMany = going > ALWAYS_ALLOWED && going * 100 > total * policy.prune.maxPercent;
  if (going < total && !tooMany) return { approved: false };
  const held =
    `this would remove ${going} of the Project's ${count(total, 'resource')}` +
    `${recent ? `, counting ${recent} in the last hour` : ''}. ` +
    `To go ahead, apply with --approve-prune, or add ${token} to the Project's spec.prune.approved`;
  return { held, approved: false };
}

export function whyUnsafe({ unread }: LiveMesh): string | undefined {
  const [first] = unread.values();
  return first && `nothing is pruned while part of the mesh cannot be read: ${first}`;
}

export function recentDeletions(
  deletions: Readonly<Record<ResourceId, string>>,
  now: number,
): Record<ResourceId, string> {
  return Object.fromEntries(Object.entries(deletions).filter(([, time]) => now - Date.parse(time) < MEMORY_MS));
}
