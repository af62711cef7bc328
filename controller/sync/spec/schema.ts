import { z } from 'zod';
import { MASKS } from '../../connectors/driver/masking.ts';
import { readTable } from '../../connectors/table-specs.ts';
import { asTable, sourceSpec, targetSpec } from '../../connectors/specs.ts';
import { FIELD_TYPES } from '../../rows/convert.ts';
import { DATE_FORMAT } from '../../rows/dates.ts';
import { expression } from '../../rows/expression.ts';
import { transformerList } from '../../rows/transformers/index.ts';
import { column } from '../../rows/transformers/transformer.ts';
import { secretReference } from '../../secrets/reference.ts';
import { duration } from '../../support/duration-schema.ts';
import { nonEmpty } from '../../support/non-empty.ts';

/** Through a databeacon. The hub gives up at 120 s, and leaves the query running. */
export const LONGEST_QUERY_SECONDS = 110;

const COMPARE_MODES = [
  'targetNotEqual',
  'targetEqual',
  'targetLessThan',
  'targetGreaterThan',
  'targetIsNullOrEmpty',
  'sourceIsNotNullOrEmpty',
] as const;
export type CompareMode = (typeof COMPARE_MODES)[number];

const lookup = z.strictObject({
  ...readTable,
  /** From a column of the lookup's table to the column of the source that it must equal. */
  match: nonEmpty(z.record(column, column)),
  column,
  /** Which of several matching rows counts, in the order of the table's primary key. */
  pick: z.enum(['first', 'last']).optional(),
});
export type Lookup = z.infer<typeof lookup>;

const field = z.strictObject({
  source: column.optional(),
  value: z.unknown().optional(),
  expression: expression.optional(),
  lookup: lookup.optional(),
  target: column.optional(),
  key: z.boolean().optional(),
  type: z.enum(FIELD_TYPES).optional(),
  format: z.string().regex(DATE_FORMAT, 'must be an order of DD, MM and YYYY, such as DD/MM/YYYY').optional(),
  length: z.int().min(1).optional(),
  precision: z.int().min(1).max(38).optional(),
  scale: z.int().min(0).max(30).optional(),
  allowNull: z.boolean().optional(),
  readOnly: z.boolean().optional(),
  ignore: z.boolean().optional(),
  triggerUpdate: z.boolean().optional(),
  compare: z.enum(COMPARE_MODES).optional(),
  mask: z.enum(MASKS).optional(),
});
export type FieldSpec = z.infer<typeof field>;

/** What a Mapping with fields says about its rows. It is also stored in graphs: see `PLAN_VERSION`. */
export const syncFields = {
  source: sourceSpec,
  target: targetSpec,
  mode: z.enum(['upsert', 'insertOnly', 'mirror', 'history']).default('upsert'),
  fields: z.array(field).max(1000).default([]),
  copyOtherColumns: z.boolean().optional(),
  excludeColumns: z.array(column).max(1000).optional(),
  incremental: z
    .strictObject({ column, overlap: duration.default('5m'), fullEvery: duration.default('1d') })
    .optional(),
  maskKey: secretReference.optional(),
  sourceTransformers: transformerList,
  destinationTransformers: transformerList,
  insertionTransformers: transformerList,
  deletionTransformers: transformerList,
  batchSize: z.int().min(1).max(100_000).optional(),
  queryTimeoutSeconds: z.int().min(1).max(86_400).optional(),
  retries: z.int().min(0).max(10).optional(),
  concurrency: z.int().min(1).max(16).default(3),
  continueOnError: z.boolean().default(false),
  maxRejectPercent: z.number().min(0).max(100).optional(),
  maxDeletePercent: z.number().min(0).max(100).default(50),
};
export type SyncSpec = z.infer<z.ZodObject<typeof syncFields>>;

/** Whether rows that the source lacks are deleted, or in a history closed. */
export function deletesRows({ mode }: Pick<SyncSpec, 'mode'>): boolean {
  return mode === 'mirror' || mode === 'history';
}

export function createsTarget({ target }: Pick<SyncSpec, 'target'>): boolean {
  return asTable(target)?.create === true;
}

export function copiesOtherColumns({ fields, copyOtherColumns }: SyncSpec): boolean {
  return copyOtherColumns ?? fields.length === 0;
}

/** Whether the fields' targets are the target's own columns, with no transformer in between. */
export function isDirect({ destinationTransformers, insertionTransformers }: SyncSpec): boolean {
  return !destinationTransformers.length && !insertionTransformers.length;
}

/** Whether any of the transformers names the column, and so may read or change it. */
export function mentions(transformers: readonly unknown[], column: string): boolean {
  return JSON.stringify(transformers).includes(JSON.stringify(column));
}
