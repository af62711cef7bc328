import { z } from 'zod';
import type { TableRef } from '../mesh/names.ts';
import type { Column } from '../mesh/objects/columns.ts';
import type { Flaw, Path } from '../support/flaw.ts';
import type { Flow } from './flow.ts';

/** A table as it will be once the plan is applied. */
export interface JobTable extends TableRef {
  /** Undefined until its connection exists. */
  columns: readonly Column[] | undefined;
  /** The columns of its primary key. */
  key: readonly string[];
  engine: string;
  connectionId: number | undefined;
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
  replace: boolean;
  concurrency: number;
  keepNulls: boolean;
  allowDamagedText: boolean;
  allowDeletedRows: boolean;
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
  /** Whether rows go straight from source to target, unseen by the graph. */
  streams?: true;
  /** Whether the source is read by SQL, which needs no endpoint and sees soft-deleted rows. */
  readsBySql?: true;
  columns(config: Config): ColumnUse[];
  /** What is wrong for these tables, beyond a missing column. */
  flaws?(job: Job<Config>): Flaw[];
  build(flow: Flow, job: Job<Config>): void;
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

export function isKey({ key }: JobTable, column: string | undefined): boolean {
  return key.length === 1 && key[0] === column;
}

export const IDENTIFIER = /^[A-Za-z_]\w*$/;

/** The Data Mapper puts table and column names into URLs and SQL as they are. */
export const identifier = z
  .string()
  .max(128)
  .regex(IDENTIFIER, 'must be letters, digits and underscores, and not start with a digit');

/** A key that the Data Mapper takes and does nothing useful with. */
export function refused(why: string): z.ZodOptional<z.ZodNever> {
  return z.never(why).optional();
}

export const commonKeys = {
  Entity: identifier.optional(),
  GUIDName: identifier.optional(),
  BatchSize: z.int().min(1).max(100_000).optional(),
};

export function nonEmpty<T extends z.ZodType<object>>(schema: T): T {
  return schema.refine((value) => Object.keys(value).length > 0, 'must not be empty');
}
