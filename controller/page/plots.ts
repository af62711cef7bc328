import type { RunView } from './api.ts';
import { h, type Attributes, type Child, type Markup } from './dom.ts';
import { CHANGES, clockTime, duration, number } from './format.ts';
import type { Route } from './route.ts';
import { isUnderWay, linkToRun, outcomeLine, toneOf } from './run-parts.ts';

const HEIGHT = 100;
/** So that a few runs are bars, and not slabs. */
const FEWEST_SLOTS = 24;
/** What is not zero can be seen. */
const LOWEST_BAR = 3;
/** A first load can be a thousand times the runs after it, and would flatten them. */
const OUTLIER = { beyondShare: 0.8, times: 4 };

interface Plot {
  title: string;
  format: (amount: number) => string;
  /** The parts of a run's bar, from the bottom up. */
  partsOf: (run: RunView) => { amount: number; attributes: Attributes }[];
  legend?: Child;
}

/** Duration and changed rows, with a bar for each run that has ended. `runs` come newest first. */
export function plots(runs: readonly RunView[], open: string | undefined, route: Route): Child {
  const ended = runs.filter((run) => !isUnderWay(run)).toReversed();
  const made = CHANGES.filter((name) => ended.some(({ counts }) => counts?.[name]));
  const both: Plot[] = [
    {
      title: 'Duration',
      format: duration,
      partsOf: (run) => [{ amount: run.seconds ?? 0, attributes: { 'data-tone': toneOf(run) } }],
    },
    {
      title: 'Changed rows',
      format: number,
      partsOf: ({ counts }) =>
        made.map((name) => ({ amount: counts?.[name] ?? 0, attributes: { 'data-change': name } })),
      legend: made.map((name) => h('span.legend', { 'data-change': name }, name)),
    },
  ];
  return (
    ended.length > 0 &&
    h(
      'div.plots',
      {},
      both.map((one) => plot(one, ended, open, route)),
      h(
        'p.span.muted',
        {},
        h('span', {}, `From ${clockTime(ended[0]?.startedAt)}`),
        `to ${clockTime(ended.at(-1)?.startedAt)}`,
      ),
    )
  );
}

/** The amount at the top of a plot. Bars that pass it are cut off there. */
function ceilingOf(amounts: readonly number[]): number {
  const sorted = amounts.filter((amount) => amount > 0).sort((a, b) => a - b);
  const usual = sorted[Math.floor(sorted.length * OUTLIER.beyondShare)] ?? 0;
  return sorted.findLast((amount) => amount <= usual * OUTLIER.times) ?? 0;
}

function plot(
  { title, format, partsOf, legend }: Plot,
  runs: readonly RunView[],
  open: string | undefined,
  route: Route,
): Markup {
  const totals = runs.map((run) => partsOf(run).reduce((sum, { amount }) => sum + amount, 0));
  const ceiling = ceilingOf(totals);
  const most = Math.max(...totals);
  const slots = Math.max(runs.length, FEWEST_SLOTS);
  const bars = runs.map((run, index) => {
    const total = totals[index] ?? 0;
    const x = slots - runs.length + index;
    const height = Math.max(LOWEST_BAR, Math.min(total / ceiling, 1) * HEIGHT);
    let y = HEIGHT;
    const parts = partsOf(run)
      .filter(({ amount }) => amount > 0)
      .map(({ amount, attributes }) => {
        const own = (amount / total) * height;
        y -= own;
        return h('rect.part', { x: x + 0.12, width: 0.76, y, height: own, ...attributes });
      });
    return h(
      'a',
      { key: run.id, href: linkToRun(route, run.resource, run.id), tabindex: -1, 'data-open': String(run.id === open) },
      h('title', {}, `${clockTime(run.startedAt)} · ${run.status} · ${outcomeLine(run)}`),
      h('rect.slot', { x, width: 1, height: HEIGHT }),
      parts,
      total > ceiling && h('rect.break', { x, width: 1, y: 10, height: 5 }),
    );
  });
  const scale = most > ceiling ? `to ${format(ceiling)}, highest ${format(most)}` : `to ${format(ceiling)}`;
  return h(
    'figure',
    { key: title },
    h('figcaption', {}, h('b', {}, title), h('span.muted', {}, most ? scale : 'none'), legend && h('span', {}, legend)),
    // The list below says the same to a screen reader and to the keyboard.
    h('svg', { viewBox: `0 0 ${slots} ${HEIGHT}`, preserveAspectRatio: 'none', 'aria-hidden': 'true' }, bars),
  );
}
