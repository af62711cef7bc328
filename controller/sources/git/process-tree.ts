import type { ChildProcess } from 'node:child_process';
import { readFileSync } from 'node:fs';

/**
 * Ends git and what it has started. Git does not pass a signal on, so its ssh or HTTP helper would go on waiting for a
 * server that never answers: one more at each poll. A process group would spare the search, but Ctrl-C would miss it.
 */
export function endProcessTree(child: ChildProcess): void {
  if (child.pid !== undefined && child.exitCode === null && child.signalCode === null) end(child.pid);
  // Where descendants cannot be listed, they must at least not keep the call open by holding these.
  child.stdout?.destroy();
  child.stderr?.destroy();
}

function end(pid: number): void {
  const children = childrenOf(pid);
  try {
    process.kill(pid);
  } catch {
    // It has just ended by itself.
  }
  children.forEach(end);
}

/** Only Linux tells. */
function childrenOf(pid: number): number[] {
  try {
    return readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g)?.map(Number) ?? [];
  } catch {
    return [];
  }
}
