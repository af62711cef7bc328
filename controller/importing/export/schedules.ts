import { cron } from '../../kinds/fields.ts';
import type { Inventory } from '../../mesh/inventory.ts';
import type { LiveMesh } from '../../mesh/live.ts';
import { parseGraphHash } from '../../mesh/names.ts';
import { graphId } from '../../mesh/objects/graph.ts';
import { isType, type Live } from '../../mesh/objects/object.ts';
import { schedule, scheduleId, type ScheduleSpec } from '../../mesh/objects/schedule.ts';
import { count, uniqueBy } from '../../support/collections.ts';
import { idOf, type Draft, type Drafts } from '../drafts.ts';

/** The schedules of the graphs that adopting an object retires. */
export function schedulesOf({ companions = [] }: Live, live: LiveMesh): ScheduleSpec[] {
  return [...new Set(companions)]
    .map((id) => live.objects.get(id))
    .filter((object) => isType(object, schedule))
    .map(({ spec }) => spec);
}

/**
 * Gives a draft its schedule. A resource has one, so each further one becomes a Batch of one step. `current` is the
 * graph that the Data Mapper would run now, where it keeps track of that.
 */
export function draftSchedules(
  draft: Draft,
  schedules: readonly ScheduleSpec[],
  current: unknown,
  drafts: Drafts,
): void {
  const { manifest, origin, notes } = draft;
  const remark = (message: string): void => void notes.push({ ...origin, level: 'changed', message });
  const entries = schedules.flatMap(({ graph, entries = [] }) => entries.map((entry) => ({ ...entry, graph })));
  const usable = entries.filter(({ CronExpression }) => cron.min(1).safeParse(CronExpression).success);
  for (const { CronExpression } of entries.filter((entry) => !usable.includes(entry))) {
    remark(`dropped the schedule "${CronExpression}", which the hub never runs`);
  }
  if (current && usable.some(({ graph, Active }) => Active && graph !== current)) {
    remark('a schedule ran the graph of an earlier edit. It will now run the operation as it is stored');
  }
  const activeFirst = usable.toSorted((a, b) => Number(b.Active) - Number(a.Active));
  const [first, ...others] = uniqueBy(activeFirst, ({ CronExpression }) => CronExpression).map((entry) => ({
    schedule: entry.CronExpression,
    suspend: entry.Active ? undefined : true,
  }));
  if (first && usable.length > others.length + 1)
    remark('it had the same schedule more than once, and now has it once');
  manifest.spec = { ...manifest.spec, ...first };
  for (const timing of others) {
    const name = drafts.name('Batch', manifest.metadata.name);
    remark(`its further schedule "${timing.schedule}" is Batch/${name}`);
    drafts.add({ subject: `schedule "${timing.schedule}" of ${origin.subject}` }, () => ({
      kind: 'Batch',
      metadata: { name },
      spec: { steps: [idOf(manifest)], ...timing },
    }));
  }
}

/** Names the graphs and schedules that belong to none of the configs. */
export function noteStrays({ graphs, live }: Inventory, configs: readonly Live[], drafts: Drafts): void {
  const accounted = new Set(configs.flatMap(({ companions = [] }) => companions));
  const strays = graphs.filter(({ hash, maker }) => maker !== 'meshops' && !accounted.has(graphId(hash)));
  for (const { hash, title } of strays.filter(({ maker }) => maker === 'other')) {
    drafts.note(
      { subject: `graph ${hash}${title && ` (${title})`}` },
      'no kind stands for a graph that was drawn by hand',
    );
  }
  for (const { project, resource } of graphs.flatMap(({ hash }) => parseGraphHash(hash) ?? [])) {
    // An Operation is named with its config row.
    if (!resource.startsWith('Operation/')) drafts.note({ subject: resource }, `it belongs to Project ${project}`);
  }
  const compiled = strays.filter(({ maker }) => maker === 'mapper').map(({ hash }) => hash);
  if (compiled.length) {
    const subject = `${count(compiled.length, 'graph')} of the Data Mapper`;
    drafts.note({ subject }, `no operation or saved mapping that was read accounts for ${compiled.join(', ')}`);
  }
  for (const { spec } of [...live.objects.values()].filter((object) => isType(object, schedule))) {
    if (accounted.has(scheduleId(spec.graph)) || parseGraphHash(spec.graph)) continue;
    const subject = `schedule ${(spec.entries ?? []).map(({ CronExpression }) => `"${CronExpression}"`).join(', ')}`;
    const why = spec.graph
      ? `it runs the graph ${spec.graph}, which is left out`
      : "it runs nothing: the Data Mapper's schedule route loses the operation and the time. Set schedule in the manifest";
    drafts.note({ subject }, why);
  }
}
