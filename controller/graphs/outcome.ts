import { z } from 'zod';
import type { RunRecord } from '../mesh/runs.ts';
import { groupBy } from '../support/collections.ts';
import { redact } from '../support/redact.ts';
import { SYNC_NODE } from '../sync/plan.ts';
import { reportInMessage, syncReport, type SyncReport } from '../sync/report.ts';
import { parseNodeHash } from './flow.ts';
import { REASONS, VERDICTS, type Reason } from './reasons.ts';

/** A Mapping with fields tells inserts from updates. The Data Mapper counts both as written. */
export interface RowCounts extends Partial<Omit<SyncReport, 'failure'>> {
  written?: number;
  /** Source rows of an Unnest that held no array. */
  skipped?: number;
}

export interface Outcome {
  status: string;
  /** Why it did not complete. */
  reason?: string;
  /** The number of the Batch step that it failed in, or is at. */
  step?: number;
  /** The node that it is waiting for. */
  node?: string;
  /** What the beacon that it is waiting for last said. */
  progress?: string;
  /** One entry for each step that began; just one when it is not a Batch. */
  rows: RowCounts[];
}

const COUNTED: [node: string, output: string, count: keyof RowCounts][] = [
  ['read-source', 'RowCount', 'read'],
  ['unnest', 'SkippedNoArray', 'skipped'],
  ['write', 'Written', 'written'],
  ['write', 'Errors', 'rejected'],
  ['purge', 'OrphansDeleted', 'deleted'],
];
const MAX_DETAIL_LENGTH = 400;

const waiting = z.object({ Progress: z.object({ Message: z.string() }) });
const judged = z.object({ Rows: z.tuple([z.object({ verdict: z.string() })]) });
const paged = z.object({ Rows: z.tuple([z.object({ earlier: z.coerce.number() })]) });

/** Those of one step, by node. */
type Outputs = ReadonlyMap<string, Record<string, unknown>>;

/** Reads a run of one of meshops's graphs, ended or not. */
export function outcomeOf({ Status, TaskOutputs, WaitingTasks, Errors }: RunRecord): Outcome {
  const steps = groupBy(Object.entries(TaskOutputs), ([hash]) => parseNodeHash(hash).step);
  const rows = [...steps.values()].map((tasks): RowCounts => {
    const outputs = new Map(tasks.map(([hash, values]) => [parseNodeHash(hash).node, values]));
    const { Report, StdOut } = outputs.get(SYNC_NODE) ?? {};
    const report = typeof StdOut === 'string' ? reportInMessage(StdOut) : syncReport.safeParse(Report).data;
    if (report) return countsIn(report);
    return operationCounts(outputs);
  });
  const [error] = Errors;
  const { step, node } = parseNodeHash(error?.NodeHash ?? Object.keys(WaitingTasks)[0] ?? '');
  if (!error) {
    const reason = Status === 'Stalled' ? 'a beacon was silent for two minutes. Its work may still go on' : undefined;
    const progress = waiting.safeParse(Object.values(WaitingTasks)[0]).data?.Progress.Message;
    return { status: Status, rows, step, node: node || undefined, progress, reason };
  }
  if (node === SYNC_NODE)
    return { status: Status, rows, step, reason: redact(reportInMessage(error.Message)?.failure ?? error.Message) };
  const outputs = new Map((steps.get(step) ?? []).map(([hash, values]) => [parseNodeHash(hash).node, values]));
  return { status: Status, rows, step, reason: operationReason(node, outputs) ?? `${node}: ${redact(error.Message)}` };
}

function operationCounts(outputs: Outputs): RowCounts {
  const found = COUNTED.map(([node, output, count]) => [count, outputs.get(node)?.[output]] as const);
  const counts: RowCounts = Object.fromEntries(found.filter(([, value]) => typeof value === 'number'));
  const earlier = paged.safeParse(outputs.get('check')).data?.Rows[0].earlier;
  if (!earlier) return counts;
  // A page that was refused is not written, and the output of the write is still that of the page before.
  const written = outputs.has('refused-before-writing') ? 0 : (counts.written ?? 0);
  return { ...counts, read: earlier + (counts.read ?? 0), written: earlier + written };
}

/** Defined where the graph failed itself. */
function operationReason(node: string, outputs: Outputs): string | undefined {
  const [name, column] = verdictAt(node, outputs).split(' ');
  const reason = Object.entries(REASONS).find(([known]) => known === name)?.[1];
  if (!reason) return undefined;
  const logged = z.array(z.unknown()).safeParse(outputs.get('write')?.ErrorLog).data?.[0];
  const detail = logged ? ` The Data Mapper said: ${redact(JSON.stringify(logged)).slice(0, MAX_DETAIL_LENGTH)}` : '';
  return `${column ? `${column}: ` : ''}${reason}.${detail}`;
}

/** The reason, and perhaps a column, for which a run ended at a node. Otherwise the node's name. */
function verdictAt(node: string, outputs: Outputs): string {
  // A target that took no rows may not answer the query that follows either.
  if (Number(outputs.get('write')?.Errors) > 0) return 'rows-were-rejected' satisfies Reason;
  const query = Object.entries(VERDICTS).find(([failure]) => failure === node)?.[1];
  const verdict = query && judged.safeParse(outputs.get(query)).data?.Rows[0].verdict;
  return verdict ?? node;
}

export function countsIn(report: SyncReport): RowCounts {
  const { failure, ...counts } = report;
  return counts;
}
