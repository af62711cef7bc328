import type { z } from 'zod';

export function nonEmpty<T extends z.ZodType<object>>(schema: T): T {
  return schema.refine((value) => Object.keys(value).length > 0, 'must not be empty');
}
