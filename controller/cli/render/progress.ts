import type { Amount } from '../../connectors/progress.ts';
import type { RunProgress } from '../../running/run-report.ts';
import { withCommas } from '../../support/collections.ts';
import { paint } from '../terminal.ts';

const BAR_CELLS = 20;

/** One line. `rate` is in rows a second. With `columns`, it has a bar and fits a terminal of that width. */
export function renderProgress(
  { resource, step, message, amount }: RunProgress,
  rate: number | undefined,
  columns?: number,
): string {
  const subject = ['…', resource, step && `${step.number}/${step.of} ${step.resource}`, amount?.table];
  const name = subject.filter(Boolean).join(' ');
  if (!amount) return fitted(`${name}  ${message.replaceAll('\n', ' ')}`, columns);

  const figures = figuresOf(amount, rate).join('  ');
  if (columns === undefined) return fitted(`${name}  ${amount.phase}  ${figures}`, columns);
  // The figures are what changes, so the name and the bar give way to them.
  const spare = columns - 1 - `  ${amount.phase}  ${figures}`.length;
  const cells = Math.min(BAR_CELLS, Math.max(spare - name.length - 2, Math.floor(spare / 3)));
  const bar = amount.total && cells > 0 ? `${barOf(amount.done / amount.total, cells)}  ` : '';
  return fitted(`${shortened(name, spare - bar.length)}  ${amount.phase}  ${bar}${figures}`, columns);
}

function figuresOf({ done, total, isEstimate }: Amount, rate: number | undefined): string[] {
  const speed = rate ? [`${figure(rate)}/s`] : [];
  if (!total) return [`${figure(done)} rows`, ...speed];
  const about = isEstimate ? '~' : '';
  const left = rate ? [`${about}${timeLeft((total - done) / rate)} left`] : [];
  return [
    `${Math.floor((100 * done) / total)}%`,
    `${figure(done)} of ${about}${figure(total)} rows`,
    ...speed,
    ...left,
  ];
}

function barOf(share: number, cells: number): string {
  return '█'.repeat(Math.floor(Math.min(share, 1) * cells)).padEnd(cells, '░');
}

function figure(amount: number): string {
  return withCommas(Math.round(amount));
}

function timeLeft(seconds: number): string {
  if (seconds <= 90) return `${Math.ceil(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** Keeps the end, which names the table. */
function shortened(text: string, room: number): string {
  return text.length <= room ? text : `…${text.slice(text.length - Math.max(0, room - 1))}`;
}

function fitted(line: string, columns = Infinity): string {
  return paint(undefined, line.length < columns ? line : `${line.slice(0, columns - 2)}…`);
}
