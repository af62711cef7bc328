import { isDeepStrictEqual } from 'node:util';
import type { Beacon, Hub } from '../mesh/hub.ts';
import { backoff } from '../support/backoff.ts';
import { repeat } from '../support/repeat.ts';

const PAUSE_MS = 2000;

export interface HubWatch {
  /** Takes the hub as a pass left it for normal. Null is for a pass that could not read it. */
  settle: (beacons: readonly Beacon[] | null) => Promise<void>;
  stop: () => Promise<void>;
}

/**
 * Looks at a hub every two seconds, whatever the interval. A restart shows as an outage, as fewer schedules, and as
 * beacons with new ids. The status also tells when sign-in becomes possible again.
 */
export function watchHub(hub: Hub, onChange: (beaconsChanged: boolean) => void): HubWatch {
  let normal: { status: unknown; beacons: string[] | null } | undefined;
  const statusNow = (): Promise<unknown> => hub.status().catch(() => null);

  const { stop } = repeat(async () => {
    const before = normal;
    if (!before) return PAUSE_MS;
    const status = await statusNow();
    // The status needs no sign-in. While passes fail, sign-in may be why, so it is not tried more often than they are.
    const beacons = !status || !before.beacons ? null : await hub.beacons().then(idsOf, () => null);
    const seen = { status, beacons };
    if (before === normal && !isDeepStrictEqual(seen, before)) {
      normal = seen;
      onChange(!isDeepStrictEqual(beacons, before.beacons));
    }
    return status ? PAUSE_MS : backoff(1, PAUSE_MS, 2 * PAUSE_MS);
  });

  return {
    stop,
    async settle(beacons) {
      normal = { status: await statusNow(), beacons: beacons && idsOf(beacons) };
    },
  };
}

function idsOf(beacons: readonly Beacon[]): string[] {
  return beacons.map(({ BeaconID }) => BeaconID).sort();
}
