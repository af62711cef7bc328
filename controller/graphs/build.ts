import { textOf, valueOf, type Flow, type Output } from './flow.ts';
import type { Job, OperationType } from './job.ts';
import { refuseTypeMismatches } from './type-mismatches.ts';
import { LAST, MORE, type Page } from './sql/select.ts';
import { Steps, type Rows } from './steps.ts';
import { bindEndpointTasks, writeTask } from './tasks.ts';
import { check, confirm, hasOtherRows, obey, type Counts } from './verdicts.ts';

const PAGE_ROWS = 10_000;
/** The Data Mapper's default, which fits well within the time that it allows a write. */
const MOST_ROWS_IN_A_WRITE = 500;

/** Adds the nodes of a job: read, make rows, check them, write them, purge, and confirm what the target holds. */
export function buildJob(flow: Flow, type: OperationType, job: Job): void {
  const key = type.rowKey?.(job);
  // A purge needs all the GUIDs at once.
  const inPages = key !== undefined && type.pages && job.otherRows === 'keep';
  const counts = inPages ? movePages(flow, type, job, key) : moveAll(flow, type, job);
  confirm(flow, job, counts);
  obey(flow, 'confirm');
}

function moveAll(flow: Flow, type: OperationType, job: Job): Counts {
  const { json, count, written } = move(new Steps(flow, job), type);
  const counts = { total: textOf(count), taken: textOf(written, '-1') };
  // The action purges even when its upserts fail, so it is let loose only on rows that are known to go in.
  if (job.otherRows === 'delete') {
    flow.onlyIf('if-other-rows', [hasOtherRows(flow, job, counts), '==', 1], () => {
      writeTask(flow, job, 'purge', json, { ResetMode: 'Replace' });
    });
  }
  return counts;
}

/** Pages go by key, so a change in the source shifts no row. Each check carries the state on to the next page. */
function movePages(flow: Flow, type: OperationType, job: Job, key: string): Counts {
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
  const movePage = (): void => {
    const moved = move(new Steps(flow, job, page), type, carried);
    flow.require('if-written', [moved.written, '==', valueOf(moved.count)], 'rows-were-rejected');
  };
  flow.repeat('if-more-rows', movePage, [checked('Rows[0].more'), '>', 0]);
  return { total: written };
}

/** `written` is how many of the rows the target took, which the caller has to check. */
function move(steps: Steps, type: OperationType, carried: readonly string[] = []): Rows & { written: Output } {
  const { flow, job } = steps;
  const rows = type.rows(steps, job);
  const hasRowKey = type.rowKey?.(job) !== undefined;
  refuseTypeMismatches(steps, rows, hasRowKey);
  check(steps, rows, !hasRowKey, carried);
  // The hub moves large text to its disk, but would keep these lists in memory for as long as it runs.
  for (const [side, read] of steps.reads) flow.task(`forget-${side}`, 'set-value', { ToAddress: read('Rows') });
  obey(flow, 'check');

  bindEndpointTasks(flow, job.target);
  const { BatchSize = Infinity } = job.config;
  const write = writeTask(flow, job, 'write', rows.json, {
    BulkChunkSize: BatchSize < MOST_ROWS_IN_A_WRITE ? BatchSize : undefined,
  });
  return { ...rows, written: write('Written') };
}
