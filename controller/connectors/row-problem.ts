import { z } from 'zod';

export const rowProblem = z.object({
  kind: z.enum(['rejected', 'duplicate']),
  /** Such as `ISBN="123"`. */
  key: z.string().optional(),
  /** Such as `books.csv line 4`. */
  place: z.string().optional(),
  column: z.string().optional(),
  cause: z.string(),
});

export type RowProblem = z.infer<typeof rowProblem>;

export function describeProblem({ key, place, column, cause }: RowProblem): string {
  return `${[place, key && `key ${key}`, column && `column ${column}`].filter(Boolean).join(', ') || 'a row'}: ${cause}`;
}
