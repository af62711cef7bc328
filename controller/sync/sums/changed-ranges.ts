import type { Range } from '../../connectors/sum-cache.ts';
import type { SummedRows } from '../../connectors/summing.ts';
import { chunks } from '../../support/collections.ts';
import { boundsOf, total } from './ranges.ts';

/** Their bounds and sums pass through the hub in each run that finds a change. */
const USUAL_GROUPS = 500;
/** Reading this share of a table's rows takes longer than summing all of them once more. */
const SHARE_WORTH_A_SUM = 0.15;

/** The ranges in which a side's rows no longer have the known sum. It asks for the whole, then groups, then ranges. */
export async function changedRanges(
  known: readonly Range[],
  side: 'source' | 'target',
  rows: Pick<SummedRows<unknown>, 'sums'>,
): Promise<readonly Range[]> {
  async function changedAmong(groups: readonly (readonly Range[])[]): Promise<Set<readonly Range[]>> {
    const sums = await rows.sums(boundsOf(groups.flatMap(([first]) => first ?? [])));
    return new Set(groups.filter((group, index) => sums[index] !== total(group)[side]));
  }

  if (!(await changedAmong([known])).size) return [];
  if (known.length === 1) return known;

  const groups = chunks(known, Math.max(1, Math.floor(known.length / USUAL_GROUPS)));
  const changed = await changedAmong(groups);
  const suspects = [...changed].flat();
  if (groups.length === known.length || suspects.length < SHARE_WORTH_A_SUM * known.length) return suspects;

  const finer = groups.flatMap((group) => (changed.has(group) ? chunks(group, 1) : [group]));
  return [...(await changedAmong(finer))].flat();
}
