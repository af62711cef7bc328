import { placeOf } from '../connectors/specs.ts';
import { runnableId } from '../kinds/fields.ts';
import { isRunnable, runnableKinds } from '../kinds/index.ts';
import { isSync, planOf } from '../kinds/sync-planning.ts';
import { lineageOf, placesOverlap } from '../kinds/places.ts';
import { readsFrom } from '../kinds/reads-from.ts';
import { listed } from '../manifests/lineage.ts';
import { dependencyOrder } from '../manifests/references.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import type { ResourceId } from '../mesh/names.ts';
import { inRunOrder } from '../scratch/run-order.ts';
import { isRecord } from '../support/collections.ts';
import { suggest } from '../support/suggest.ts';
import { errorAt } from './test-rows.ts';
import type { Test } from './test-spec.ts';

const isAmong = (place: string, places: readonly string[]): boolean => places.some((one) => placesOverlap(one, place));

/** What a test runs, in order. Throws where it gives what nothing uses, or expects what nothing would write. */
export function runsOf(test: Test, scope: MeshScope): ResourceId[] {
  const { given, expect, run } = test.spec;
  const flows = [...scope.resources.values()].map((one) => ({ id: one.id, ...lineageOf(one), has: readsFrom(one) }));
  given.map(placeOf).forEach((place, index) => {
    if (flows.some(({ has, writes }) => has(place) || isAmong(place, writes))) return;
    const known = flows.flatMap(({ reads, writes }) => [...reads, ...writes]);
    throw errorAt(test, ['given', index], `nothing reads or writes ${place}.${suggest(place, known)}`);
  });

  const runnable = [...scope.resources.keys()].filter(isRunnable);
  const named = run?.map(runnableId).map((id, index) => {
    if (runnable.includes(id)) return id;
    throw errorAt(test, ['run', index], `there is no ${runnableKinds()} "${id}".${suggest(id, runnable)}`);
  });
  const members = new Set(named ? named.flatMap((id) => [id, ...listed(scope, id, 'steps')]) : runnable);
  const written = flows.filter(({ id }) => members.has(id)).flatMap(({ writes }) => writes);
  const expected = expect.map(placeOf);
  expected.forEach((place, index) => {
    if (isAmong(place, written)) return;
    const message = `nothing ${named ? 'in run ' : ''}writes ${place}.${suggest(place, written)}`;
    throw errorAt(test, ['expect', index], message);
  });
  if (named) return named;

  // Upstream as far as the given tables, which stand in for whatever would have filled them.
  const supplied = new Set(given.map(placeOf).filter((place) => !expected.includes(place)));
  const writersOf = (wanted: (place: string) => boolean): ResourceId[] =>
    flows.filter(({ writes }) => writes.some((place) => wanted(place) && !supplied.has(place))).map(({ id }) => id);
  const feeders = (id: ResourceId): ResourceId[] => writersOf(flows.find((one) => one.id === id)?.has ?? (() => false));
  const needed = dependencyOrder(
    writersOf((place) => isAmong(place, expected)),
    feeders,
  );
  return inRunOrder(scope, needed);
}

/** Only the databases and what `runs` need, with no schedule that could fire and nothing paused. */
export function narrowedTo(scope: MeshScope, runs: readonly ResourceId[]): MeshScope {
  const needed = new Set(dependencyOrder(runs, (id) => scope.references.get(id)?.map(({ to }) => to) ?? []));
  const kept = [...scope.resources].filter(([id, { kind }]) => needed.has(id) || kind.infrastructure);
  const resources = kept.map(([id, resource]) => {
    // Whether a created table gets Meadow's columns can turn on a resource that is left out.
    const spec = isSync(resource) ? { ...resource.spec, target: planOf(resource, scope).spec.target } : resource.spec;
    const unscheduled = isRecord(spec) && 'schedule' in spec ? { ...spec, schedule: undefined } : spec;
    return [id, { ...resource, annotations: {}, spec: unscheduled }] as const;
  });
  return { ...scope, resources: new Map(resources) };
}
