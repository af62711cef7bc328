import { z } from 'zod';
import { identifier } from '../../mesh/names.ts';
import type { Value } from '../../sql/computing.ts';
import { refinement, type Diagnostic } from '../../support/diagnostic.ts';
import {
  aggregates,
  aggregateValue,
  clashes,
  groupGuid,
  groupingColumns,
  nonNumericDiagnostics,
  outputsOf,
  SQL_FUNCTIONS,
} from '../aggregates.ts';
import { copyRows } from '../copying.ts';
import { sqlFilter } from '../filter.ts';
import { commonKeys, operationType, uses, type ColumnUse } from '../job.ts';
import { guidOutsideResult } from '../joins.ts';
import { selectSource } from '../sql/conditions.ts';
import { columnValue } from '../sql/values.ts';

const value = z.union([z.string(), z.number(), z.boolean()]);
const Connector = z.enum(['AND', 'OR']).optional();
const term = z.discriminatedUnion('Operator', [
  z.strictObject({
    Column: identifier,
    Operator: z.enum(['=', '!=', '<>', '>', '>=', '<', '<=', 'LIKE', 'NOT LIKE']),
    Value: value,
    Connector,
  }),
  z.strictObject({ Column: identifier, Operator: z.enum(['IN', 'NOT IN']), Value: z.array(value).min(1), Connector }),
  z.strictObject({ Column: identifier, Operator: z.enum(['IS NULL', 'IS NOT NULL']), Connector }),
  z.strictObject({ Operator: z.enum(['(', ')']), Connector }),
]);

const config = z.strictObject({
  ...commonKeys,
  GUIDTemplate: groupGuid,
  GroupBy: z.array(identifier).min(1),
  Aggregates: aggregates(SQL_FUNCTIONS),
  OrderBy: z.array(identifier).optional(),
  Filter: z.array(term).optional(),
  FilterExpression: sqlFilter.optional(),
});

type Config = z.infer<typeof config>;

function configDiagnostics(settings: Config): Diagnostic[] {
  const { GUIDTemplate, OrderBy = [], Filter, FilterExpression } = settings;
  const outputs = outputsOf(settings);
  const unsortable = OrderBy.filter((column) => !outputs.includes(column));
  return [
    ...clashes(outputs),
    ...guidOutsideResult(GUIDTemplate, outputs),
    ...unsortable.map((column) => ({ path: ['OrderBy'], message: `"${column}" is not in the result` })),
    ...(Filter?.length && FilterExpression ? [{ path: ['Filter'], message: 'cannot go with FilterExpression' }] : []),
  ];
}

function termColumns({ Filter = [] }: Config): ColumnUse[] {
  return Filter.flatMap((one, index) => uses('source', ['Filter', index], 'Column' in one ? [one.Column] : []));
}

function columns(settings: Config): ColumnUse[] {
  return [...groupingColumns(settings), ...termColumns(settings)];
}

export const sqlAggregate = operationType({
  streams: true,
  readsBySql: true,
  aggregates: true,
  config: config.superRefine(refinement(configDiagnostics)),

  columns: ({ config: settings }) => columns(settings),
  diagnostics: nonNumericDiagnostics,

  rows(steps, job) {
    const { source } = job;
    const { GUIDTemplate, GroupBy, Aggregates, OrderBy = [], Filter } = job.config;
    const groups = GroupBy.map((column) => [column, columnValue(source, column)] as const);
    const totals = Aggregates.map((aggregate) => [aggregate.As, aggregateValue(source, aggregate)] as const);
    const fillings = new Map<string, Value>([...groups, ...totals]);
    const select = selectSource(job, Filter, [...GroupBy, ...Aggregates.map(({ Source }) => Source)]);
    select.groupBy.push(...groups.map(([, { raw }]) => raw));
    select.orderBy.push(...[...new Set([...OrderBy, ...GroupBy])].flatMap((name) => fillings.get(name)?.sql ?? []));
    return copyRows(steps, select, { GUIDTemplate, guidReadsResult: true, fillings });
  },
});
