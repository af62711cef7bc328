import { z } from 'zod';
import { repeats } from '../support/collections.ts';
import { refinement, type Flaw } from '../support/flaw.ts';
import { suggest } from '../support/suggest.ts';
import { columnOf, identifier, uses, type ColumnUse, type Job } from './job.ts';
import { guidTemplate, simpleTemplate, tokensIn } from './templates.ts';

export const SQL_FUNCTIONS = ['Count', 'Sum', 'Mean', 'Avg', 'Min', 'Max'];
export const MEMORY_FUNCTIONS = [...SQL_FUNCTIONS, 'Average', 'CountDistinct', 'CollectDistinct'];

export interface Aggregate {
  Source: string;
  Function: string;
  As: string;
}

export interface Grouping {
  GroupBy?: string[];
  Aggregates: Aggregate[];
  GUIDTemplate: string;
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

export function clashes(outputs: readonly string[]): Flaw[] {
  return repeats(outputs).map((index) => ({
    path: ['Aggregates'],
    message: `two results are called "${String(outputs[index])}", and one would overwrite the other`,
  }));
}

/** `bucket` is the column that a histogram adds. */
export function groupingColumns(config: Grouping & { IncludeGroupColumns?: boolean }, bucket?: string): ColumnUse[] {
  const { GroupBy = [], Aggregates, GUIDTemplate, IncludeGroupColumns = true } = config;
  const outputs = outputsOf(config, bucket);
  const inGuid = tokensIn(GUIDTemplate).map(({ column }) => (outputs.includes(column) ? undefined : column));
  return [
    ...uses('source', ['GroupBy'], GroupBy),
    ...uses('target', ['GroupBy'], IncludeGroupColumns ? GroupBy : []),
    ...uses('source', ['GUIDTemplate'], inGuid),
    ...Aggregates.flatMap(({ Source, As }, index) => [
      ...uses('source', ['Aggregates', index, 'Source'], Source === '*' ? [] : [Source]),
      ...uses('target', ['Aggregates', index, 'As'], [As]),
    ]),
  ];
}

/** In memory, arithmetic on anything but numbers gives null. */
export function nonNumericFlaws({ source, config }: Job<Grouping>): Flaw[] {
  return config.Aggregates.flatMap((aggregate, index) => {
    const type = columnOf(source, aggregate.Source)?.type;
    const givesNull =
      type === 'datetime'
        ? is(aggregate, 'min', 'max', 'sum', 'mean', 'avg', 'average')
        : (type === 'string' || type === 'text') && is(aggregate, 'min', 'max');
    const message = `${aggregate.Function} of the ${String(type)} column ${aggregate.Source} gives null here. Use type SQLAggregate`;
    return givesNull ? [{ path: ['Aggregates', index, 'Function'], message }] : [];
  });
}
