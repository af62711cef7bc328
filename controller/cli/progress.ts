import { createLogUpdate } from 'log-update';
import type { OnProgress } from '../running/run-report.ts';
import { renderProgress } from './render/run.ts';

/** Shows the progress of `work` on standard error: in a terminal one line over the other, and elsewhere those that are news. */
export function withProgress<T>(work: (onProgress: OnProgress) => Promise<T>): Promise<T> {
  const live = process.stderr.isTTY ? createLogUpdate(process.stderr, { showCursor: true }) : undefined;
  const started = performance.now();
  const seconds = (): number => (performance.now() - started) / 1000;
  let shown = { line: '', at: 0 };
  return work((progress) => {
    const line = renderProgress(progress);
    if (live) live(`${line}  ${seconds().toFixed(0)} s`);
    else if (line !== shown.line && seconds() > shown.at + 1) {
      shown = { line, at: seconds() };
      process.stderr.write(`${line}\n`);
    }
  }).finally(() => live?.clear());
}
