import { z } from 'zod';
import { identifier } from '../../mesh/names.ts';
import { binds, queryDiagnostics } from '../../sql/query.ts';
import { condition } from '../../sql/where.ts';
import { refinement } from '../../support/diagnostic.ts';
import { naming } from '../files/spec.ts';

const where = z.array(condition).max(100).optional();

export const readTable = { connection: z.string(), table: z.string().min(1).max(128), where };

export const tableSource = z.strictObject(readTable);
export type TableSourceSpec = z.infer<typeof tableSource>;

export const querySource = z.strictObject({
  connection: z.string(),
  query: z.string().max(100_000).superRefine(refinement(queryDiagnostics)),
  binds: binds.optional(),
});

export type QuerySourceSpec = z.infer<typeof querySource>;

export const tableTarget = z.strictObject({ ...readTable, table: identifier, create: z.boolean().optional(), naming });

export type TableTargetSpec = z.infer<typeof tableTarget>;
