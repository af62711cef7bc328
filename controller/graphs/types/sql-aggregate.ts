import { z } from 'zod';
import { isDeletedFlag } from '../../mesh/soft-delete.ts';
import { refinement, type Flaw } from '../../support/flaw.ts';
import { aggregates, clashes, groupGuid, groupingColumns, outputsOf, SQL_FUNCTIONS } from '../aggregates.ts';
import { filterAndSortColumns, sqlFilter } from '../filter.ts';
import { commonKeys, identifier, operationType, uses, type ColumnUse, type Job } from '../job.ts';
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

type Config = z.infer<typeof config>;

function configFlaws(settings: Config): Flaw[] {
  const { GUIDTemplate, Aggregates, OrderBy = [], Filter, FilterExpression } = settings;
  const totals = new Set(Aggregates.map(({ As }) => As));
  const unfilterable = [...termColumns(settings), ...filterAndSortColumns(settings)].filter(({ column }) =>
    totals.has(column),
  );
  const outputs = outputsOf(settings);
  const unsortable = OrderBy.filter((column) => !outputs.includes(column));
  return [
    ...clashes(outputs),
    ...guidOutsideResult(GUIDTemplate, outputs),
    ...unsortable.map((column) => ({ path: ['OrderBy'], message: `"${column}" is not in the result` })),
    ...unfilterable.map(({ path, column }) => ({
      path,
      message: `the beacon cannot filter on "${column}", which is also an aggregate's name`,
    })),
    ...(Filter?.length && FilterExpression ? [{ path: ['Filter'], message: 'cannot go with FilterExpression' }] : []),
  ];
}

function termColumns({ Filter = [] }: Config): ColumnUse[] {
  return Filter.flatMap((one, index) => uses('source', ['Filter', index], 'Column' in one ? [one.Column] : []));
}

function columns(settings: Config): ColumnUse[] {
  return [...groupingColumns(settings), ...termColumns(settings)];
}

const LIVE_EXPRESSION = 'FOP~0~(~0~FBV~Deleted~EQ~0~FBVOR~Deleted~IN~0~FCP~0~)~0';
const LIVE_TERMS: z.infer<typeof term>[] = [
  { Operator: '(' },
  { Column: 'Deleted', Operator: '=', Value: '0' },
  { Column: 'Deleted', Operator: 'IS NULL', Connector: 'OR' },
  { Operator: ')' },
];

/** The config's filter, narrowed to rows that are not soft-deleted unless the config has its own use for the flag. */
function filterOf({
  config: settings,
  source,
  allowDeletedRows,
}: Job<Config>): Pick<Config, 'Filter' | 'FilterExpression'> {
  const { Filter, FilterExpression } = settings;
  const isNamed = [...columns(settings), ...filterAndSortColumns(settings)].some(
    ({ side, column }) => side === 'source' && column === 'Deleted',
  );
  if (allowDeletedRows || isNamed || !source.columns?.some(isDeletedFlag)) return settings;
  if (Filter?.length) return { Filter: [...LIVE_TERMS, { Operator: '(' }, ...Filter, { Operator: ')' }] };
  return { FilterExpression: LIVE_EXPRESSION + (FilterExpression ? `~FOP~0~(~0~${FilterExpression}~FCP~0~)~0` : '') };
}

export const sqlAggregate = operationType({
  streams: true,
  readsBySql: true,
  config: config.superRefine(refinement(configFlaws)),

  columns,

  build(flow, job) {
    const { GUIDTemplate, GroupBy, Aggregates, OrderBy } = job.config;
    const { Filter, FilterExpression } = filterOf(job);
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
