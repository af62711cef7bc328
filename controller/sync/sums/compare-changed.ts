import type { Range, SumCache } from '../../connectors/sum-cache.ts';
import { allEnded } from '../../support/all-ended.ts';
import type { Changeset } from '../compare.ts';
import { describeSides, type Sides } from '../describe.ts';
import { SchemaMap } from '../map.ts';
import type { SyncRun } from '../run.ts';
import { changedRanges } from './changed-ranges.ts';
import { ascending, compacted, emptyRange, joined, membershipOf, spansOver, total } from './ranges.ts';
import { summedSides, type SummedSides } from './summed-sides.ts';
import type { Tally } from './tally.ts';

/** They are listed in a statement. */
const MOST_POSITIONS = 5000;
/** What a run may read again after its writes: so many rows, and so many more for each write. */
const SECOND_LOOK = { rows: 500, perWrite: 4 };

/** Undefined where all rows are to be compared, and nothing remembered. A dry run or a verification trusts no sum. */
export function sumCacheFor({ context, options, spec }: SyncRun, { source, target }: Sides): SumCache | undefined {
  const hasCursor = spec.incremental !== undefined && target.incremental !== undefined;
  return options.show || hasCursor || !(source.summable ?? target.summable) ? undefined : context.sums;
}

/**
 * Compares only the ranges of keys in which either side differs from rows that an earlier comparison found nothing to do
 * for. What is remembered comes from the rows that were compared, and never from a later look at the table. So it is
 * true however that run ended, and whatever was changed meanwhile.
 */
export async function compareChanged(run: SyncRun, sides: Sides, map: SchemaMap, cache: SumCache): Promise<Changeset> {
  const summed = summedSides(run, sides, map, cache.salt);
  const { plan, key } = summed;
  const name = JSON.stringify([run.name, run.table]);
  // A row that was inserted twice can look like any other that the source no longer has.
  const remembered = run.options.full || run.context.unconfirmedInserts?.size ? undefined : cache.get(name, plan);
  const known =
    remembered && 'ranges' in remembered ? remembered.ranges : [{ ...emptyRange(key.lowest), unsettled: 1 }];

  run.progress('looking for changed rows');
  const spans = spansOver(known, await dueRanges(known, summed, map));
  const isRead = membershipOf(spans, key.lowest);
  const { changeset, tally } = await summed.compare(run, spans);

  const skipped = new Map(known.filter(({ from }) => !isRead(from)).map((range) => [range.from, range]));
  const starts = ascending([...known.map(({ from }) => from), ...tally.cuts().filter(isRead)]);
  const ranges = tally.ranges(starts).map((range) => skipped.get(range.from) ?? range);
  const save = (found: readonly Range[]): void => cache.set(name, { plan, ranges: compacted(found) });
  save(ranges);

  const { inserts, updates, deletes } = changeset.writes;
  const writes = inserts.length + updates.length + deletes.length;
  const mostRows = SECOND_LOOK.rows + SECOND_LOOK.perWrite * writes;

  /** Where that is cheap, spares the next run from reading what this one wrote. */
  async function lookAgain(aside: SyncRun): Promise<void> {
    const settled = sides.added.length ? undefined : await withWrittenRows(aside, summed, tally, ranges, mostRows);
    if (settled) save(settled);
    else if (total(ranges.filter(({ unsettled }) => unsettled)).read <= mostRows) {
      const now = await describeSides(aside);
      await compareChanged(aside, now, new SchemaMap(aside, now), cache);
    }
  }

  return {
    ...withSkipped(run, changeset, total([...skipped.values()])),
    // The rows are written and checked. If this fails, the next run reads their ranges.
    afterWriting: writes && sides.target.summable ? () => lookAgain(run.aside()).catch(() => undefined) : undefined,
  };
}

/** For each range, whether it must be compared. */
async function dueRanges(known: readonly Range[], summed: SummedSides, { foldsKeys }: SchemaMap): Promise<boolean[]> {
  if (known.every(({ unsettled }) => unsettled > 0)) return known.map(() => true);

  const sides = ['source', 'target'] as const;
  const changed = new Set((await allEnded(sides.map((side) => changedRanges(known, side, summed[side])))).flat());
  const due = known.map((range) => range.unsettled > 0 || changed.has(range));

  // A new key takes over a target's spare row whose key differs only in case, and that can be in any range.
  const mayTakeOver = foldsKeys && summed.key.order === 'text' && due.includes(true);
  return known.map(({ stored, mapped }, index) => due[index] === true || (mayTakeOver && stored > mapped));
}

/** The ranges, with what a second comparison finds at their unsettled positions. Undefined if those have too many rows. */
async function withWrittenRows(
  aside: SyncRun,
  summed: SummedSides,
  first: Tally,
  ranges: readonly Range[],
  mostRows: number,
): Promise<Range[] | undefined> {
  const { lowest } = summed.key;
  const positions = first.unsettledPositions(MOST_POSITIONS);
  if (!positions) return undefined;
  const part = { positions, withNull: positions[0] === lowest };
  const isListed = membershipOf(part, lowest);
  const starts = ranges.map(({ from }) => from);
  const others = first.ranges(starts, (position) => !isListed(position));
  const listedRows = ranges.reduce(
    (rows, { unsettled, read }, n) => rows + (unsettled && read - (others[n]?.read ?? 0)),
    0,
  );
  if (listedRows > mostRows) return undefined;

  const again = (await summed.compare(aside, part)).tally.ranges(starts, isListed);
  return ranges.map((range, n) => (range.unsettled && others[n] && again[n] ? joined(others[n], again[n]) : range));
}

/** Counts the rows that were not read as a full comparison would have, for the report and the guards. */
function withSkipped({ report }: SyncRun, changeset: Changeset, skipped: Range): Changeset {
  report.read += skipped.read;
  report.unchanged += skipped.mapped;
  report.filtered += skipped.filtered;
  if (skipped.unmatched) report.unmatched = (report.unmatched ?? 0) + skipped.unmatched;
  // Only a mirror goes by the target's count, and there a settled range has no row but those of the source.
  const { sourceRows, targetRows } = changeset;
  return { ...changeset, sourceRows: sourceRows + skipped.mapped, targetRows: targetRows + skipped.mapped };
}
