import { z } from 'zod';
import { refinement, type Flaw } from '../../support/flaw.ts';
import { aggregates, clashes, groupGuid, groupingColumns, outputsOf, SQL_FUNCTIONS } from '../aggregates.ts';
import { sqlFilter } from '../filter.ts';
import { commonKeys, identifier, operationType, uses } from '../job.ts';
import { guidOutsideResult } from '../joins.ts';
import { stream } from '../streamed.ts';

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

function configFlaws(settings: z.infer<typeof config>): Flaw[] {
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

export const sqlAggregate = operationType({
  streams: true,
  readsBySql: true,
  config: config.superRefine(refinement(configFlaws)),

  columns: (settings) => [
    ...groupingColumns(settings),
    ...(settings.Filter ?? []).flatMap((one, index) =>
      uses('source', ['Filter', index], 'Column' in one ? [one.Column] : []),
    ),
  ],

  build(flow, job) {
    const { GUIDTemplate, GroupBy, Aggregates, OrderBy, Filter, FilterExpression } = job.config;
    stream(flow, job, {
      action: 'aggregatestream',
      columns: outputsOf(job.config),
      settings: {
        SourceConnection: job.source.slug,
        SourceTable: job.source.table,
        FilterExpression,
        OperationConfiguration: {
          GUIDTemplate,
          GroupBy,
          Aggregates,
          OrderBy,
          Filter: Filter?.length ? Filter : undefined,
        },
      },
    });
  },
});
