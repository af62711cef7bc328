import type { Range } from '../../connectors/sum-cache.ts';
import type { Part, Spans } from '../../connectors/summing.ts';
import type { Position } from '../../sql/checksum.ts';

/** Of both sides together. A changed row has its whole range read. */
const USUAL_ROWS = 32;
/** The worker remembers them all. */
const USUAL_COUNT = 4000;
const MOST_RANGES = 8000;
/** They are part of the statement for each page. */
const MOST_EDGES = 2000;

export function emptyRange(from: Position): Range {
  return { from, source: 0n, target: 0n, read: 0, stored: 0, mapped: 0, filtered: 0, unmatched: 0, unsettled: 0 };
}

export function joined(a: Range, b: Range): Range {
  return {
    from: a.from,
    source: a.source + b.source,
    target: a.target + b.target,
    read: a.read + b.read,
    stored: a.stored + b.stored,
    mapped: a.mapped + b.mapped,
    filtered: a.filtered + b.filtered,
    unmatched: a.unmatched + b.unmatched,
    unsettled: a.unsettled + b.unsettled,
  };
}

export function total(ranges: readonly Range[]): Range {
  return ranges.reduce(joined, emptyRange(''));
}

export function ascending(positions: Iterable<Position>): Position[] {
  return [...new Set(positions)].sort((a, b) => (a < b ? -1 : 1));
}

/** Where each range but the first begins. */
export function boundsOf(ranges: readonly Range[]): Position[] {
  return ranges.slice(1).map(({ from }) => from);
}

/** How many of the ascending bounds are at or below the position. */
export function rangeIndex(bounds: readonly Position[], position: Position): number {
  let low = 0;
  let high = bounds.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((bounds[middle] ?? position) <= position) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function membershipOf(part: Part, lowest: Position): (position: Position) => boolean {
  if ('edges' in part) return (position) => (rangeIndex(part.edges, position) % 2 === 0) === part.beginsInside;
  const listed = new Set(part.positions);
  return (position) => listed.has(position) || (part.withNull && position === lowest);
}

/** Spans that cover the wanted ranges. Where those are scattered, the shortest gaps between them are covered too. */
export function spansOver(ranges: readonly Range[], wanted: readonly boolean[]): Spans {
  const turns = wanted.flatMap((isWanted, index) => (index > 0 && isWanted !== wanted[index - 1] ? [index] : []));
  const gaps = turns.flatMap((from, n) => {
    const to = turns[n + 1];
    return to === undefined || wanted[from] ? [] : [{ from, to }];
  });
  const closed = gaps
    .sort((a, b) => a.to - a.from - (b.to - b.from))
    .slice(0, Math.max(0, Math.ceil((turns.length - MOST_EDGES) / 2)));
  const dropped = new Set(closed.flatMap(({ from, to }) => [from, to]));
  return {
    edges: turns.flatMap((index) => (dropped.has(index) ? [] : (ranges[index]?.from ?? []))),
    beginsInside: wanted[0] === true,
  };
}

/** Joins small neighbours. An unsettled range is read in every run, and so is kept apart while there are few. */
export function compacted(ranges: readonly Range[]): Range[] {
  const rowsIn = ({ read, stored }: Range): number => read + stored;
  const mostRows = Math.max(USUAL_ROWS, rowsIn(total(ranges)) / USUAL_COUNT);

  function joinWhere(fit: (a: Range, b: Range) => boolean): Range[] {
    const result: Range[] = [];
    for (const range of ranges) {
      const last = result.at(-1);
      if (last && rowsIn(last) + rowsIn(range) <= mostRows && fit(last, range))
        result[result.length - 1] = joined(last, range);
      else result.push(range);
    }
    return result;
  }

  const apart = joinWhere((a, b) => a.unsettled > 0 === b.unsettled > 0);
  return apart.length <= MOST_RANGES ? apart : joinWhere(() => true);
}
