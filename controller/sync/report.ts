import { z } from 'zod';
import { rowProblem } from '../connectors/row-problem.ts';
import { parseJson } from '../mesh/http.ts';

const cells = z.record(z.string(), z.string().nullable());

const rowChange = z.object({
  action: z.enum(['insert', 'update', 'delete']),
  table: z.string().optional(),
  key: z.string(),
  old: cells.optional(),
  new: cells.optional(),
});
export type RowChange = z.infer<typeof rowChange>;

const counts = z.object({
  read: z.number(),
  inserted: z.number(),
  updated: z.number(),
  deleted: z.number(),
  unchanged: z.number(),
  duplicate: z.number(),
  rejected: z.number(),
  /** Rows that a transformer dropped. */
  filtered: z.number(),
});

/** What a run of a Mapping with fields or of a Replication did; or in a dry run, would do. */
export const syncReport = counts.extend({
  /** Of a Replication. The counts beside this are their sums. */
  tables: z.array(counts.extend({ table: z.string() })).optional(),
  /** Rows for which a lookup found nothing. */
  unmatched: z.number().optional(),
  /** What it decided by itself, such as another name for a column. */
  notes: z.array(z.string()).optional(),
  /** The first of them. The counts are whole. */
  problems: z.array(rowProblem),
  failure: z.string().optional(),
  /** Of a Replication that failed in one of its tables. */
  failedTable: z.string().optional(),
  /** Where in the manifest's spec the failure lies, if that is known. */
  failurePath: z.array(z.union([z.string(), z.number()])).optional(),
  /** The column of the rejected row that it failed for. */
  failedColumn: z.string().optional(),
  /** Why each attempt before the last one failed. */
  retries: z.array(z.string()).optional(),
  changes: z.array(rowChange).optional(),
  preview: z.object({ columns: z.array(z.string()), rows: z.array(z.array(z.string().nullable())) }).optional(),
});
export type SyncReport = z.infer<typeof syncReport>;

const MOST_PROBLEMS = 100;

/** A run's report with those of its tables, and with the notes of what came before it. */
export function combined(
  own: SyncReport,
  runs: readonly { table: string | undefined; report: SyncReport }[],
  earlier: readonly string[],
): SyncReport {
  const parts = runs.map(({ table = '', report }) => ({ table, ...report }));
  const notes = [
    ...earlier,
    ...(own.notes ?? []),
    ...parts.flatMap(({ table, notes: some = [] }) => some.map((note) => `${table}: ${note}`)),
  ];
  const whole: SyncReport = { ...own, notes: notes.length ? notes : undefined };
  if (!parts.length) return whole;
  for (const part of parts)
    for (const name of [...counts.keyof().options, 'unmatched'] as const)
      if (part[name]) whole[name] = (whole[name] ?? 0) + part[name];
  const hasChanges = parts.some(({ changes }) => changes);
  return {
    ...whole,
    tables: parts.map((part) => ({ table: part.table, ...counts.parse(part) })),
    problems: parts
      .flatMap(({ table, problems }) => problems.map((problem) => ({ ...problem, place: table })))
      .slice(0, MOST_PROBLEMS),
    changes: hasChanges
      ? parts.flatMap(({ table, changes = [] }) => changes.map((change) => ({ ...change, table })))
      : undefined,
  };
}

/** The hub keeps nothing of failed work but a message, so the report is its last line. */
export function failureMessage(report: SyncReport): string {
  return `${String(report.failure)}\n${JSON.stringify(report)}`;
}

export function reportInMessage(message: string): SyncReport | undefined {
  return syncReport.safeParse(parseJson(message.slice(message.lastIndexOf('\n') + 1))).data;
}
