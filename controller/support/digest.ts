import { hash } from 'node:crypto';

/** The first `length` hex digits of the SHA-256 of a value's JSON. */
export function digest(value: unknown, length = 12): string {
  return hash('sha256', JSON.stringify(value)).slice(0, length);
}
