import { z } from 'zod';
import { identifier, type TableRef } from '../mesh/names.ts';
import type { TableSpec } from '../mesh/objects/table.ts';
import type { Server } from '../sql/catalog-rows.ts';
import type { Column } from '../sql/columns.ts';
import type { Diagnostic, Path } from '../support/diagnostic.ts';
import type { Rows, Steps } from './steps.ts';

/** A table as it will be once the plan is applied. */
export interface JobTable extends TableRef {
  /** Undefined until its connection exists. */
  columns: readonly Column[] | undefined;
  /** The columns of its primary key. */
  key: readonly string[];
  engine: string;
  connectionId: number | undefined;
  server: Server;
  /** Absent until it exists. */
  live: TableSpec | undefined;
}

export interface CommonConfig {
  GUIDTemplate: string;
  GUIDName?: string;
  Entity?: string;
  BatchSize?: number;
  SortField?: string;
  FilterExpression?: string;
  RelatedEntity?: string;
  RelatedConnectionHash?: string;
  RelatedBeaconName?: string;
}

/** One movement of rows, with everything that its graph depends on. */
export interface Job<Config extends CommonConfig = CommonConfig> {
  config: Config;
  source: JobTable;
  /** The other side of a join; otherwise the source again. */
  related: JobTable;
  target: JobTable;
  guidColumn: string;
  mapper: string;
  /** What becomes of the target's rows that a run does not write. */
  otherRows: 'keep' | 'delete' | 'fail';
  concurrency: number;
  keepNulls: boolean;
  allowDamagedText: boolean;
  allowDeletedRows: boolean;
  allowBlankColumns: boolean;
}

/** A column that a config names, and where in the config. */
export interface ColumnUse {
  /** `either` is the source or the related table. */
  side: 'source' | 'related' | 'either' | 'target';
  column: string;
  path: Path;
}

export interface OperationType<Config extends CommonConfig = CommonConfig> {
  /** The Data Mapper's OperationConfiguration for the type, less what it would ignore or misread. */
  config: z.ZodType<Config>;
  /** Whether the Data Mapper's own graph streams the rows, and so ignores ResetMode and Concurrency. */
  streams?: true;
  /** Whether the Data Mapper's own graph reads by SQL, which needs no endpoint and sees soft-deleted rows. */
  readsBySql?: true;
  /** Whether each row stands for a group, and is wrong once that group is gone. */
  aggregates?: true;
  columns(job: Job<Config>): ColumnUse[];
  /** What is wrong for these tables, beyond a missing column. */
  diagnostics?(job: Job<Config>): Diagnostic[];
  /** Adds the nodes that read the source and make the target's rows. */
  rows(steps: Steps, job: Job<Config>): Rows;
  /** SQL for an integer that differs from row to row and is all that the GUID is made from, if there is one. */
  rowKey?(job: Job<Config>): string | undefined;
  /** Whether rows are taken page by page, where there is a `rowKey`. */
  pages?: true;
}

export function operationType<Config extends CommonConfig>(
  type: { config: z.ZodType<Config> } & OperationType<NoInfer<Config>>,
): OperationType<Config> {
  return type;
}

export function uses(side: ColumnUse['side'], path: Path, columns: readonly (string | undefined)[]): ColumnUse[] {
  return columns.flatMap((column) => (column === undefined ? [] : [{ side, column, path }]));
}

export function columnOf({ columns }: JobTable, name: string | undefined): Column | undefined {
  return columns?.find((column) => column.name === name);
}

export function hasColumn(table: JobTable, name: string): boolean {
  return columnOf(table, name) !== undefined;
}

export function holdsText(table: JobTable, name: string): boolean {
  const type = columnOf(table, name)?.type;
  return type === 'string' || type === 'text';
}

export function tableOf(job: Job, { side, column }: Pick<ColumnUse, 'side' | 'column'>): JobTable {
  if (side !== 'either') return job[side];
  return hasColumn(job.related, column) && !hasColumn(job.source, column) ? job.related : job.source;
}

export function isKey({ key }: JobTable, column: string | undefined): boolean {
  return key.length === 1 && key[0] === column;
}

/** A key that the Data Mapper takes and does nothing useful with. */
export function refused(why: string): z.ZodOptional<z.ZodNever> {
  return z.never(why).optional();
}

export const commonKeys = {
  Entity: identifier.optional(),
  GUIDName: identifier.optional(),
  BatchSize: z.int().min(1).max(100_000).optional(),
};
