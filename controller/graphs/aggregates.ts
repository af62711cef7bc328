import { z } from 'zod';
import { identifier } from '../mesh/names.ts';
import type { Value } from '../sql/computing.ts';
import { isFloat, isNumeric } from '../sql/storage.ts';
import { repeats } from '../support/collections.ts';
import { refinement, type Diagnostic } from '../support/diagnostic.ts';
import { suggest } from '../support/suggest.ts';
import { hasColumn, uses, type ColumnUse, type CommonConfig, type Job, type JobTable } from './job.ts';
import { engineOf, storageIn } from './sql/engines.ts';
import { columnValue } from './sql/values.ts';
import type { Origin } from './steps.ts';
import { guidTemplate, simpleTemplate, tokensIn } from './templates.ts';

export const SQL_FUNCTIONS = ['Count', 'Sum', 'Mean', 'Avg', 'Min', 'Max'];
export const MEMORY_FUNCTIONS = [...SQL_FUNCTIONS, 'Average', 'CountDistinct', 'CollectDistinct'];
const MEANS = ['mean', 'avg', 'average'];

export interface Aggregate {
  Source: string;
  Function: string;
  As: string;
}

export interface Grouping {
  GroupBy?: string[];
  Aggregates: Aggregate[];
  GUIDTemplate: string;
  IncludeGroupColumns?: boolean;
}

export const groupGuid = guidTemplate(simpleTemplate('Record'));

/** Any other function gives null, without an error. */
export function aggregates(functions: readonly string[]): z.ZodType<Aggregate[]> {
  const known = (name: string): string[] =>
    functions.some((other) => other.toLowerCase() === name.toLowerCase())
      ? []
      : [`must be one of ${functions.join(', ')}, not "${name}".${suggest(name, functions)}`];
  const aggregate = z
    .strictObject({
      Source: z.union([z.literal('*'), identifier], 'must be a column name, or "*"'),
      Function: z.string().superRefine(refinement(known)),
      As: identifier,
    })
    .refine((one) => one.Source !== '*' || is(one, 'count'), { path: ['Source'], error: '"*" goes only with Count' });
  return z.array(aggregate).min(1);
}

export function is(aggregate: Aggregate, ...functions: string[]): boolean {
  return functions.includes(aggregate.Function.toLowerCase());
}

export function outputsOf({ GroupBy = [], Aggregates }: Grouping, bucket?: string): string[] {
  return [...(bucket ? [bucket] : []), ...GroupBy, ...Aggregates.map(({ As }) => As)];
}

export function clashes(outputs: readonly string[]): Diagnostic[] {
  return repeats(outputs).map((index) => ({
    path: ['Aggregates'],
    message: `two results are called "${String(outputs[index])}", and one would overwrite the other`,
  }));
}

/** `bucket` is the column that a histogram adds. */
export function groupingColumns(config: Grouping, bucket?: string): ColumnUse[] {
  const { GroupBy = [], Aggregates, GUIDTemplate, IncludeGroupColumns = true } = config;
  const outputs = outputsOf(config, bucket);
  const inGuid = tokensIn(GUIDTemplate).map(({ column }) => (outputs.includes(column) ? undefined : column));
  return [
    ...GroupBy.flatMap((column, index) => [
      ...uses('source', ['GroupBy', index], [column]),
      ...uses('target', ['GroupBy', index], IncludeGroupColumns ? [column] : []),
    ]),
    ...uses('source', ['GUIDTemplate'], inGuid),
    ...Aggregates.flatMap(({ Source, As }, index) => [
      ...uses('source', ['Aggregates', index, 'Source'], Source === '*' ? [] : [Source]),
      ...uses('target', ['Aggregates', index, 'As'], [As]),
    ]),
  ];
}

export function holdsNumbers(table: JobTable, column: string): boolean {
  const { kind } = storageIn(table, column);
  return !hasColumn(table, column) || isNumeric(kind) || kind === 'boolean';
}

/** MySQL and SQLite would count each word as 0. */
export function nonNumericDiagnostics({ source, config }: Job<CommonConfig & Grouping>): Diagnostic[] {
  return config.Aggregates.flatMap((aggregate, index) => {
    const message = `${aggregate.Source} does not hold numbers. Convert it first, in a Mapping with fields`;
    const isWrong = is(aggregate, 'sum', ...MEANS) && !holdsNumbers(source, aggregate.Source);
    return isWrong ? [{ path: ['Aggregates', index, 'Function'], message }] : [];
  });
}

/** A count, sum, mean or extreme, as the source's database works it out. `over` makes it a window function. */
export function aggregateValue(source: JobTable, aggregate: Aggregate, over = ''): Value & Origin {
  const engine = engineOf(source);
  const column = columnValue(source, aggregate.Source);
  if (is(aggregate, 'count')) {
    return { sql: `COUNT(${aggregate.Source === '*' ? '*' : column.raw})${over}`, kind: 'bigint' };
  }
  if (is(aggregate, 'min', 'max')) {
    return { sql: `${aggregate.Function.toUpperCase()}(${column.sql})${over}`, kind: column.kind };
  }
  const sql = engine.summand?.[column.kind]?.(column.sql) ?? column.sql;
  const kind = isFloat(column.kind) ? 'double' : 'decimal';
  if (is(aggregate, 'sum')) return { sql: `SUM(${sql})${over}`, kind, isInexact: kind === 'double' };
  return { sql: (engine.mean?.({ sql, kind }) ?? `AVG(${sql})`) + over, kind, isInexact: true };
}
