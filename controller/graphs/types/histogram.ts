import { z } from 'zod';
import { identifier } from '../../mesh/names.ts';
import { isTemporal, isText, isWhole } from '../../sql/storage.ts';
import { refinement } from '../../support/diagnostic.ts';
import {
  aggregates,
  clashes,
  groupGuid,
  groupingColumns,
  holdsNumbers,
  MEMORY_FUNCTIONS,
  nonNumericDiagnostics,
  outputsOf,
} from '../aggregates.ts';
import { endpointKeys } from '../filter.ts';
import { groupRows } from '../grouping.ts';
import { commonKeys, operationType, refused, uses } from '../job.ts';
import { engineOf, storageIn } from '../sql/engines.ts';
import { asText, columnValue } from '../sql/values.ts';

const DEFAULT_BUCKET = 'Bucket';
const DATE_LENGTHS = { DateYear: 4, DateMonth: 7, DateDay: 10 };

export const histogram = operationType({
  aggregates: true,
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

  columns: ({ config: { BucketColumn, BucketAs = DEFAULT_BUCKET, ...grouping } }) => [
    ...uses('source', ['BucketColumn'], [BucketColumn]),
    ...uses('target', ['BucketAs'], [BucketAs]),
    ...groupingColumns(grouping, BucketAs),
  ],

  diagnostics(job) {
    const { BucketColumn, BucketKind = 'DateMonth' } = job.config;
    const { kind } = storageIn(job.source, BucketColumn);
    const holdsDates = isTemporal(kind) || isText(kind) || isWhole(kind);
    const fits = BucketKind === 'NumericRange' ? holdsNumbers(job.source, BucketColumn) : holdsDates;
    const message = `${BucketKind} cannot bucket the ${kind} column ${BucketColumn}`;
    return [...nonNumericDiagnostics(job), ...(fits ? [] : [{ path: ['BucketKind'], message }])];
  },

  rows(steps, job) {
    const { BucketColumn, BucketKind = 'DateMonth', BucketSize = 1, BucketAs = DEFAULT_BUCKET } = job.config;
    const engine = engineOf(job.source);
    const value = columnValue(job.source, BucketColumn);
    // In the Data Mapper's floats, a value at the edge of a range can fall into the next. One in the middle cannot.
    const sql =
      BucketKind === 'NumericRange'
        ? `(${engine.floor(`(${value.sql} * 1.0 / ${BucketSize})`)} + 0.5) * ${BucketSize}`
        : engine.left(asText(engine, value), DATE_LENGTHS[BucketKind]);
    return groupRows(steps, job, { column: BucketAs, sql, config: { BucketKind, BucketSize: job.config.BucketSize } });
  },
});
