import type { Column } from '../columns.ts';

/** A `bpchar` with no length stores the spaces at the end of a value, though it ignores them in comparisons and casts. */
export function keepsEndSpaces({ native, size }: Column): boolean {
  return native === 'character' && size === undefined;
}
