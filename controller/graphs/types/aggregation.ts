import { z } from 'zod';
import { identifier } from '../../mesh/names.ts';
import { refinement } from '../../support/diagnostic.ts';
import {
  aggregates,
  clashes,
  groupGuid,
  groupingColumns,
  MEMORY_FUNCTIONS,
  nonNumericDiagnostics,
  outputsOf,
} from '../aggregates.ts';
import { endpointKeys } from '../filter.ts';
import { groupRows } from '../grouping.ts';
import { commonKeys, operationType, refused } from '../job.ts';

export const aggregation = operationType({
  aggregates: true,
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

  columns: ({ config }) => groupingColumns(config),
  diagnostics: nonNumericDiagnostics,
  rows: (steps, job) => groupRows(steps, job),
});
