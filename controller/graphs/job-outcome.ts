import { z } from 'zod';
import { redact } from '../support/redact.ts';
import { SYNC_NODE } from '../sync/plan.ts';
import { reportInMessage, syncReport, type SyncReport } from '../sync/report.ts';
import { JOB_FAILURES, OK, REASONS, VERDICTS, type Reason } from './reasons.ts';

/** A Mapping with fields tells inserts from updates. The Data Mapper counts both as written. */
export interface RowCounts extends Partial<Omit<SyncReport, 'failure'>> {
  written?: number;
  /** Source rows of an Unnest that held no array. */
  skipped?: number;
}

/** Those of one Operation, Mapping or Replication, by node. */
export type Outputs = ReadonlyMap<string, Record<string, unknown>>;

/** What the hub has recorded as the error of a node. */
export interface NodeError {
  node: string;
  message: string;
}

const COUNTED: [node: string, output: string, count: keyof RowCounts][] = [
  ['read-source', 'RowCount', 'read'],
  ['unnest', 'SkippedNoArray', 'skipped'],
  ['write', 'Written', 'written'],
  ['write', 'Errors', 'rejected'],
  ['purge', 'OrphansDeleted', 'deleted'],
];
const MAX_DETAIL_LENGTH = 400;

const judged = z.object({ Rows: z.tuple([z.object({ verdict: z.string() })]) });
const paged = z.object({ Rows: z.tuple([z.object({ earlier: z.coerce.number() })]) });

export function countsOf(outputs: Outputs): RowCounts {
  const report = reportIn(outputs);
  return report ? countsIn(report) : operationCounts(outputs);
}

export function reasonFor({ node, message }: NodeError, outputs: Outputs): string {
  if (node === SYNC_NODE) return redact(reportInMessage(message)?.failure ?? message);
  return operationReason(node, outputs) ?? `${node}: ${redact(message)}`;
}

/** For a failure that the graph went on from, and that the hub therefore does not count as an error. */
export function caughtReason(outputs: Outputs): string | undefined {
  const failure = reportIn(outputs)?.failure;
  if (failure !== undefined) return redact(failure);
  const node = JOB_FAILURES.find((name) => outputs.has(name));
  if (node) return operationReason(node, outputs) ?? node;
  // With no beacon connected, a task fails without being sent.
  const unsent = [...outputs.values()].findLast(({ StdOut }) => typeof StdOut === 'string');
  return unsent && redact(String(unsent.StdOut));
}

export function countsIn(report: SyncReport): RowCounts {
  const { failure, ...counts } = report;
  return counts;
}

function reportIn(outputs: Outputs): SyncReport | undefined {
  const { Report, StdOut } = outputs.get(SYNC_NODE) ?? {};
  return typeof StdOut === 'string' ? reportInMessage(StdOut) : syncReport.safeParse(Report).data;
}

function operationCounts(outputs: Outputs): RowCounts {
  const found = COUNTED.map(([node, output, count]) => [count, outputs.get(node)?.[output]] as const);
  const counts: RowCounts = Object.fromEntries(found.filter(([, value]) => typeof value === 'number'));
  const earlier = paged.safeParse(outputs.get('check')).data?.Rows[0].earlier;
  if (!earlier) return counts;
  // A page that was refused is not written, and the output of the write is still that of the page before.
  const written = verdictOf('check', outputs) === OK ? (counts.written ?? 0) : 0;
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
  const query = Object.entries(VERDICTS).find(([, nodes]) => nodes.some((name) => name === node))?.[0];
  return (query && verdictOf(query, outputs)) ?? node;
}

function verdictOf(query: string, outputs: Outputs): string | undefined {
  return judged.safeParse(outputs.get(query)).data?.Rows[0].verdict;
}
