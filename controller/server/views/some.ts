import type { Some } from '../../page/api.ts';

/** Only the items that are shown are converted. */
export function some<From, To>(all: readonly From[], most: number, convert: (item: From) => To): Some<To> {
  return { items: all.slice(0, most).map(convert), total: all.length };
}
