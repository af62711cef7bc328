import { textOf, valueOf, type Flow } from './flow.ts';
import type { Job, OperationType } from './job.ts';
import { refuseTypeMismatches } from './type-mismatches.ts';
import { LAST, MORE, type Page } from './sql/select.ts';
import { Steps, type Rows } from './steps.ts';
import { bindEndpointTasks, writeTask } from './tasks.ts';
import { check, confirm, hasOtherRows, OK, VERDICT } from './verdicts.ts';

const PAGE_ROWS = 10_000;
/** The Data Mapper's default, which fits well within the time that it allows a write. */
const MOST_ROWS_IN_A_WRITE = 500;

/** Adds the nodes of a job: read, make rows, check them, write them, purge, and confirm what the target holds. */
export function buildJob(flow: Flow, type: OperationType, job: Job): void {
  const key = type.rowKey?.(job);
  // A purge needs all the GUIDs at once.
  const inPages = key !== undefined && type.pages && job.otherRows === 'keep';
  const total = inPages ? movePages(flow, type, job, key) : moveAll(flow, type, job);
  flow.require([confirm(flow, job, total)(VERDICT), '==', OK], 'target-is-not-as-written');
}

/** Gives SQL for the number of rows that were written. */
function moveAll(flow: Flow, type: OperationType, job: Job): string {
  const { json, count } = move(new Steps(flow, job), type);
  const total = textOf(count);
  // The action purges even when its upserts fail, so it is let loose only on rows that are known to go in.
  if (job.otherRows === 'delete') {
    flow.onlyIf('if-other-rows', [hasOtherRows(flow, job, total), '==', 1], () => {
      writeTask(flow, job, 'purge', json, { ResetMode: 'Replace' });
    });
  }
  return total;
}

/** Pages go by key, so a change in the source shifts no row. Each check carries the state on to the next page. */
function movePages(flow: Flow, type: OperationType, job: Job, key: string): string {
  const read = flow.taskNamed('read-source');
  const checked = flow.taskNamed('check');
  const written = `${textOf(checked('Rows[0].earlier'), '0')} + ${textOf(flow.taskNamed('write')('Written'), '0')}`;
  const page: Page = {
    key,
    after: textOf(checked('Rows[0].reached'), 'NULL'),
    rows: job.config.BatchSize ?? PAGE_ROWS,
  };
  const carried = [
    `'${textOf(read(`Rows[0].${LAST}`))}' AS reached`,
    `${textOf(read(`Rows[0].${MORE}`), '0')} AS more`,
    `${written} AS earlier`,
  ];
  flow.repeat('if-more-rows', () => move(new Steps(flow, job, page), type, carried), [checked('Rows[0].more'), '>', 0]);
  return written;
}

function move(steps: Steps, type: OperationType, carried: readonly string[] = []): Rows {
  const { flow, job } = steps;
  const rows = type.rows(steps, job);
  refuseTypeMismatches(steps, rows);
  const checked = check(steps, rows, type.rowKey?.(job) === undefined, carried);
  // The hub moves large text to its disk, but would keep these lists in memory for as long as it runs.
  for (const [side, read] of steps.reads) flow.task(`forget-${side}`, 'set-value', { ToAddress: read('Rows') });
  flow.require([checked(VERDICT), '==', OK], 'refused-before-writing');

  bindEndpointTasks(flow, job.target);
  const { BatchSize = Infinity } = job.config;
  const written = writeTask(flow, job, 'write', rows.json, {
    BulkChunkSize: BatchSize < MOST_ROWS_IN_A_WRITE ? BatchSize : undefined,
  });
  flow.require([written('Written'), '==', valueOf(rows.count)], 'rows-were-rejected');
  return rows;
}
