import { z } from 'zod';

export const Row = z.record(z.string(), z.unknown());
export type Row = z.infer<typeof Row>;

/** The mesh checks little: a setting that is missing or of the wrong type counts as blank. */
export const Text = z.string().catch('');
export const positive = (fallback: number): z.ZodType<number> => z.coerce.number().positive().catch(fallback);

/** Takes the value itself or its JSON text, as the mesh does between nodes. */
export const orJson = <T>(schema: z.ZodType<T>): z.ZodType<T> =>
  z.preprocess((value) => (typeof value === 'string' ? parseJson(value) : value), schema);

/** Undefined when the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const isRow = (value: unknown): value is Row => typeof value === 'object' && value !== null;
export const isNil = (value: unknown): value is null | undefined => value === null || value === undefined;
export const textOf = (value: unknown): string => String(value);

export const mapValues = <A, B>(record: Record<string, A>, change: (value: A, key: string) => B): Record<string, B> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));

export function groupBy<T>(items: T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

export function messageOf(error: unknown): string {
  if (error instanceof z.ZodError) return z.prettifyError(error);
  return error instanceof Error ? error.message : String(error);
}

export const needsRealMesh = (what: string): Error => new Error(`${what} needs a real mesh.`);
