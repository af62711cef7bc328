import type { RunContext } from '../connectors/connector.ts';
import { RowsChanged } from '../connectors/source.ts';
import type { Cell } from '../rows/convert.ts';
import { compareSides } from './compare.ts';
import { describeSides, type Sides } from './describe.ts';
import { guardAfterWriting, guardBeforeWriting } from './guard.ts';
import { SchemaMap, shownCell } from './map.ts';
import type { RunnablePlan, RunOptions } from './plan.ts';
import { mappedSource, transformedTarget } from './read.ts';
import type { SyncReport } from './report.ts';
import { SyncRun } from './run.ts';

const READ_ATTEMPTS = 3;

/** Runs a Mapping. It never rejects: a failure is in the report, beside the counts of what was done before it. */
export async function runSync(plan: RunnablePlan, options: RunOptions, context: RunContext): Promise<SyncReport> {
  for (let attempt = 1; ; attempt++) {
    const run = new SyncRun(plan, options, context);
    try {
      await perform(run).finally(() => run.close());
      return run.report;
    } catch (error) {
      // Either all reading came before the first write, or the writes were rolled back.
      if (!(error instanceof RowsChanged) || attempt === READ_ATTEMPTS)
        return { ...run.report, failure: run.describeFailure(error) };
    }
  }
}

async function perform(run: SyncRun): Promise<void> {
  const sides = await describeSides(run);
  const map = new SchemaMap(run, sides);
  const { what = 'changes', limit = 0 } = run.options.show ?? {};
  if (what === 'changes') await synchronise(run, sides, map);
  else await preview(run, map, what === 'source' ? sourceCells(run, sides, map) : targetCells(run, sides, map), limit);
}

async function synchronise(run: SyncRun, sides: Sides, map: SchemaMap): Promise<void> {
  const changeset = await compareSides(run, sides, map);
  const { inserts, updates, deletes } = changeset.writes;
  if (run.options.show)
    Object.assign(run.report, { inserted: inserts.length, updated: updates.length, deleted: deletes.length });
  guardBeforeWriting(run, changeset);
  if (!run.options.show) {
    if (changeset.surplus && !sides.source.isSnapshot) await changeset.confirmSurplus();
    await sides.target.write(changeset.writes);
    await run.sessions.flush();
  }
  guardAfterWriting(run, changeset);
  await run.sessions.commit();
}

async function* sourceCells(run: SyncRun, sides: Sides, map: SchemaMap): AsyncGenerator<Cell[][]> {
  for await (const page of mappedSource(run, sides, map)) yield page.flatMap(({ cells }) => (cells ? [cells] : []));
}

async function* targetCells(run: SyncRun, sides: Sides, map: SchemaMap): AsyncGenerator<Cell[][]> {
  for await (const page of transformedTarget(run, sides))
    yield page.filter(({ softDeleted }) => !softDeleted).map(({ row }) => map.ofTarget(row));
}

async function preview(
  run: SyncRun,
  { fields }: SchemaMap,
  pages: AsyncIterable<Cell[][]>,
  limit: number,
): Promise<void> {
  const rows: Cell[][] = [];
  for await (const page of pages) {
    for (const cells of page.slice(0, limit - rows.length))
      rows.push(fields.map((field, index) => shownCell(cells[index], field)));
    if (rows.length >= limit) break;
  }
  run.report.preview = { columns: fields.map(({ target }) => target), rows };
}
