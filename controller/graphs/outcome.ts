import { z } from 'zod';
import type { RunRecord } from '../mesh/runs.ts';
import { groupBy } from '../support/collections.ts';
import { redact } from '../support/redact.ts';
import { REASONS } from './reasons.ts';
import { SYNC_NODE } from './sync-plan.ts';
import { reportInMessage, syncReport, type SyncReport } from './sync-report.ts';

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
  ['pull', 'RecordCount', 'read'],
  ['unnest', 'SkippedNoArray', 'skipped'],
  ['write', 'Written', 'written'],
  ['write', 'Errors', 'rejected'],
  ['purge', 'OrphansDeleted', 'deleted'],
  ['stream', 'Pulled', 'read'],
  ['stream', 'Written', 'written'],
];
const MAX_DETAIL_LENGTH = 400;

const waiting = z.object({ Progress: z.object({ Message: z.string() }) });

/** Reads a run of one of meshops's graphs, ended or not. */
export function outcomeOf({ Status, TaskOutputs, WaitingTasks, Errors }: RunRecord): Outcome {
  const steps = groupBy(Object.entries(TaskOutputs), ([hash]) => parseNode(hash).step);
  const rows = [...steps.values()].map((tasks): RowCounts => {
    const outputs = new Map(tasks.map(([hash, values]) => [parseNode(hash).node, values]));
    const { Report, StdOut } = outputs.get(SYNC_NODE) ?? {};
    const report = typeof StdOut === 'string' ? reportInMessage(StdOut) : syncReport.safeParse(Report).data;
    if (report) return countsIn(report);
    const counts = COUNTED.map(([node, output, count]) => [count, outputs.get(node)?.[output]] as const);
    return Object.fromEntries(counts.filter(([, value]) => typeof value === 'number'));
  });
  const [error] = Errors;
  const { step, node } = parseNode(error?.NodeHash ?? Object.keys(WaitingTasks)[0] ?? '');
  if (!error) {
    const reason = Status === 'Stalled' ? 'a beacon was silent for two minutes. Its work may still go on' : undefined;
    const progress = waiting.safeParse(Object.values(WaitingTasks)[0]).data?.Progress.Message;
    return { status: Status, rows, step, node: node || undefined, progress, reason };
  }
  if (node === SYNC_NODE)
    return { status: Status, rows, step, reason: redact(reportInMessage(error.Message)?.failure ?? error.Message) };
  const known = Object.entries(REASONS).find(([name]) => node.startsWith(name))?.[1];
  const logs = (steps.get(step) ?? []).flatMap(([, { ErrorLog }]) =>
    Array.isArray(ErrorLog) ? (ErrorLog as unknown[]) : [],
  );
  const detail = logs.length
    ? ` The Data Mapper said: ${redact(JSON.stringify(logs[0])).slice(0, MAX_DETAIL_LENGTH)}`
    : '';
  return { status: Status, rows, step, reason: known ? `${known}.${detail}` : `${node}: ${redact(error.Message)}` };
}

export function countsIn(report: SyncReport): RowCounts {
  const { failure, ...counts } = report;
  return counts;
}

function parseNode(hash: string): { step: number | undefined; node: string } {
  const [, step, node = ''] = /^(?:step(\d+)-)?(.*)$/s.exec(hash) ?? [];
  return { step: step === undefined ? undefined : Number(step), node };
}
