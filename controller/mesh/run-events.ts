import { z } from 'zod';
import { RequestError } from './errors.ts';
import type { Hub } from './hub.ts';

/** All that the hub holds: older events fall out of its memory. */
const MOST_EVENTS = 5000;
const GONE = 410;
/** `wi-RUN-NODE-TIME-SERIAL`. The hash of a run ends in a time too. */
const WORK_OF_RUN = /^wi-(run-.+-\d{13})-.+-\d{13}-\d+$/;

const page = z.object({
  Events: z.array(z.object({ Payload: z.object({ WorkItemHash: z.string() }).optional().catch(undefined) })),
  Cursor: z.string(),
});

export interface RunEvents {
  /** The hashes of the runs whose work has been queued, has moved on or has ended. */
  runs: string[];
  cursor: string;
}

/**
 * What has happened since a cursor; with an empty one, lately. It costs the same however many runs the hub has had.
 * Undefined when events have been missed, as after a restart of the hub.
 */
export async function readRunEvents(hub: Hub, cursor: string): Promise<RunEvents | undefined> {
  const query = new URLSearchParams({ since: cursor, limit: String(MOST_EVENTS) });
  try {
    const { Events, Cursor } = await hub.call(`GET /Queue/Events?${query.toString()}`, page);
    const runs = Events.flatMap(({ Payload }) => WORK_OF_RUN.exec(Payload?.WorkItemHash ?? '')?.[1] ?? []);
    return { runs: [...new Set(runs)], cursor: Cursor };
  } catch (error) {
    if (error instanceof RequestError && error.status === GONE) return undefined;
    throw error;
  }
}
