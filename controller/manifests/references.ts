import { isRunnable, kindOf } from '../kinds/index.ts';
import type { Conflict, Resource } from '../kinds/kind.ts';
import type { Reference } from '../kinds/references.ts';
import type { ResourceId } from '../mesh/names.ts';
import { groupBy, isRecord } from '../support/collections.ts';
import type { Diagnostic } from '../support/diagnostic.ts';
import { suggest } from '../support/suggest.ts';

export type ResourceDiagnostic = Diagnostic & { resource: ResourceId };

const MAX_SUGGESTIONS = 100;

/** The spec need not fit its schema. */
export function referencesIn(id: ResourceId, spec: unknown): Reference[] {
  return isRecord(spec) ? (kindOf(id)?.references?.(spec) ?? []) : [];
}

export function referenceDiagnostics(references: ReadonlyMap<ResourceId, readonly Reference[]>): ResourceDiagnostic[] {
  const diagnostics: ResourceDiagnostic[] = [];
  for (const [resource, outgoing] of references) {
    for (const reference of outgoing) {
      const { to, path, mustRun } = reference;
      if (!references.has(to)) {
        // Each suggestion looks at every name, so there is a limit to how many are made.
        diagnostics.push({
          resource,
          path,
          lacks: to,
          message: `there is no ${to}.${diagnostics.length < MAX_SUGGESTIONS ? nearest(reference, references.keys()) : ''}`,
        });
      } else if (mustRun && !isRunnable(to)) {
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

function nearest({ to, mustRun }: Reference, ids: Iterable<ResourceId>): string {
  const [kind = '', name = ''] = to.split('/');
  const candidates = [...ids].filter((other) => (mustRun ? isRunnable(other) : other.startsWith(`${kind}/`)));
  const namesake = candidates.find((other) => other.endsWith(`/${name}`));
  if (namesake) return ` Did you mean "${namesake}"?`;
  return suggest(
    name,
    candidates.filter((other) => other.startsWith(kind)).map((other) => other.slice(kind.length + 1)),
  );
}
