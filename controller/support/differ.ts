import { isRecord } from './collections.ts';

/** The order of keys is no difference, and neither is a key whose value is undefined. */
export function differ(a: unknown, b: unknown): boolean {
  if (a === b) return false;
  if (Array.isArray(a) && Array.isArray(b)) return a.length !== b.length || a.some((item, n) => differ(item, b[n]));
  if (!isRecord(a) || !isRecord(b)) return true;
  for (const key in a) if (differ(a[key], b[key])) return true;
  for (const key in b) if (!(key in a) && b[key] !== undefined) return true;
  return false;
}
