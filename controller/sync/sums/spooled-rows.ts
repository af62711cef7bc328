import { setImmediate } from 'node:timers/promises';
import type { Hashed, SummedRows, SumRequest } from '../../connectors/summing.ts';
import type { Row } from '../../rows/value.ts';
import { textHash, type Position } from '../../sql/checksum.ts';
import type { SyncRun } from '../run.ts';
import { parsePosition, type RangeKey } from './range-key.ts';
import { membershipOf, rangeIndex } from './ranges.ts';
import { rowFrom, textsOf, type AnyRow } from './row-text.ts';

const PAGE_ROWS = 500;

/** For a side that cannot sum its rows. They are read once, into a file, and summed here. */
export function spooledRows<R extends AnyRow>(
  run: SyncRun,
  pages: () => AsyncIterable<R[]>,
  { salt, inOrder }: SumRequest,
  key: RangeKey,
  positionOf: (row: Row) => Position,
): SummedRows<R> {
  /** Each line has a position, a hash and the row's two texts, with a tab between. */
  const lines = run.spool();
  let loading: Promise<void> | undefined;

  async function load(): Promise<void> {
    for await (const page of pages()) {
      run.progress('looking for changed rows');
      for (const read of page) {
        const { contents, rest } = textsOf(read);
        const hash = textHash(salt, inOrder ? `${lines.length} ${contents}` : contents);
        lines.push([positionOf(read.row), hash, contents, rest].join('\t'));
      }
    }
  }

  return {
    async sums(bounds) {
      await (loading ??= load());
      const sums = Array.from({ length: bounds.length + 1 }, () => 0n);
      for (const line of lines) {
        const [position = '', hash = ''] = line.split('\t', 2);
        const index = rangeIndex(bounds, parsePosition(position, key));
        sums[index] = (sums[index] ?? 0n) + BigInt(hash);
      }
      return sums;
    },

    async *pages(part) {
      await (loading ??= load());
      const isWanted = part && membershipOf(part, key.lowest);
      let page: Hashed<R>[] = [];
      for (const line of lines) {
        const [position = '', hash = '', contents = '', rest] = line.split('\t');
        if (isWanted && !isWanted(parsePosition(position, key))) continue;
        if (page.push({ read: rowFrom(contents, rest) as R, hash: BigInt(hash) }) < PAGE_ROWS) continue;
        yield page;
        page = [];
        await setImmediate();
      }
      yield page;
    },
  };
}
