import { describe, expect, it } from 'vitest';
import type { FieldType } from '../../controller/rows/convert.ts';
import { changedSince, withMark, type CursorState } from '../../controller/sync/cursor.ts';

const MINUTE = 60_000;
const OVERLAP = 5 * MINUTE;

/** The marks of runs at these minutes, each with the newest value that it saw. */
const marksOf = (runs: [number, string | null][]) =>
  runs.reduce<CursorState['marks']>((marks, [at, newest]) => withMark(marks, { at: at * MINUTE, newest }, OVERLAP), []);

function conditionAfter(type: FieldType, ...runs: [number, string | null][]) {
  const condition = changedSince({ version: 1, plan: '', fullAt: 0, marks: marksOf(runs) }, 'c', type, OVERLAP);
  return condition ? `${condition.op} ${condition.value as string}` : 'all';
}

describe('a cursor', () => {
  it('that is a time looks back by the overlap until its rows are settled', () => {
    const newest = '2020-01-01 00:02:00.5';
    expect(conditionAfter('datetime', [0, newest], [4, newest])).toBe('>= 2019-12-31 23:57:00');
    expect(conditionAfter('datetime', [0, newest], [5, newest])).toBe(`> ${newest}`);
    expect(conditionAfter('datetime', [0, newest], [60, '2020-01-01 01:00:00'])).toBe('>= 2020-01-01 00:55:00');
  });

  it('that is a number goes on from what was seen an overlap before the last run', () => {
    expect(conditionAfter('integer', [0, '10'], [4, '20'])).toBe('all');
    expect(conditionAfter('integer', [0, '10'], [4, '20'], [8, '30'])).toBe('> 10');
    expect(conditionAfter('integer', [0, '10'], [4, '20'], [8, '30'], [9, '40'])).toBe('> 20');
  });

  it('that is a date reads its day again, and the day before while that may still get a late commit', () => {
    expect(conditionAfter('date', [0, '2020-03-01'])).toBe('>= 2020-02-29');
    expect(conditionAfter('date', [0, '2020-03-01'], [5, '2020-03-01'])).toBe('>= 2020-03-01');
  });

  it.each(['datetime', 'date', 'integer'] as const)('that has seen no %s reads all rows', (type) => {
    expect(conditionAfter(type, [0, null], [9, null])).toBe('all');
  });

  it('keeps few marks of frequent runs, and the first is an overlap old', () => {
    const marks = marksOf(Array.from({ length: 3600 }, (_, second) => [second / 60, String(second)]));
    expect(marks.length).toBeLessThan(25);
    expect(Number(marks.at(-1)?.at) - Number(marks[0]?.at)).toBeGreaterThanOrEqual(OVERLAP);
  });
});
