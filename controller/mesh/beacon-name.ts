import { z } from 'zod';
import { ignoreMissing } from './errors.ts';
import type { Beacon, Hub } from './hub.ts';

/** Long enough that a worker which is only cut off has noticed, and has stopped its runs. */
const TAKEOVER_MS = 40_000;

export interface Identity {
  name: string;
  /** Tells one process from another of the same name. The hub's id does not: it goes with the name. */
  instance: string;
}

export function tagsOf({ instance }: Identity): Record<string, string> {
  return { MeshopsInstance: instance };
}

/**
 * Clears the hub's record of the name, if that is of an earlier connection of ours or of a beacon that has fallen
 * silent. Gives whether the name is free.
 *
 * Registering over a record would keep its id. Its work would then not be sent again, and the hub would drop the id
 * whenever the old socket closes.
 */
export async function freeName(hub: Hub, identity: Identity): Promise<boolean> {
  const holder = (await hub.listedBeacons()).find(({ Name }) => Name === identity.name);
  if (!holder) return true;
  if (!isOurs(holder, identity) && holder.silentMs <= TAKEOVER_MS) return false;
  await hub.call(`DELETE /Beacon/${encodeURIComponent(holder.BeaconID)}`, z.unknown()).catch(ignoreMissing);
  return true;
}

export async function isListed(hub: Hub, identity: Identity): Promise<boolean> {
  return (await hub.listedBeacons()).some((beacon) => isOurs(beacon, identity));
}

function isOurs({ Tags }: Beacon, { instance }: Identity): boolean {
  return Tags?.MeshopsInstance === instance;
}
