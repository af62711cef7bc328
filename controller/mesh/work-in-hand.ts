import { setTimeout as sleep } from 'node:timers/promises';
import type { Hub } from './hub.ts';

const POLL_MS = 50;
const LONGEST_WAIT_MS = 60_000;

/** Waits until a beacon has finished the work that it holds now. A write outlives the process that sent it. */
export async function awaitWorkInHand(hub: Hub, beacon: string, signal: AbortSignal): Promise<void> {
  const inHand = async (): Promise<string[]> =>
    (await hub.beacons()).find(({ Name }) => Name === beacon)?.CurrentWorkItems ?? [];
  const deadline = Date.now() + LONGEST_WAIT_MS;
  for (let earlier = await inHand(); earlier.length && Date.now() < deadline;) {
    await sleep(POLL_MS, undefined, { signal });
    const now = await inHand();
    earlier = earlier.filter((item) => now.includes(item));
  }
}
