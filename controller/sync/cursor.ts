import { z } from 'zod';
import { order, type FieldType } from '../rows/convert.ts';
import { toDatetime } from '../rows/dates.ts';
import type { Condition } from '../sql/where.ts';

/** What an incremental run leaves for the next. Times are the worker's, in epoch milliseconds. */
export const cursorState = z.object({
  version: z.literal(1),
  /** Of all that decides what a row becomes. Under another, the rest means nothing. */
  plan: z.string(),
  fullAt: z.number(),
  /** When runs began, oldest first, each with the newest value that it saw. Only the first is older than the overlap. */
  marks: z.array(z.object({ at: z.number(), newest: z.string().nullable() })),
});
export type CursorState = z.infer<typeof cursorState>;
type Mark = CursorState['marks'][number];

const MOST_MARKS = 20;

/**
 * Pure. The condition for the rows that may have changed. Undefined where any may have.
 *
 * A transaction can commit up to `overlapMs` after it has written a cursor. So the rows up to a value are settled once a
 * run has seen that value, and another has begun that much later. A time also tells by itself how far back to look.
 */
export function changedSince(
  { marks }: CursorState,
  column: string,
  type: FieldType,
  overlapMs: number,
): Condition | undefined {
  const [first] = marks;
  const last = marks.at(-1);
  const settled = first && last && last.at - first.at >= overlapMs ? first.newest : null;
  if (type === 'date') {
    // More rows come with today's date all day, and until that is settled, with yesterday's.
    const day = settled ?? (first?.newest && earlier(`${first.newest} 00:00:00`, overlapMs)?.slice(0, 10));
    return day ? { column, op: '>=', value: day } : undefined;
  }
  const recent = type === 'datetime' && last?.newest ? earlier(last.newest, overlapMs) : undefined;
  if (settled !== null && !(recent !== undefined && order(recent, settled, type) > 0))
    return { column, op: '>', value: settled };
  return recent === undefined ? undefined : { column, op: '>=', value: recent };
}

/** Pure. With this run's mark, and without those that a later one has made needless. */
export function withMark(marks: readonly Mark[], mark: Mark, overlapMs: number): Mark[] {
  const settled = marks.findLastIndex(({ at }) => mark.at - at >= overlapMs);
  const kept = marks.slice(Math.max(settled, 0));
  // Of runs that come close together, the latest stands for all.
  const [beforeLast, last] = kept.slice(-2);
  const isCrowded = beforeLast && last && last.at - beforeLast.at < overlapMs / MOST_MARKS;
  return [...(isCrowded ? kept.slice(0, -1) : kept), mark];
}

function earlier(moment: string, ms: number): string | undefined {
  const time = Date.parse(`${moment.slice(0, 19).replace(' ', 'T')}Z`);
  if (Number.isNaN(time)) return undefined;
  return toDatetime(new Date(time - ms).toISOString()).slice(0, 19);
}
