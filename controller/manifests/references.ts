import { runnableId } from '../kinds/fields.ts';
import type { Conflict, Resource } from '../kinds/kind.ts';
import type { ResourceId } from '../mesh/names.ts';
import { groupBy, isRecord } from '../support/collections.ts';
import type { Diagnostic, Path } from '../support/diagnostic.ts';
import { suggest } from '../support/suggest.ts';

export interface Reference {
  to: ResourceId;
  path: Path;
}

export type ResourceDiagnostic = Diagnostic & { resource: ResourceId };

const RUNNABLE = /^(Operation|Mapping|Batch)\//;
const MAX_SUGGESTIONS = 100;

/** Reads a spec loosely, so that a dangling reference is reported along with whatever else is wrong in it. */
export function referencesIn(spec: unknown): Reference[] {
  if (!isRecord(spec)) return [];
  const found: Reference[] = [];
  const connection = (name: unknown, path: Path): void => {
    if (typeof name === 'string') found.push({ to: `Connection/${name}`, path });
  };
  const tables = (value: unknown, path: Path): void => {
    if (!isRecord(value)) return;
    connection(value.connection, [...path, 'connection']);
    for (const key of ['source', 'target', 'layout']) tables(value[key], [...path, key]);
    listOf(value.children).forEach((child, index) => tables(child, [...path, 'children', index]));
  };
  tables(spec, []);
  listOf(spec.fields).forEach((field, index) => isRecord(field) && tables(field.lookup, ['fields', index, 'lookup']));
  if (isRecord(spec.config)) connection(spec.config.RelatedConnectionHash, ['config', 'RelatedConnectionHash']);
  for (const key of ['dependsOn', 'steps']) {
    listOf(spec[key]).forEach(
      (to, index) => typeof to === 'string' && found.push({ to: runnableId(to), path: [key, index] }),
    );
  }
  return found;
}

export function referenceDiagnostics(references: ReadonlyMap<ResourceId, readonly Reference[]>): ResourceDiagnostic[] {
  const diagnostics: ResourceDiagnostic[] = [];
  for (const [resource, outgoing] of references) {
    for (const { to, path } of outgoing) {
      if (!references.has(to)) {
        // Each suggestion looks at every name, so there is a limit to how many are made.
        diagnostics.push({
          resource,
          path,
          message: `there is no ${to}.${diagnostics.length < MAX_SUGGESTIONS ? nearest(to, references.keys()) : ''}`,
        });
      } else if (/^(dependsOn|steps)$/.test(String(path[0])) && !RUNNABLE.test(to)) {
        diagnostics.push({ resource, path, message: `${to} cannot be run` });
      }
    }
  }
  return [...diagnostics, ...cycles(references)];
}

/** What two resources both lay claim to, such as a hash or the right to empty a table. */
export function claimDiagnostics(resources: Iterable<Resource>): (Conflict & ResourceDiagnostic)[] {
  const claims = [...resources].flatMap((one) =>
    (one.kind.claims?.(one) ?? []).map((claim) => ({ ...claim, resource: one.id })),
  );
  return [...groupBy(claims, ({ what }) => what).values()].flatMap((all) => {
    const claimants = all.map(({ resource }) => resource);
    return (all.length > 1 ? all : [])
      .filter(({ shared }) => !shared)
      .map(({ resource, path, what, advice, shared }) => ({
        resource,
        path,
        message: `${what} is also used by ${String(claimants.find((other) => other !== resource))}. ${advice}`,
        claimants,
        overRows: shared !== undefined,
      }));
  });
}

/** `roots`, each after all that it leads to. `onCycle` gets the way round, with its first member repeated at the end. */
export function dependencyOrder(
  roots: Iterable<ResourceId>,
  next: (id: ResourceId) => readonly ResourceId[],
  onCycle?: (cycle: ResourceId[]) => void,
): ResourceId[] {
  const done = new Set<ResourceId>();
  // A stack of its own, as a chain can be longer than the call stack is deep.
  const trail = new Map<ResourceId, Iterator<ResourceId, undefined>>();
  const stack: ResourceId[] = [];
  const enter = (id: ResourceId): void => {
    if (done.has(id)) return;
    if (trail.has(id)) return onCycle?.([...stack.slice(stack.lastIndexOf(id)), id]);
    trail.set(id, next(id).values());
    stack.push(id);
  };
  for (const root of roots) {
    enter(root);
    for (let id = stack.at(-1); id !== undefined; id = stack.at(-1)) {
      const following = trail.get(id)?.next().value;
      if (following !== undefined) enter(following);
      else done.add(stack.pop() ?? id);
    }
  }
  return [...done];
}

function cycles(references: ReadonlyMap<ResourceId, readonly Reference[]>): ResourceDiagnostic[] {
  const diagnostics: ResourceDiagnostic[] = [];
  const next = (id: ResourceId): ResourceId[] => references.get(id)?.map(({ to }) => to) ?? [];
  dependencyOrder(references.keys(), next, (cycle) => {
    const [resource = '', second] = cycle;
    const path = references.get(resource)?.find(({ to }) => to === second)?.path ?? [];
    const shown = cycle.length > 12 ? [...cycle.slice(0, 10), '…', resource] : cycle;
    diagnostics.push({ resource, path, message: `dependency cycle: ${shown.join(' → ')}` });
  });
  return diagnostics;
}

function nearest(id: ResourceId, ids: Iterable<ResourceId>): string {
  const [kind = '', name = ''] = id.split('/');
  const candidates = [...ids].filter((other) =>
    kind === 'Connection' ? other.startsWith('Connection/') : RUNNABLE.test(other),
  );
  const namesake = candidates.find((other) => other.endsWith(`/${name}`));
  if (namesake) return ` Did you mean "${namesake}"?`;
  return suggest(
    name,
    candidates.filter((other) => other.startsWith(kind)).map((other) => other.slice(kind.length + 1)),
  );
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
