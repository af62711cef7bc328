import { z } from 'zod';
import { columnSchema } from '../../sql/catalog-schema.ts';
import { fullName } from '../../sql/describe.ts';
import { digest } from '../../support/digest.ts';
import type { ReadSpec } from '../driver/reader.ts';

/** A worker ends a snapshot that nobody has asked about for three times as long. */
export const KEEP_ALIVE_MS = 15_000;

export const description = z.object({
  columns: z.array(columnSchema),
  isQuery: z.boolean(),
  uniqueKeys: z.array(z.array(z.string())),
  maskFingerprint: z.string().optional(),
  identity: z.string().optional(),
  hasHiddenColumns: z.boolean().optional(),
});

/** The first line of a page of rows. `rows` counts those of all pages so far. */
export const pageHeader = z.object({
  session: z.string(),
  read: z.number(),
  page: z.number(),
  rows: z.number(),
  isLast: z.boolean(),
});

/** Names one of the things that a resource reads, to a worker that has the same resource. */
export function partName(spec: ReadSpec): string {
  if ('collection' in spec) return digest([spec.collection, spec.filter, spec.projection], 32);
  return digest('query' in spec ? spec.query : [fullName(spec), spec.where], 32);
}

/** A part can be open whole, with only its changed rows, and with those beyond its `where` too. */
export function relationName(part: string, since: { ignoresWhere?: boolean | undefined } | undefined): string {
  return since ? `${part} changed${since.ignoresWhere ? ' anywhere' : ''}` : part;
}
