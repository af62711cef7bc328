import pLimit from 'p-limit';
import { z } from 'zod';
import { groupBy } from '../../support/collections.ts';
import { ignoreMissing } from '../errors.ts';
import type { Hub } from '../hub.ts';
import { parseGraphHash } from '../names.ts';
import { graphId, WRITES_AT_ONCE } from './graph.ts';
import { meshObject, objectId, type Live, type MeshObject, type ObjectType, type Write } from './object.ts';

const entry = z.object({
  GUID: z.string(),
  TargetHash: z.string().catch(''),
  CronExpression: z.string().catch(''),
  Active: z.boolean(),
});
type Entry = z.infer<typeof entry>;

/** All the hub's entries for one graph. The hub allows any number, and there should be one. */
export interface ScheduleSpec {
  graph: string;
  cron: string;
  active: boolean;
  entries?: readonly Entry[];
}

export const schedule: ObjectType<ScheduleSpec> = {
  name: 'schedule',
  describe: ({ cron, active }) => `${cron}${active ? '' : ' (suspended)'}`,
  fields: ({ cron, active, entries }) => ({ cron, active, entries: entries?.length ?? 1 }),
  write({ hub }, writes) {
    const limit = pLimit(WRITES_AT_ONCE);
    return writes.map((write) => limit(writeSchedule, hub, write));
  },
  remove: ({ hub }, schedules) => schedules.map(({ entries = [] }) => removeEntries(hub, entries)),
};

export function scheduleObject(spec: ScheduleSpec): MeshObject<ScheduleSpec> {
  return meshObject(schedule, spec.graph, spec);
}

export function scheduleId(graphHash: string): string {
  return objectId(schedule, graphHash);
}

/** The ids of the graphs with these hashes, and of their schedules. */
export function companionsOf(hashes: readonly string[]): string[] {
  return hashes.flatMap((hash) => [scheduleId(hash), graphId(hash)]);
}

/** The hub drops labels, so a schedule belongs to whoever's hash it runs: also when that graph is gone. */
export async function readSchedules(hub: Hub, project: string): Promise<Live<ScheduleSpec>[]> {
  const listed = await hub.call('GET /Schedule', z.array(entry));
  return [...groupBy(listed, ({ TargetHash }) => TargetHash)].map(([graph, entries]) => {
    const named = parseGraphHash(graph);
    const object = scheduleObject({ graph, cron: entries[0].CronExpression, active: entries[0].Active, entries });
    return { ...object, ...(named?.project === project && { owner: { resource: named.resource, keep: false } }) };
  });
}

async function writeSchedule(hub: Hub, { desired, live }: Write<ScheduleSpec>): Promise<void> {
  const entries = live?.entries ?? [];
  let kept = entries.find(({ CronExpression }) => CronExpression === desired.cron);
  // The old entries go first, so that no tick runs twice.
  await removeEntries(
    hub,
    entries.filter((other) => other !== kept),
  );
  const body = { Hash: desired.graph, ScheduleType: 'cron', Parameters: desired.cron };
  kept ??= await hub.call('POST /Schedule/Operation', entry, { body });
  if (kept.Active === desired.active) return;
  const switched = z.object({ Entry: z.object({ Active: z.literal(desired.active) }) });
  await hub.call(`GET /Schedule/${desired.active ? 'Start' : 'Stop'}/${encodeURIComponent(kept.GUID)}`, switched);
}

async function removeEntries(hub: Hub, entries: readonly Entry[]): Promise<void> {
  for (const { GUID } of entries) {
    await hub.call(`DELETE /Schedule/${encodeURIComponent(GUID)}`, z.unknown()).catch(ignoreMissing);
  }
}
