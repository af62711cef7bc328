import { describeProblem } from '../../connectors/row-problem.ts';
import type { RowCounts } from '../../graphs/outcome.ts';
import { show } from '../../rows/value.ts';
import { withCommas } from '../../support/collections.ts';
import type { RowChange, SyncReport } from '../../sync/report.ts';
import { paint } from '../terminal.ts';

const PROBLEMS_SHOWN = 10;
const WIDEST_CELL = 40;
const MARKS = { insert: ['green', '+'], update: ['yellow', '~'], delete: ['red', '-'] } as const;

function more(amount: number, hint: string): string[] {
  return amount > 0 ? [paint('dim', `    … and ${withCommas(amount)} more. ${hint}`)] : [];
}

export function renderProblems({ problems = [], notes = [], rejected = 0, duplicate = 0 }: RowCounts): string[] {
  const shown = problems.toSorted((a, b) => b.kind.localeCompare(a.kind)).slice(0, PROBLEMS_SHOWN);
  return [
    ...notes.map((note) => `    ${paint('dim', 'note')}  ${paint(undefined, note)}`),
    ...shown.map((problem) => `    ${paint('yellow', problem.kind)}  ${paint(undefined, describeProblem(problem))}`),
    ...(shown.length ? more(rejected + duplicate - shown.length, '-o json lists up to 50 of each kind') : []),
  ];
}

export function renderChanges({ changes, inserted = 0, updated = 0, deleted = 0 }: RowCounts): string[] {
  if (!changes) return [];
  return [
    ...changes.flatMap(renderChange),
    ...more(inserted + updated + deleted - changes.length, '--limit shows more'),
  ];
}

function renderChange({ action, table, key, old = {}, new: now }: RowChange): string[] {
  const [colour, mark] = MARKS[action];
  return [
    paint(colour, [mark, table, key].filter(Boolean).join(' ')),
    ...Object.entries(now ?? old).map(([name, value]) => {
      const before = now && name in old ? `${show(old[name] ?? null)} → ` : '';
      return paint(undefined, `      ${name}: ${before}${show(value)}`);
    }),
  ];
}

export function renderPreview({ columns, rows }: NonNullable<SyncReport['preview']>): string[] {
  const fitted = (text: string): string => {
    const characters = Array.from(text.replace(/\r?\n/g, '↵'));
    return characters.length > WIDEST_CELL ? `${characters.slice(0, WIDEST_CELL - 1).join('')}…` : characters.join('');
  };
  const lines = [columns, ...rows].map((row) => row.map((cell) => (cell === null ? null : fitted(cell))));
  const widths = columns.map((_name, index) =>
    lines.reduce((most, row) => Math.max(most, widthOf(row[index] ?? 'null')), 0),
  );
  return lines.map((row, number) =>
    row
      .map((cell, index) => {
        const gap = ' '.repeat(Number(widths[index]) - widthOf(cell ?? 'null'));
        return paint(cell === null ? 'dim' : number ? undefined : 'bold', cell ?? 'null') + gap;
      })
      .join('  ')
      .trimEnd(),
  );
}

/** A terminal gives these two cells each. */
function widthOf(text: string): number {
  return text.replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}]/gu, '..').length;
}
