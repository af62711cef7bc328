import { setTimeout } from 'node:timers/promises';

let last = 0;

/** The mesh builds ids from the time. This one never repeats, so neither do they. */
export const uniqueMs = (): number => (last = Math.max(Date.now(), last + 1));

export const isoNow = (): string => new Date().toISOString();
export const sqlNow = (): string => isoNow().slice(0, 19).replace('T', ' ');

/** Undefined when the time runs out first. The work itself carries on. */
export async function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  const timer = new AbortController();
  try {
    return await Promise.race([work, setTimeout(ms, undefined, { signal: timer.signal, ref: false })]);
  } finally {
    timer.abort();
  }
}
