import { z } from 'zod';
import type { Hub } from './hub.ts';
import { hasEnded, type RunSummary } from './runs.ts';

/** The hub records it at each pause of a run too. */
const RUN_STOPPED = 'Execution.ExecutionComplete';

const page = z.object({
  More: z.boolean(),
  Past: z.array(
    z.object({
      At: z.string(),
      EventType: z.string(),
      RunHash: z.string(),
      OperationHash: z.string(),
      Status: z.string(),
      DurationMs: z.number(),
    }),
  ),
});

export interface Period {
  /** The runs that ended in it. */
  runs: RunSummary[];
  /** The number of events that were read to find them. */
  events: number;
}

/**
 * Reads the hub's timeline, which outlives a restart. It cannot be asked for one graph or type of event, and the hub
 * scans all its earlier events for each request, so ask sparingly. A time is an ISO date, `now` or such as `now-30s`.
 */
export async function readTimeline(hub: Hub, from: string, to: string): Promise<Period> {
  const runs: RunSummary[] = [];
  let events = 0;
  for (let start = from; ;) {
    const query = new URLSearchParams({ from: start, to, bucket: 'raw' });
    const { Past, More } = await hub.call(`GET /Timeline?${query.toString()}`, page);
    events += Past.length;
    for (const { At, EventType, RunHash, OperationHash, Status, DurationMs } of Past) {
      if (EventType !== RUN_STOPPED) continue;
      const StartTime = new Date(Date.parse(At) - DurationMs).toISOString();
      runs.push({ Hash: RunHash, OperationHash, Status, StartTime, StopTime: At });
    }
    // A page can end within a millisecond, so the next one repeats that.
    const next = Past.at(-1)?.At;
    if (!More || next === undefined || next === start) return { runs: runs.filter(hasEnded), events };
    start = next;
  }
}
