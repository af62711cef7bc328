import { valueOf, type Flow, type Task } from './flow.ts';
import type { Job } from './job.ts';
import { countRows, DAMAGE, paging, recordsTask, replace, sortField, transform } from './tasks.ts';
import { literalOf } from './templates.ts';

const SHORTEST_GUID = 5;

/**
 * Reads a whole table. Damaged text is looked for in the rows that are written; `hidesText` says that it could also
 * change the result without showing there, as in a join key.
 */
export function pull(flow: Flow, job: Job, side: 'source' | 'related', hidesText: boolean): Task {
  const { beacon, slug, table } = job[side];
  const rows = recordsTask(flow, job, side === 'source' ? 'pull' : 'pull-related', 'pullrecords', {
    SourceBeaconName: beacon,
    ConnectionHash: slug,
    Entity: table,
    ...(side === 'source' ? paging(job) : { BatchSize: job.config.BatchSize, SortField: sortField(job.related) }),
  });
  // A damaged value or column name no longer equals the one in the config.
  const comparesText = /[\u0080-\uffff]/.test(JSON.stringify(job.config));
  if (hidesText || comparesText) checkText(flow, job, rows, side);
  return rows;
}

/** Folds identical rows into one, as that loses nothing. Keeps only the given columns, with null for absent values. */
export function distinct(flow: Flow, job: Job, rows: Task, columns: readonly string[]): Task {
  return transform(flow, job, 'distinct', 'aggregaterecords', rows, { GroupBy: [job.guidColumn, ...columns] });
}

/** Fails the run, before anything is written, if two of the rows have the same GUID. */
export function checkGuids(flow: Flow, job: Job, rows: Task): void {
  const guids = transform(flow, job, 'guids', 'aggregaterecords', rows, { GroupBy: [job.guidColumn] });
  flow.require([guids('RecordCount'), '==', valueOf(rows('RecordCount'))], 'rows-share-a-guid');
  if (hasLongGuids(job)) return;
  const short = replace(flow, 'short-guids', guids('Result'), `":"(?:[^"\\\\]|\\\\.){0,${SHORTEST_GUID - 1}}"\\}`, '');
  flow.require([short('ReplacementCount'), '==', 0], 'guid-is-too-short');
}

export function hasLongGuids({ config }: Job): boolean {
  return literalOf(config.GUIDTemplate).length >= SHORTEST_GUID;
}

/** Upserts the rows, and under Replace then deletes the others. */
export function write(flow: Flow, job: Job, rows: Task): void {
  const { target, guidColumn } = job;
  const total = valueOf(rows('RecordCount'));
  const settings = {
    Records: valueOf(rows('Result')),
    TargetBeaconName: target.beacon,
    ConnectionHash: target.slug,
    Entity: target.table,
    GUIDName: guidColumn,
    Concurrency: job.concurrency,
  };
  checkText(flow, job, rows);
  const written = recordsTask(flow, job, 'write', 'writerecords', settings);
  flow.require([written('Written'), '==', total], 'rows-were-rejected');
  if (!job.replace) return;

  // The action purges even when its upserts fail, so it is let loose only on rows that are known to go in.
  flow.onlyIf('if-any-rows', [rows('RecordCount'), '>', 0], () => {
    recordsTask(flow, job, 'purge', 'writerecords', { ...settings, ResetMode: 'Replace' });
    const left = countRows(flow, 'target', target, `FBV~${guidColumn}~LK~_%`);
    flow.require([left, '==', total], 'stale-rows-remain');
  });
}

function checkText(flow: Flow, job: Job, rows: Task, subject?: string): void {
  if (!job.allowDamagedText) flow.forbid([rows('Result'), 'contains', DAMAGE], 'text-was-damaged', subject);
}
