import { isTransient } from './transient.ts';

/** As `Promise.all`, but nothing is left running when it rejects, and a transient error hides no other. */
export async function allEnded(work: readonly Promise<unknown>[]): Promise<void> {
  for (const result of await Promise.allSettled(work))
    if (result.status === 'rejected' && !isTransient(result.reason)) throw result.reason;
  await Promise.all(work);
}
