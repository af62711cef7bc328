import { valueOf, type Flow, type Output } from './flow.ts';
import { holdsText, type Job } from './job.ts';
import { countRows, DAMAGE, recordsTask } from './tasks.ts';

export interface Stream {
  action: 'clonestream' | 'aggregatestream' | 'joinstream';
  settings: Record<string, unknown>;
  /** The target's columns that it writes. */
  columns: readonly string[];
  /** How many rows the source had just before, where the action would not tell of missing some. */
  expected?: Output;
}

/** Runs an action that shows no rows, and then checks what it can in the target. */
export function stream(flow: Flow, job: Job, { action, settings, columns, expected }: Stream): void {
  const { source, target, guidColumn, config } = job;
  const moved = recordsTask(flow, job, 'stream', action, {
    SourceBeaconName: source.beacon,
    TargetBeaconName: target.beacon,
    TargetConnectionHash: target.slug,
    TargetEntity: target.table,
    GUIDName: guidColumn,
    BatchSize: config.BatchSize,
    ...settings,
  });
  const pulled = valueOf(moved('Pulled'));
  flow.require([moved('Written'), '==', pulled], 'rows-were-rejected');
  flow.require([moved('ErrorLog'), '==', ''], 'read-broke-off');
  if (expected) flow.require([moved('Pulled'), '>=', valueOf(expected)], 'read-broke-off', 'source');

  // The fixed start of the GUID tells this job's rows from those of other writers.
  const ours = `FBV~${guidColumn}~LK~${/^[\w .:-]*/.exec(config.GUIDTemplate)?.[0] ?? ''}%`;
  flow.require([countRows(flow, 'target', target, ours), '>=', pulled], 'target-lacks-rows');
  if (job.allowDamagedText) return;

  const marked = [guidColumn, ...columns.filter((column) => holdsText(target, column))].map(
    (column, index) => `${index ? 'FBVOR' : 'FBV'}~${column}~LK~%${DAMAGE}%`,
  );
  const damaged = countRows(flow, 'damaged', target, [ours, 'FOP~0~(~0', ...marked, 'FCP~0~)~0'].join('~'));
  flow.require([damaged, '==', 0], 'text-was-damaged');
}
