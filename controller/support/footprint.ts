import { setFlagsFromString } from 'node:v8';

/** V8's defaults trade memory for speed, on a scale that a controller in a small container cannot afford. */
const SAVINGS = {
  /** Where there is room, garbage would reach three times what is live. */
  oldGarbage: '--heap-growing-percent=40',
  /** The same where rows stream through a small heap, which would otherwise be collected ten times a second. */
  oldGarbageOfRows: '--heap-growing-percent=110',
  /** Few rows outlive their page, so a collection would mostly wait for its other threads, where a database has the cores. */
  collectorThreads: '--no-parallel-scavenge',
  /** The space for new objects would grow by 30 MiB. */
  youngGarbage: '--semi-space-growth-factor=1',
  /** Pages that were emptied would be kept for later. */
  freePages: '--optimize-for-size',
  /** It is WebAssembly. Optimising it takes 30 MiB, and gains no time. */
  httpParser: '--liftoff-only',
};

export type Saving = keyof typeof SAVINGS;

/** Changes the whole process, so it is for the entry point alone. */
export function saveMemoryOn(...what: Saving[]): void {
  for (const one of what) setFlagsFromString(SAVINGS[one]);
}
