import { z } from 'zod';
import { absenceOf } from './dispatch.ts';
import type { Hub } from './hub.ts';

const workItem = z.object({ RunHash: z.string().catch(''), AffinityKey: z.string().catch('') });

/** By run, the beacon or worker that its unfinished work is meant for, where that is not connected. */
export async function strandedRuns(hub: Hub): Promise<Map<string, string>> {
  const [work, beacons] = await Promise.all([hub.call('GET /Beacon/Work', z.array(workItem)), hub.beacons()]);
  const stranded = work.filter(({ AffinityKey }) => AffinityKey && absenceOf(AffinityKey, beacons));
  return new Map(stranded.map(({ RunHash, AffinityKey }) => [RunHash, AffinityKey]));
}
