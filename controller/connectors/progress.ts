import { z } from 'zod';

/** How many rows a run has got through, in what it is doing now. */
export const amount = z.object({
  phase: z.enum(['reading', 'comparing', 'writing']),
  /** In a Replication. */
  table: z.string().optional(),
  done: z.number(),
  total: z.number().optional(),
  /** Whether the total may be more or less than there are. */
  isEstimate: z.boolean().optional(),
});
export type Amount = z.infer<typeof amount>;
