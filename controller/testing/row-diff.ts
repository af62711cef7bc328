import { comparable, type Cell, type FieldType } from '../rows/convert.ts';
import { BadValue } from '../rows/value.ts';
import { groupBy } from '../support/collections.ts';

/** Matching looks at every missing row beside every unexpected one. */
const MOST_PAIRED = 200;

export type Cells = readonly Cell[];

export interface RowDiff {
  columns: { name: string; type: FieldType }[];
  matched: number;
  /** An expected row and the actual one that is most like it. */
  changed: { expected: Cells; actual: Cells; columns: string[] }[];
  missing: Cells[];
  unexpected: Cells[];
}

/** The order of rows is no difference. How often a row occurs is one. */
export function diffRows(columns: RowDiff['columns'], expected: readonly Cells[], actual: readonly Cells[]): RowDiff {
  const measured = (cells: Cells): { cells: Cells; meaning: Cells } => ({
    cells,
    meaning: columns.map(({ type }, index) => meaningOf(cells[index] ?? null, type)),
  });
  const pool = groupBy(actual.map(measured), ({ meaning }) => JSON.stringify(meaning));
  const missing = new Set(expected.map(measured).filter(({ meaning }) => !pool.get(JSON.stringify(meaning))?.pop()));
  const unexpected = new Set([...pool.values()].flat());
  const matched = expected.length - missing.size;

  const others = [...unexpected].slice(0, MOST_PAIRED);
  const candidates = [...missing].slice(0, MOST_PAIRED).flatMap((wanted) =>
    others.map((found) => {
      const apart = columns.filter((_, index) => wanted.meaning[index] !== found.meaning[index]);
      return { wanted, found, apart: apart.map(({ name }) => name) };
    }),
  );
  const changed = candidates
    .filter(({ apart }) => apart.length * 2 <= columns.length)
    .sort((a, b) => a.apart.length - b.apart.length)
    .flatMap(({ wanted, found, apart }) =>
      missing.has(wanted) && unexpected.delete(found) && missing.delete(wanted)
        ? [{ expected: wanted.cells, actual: found.cells, columns: apart }]
        : [],
    );
  const cellsOf = (rows: Iterable<{ cells: Cells }>): Cells[] => Array.from(rows, ({ cells }) => cells);
  return { columns, matched, changed, missing: cellsOf(missing), unexpected: cellsOf(unexpected) };
}

export function differingRows({ changed, missing, unexpected }: RowDiff): number {
  return changed.length + missing.length + unexpected.length;
}

/** SQLite holds anything in any column, and what does not fit the type is compared as it stands. */
function meaningOf(cell: Cell, type: FieldType): Cell {
  try {
    return comparable(cell, type);
  } catch (error) {
    if (error instanceof BadValue) return cell;
    throw error;
  }
}
