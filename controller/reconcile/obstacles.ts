import { isSyncNode } from '../sync/plan.ts';
import { absenceOf } from '../mesh/dispatch.ts';
import type { LiveMesh } from '../mesh/live.ts';
import { beaconsOf, graph, type GraphSpec } from '../mesh/objects/graph.ts';
import { isType, type Desired } from '../mesh/objects/object.ts';
import type { Change } from './change.ts';

/** Why an object cannot be in place, whatever becomes of those that it needs. */
export function obstacleTo(desired: Desired, change: Change | undefined, live: LiveMesh): string | undefined {
  const { id, type, spec } = desired;
  const unread = live.unread.get(id) ?? live.unread.get(type.name);
  // A new config may be just what a connection that cannot be read needs.
  if (unread && change?.action !== 'update') return unread;
  if (isType(desired, graph)) return whyUnrunnable(desired.spec, live);
  return desired.obstacle ?? (change && type.obstacle?.({ desired: spec, live: change.live?.spec }));
}

/** The hub would run such a graph all the same: on the wrong beacon, or not at all, and call that complete. */
export function whyUnrunnable(spec: GraphSpec, { beacons, taskTypes }: LiveMesh): string | undefined {
  const worker = spec.nodes
    .filter(isSyncNode)
    .map(({ Data }) => String(Data?.AffinityKey))
    .find((name) => absenceOf(name, beacons));
  if (worker) return `worker "${worker}" is not connected to the hub. Start it with meshops worker, or use run --local`;
  const unknown = spec.nodes.find(({ Type }) => !taskTypes.has(Type));
  const absence = beaconsOf(spec)
    .map((name) => absenceOf(name, beacons))
    .find(Boolean);
  return absence ?? (unknown && `the hub does not know the node type ${unknown.Type}. Is its beacon up to date?`);
}
