import type { z } from 'zod';
import { substitute } from '../manifests/variables.ts';
import { isRecord } from '../support/collections.ts';
import { formatPath, type Path } from '../support/diagnostic.ts';

/**
 * A copy of the value without its blank fields, and without the keys that the schema does not know or refuses. Of
 * those, `dropped` has the ones that said anything. Whatever else is wrong with the value stays in it.
 */
export function withoutUnknown(schema: z.ZodType, value: unknown): { kept: unknown; dropped: Path[] } {
  const kept = substitute(value, null, []).value;
  const unwanted = (schema.safeParse(kept).error?.issues ?? []).flatMap((issue): Path[] => {
    const path = issue.path.map((step) => (typeof step === 'number' ? step : String(step)));
    if (issue.code === 'unrecognized_keys') return issue.keys.map((key) => [...path, key]);
    return issue.code === 'invalid_type' && issue.expected === 'never' ? [path] : [];
  });
  return { kept, dropped: unwanted.filter((path) => !isEmpty(remove(kept, path))) };
}

export function isEmpty(value: unknown): boolean {
  if (Array.isArray(value) || isRecord(value)) return Object.keys(value).length === 0;
  return value === undefined || value === null || value === '';
}

export function withoutEmpty(record: Readonly<Record<string, unknown>>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(record).filter(([, value]) => !isEmpty(value)));
}

/** Names keys, and never their values: those could be secrets. */
export function listPaths(paths: readonly Path[]): string {
  return paths.map(formatPath).join(', ');
}

function remove(value: unknown, [step = '', ...rest]: Path): unknown {
  if (typeof value !== 'object' || value === null) return undefined;
  const inner: unknown = Reflect.get(value, step);
  if (rest.length) return remove(inner, rest);
  Reflect.deleteProperty(value, step);
  return inner;
}
