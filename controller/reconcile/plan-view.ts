import { meshOf } from '../kinds/mesh.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import type { ResourceId } from '../mesh/names.ts';
import { graph } from '../mesh/objects/graph.ts';
import { formatPath } from '../support/diagnostic.ts';
import { digest } from '../support/digest.ts';
import { digestOf, type Change } from './change.ts';
import type { Pass } from './pass.ts';
import type { Hold } from './plan.ts';

export interface ChangeView extends Pick<Change, 'resource' | 'action' | 'cause'> {
  type: string;
  name: string;
  summary: string | undefined;
  /** Whether it takes over an object that was not the Project's. */
  adopts: boolean;
  differences: { field: string; from?: unknown; to?: unknown }[];
  /** Of the object before and after. */
  digest: string;
}

/** A plan as plain data, for people and programs. It holds no secret. */
export interface PlanView {
  mesh: string;
  url: string;
  changes: ChangeView[];
  withheld: (ChangeView & Hold)[];
  blocked: { resource: ResourceId; reason: string }[];
}

/** These follow from the other fields of a row, so they are shown only when nothing else differs. */
const DERIVED = new Set<unknown>(['CompiledOperationConfigHash', 'owner']);

export function viewOf(scope: MeshScope, { plan }: Pass): PlanView {
  return {
    mesh: scope.name,
    url: meshOf(scope).spec.url,
    changes: plan.changes.map(viewOfChange),
    withheld: plan.withheld.map((change) => ({ ...viewOfChange(change), state: change.state, reason: change.reason })),
    blocked: [...plan.blocked].map(([resource, reason]) => ({ resource, reason })),
  };
}

export function viewOfChange({ resource, action, cause, object, live, differences }: Change): ChangeView {
  const telling = differences.filter(({ path }) => !DERIVED.has(path[0]));
  const shown = action === 'create' && object.type === graph ? [] : telling.length ? telling : differences;
  return {
    resource,
    action,
    cause,
    type: object.type.name,
    name: object.type.describe(object.spec),
    summary: object.type.summarise?.(object.spec),
    adopts: action === 'update' && object.type.remove !== undefined && !live?.owner,
    differences: shown.map(({ path, from, to }) => ({ field: formatPath(path), from, to })),
    digest: digest([live && digestOf(live), digestOf(object)]),
  };
}
