import { isKind } from '../kinds/kind.ts';
import { declaredColumns, schemaKind } from '../kinds/schema.ts';
import type { Ledger } from '../mesh/ledger.ts';
import { graphHash, parseGraphHash, type ResourceId } from '../mesh/names.ts';
import { connection } from '../mesh/objects/connection.ts';
import { graphId } from '../mesh/objects/graph.ts';
import { isType, type MeshObject } from '../mesh/objects/object.ts';
import { schedule, scheduleId } from '../mesh/objects/schedule.ts';
import { oncePerObject } from '../support/once-per-object.ts';
import type { Result } from './apply.ts';
import { digestOf } from './change.ts';
import type { Pass } from './pass.ts';
import { recentDeletions } from './prune-guard.ts';
import { isUnfinished, type ResourceState } from './states.ts';

/** The compile memo gives the same objects pass after pass. Digesting them again makes an idle pass an eighth slower. */
const appliedDigestOf = oncePerObject(digestOf);

/** The ledger after a pass. It is equal to the one before when nothing happened. */
export function nextLedger(pass: Pass, results: readonly Result[], states: readonly ResourceState[]): Ledger {
  const { revision, policy, live, desired, plan } = pass;
  const before = live.ledger;
  const done = results.filter(({ outcome }) => outcome === 'done').map(({ change }) => change);
  const inPlace = [...plan.inPlace, ...done.filter(({ action }) => action !== 'delete').map(({ object }) => object)];
  const removed = new Set(
    done.flatMap(({ action, object, live }) =>
      live && (action === 'delete' || live.id !== object.id) ? [live.id] : [],
    ),
  );
  const unmade = new Set(
    results.flatMap(({ outcome, change }) => (outcome === 'done' || change.live ? [] : [change.object.id])),
  );
  // What a blocked resource wanted, or an unread beacon holds, is not known: so nothing is forgotten on their account.
  const uncertain = plan.blocked.size > 0 || live.unread.size > 0;
  const stays = (id: string): boolean =>
    !removed.has(id) && !unmade.has(id) && (uncertain || desired.objects.has(id) || live.objects.has(id));
  const settled = new Set(states.filter(({ state }) => state === 'in-sync').map(({ resource }) => resource));
  const deleted = new Set(
    done.flatMap(({ action, stops, resource }) => (action === 'delete' && !stops ? resource : [])),
  );
  const pruned = plan.pruneApproved ? [] : plan.removed.filter((resource) => deleted.has(resource));

  const isStillScheduled = (resource: string): boolean => {
    const hash = graphHash(policy.project, resource);
    if (settled.has(resource)) return desired.objects.has(scheduleId(hash));
    return live.objects.has(graphId(hash)) && !removed.has(graphId(hash)) && !removed.has(scheduleId(hash));
  };

  return {
    ...before,
    revision: states.some(isUnfinished) ? before.revision : revision,
    enforced: revision,
    applied: merge(
      before.applied,
      stays,
      inPlace.map((object) => [object.id, appliedDigestOf(object)]),
    ),
    schedules: merge(before.schedules, isStillScheduled, inPlace.flatMap(scheduleEntry)),
    stopped: stoppedAfter(pass, results),
    connections: merge(
      before.connections,
      stays,
      inPlace.flatMap((object) => fingerprintEntry(object, before)),
    ),
    schemas: merge(
      before.schemas,
      (id) => policy.resources.has(id) || plan.blocked.has(id),
      [...policy.resources.values()].flatMap((one) =>
        isKind(one, schemaKind) && settled.has(one.id) ? [[one.id, declaredColumns(one.spec)]] : [],
      ),
    ),
    deletions: pruned.length
      ? merge(
          recentDeletions(before.deletions, policy.now),
          () => true,
          pruned.map((id) => [id, new Date(policy.now).toISOString()]),
        )
      : before.deletions,
  };
}

/** Undefined for none. One whose stop has failed is left out, so that it is tried again. */
export function stoppedAfter({ plan }: Pass, results: readonly Result[]): ResourceId[] | undefined {
  const failed = new Set(
    results.flatMap(({ change, outcome }) => (change.stops && outcome !== 'done' ? change.resource : [])),
  );
  const stopped = [...plan.stopped.keys()].filter((resource) => !failed.has(resource));
  return stopped.length ? stopped.sort() : undefined;
}

type Entry<Key extends keyof Ledger> = [string, Ledger[Key] extends Record<string, infer Value> ? Value : never];

function merge<T>(
  before: Record<string, T>,
  keep: (key: string) => boolean,
  fresh: readonly [string, T][],
): Record<string, T> {
  return Object.fromEntries([...Object.entries(before).filter(([key]) => keep(key)), ...fresh]);
}

function scheduleEntry(object: MeshObject): Entry<'schedules'>[] {
  if (!isType(object, schedule)) return [];
  const { graph, cron, active } = object.spec;
  return [[parseGraphHash(graph)?.resource ?? graph, { cron, active }]];
}

function fingerprintEntry(object: MeshObject, before: Ledger): Entry<'connections'>[] {
  if (!isType(object, connection) || !object.spec.fingerprint) return [];
  const { settings, secrets = before.connections[object.id]?.secrets } = object.spec.fingerprint;
  return [[object.id, { settings, secrets }]];
}
