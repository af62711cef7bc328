import { z } from 'zod';
import type { WorkItem } from '../mesh/beacon-socket.ts';
import { RequestError } from '../mesh/errors.ts';
import type { Hub } from '../mesh/hub.ts';

const CHECK_MS = 2000;
/** The hub calls a run `Stalled` two minutes after the last progress that it accepted. */
const UNHEARD_LIMIT_MS = 90_000;

/** One work item in a worker's hands. */
export interface Delivery {
  /**
   * False for work that waited for the worker, or is delivered again: the hub ignores its progress, and does not offer
   * it again if the worker leaves.
   */
  isHeard: boolean;
  /** Whether the hub still waits for its result. */
  isAwaited(): Promise<boolean>;
}

export async function receive(hub: Hub, { id }: WorkItem): Promise<Delivery> {
  const received = Date.now();
  if (await acceptsProgress(hub, id)) return { isHeard: true, isAwaited: () => acceptsProgress(hub, id) };
  return { isHeard: false, isAwaited: () => Promise.resolve(Date.now() - received < UNHEARD_LIMIT_MS) };
}

/** Progress is acknowledged over HTTP, and not over the socket. A hub that does not answer is the socket's to notice. */
async function acceptsProgress(hub: Hub, id: string): Promise<boolean> {
  try {
    await hub.call(`POST /Beacon/Work/${encodeURIComponent(id)}/Progress`, z.unknown(), { body: {} });
    return true;
  } catch (error) {
    return !(error instanceof RequestError && error.status === 404 && error.message.includes('not running'));
  }
}

/**
 * Does the work if the hub waits for any of the deliveries, and aborts its signal once it no longer does. So nothing is
 * written for a run that was dropped, or that the hub has given up on.
 */
export async function whileAwaited<T>(
  deliveries: readonly Delivery[],
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  if (!(await isAnyAwaited(deliveries))) return undefined;
  const dropped = new AbortController();
  const check = async (): Promise<void> => {
    if (!(await isAnyAwaited(deliveries))) dropped.abort(new Error('stopped, as the hub no longer follows the run'));
  };
  const timer = setInterval(() => void check(), CHECK_MS);
  return work(dropped.signal).finally(() => clearInterval(timer));
}

async function isAnyAwaited(deliveries: readonly Delivery[]): Promise<boolean> {
  for (const delivery of deliveries) if (await delivery.isAwaited()) return true;
  return false;
}
