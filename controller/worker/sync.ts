import type { RunOptions, SyncPlan } from '../graphs/sync-plan.ts';
import type { SyncReport } from '../graphs/sync-report.ts';
import { RowsChanged } from '../mesh/pages.ts';
import type { Cell } from '../rows/convert.ts';
import { SchemaMap, shownCell } from './cells.ts';
import { findDifference } from './difference.ts';
import { guardAfterWriting, guardBeforeWriting } from './guards.ts';
import { mappedSource, transformedTarget } from './loading.ts';
import { openSides, type Sides } from './opening.ts';
import { Run, type Surroundings } from './run.ts';

const READ_ATTEMPTS = 3;

/** Runs a Mapping. It never rejects: a failure is in the report, beside the counts of what was done before it. */
export async function runSync(plan: SyncPlan, options: RunOptions, surroundings: Surroundings): Promise<SyncReport> {
  for (let attempt = 1; ; attempt++) {
    const run = new Run(plan, options, surroundings);
    try {
      await perform(run);
      return run.report;
    } catch (error) {
      // All reading comes before the first write.
      if (!(error instanceof RowsChanged) || attempt === READ_ATTEMPTS)
        return { ...run.report, failure: run.describeFailure(error) };
    } finally {
      await run.close();
    }
  }
}

async function perform(run: Run): Promise<void> {
  const sides = await openSides(run);
  const map = new SchemaMap(run, sides);
  const { what = 'changes', limit = 0 } = run.options.show ?? {};
  if (what === 'changes') await synchronise(run, sides, map);
  else await preview(run, map, what === 'source' ? sourceCells(run, sides, map) : targetCells(run, sides, map), limit);
}

async function synchronise(run: Run, sides: Sides, map: SchemaMap): Promise<void> {
  const difference = await findDifference(run, sides, map);
  const { inserts, updates, deletes } = difference.writes;
  if (run.options.show)
    Object.assign(run.report, { inserted: inserts.length, updated: updates.length, deleted: deletes.length });
  guardBeforeWriting(run, difference);
  if (!run.options.show) {
    if (difference.surplus) await difference.confirmSurplus();
    await sides.target.write(difference.writes);
  }
  guardAfterWriting(run, difference);
}

async function* sourceCells(run: Run, sides: Sides, map: SchemaMap): AsyncGenerator<Cell[][]> {
  for await (const page of mappedSource(run, sides, map)) yield page.flatMap(({ cells }) => (cells ? [cells] : []));
}

async function* targetCells(run: Run, sides: Sides, map: SchemaMap): AsyncGenerator<Cell[][]> {
  for await (const page of transformedTarget(run, sides))
    yield page.filter(({ buried }) => !buried).map(({ row }) => map.ofTarget(row));
}

async function preview(run: Run, { fields }: SchemaMap, pages: AsyncIterable<Cell[][]>, limit: number): Promise<void> {
  const rows: Cell[][] = [];
  for await (const page of pages) {
    for (const cells of page.slice(0, limit - rows.length))
      rows.push(fields.map((field, index) => shownCell(cells[index], field)));
    if (rows.length >= limit) break;
  }
  run.report.preview = { columns: fields.map(({ target }) => target), rows };
}
