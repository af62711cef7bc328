import { connectionKind } from '../kinds/connection.ts';
import { kindOf } from '../kinds/index.ts';
import type { Resource } from '../kinds/kind.ts';
import type { Project } from '../manifests/load.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import type { ResourceId } from '../mesh/names.ts';
import { compare } from '../reconcile/change.ts';
import type { ChangeView } from '../reconcile/plan-view.ts';
import { isRecord } from '../support/collections.ts';
import { formatPath } from '../support/diagnostic.ts';
import { digest } from '../support/digest.ts';

/** One revision, and one of its meshes. */
export interface Side {
  project: Project;
  scope: MeshScope;
}

/**
 * The edits that no object on a mesh would show, such as a new prune policy. `shown` are the resources whose objects
 * change. One whose kind has `showsEdits` is listed even then.
 */
export function settingChanges(
  base: Side | undefined,
  head: Side | undefined,
  shown: ReadonlySet<ResourceId>,
): ChangeView[] {
  const before = settingsIn(base);
  const after = settingsIn(head);
  return [...new Set([...after.keys(), ...before.keys()])].flatMap((resource): ChangeView[] => {
    const from = before.get(resource);
    const to = after.get(resource);
    const differences = from && to ? compare(from, to, []) : [];
    if (from && to && !differences.length) return [];
    if (shown.has(resource) && !(from && to && kindOf(resource)?.showsEdits)) return [];
    const change = {
      resource,
      action: from ? (to ? 'update' : 'delete') : 'create',
      cause: 'manifest',
      type: 'manifest',
      name: resource.slice(resource.indexOf('/') + 1),
      summary: to ? undefined : 'nothing is removed from the mesh',
      adopts: false,
    } as const;
    const fields = differences.map(({ path, ...values }) =>
      kindOf(resource) === connectionKind && path[1] === 'config'
        ? {
            field: formatPath(path.slice(0, 3)),
            from: values.from === undefined ? undefined : '(old value)',
            to: values.to === undefined ? undefined : '(new value)',
          }
        : { field: formatPath(path), ...values },
    );
    return [{ ...change, differences: fields, digest: digest([change, fields]) }];
  });
}

function settingsIn(side: Side | undefined): Map<ResourceId, unknown> {
  if (!side) return new Map();
  const { project, scope } = side;
  // A variable can hold a part of a connection's config. What it changes shows where it is used.
  const { vars, overlays, ...spec } = project.spec;
  return new Map<ResourceId, unknown>([
    [`Project/${project.name}`, { spec }],
    ...[...scope.resources].map(([id, resource]) => [id, settingsOf(resource)] as const),
  ]);
}

function settingsOf({ labels, annotations, spec }: Resource): unknown {
  const { vars, ...rest } = isRecord(spec) ? spec : {};
  return { metadata: { labels, annotations }, spec: rest };
}
