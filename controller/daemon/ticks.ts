import { CronTime } from 'cron';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
/** All time zones lie at multiples of this from UTC. */
const ZONE_STEP_MS = 15 * MINUTE_MS;
/** A schedule that names only minutes and seconds is the same in zones that are whole hours apart. */
const EVERY_HOUR = /(\s+\*){4}\s*$/;
const MOST_REMEMBERED_TICKS = 20_000;

/** Finding one takes up to a millisecond, and resources that share a schedule ask for the same. */
const remembered = new Map<string, number>();

/** The first tick after a time. Throws for an expression that never comes round. */
export function nextTick(cron: string, timezone: string, after: number): number {
  const precisionMs = cron.trim().split(/\s+/).length === 5 ? MINUTE_MS : 1000;
  const from = after - (after % precisionMs);
  const key = `${cron} ${timezone} ${from}`;
  const tick = remembered.get(key) ?? new CronTime(cron, timezone).getNextDateFrom(new Date(from), timezone).toMillis();
  if (remembered.size >= MOST_REMEMBERED_TICKS) remembered.clear();
  remembered.set(key, tick);
  return tick;
}

/** Where the hub's zone is not known, the latest that it is in any zone. */
export function secondTick(cron: string, timezone: string | undefined, after: number): number {
  const next = (time: number): number => nextTick(cron, timezone ?? 'UTC', time);
  if (timezone) return next(next(after));

  const [west, east] = EVERY_HOUR.test(cron) ? [0, HOUR_MS - ZONE_STEP_MS] : [-12 * HOUR_MS, 14 * HOUR_MS];
  let longestWait = 0;
  for (let local = after + west; local <= after + east;) {
    const first = next(local);
    longestWait = Math.max(longestWait, next(first) - local);
    // A zone whose clock has not passed that tick waits for the same two, and less long.
    local += Math.ceil((first - local) / ZONE_STEP_MS) * ZONE_STEP_MS;
  }
  return after + longestWait;
}
