import { createHash } from 'node:crypto';

/** The first `length` hex digits of the SHA-256 of a value's JSON. */
export function digest(value: unknown, length = 12): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, length);
}

const known = new WeakMap<object, string>();

/** The digest of an object that never changes, or of the part of it that `view` gives, which must always be the same part. */
export function digestOnce<T extends object>(value: T, view: (value: T) => unknown = (whole) => whole): string {
  const found = known.get(value) ?? digest(view(value));
  known.set(value, found);
  return found;
}
