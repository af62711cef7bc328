import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { readFileSync } from 'node:fs';

// simple-git hands out the streams of a process, but not the process.
const running = new Set<ChildProcess>();
subscribe('child_process', (message) => {
  const { process: child } = message as { process: ChildProcess };
  running.add(child.once('close', () => running.delete(child)));
});

/** Ends the git that writes to this stream. Left to itself, it would leave its ssh or HTTP helper waiting. */
export function endProcessTree(stdout: NodeJS.ReadableStream): void {
  const child = [...running].find((candidate) => candidate.stdout === stdout);
  if (child?.pid === undefined) return;
  if (child.exitCode === null && child.signalCode === null) end(child.pid);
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
