import { createHash } from 'node:crypto';

/** The first `length` hex digits of the SHA-256 of a value's JSON. */
export function digest(value: unknown, length = 12): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, length);
}
