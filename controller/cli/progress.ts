import { Rate } from '../running/rate.ts';
import type { OnProgress, RunProgress } from '../running/run-report.ts';
import { renderProgress } from './render/progress.ts';

const TICK_MS = 100;
/** Where there is no terminal, the least time before a line about something new, and before one about the same. */
const NEWS_MS = 1000;
const REPEAT_MS = 5000;
const USUAL_COLUMNS = 80;

interface Display {
  /** `stage` changes when the run turns to something else. */
  show: (progress: RunProgress, stage: string, rate: number | undefined) => void;
  clear?: () => void;
}

/**
 * Shows the progress of `work` on standard error: in a terminal as a bar, and elsewhere as a line now and then. It draws
 * by the clock, so that a report of progress costs the run only an assignment.
 */
export async function withProgress<T>(work: (onProgress: OnProgress) => Promise<T>): Promise<T> {
  const display = process.stderr.isTTY ? await inTerminal() : inLines();
  const rate = new Rate();
  let latest: RunProgress | undefined;
  const timer = setInterval(() => {
    if (!latest) return;
    const { step, message, amount } = latest;
    const stage = JSON.stringify([step?.number, amount?.table, amount?.phase ?? message]);
    display.show(latest, stage, amount && rate.observe(stage, amount.done, performance.now()));
  }, TICK_MS);
  try {
    return await work((progress) => (latest = progress));
  } finally {
    clearInterval(timer);
    display.clear?.();
  }
}

async function inTerminal(): Promise<Display> {
  const { createLogUpdate } = await import('log-update');
  const update = createLogUpdate(process.stderr, { showCursor: true });
  const started = performance.now();
  return {
    show(progress, _stage, rate) {
      const elapsed = progress.amount?.total ? '' : `  ${((performance.now() - started) / 1000).toFixed(0)} s`;
      const columns = process.stderr.columns || USUAL_COLUMNS;
      update(renderProgress(progress, rate, columns - elapsed.length) + elapsed);
    },
    clear: () => update.clear(),
  };
}

function inLines(): Display {
  let shown = { line: '', stage: '', at: performance.now() };
  return {
    show(progress, stage, rate) {
      const at = performance.now();
      if (at - shown.at < (stage === shown.stage ? REPEAT_MS : NEWS_MS)) return;
      const line = renderProgress(progress, rate);
      if (line === shown.line) return;
      shown = { line, stage, at };
      process.stderr.write(`${line}\n`);
    },
  };
}
