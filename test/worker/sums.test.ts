import fc from 'fast-check';
import { expect, it } from 'vitest';
import { bsonValue, MISSING } from '../../controller/rows/bson/cells.ts';
import { Decimal, type Value } from '../../controller/rows/value.ts';
import type { Position } from '../../controller/sql/checksum.ts';
import { groupBy } from '../../controller/support/collections.ts';
import { changedRanges } from '../../controller/sync/sums/changed-ranges.ts';
import {
  compacted,
  emptyRange,
  membershipOf,
  rangeIndex,
  spansOver,
  total,
} from '../../controller/sync/sums/ranges.ts';
import { rowFrom, textsOf } from '../../controller/sync/sums/row-text.ts';

it('gives a spooled row back as it was, and tells apart values that read alike', () => {
  const values: Value[] = [
    ...[null, MISSING, '', '1', 1, 1n, new Decimal('1'), new Decimal('1.0'), true, '\t\n\uD800'],
    ...[[1n], { decimal: '1' }, bsonValue('{"$numberLong":"1"}'), bsonValue('{"$date":{"$numberLong":"1"}}')],
  ];
  const rows = values.map((value) => ({ row: new Map([['v', value]]), id: '7', faults: new Map([['w', 'why']]) }));
  const texts = rows.map(textsOf);
  expect(texts.map(({ contents, rest }) => rowFrom(contents, rest))).toEqual(rows);
  expect(new Set(texts.map(({ contents }) => contents)).size).toBe(values.length);
});

const scattered = fc.array(fc.boolean(), { minLength: 1, maxLength: 24_000, size: 'max' });
const rangesOf = (unsettled: boolean[]) =>
  unsettled.map((is, n) => ({ ...emptyRange(BigInt(n)), source: BigInt(n), read: 32, unsettled: Number(is) }));

it('covers every range that is due with few spans', () => {
  const property = fc.property(scattered, (due) => {
    const spans = spansOver(rangesOf(due), due);
    const isRead = membershipOf(spans, 0n);
    expect(spans.edges.length).toBeLessThanOrEqual(2000);
    expect(due.filter((is, n) => is && !isRead(BigInt(n)))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 10, endOnFailure: true });
});

it('joins ranges to a bounded number, and loses none of their figures', () => {
  const property = fc.property(scattered, (unsettled) => {
    const ranges = rangesOf(unsettled);
    expect(compacted(ranges).length).toBeLessThanOrEqual(8000);
    expect(total(compacted(ranges))).toEqual(total(ranges));
  });
  fc.assert(property, { seed: 1, numRuns: 10, endOnFailure: true });
});

it.each([
  { ranges: 1, changed: [0], found: [0], questions: 1 },
  { ranges: 4000, changed: [], found: [], questions: 1 },
  { ranges: 600, changed: [0, 7, 599], found: [0, 7, 599], questions: 2 },
  { ranges: 2000, changed: [5], found: [4, 5, 6, 7], questions: 2 },
  { ranges: 4000, changed: everyNth(10, 4000), found: everyNth(10, 4000), questions: 3 },
])('finds the changed ones of $ranges ranges in $questions questions', async ({ ranges, changed, ...expected }) => {
  const known = rangesOf(Array<boolean>(ranges).fill(false));
  let questions = 0;
  function sums(bounds: readonly Position[]) {
    questions++;
    const now = known.map((range, n) => ({ ...range, source: range.source + BigInt(changed.includes(n)) }));
    const groups = groupBy(now, ({ from }) => rangeIndex(bounds, from));
    return Promise.resolve(Array.from(groups.values(), (group) => total(group).source));
  }
  const found = await changedRanges(known, 'source', { sums });
  expect({ found: found.map(({ from }) => Number(from)), questions }).toEqual(expected);
});

function everyNth(step: number, end: number) {
  return Array.from({ length: end / step }, (_, n) => n * step);
}
