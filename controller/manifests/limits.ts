import { isRecord } from '../support/collections.ts';

export const MAX_DEPTH = 64;
export const MAX_ALIASES = 1000;
/** Of one document with its aliases and variables written out, in characters. Each value counts for 16 besides. */
const MAX_EXPANDED_SIZE = 16 * 2 ** 20;

export const TOO_DEEP = `is nested more than ${MAX_DEPTH} levels deep`;

/** Which limit a document's value is past, if any. Stops as soon as it knows, so a circular value is safe. */
export function exceededLimit(value: unknown): string | undefined {
  let size = 0;
  const check = (inner: unknown, depth: number): string | undefined => {
    size += 16 + (typeof inner === 'string' ? inner.length : 0);
    if (depth > MAX_DEPTH) return TOO_DEEP;
    if (size > MAX_EXPANDED_SIZE) return 'is larger than 16 MiB once its aliases and variables are written out';
    for (const item of Array.isArray(inner) || isRecord(inner) ? Object.values(inner) : []) {
      const exceeded = check(item, depth + 1);
      if (exceeded) return exceeded;
    }
    return undefined;
  };
  return check(value, 0);
}
