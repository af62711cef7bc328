import type { ResourceId } from '../mesh/names.ts';
import type { Desired, Live, MeshObject } from '../mesh/objects/object.ts';
import { isRecord } from '../support/collections.ts';
import { differ } from '../support/differ.ts';
import { digest } from '../support/digest.ts';
import type { Path } from '../support/diagnostic.ts';

export interface Difference {
  path: Path;
  /** Undefined on the side that lacks the value. */
  from: unknown;
  to: unknown;
}

export interface Change {
  action: 'create' | 'update' | 'delete';
  /** `drift` when the manifests are as they were last applied, and it is the mesh that changed. */
  cause: 'manifest' | 'drift';
  resource: ResourceId;
  /** What it is to be; for a deletion, what it is. */
  object: MeshObject;
  live: Live | undefined;
  differences: readonly Difference[];
  /** The ids of the objects whose changes must succeed first. */
  needs: readonly string[];
  /** Whether it stops something from running. Such changes are made before all others. */
  stops?: boolean;
}

export function digestOf({ type, spec }: MeshObject): string {
  return digest(type.fields(spec));
}

/** The change that makes `live` into `desired`, if one is needed. `applied` is the ledger's record of digests. */
export function changeFor(
  desired: Desired,
  live: Live | undefined,
  applied: Readonly<Record<string, string>>,
): Change | undefined {
  const { type, id, spec, resource, needs } = desired;
  const current = live && type.fields(type.narrow?.(live.spec, spec) ?? live.spec);
  const differences = compare(current ?? {}, type.fields(spec), []);
  if (live && !differences.length) return undefined;
  const cause = id in applied && applied[id] === digestOf(desired) ? 'drift' : 'manifest';
  return { action: live ? 'update' : 'create', cause, resource, object: desired, live, differences, needs };
}

export function deletionOf(live: Live, resource: ResourceId, cause: Change['cause']): Change {
  return { action: 'delete', cause, resource, object: live, live, differences: [], needs: [] };
}

/** Where two values differ. */
export function compare(from: unknown, to: unknown, path: Path): Difference[] {
  if (!differ(from, to)) return [];
  if (isRecord(from) && isRecord(to)) {
    const keys = new Set([...Object.keys(to), ...Object.keys(from)]);
    return [...keys].flatMap((key) => compare(from[key], to[key], [...path, key]));
  }
  if (Array.isArray(from) && Array.isArray(to) && from.length === to.length) {
    return to.flatMap((item, index) => compare(from[index], item, [...path, index]));
  }
  return [{ path, from, to }];
}
