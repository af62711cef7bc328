import { z } from 'zod';
import { rowProblem } from '../connectors/row-problem.ts';
import { parseJson } from '../mesh/http.ts';

const cells = z.record(z.string(), z.string().nullable());

const rowChange = z.object({
  action: z.enum(['insert', 'update', 'delete']),
  key: z.string(),
  old: cells.optional(),
  new: cells.optional(),
});
export type RowChange = z.infer<typeof rowChange>;

/** What a run of a Mapping with fields did; or in a dry run, would do. */
export const syncReport = z.object({
  read: z.number(),
  inserted: z.number(),
  updated: z.number(),
  deleted: z.number(),
  unchanged: z.number(),
  duplicate: z.number(),
  rejected: z.number(),
  /** Rows that a transformer dropped. */
  filtered: z.number(),
  /** Rows for which a lookup found nothing. */
  unmatched: z.number().optional(),
  /** What it decided by itself, such as another name for a column. */
  notes: z.array(z.string()).optional(),
  /** The first of them. The counts are whole. */
  problems: z.array(rowProblem),
  failure: z.string().optional(),
  changes: z.array(rowChange).optional(),
  preview: z.object({ columns: z.array(z.string()), rows: z.array(z.array(z.string().nullable())) }).optional(),
});
export type SyncReport = z.infer<typeof syncReport>;

/** The hub keeps nothing of failed work but a message, so the report is its last line. */
export function failureMessage(report: SyncReport): string {
  return `${String(report.failure)}\n${JSON.stringify(report)}`;
}

export function reportInMessage(message: string): SyncReport | undefined {
  return syncReport.safeParse(parseJson(message.slice(message.lastIndexOf('\n') + 1))).data;
}
