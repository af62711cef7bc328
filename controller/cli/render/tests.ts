import { differingRows, type Cells } from '../../testing/row-diff.ts';
import { formatPosition } from '../../manifests/located-diagnostic.ts';
import { isTextual, type Cell, type FieldType } from '../../rows/convert.ts';
import { count, groupBy } from '../../support/collections.ts';
import { paint } from '../terminal.ts';
import type { TestResult } from '../../testing/run-test.ts';

const MOST_ROWS = 20;
const WIDEST_PADDING = 40;

type Table = TestResult['tables'][number];

export function renderTest(result: TestResult): string[] {
  const { name, outcome, seconds, tables } = result;
  const time = paint('dim', `${seconds.toFixed(2)} s`);
  if (outcome === 'passed') {
    const checked = tables.map(({ table, matched }) => `${table}: ${count(matched, 'row')}`).join(', ');
    return [`${paint('green', '✓')} ${name}  ${paint('dim', checked || 'failed as expected')}  ${time}`];
  }
  const heading = `${paint('red', '✗')} ${paint('bold', name)}  ${paint('dim', formatPosition(result))}  ${time}`;
  return [heading, ...renderFindings(result).map((line) => `    ${line}`), ''];
}

export function renderFindings({ reason, tables }: TestResult): string[] {
  const lines = reason?.split('\n').map((line) => paint('red', line)) ?? [];
  return [...lines, ...tables.filter(differingRows).flatMap(renderTable)];
}

export function renderTotals(results: readonly TestResult[]): string {
  const totals = groupBy(results, ({ outcome }) => (outcome === 'error' ? 'could not run' : outcome));
  const parts = [...totals].map(([what, { length }]) =>
    paint(what === 'passed' ? 'green' : 'red', `${length} ${what}`),
  );
  return `${count(results.length, 'test')}: ${parts.join(', ')}.`;
}

function renderTable(diff: Table): string[] {
  const { table, columns, matched, changed, missing, unexpected } = diff;
  const texts = (cells: Cells): string[] => columns.map(({ type }, index) => shown(cells[index] ?? null, type));
  const entries = [
    ...changed.map(({ expected, actual, columns: apart }) => {
      const wanted = texts(expected);
      const found = texts(actual);
      const marks = columns.map(({ name }, index) =>
        apart.includes(name) ? '^'.repeat(Math.min(WIDEST_PADDING, Number(found[index]?.length))) : '',
      );
      return [
        ['-', ...wanted],
        ['+', ...found],
        [' ', ...marks],
      ];
    }),
    ...missing.map((cells) => [['-', ...texts(cells)]]),
    ...unexpected.map((cells) => [['+', ...texts(cells)]]),
  ];
  const grid = [[' ', ...columns.map(({ name }) => name)], ...entries.slice(0, MOST_ROWS).flat()];
  const widths = grid[0]?.map((_, index) => Math.max(...grid.map((row) => row[index]?.length ?? 0))) ?? [];
  const counts = Object.entries({ changed, missing, unexpected }).filter(([, { length }]) => length);
  return [
    paint(
      undefined,
      `${table}: ${counts.map(([what, { length }]) => `${length} ${what}`).join(', ')}, ${matched} as expected (- expected, + actual)`,
    ),
    ...grid.map((row) => {
      const line = row.map((text, index) => text.padEnd(Math.min(WIDEST_PADDING, widths[index] ?? 0))).join('  ');
      return paint(row[0] === '-' ? 'red' : row[0] === '+' ? 'green' : 'dim', line.trimEnd());
    }),
    ...(entries.length > MOST_ROWS ? [paint('dim', `… and ${entries.length - MOST_ROWS} more (-o json)`)] : []),
  ];
}

/** Text is quoted, so that null, "null", "" and " " all differ to the eye. */
function shown(cell: Cell, type: FieldType): string {
  if (cell === null) return 'null';
  return isTextual(type) || !/^\S(.*\S)?$/.test(cell) ? JSON.stringify(cell) : cell;
}
