import type { Cell } from '../rows/convert.ts';
import type { Sides } from './describe.ts';
import { SchemaMap, shownCell } from './map.ts';
import { mappedSource, transformedTarget } from './read.ts';
import type { SyncRun } from './run.ts';

/** Puts the first rows of one side in the report, as the fields convert them. */
export async function preview(run: SyncRun, sides: Sides, side: 'source' | 'target', limit: number): Promise<void> {
  const map = new SchemaMap(run, sides);
  const { fields } = map;
  const rows: Cell[][] = [];
  for await (const page of side === 'source' ? sourceCells(run, sides, map) : targetCells(run, sides, map)) {
    for (const cells of page.slice(0, limit - rows.length))
      rows.push(fields.map((field, index) => shownCell(cells[index], field)));
    if (rows.length >= limit) break;
  }
  run.report.preview = { columns: fields.map(({ target }) => target), rows };
}

async function* sourceCells(run: SyncRun, sides: Sides, map: SchemaMap): AsyncGenerator<Cell[][]> {
  for await (const page of mappedSource(run, sides, map)) yield page.flatMap(({ cells }) => (cells ? [cells] : []));
}

async function* targetCells(run: SyncRun, sides: Sides, map: SchemaMap): AsyncGenerator<Cell[][]> {
  for await (const page of transformedTarget(run, sides))
    yield page.filter(({ softDeleted }) => !softDeleted).map(({ row }) => map.ofTarget(row));
}
