import { LineSpool } from '../../rows/line-spool.ts';
import { cellsOfLine, type Batches } from '../../rows/lines.ts';
import { merge } from '../../rows/merge.ts';
import type { ConnectorRun } from '../connector.ts';
import { describeProblem } from '../row-problem.ts';
import type { Layout } from './layout.ts';

const MOST_KEPT_STRAYS = 10_000;

/** What a table held and what was done to it, from which follows what it must hold now. Lines are as the layout has them. */
export class ReadBack {
  readonly before: LineSpool;
  readonly added: LineSpool;
  readonly removed: LineSpool;

  constructor(run: ConnectorRun) {
    this.before = new LineSpool(run.spool());
    this.added = new LineSpool(run.spool());
    this.removed = new LineSpool(run.spool());
  }

  /** Throws unless the rows are just those that were there, with the writes. `checked` are the positions that count. */
  async require(table: string, layout: Layout, checked: readonly number[], now: Batches): Promise<void> {
    const comparer = layout.comparer(checked);
    const strays = { left: [] as string[], right: [] as string[] };
    await merge(joined(this.before, this.added), joined(now, this.removed), {
      keyOf: (line) => JSON.stringify(comparer(line)),
      onPair: () => undefined,
      onStray(side, line) {
        if (strays[side].length < MOST_KEPT_STRAYS) strays[side].push(line);
      },
      patience: Infinity,
    });

    const keyOf = (line: string): string => layout.describeKey(cellsOfLine(line));
    const [expected] = strays.left;
    const found =
      expected === undefined ? strays.right[0] : strays.right.find((line) => keyOf(line) === keyOf(expected));
    const row = expected ?? found;
    if (row === undefined) return;
    const advice = 'A trigger, a rule, the action of a foreign key or the type of the column does that';
    if (expected === undefined || found === undefined) {
      const cause = `${table} ${found ? 'has this row, and should not' : 'should have this row, and does not'}. ${advice}`;
      throw new Error(describeProblem({ kind: 'rejected', key: keyOf(row), cause }));
    }
    const stored = comparer(found);
    const position = checked[comparer(expected).findIndex((cell, index) => cell !== stored[index])] ?? 0;
    const shown = (line: string): string => layout.show(cellsOfLine(line), position);
    const cause = `${table} stored ${shown(found)} in place of ${shown(expected)}. ${advice}. To allow it, give the column a field with ignore: true`;
    throw new Error(
      describeProblem({ kind: 'rejected', key: keyOf(row), column: layout.values[position]?.column.name, cause }),
    );
  }
}

async function* joined(first: Batches, second: Batches): AsyncGenerator<string[]> {
  yield* first;
  yield* second;
}
