import type { RunOptions, SyncPlan } from '../graphs/sync-plan.ts';
import { describeProblem, type SyncReport } from '../graphs/sync-report.ts';
import type { Cell } from '../rows/convert.ts';
import { count } from '../support/collections.ts';
import { saveMemoryOn } from '../support/footprint.ts';
import { messageOf } from '../support/redact.ts';
import { SchemaMap, shownCell } from './cells.ts';
import { findDifference, type Difference } from './difference.ts';
import { mappedSource, transformedTarget } from './loading.ts';
import { openSides, type Sides } from './opening.ts';
import { Run, type Surroundings } from './run.ts';

/** Runs a Mapping. It never rejects: a failure is in the report, beside the counts of what was done before it. */
export async function runSync(plan: SyncPlan, options: RunOptions, surroundings: Surroundings): Promise<SyncReport> {
  saveMemoryOn('oldGarbage');
  const run = new Run(plan, options, surroundings);
  try {
    const sides = await openSides(run);
    const map = new SchemaMap(run, sides);
    const { what = 'changes', limit = 0 } = options.show ?? {};
    if (what === 'changes') await synchronise(run, sides, map);
    else
      await preview(run, map, what === 'source' ? sourceCells(run, sides, map) : targetCells(run, sides, map), limit);
  } catch (error) {
    run.report.failure = messageOf(error);
  }
  await run.close();
  return run.report;
}

async function synchronise(run: Run, sides: Sides, map: SchemaMap): Promise<void> {
  const { report, spec } = run;
  const difference = await findDifference(run, sides, map);
  const { inserts, updates, deletes } = difference.writes;
  const unconverted = report.rejected;
  const isHeld = (): string | undefined => whyHeld(run, difference, report.rejected > unconverted);
  if (run.options.show)
    Object.assign(report, { inserted: inserts.length, updated: updates.length, deleted: deletes.length });

  const first = report.problems.find(({ kind }) => kind === 'rejected');
  if (first && !spec.continueOnError)
    throw new Error(
      `${count(unconverted, 'row')} could not be converted, so nothing was written. ${describeProblem(first)}`,
    );
  if (!run.options.show) await sides.target.write(difference.writes, () => !isHeld());
  const held = isHeld();
  if (held) throw new Error(`${count(deletes.length, 'delete')} held: ${held}`);
}

function whyHeld({ spec, options }: Run, difference: Difference, refused: boolean): string | undefined {
  const { surplus, sourceRows, targetRows, unknownKeys } = difference;
  const share = (100 * surplus) / targetRows;
  const approve = 'If that is right, run it once with --approve-deletes';
  if (!surplus) return undefined;
  if (refused) return 'the target refused some rows';
  if (unknownKeys) return 'a rejected row has no usable key, and could be one of them';
  if (options.approveDeletes) return undefined;
  if (!sourceRows) return `the source is empty. ${approve}`;
  if (share <= spec.maxDeletePercent) return undefined;
  return `that is ${Math.ceil(share)}% of the target, and maxDeletePercent is ${spec.maxDeletePercent}. ${approve}`;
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
