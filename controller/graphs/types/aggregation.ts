import { z } from 'zod';
import { refinement } from '../../support/flaw.ts';
import {
  aggregates,
  clashes,
  groupGuid,
  groupingColumns,
  is,
  MEMORY_FUNCTIONS,
  nonNumericFlaws,
  outputsOf,
} from '../aggregates.ts';
import { endpointKeys } from '../filter.ts';
import { checkGuids, pull, write } from '../in-memory.ts';
import { commonKeys, identifier, operationType, refused } from '../job.ts';
import { transform } from '../tasks.ts';

export const aggregation = operationType({
  config: z
    .strictObject({
      ...commonKeys,
      ...endpointKeys,
      GUIDTemplate: groupGuid,
      GroupBy: z.array(identifier).min(1),
      Aggregates: aggregates(MEMORY_FUNCTIONS),
      IncludeGroupColumns: z.boolean().optional(),
      Filter: refused('an Aggregation ignores Filter. Use FilterExpression'),
    })
    .superRefine(refinement((config) => clashes(outputsOf(config)))),

  columns: (config) => groupingColumns(config),
  flaws: nonNumericFlaws,

  build(flow, job) {
    const { GUIDTemplate, GroupBy, Aggregates, IncludeGroupColumns } = job.config;
    const hidesText = IncludeGroupColumns === false || Aggregates.some((one) => is(one, 'countdistinct'));
    const config = { GUIDTemplate, GroupBy, Aggregates, IncludeGroupColumns };
    const rows = transform(flow, job, 'aggregate', 'aggregaterecords', pull(flow, job, 'source', hidesText), config);
    checkGuids(flow, job, rows);
    write(flow, job, rows);
  },
});
