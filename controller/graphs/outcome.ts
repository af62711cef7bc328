import type { RunRecord } from '../mesh/runs.ts';
import { groupBy } from '../support/collections.ts';
import { redact } from '../support/redact.ts';
import { REASONS } from './reasons.ts';

export interface RowCounts {
  read?: number;
  written?: number;
  rejected?: number;
  deleted?: number;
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

/** Reads a run of one of meshops's graphs, ended or not. */
export function outcomeOf({ Status, TaskOutputs, WaitingTasks, Errors }: RunRecord): Outcome {
  const steps = groupBy(Object.entries(TaskOutputs), ([hash]) => parseNode(hash).step);
  const rows = [...steps.values()].map((tasks): RowCounts => {
    const outputs = new Map(tasks.map(([hash, values]) => [parseNode(hash).node, values]));
    const counts = COUNTED.map(([node, output, count]) => [count, outputs.get(node)?.[output]] as const);
    return Object.fromEntries(counts.filter(([, value]) => typeof value === 'number'));
  });
  const [error] = Errors;
  const { step, node } = parseNode(error?.NodeHash ?? Object.keys(WaitingTasks)[0] ?? '');
  if (!error) {
    const reason = Status === 'Stalled' ? 'a beacon was silent for two minutes. Its work may still go on' : undefined;
    return { status: Status, rows, step, node: node || undefined, reason };
  }
  const known = Object.entries(REASONS).find(([name]) => node.startsWith(name))?.[1];
  const logs = (steps.get(step) ?? []).flatMap(([, { ErrorLog }]) =>
    Array.isArray(ErrorLog) ? (ErrorLog as unknown[]) : [],
  );
  const detail = logs.length
    ? ` The Data Mapper said: ${redact(JSON.stringify(logs[0])).slice(0, MAX_DETAIL_LENGTH)}`
    : '';
  return { status: Status, rows, step, reason: known ? `${known}.${detail}` : `${node}: ${redact(error.Message)}` };
}

function parseNode(hash: string): { step: number | undefined; node: string } {
  const [, step, node = ''] = /^(?:step(\d+)-)?(.*)$/s.exec(hash) ?? [];
  return { step: step === undefined ? undefined : Number(step), node };
}
