import { Worker } from 'node:worker_threads';
import { OUT_OF_MEMORY } from './messages.ts';

const CHECK_MS = 100;

const SCRIPT = `
  const { parent, mostBytes } = require('node:worker_threads').workerData;
  setInterval(() => {
    const isTooLarge = process.memoryUsage.rss() > mostBytes;
    if (!isTooLarge && process.ppid === parent) return;
    try {
      if (isTooLarge) require('node:fs').writeSync(2, '\\n${OUT_OF_MEMORY}\\n');
    } finally {
      process.kill(process.platform === 'win32' ? process.pid : -process.pid, 'SIGKILL');
    }
  }, ${CHECK_MS});
`;

/**
 * Ends this process, and all that it has started, when its parent is gone or it has grown too large. It has a thread of
 * its own, as a module in a busy loop lets nothing else run on the main one.
 */
export function startWatchdog(parent: number, memoryMb: number): void {
  new Worker(SCRIPT, { eval: true, workerData: { parent, mostBytes: memoryMb * 2 ** 20 } }).unref();
}
