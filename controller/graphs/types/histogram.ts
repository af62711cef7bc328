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
import { columnOf, commonKeys, identifier, operationType, refused, uses } from '../job.ts';
import { transform } from '../tasks.ts';

const DEFAULT_BUCKET = 'Bucket';

export const histogram = operationType({
  config: z
    .strictObject({
      ...commonKeys,
      ...endpointKeys,
      GUIDTemplate: groupGuid,
      BucketColumn: identifier,
      BucketKind: z.enum(['DateYear', 'DateMonth', 'DateDay', 'NumericRange']).optional(),
      BucketSize: z.number().positive().optional(),
      BucketAs: identifier.optional(),
      GroupBy: z.array(identifier).optional(),
      Aggregates: aggregates(MEMORY_FUNCTIONS),
      Filter: refused('a Histogram ignores Filter. Use FilterExpression'),
    })
    .superRefine(refinement((config) => clashes(outputsOf(config, config.BucketAs ?? DEFAULT_BUCKET))))
    .refine(({ BucketKind, BucketSize }) => (BucketKind === 'NumericRange') === (BucketSize !== undefined), {
      path: ['BucketSize'],
      error: 'is needed with BucketKind: NumericRange, and is ignored with any other',
    }),

  columns: ({ BucketColumn, BucketAs = DEFAULT_BUCKET, ...grouping }) => [
    ...uses('source', ['BucketColumn'], [BucketColumn]),
    ...uses('target', ['BucketAs'], [BucketAs]),
    ...groupingColumns(grouping, BucketAs),
  ],

  flaws(job) {
    const { BucketColumn, BucketKind = 'DateMonth' } = job.config;
    const type = columnOf(job.source, BucketColumn)?.type;
    const misfit = BucketKind === 'NumericRange' ? type === 'datetime' : type === 'decimal';
    const message = `${BucketKind} cannot bucket the ${String(type)} column ${BucketColumn}`;
    return [...nonNumericFlaws(job), ...(misfit ? [{ path: ['BucketKind'], message }] : [])];
  },

  build(flow, job) {
    const { GUIDTemplate, BucketColumn, BucketKind, BucketSize, BucketAs, GroupBy, Aggregates } = job.config;
    const hidesText = Aggregates.some((one) => is(one, 'countdistinct'));
    const config = { GUIDTemplate, BucketColumn, BucketKind, BucketSize, BucketAs, GroupBy, Aggregates };
    const rows = transform(flow, job, 'histogram', 'histogramrecords', pull(flow, job, 'source', hidesText), config);
    checkGuids(flow, job, rows);
    write(flow, job, rows);
  },
});
