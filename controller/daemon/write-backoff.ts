import { isWorthRetrying, retryPause } from '../mesh/errors.ts';
import { backoff } from '../support/backoff.ts';
import { formatPath } from '../support/diagnostic.ts';
import type { Result } from '../reconcile/apply.ts';
import { digestOf, type Change } from '../reconcile/change.ts';
import type { Hold } from '../reconcile/plan.ts';

const MINUTE = 60_000;
const CORRECTIONS_BEFORE_BACKOFF = 3;

interface Backoff {
  kind: 'failure' | 'correction';
  /** Of what was to be written. When the manifests ask for something else, the entry no longer counts. */
  digest: string;
  count: number;
  until: number;
  hold: Hold;
}

/** Remembers, object by object, the writes that keep failing or keep being undone, so that they are not hammered. */
export class WriteBackoff {
  readonly #byObject = new Map<string, Backoff>();
  /** How long after a failure or a correction another one counts as a repeat. */
  readonly #memoryMs: number;

  constructor(intervalMs: number) {
    this.#memoryMs = Math.max(10 * MINUTE, 3 * intervalMs);
  }

  holdOn({ object }: Change, now: number): Hold | undefined {
    const entry = this.#byObject.get(object.id);
    return entry && entry.until > now && entry.digest === digestOf(object) ? entry.hold : undefined;
  }

  record(results: readonly Result[], now: number): void {
    for (const [id, { until }] of this.#byObject) if (until + this.#memoryMs < now) this.#byObject.delete(id);
    for (const result of results) {
      const { object, cause } = result.change;
      if (result.outcome === 'failed') {
        const hold = { state: 'failed', reason: result.reason } as const;
        // What a retry cannot mend waits for a change, or for an hour.
        const pause = (count: number): number =>
          isWorthRetrying(result.error) ? retryPause(result.error, count - 1) : 60 * MINUTE;
        this.#add(result.change, 'failure', hold, (count) => now + pause(count));
      } else if (result.outcome === 'done' && cause === 'drift') {
        const pause = (count: number): number => backoff(count - CORRECTIONS_BEFORE_BACKOFF, MINUTE, 60 * MINUTE);
        const until = (count: number): number => (count < CORRECTIONS_BEFORE_BACKOFF ? now : now + pause(count));
        this.#add(result.change, 'correction', contestedHold(result.change), until);
      } else if (result.outcome === 'done') this.#byObject.delete(object.id);
    }
  }

  /** The time at which the next hold ends. */
  nextRetry(now: number): number {
    return [...this.#byObject.values()].reduce(
      (next, { until }) => (until > now ? Math.min(next, until) : next),
      Infinity,
    );
  }

  /** For when something has changed that may have mended them. */
  forget(kind?: Backoff['kind']): void {
    for (const [id, entry] of this.#byObject) if (entry.kind === (kind ?? entry.kind)) this.#byObject.delete(id);
  }

  #add({ object }: Change, kind: Backoff['kind'], hold: Hold, until: (count: number) => number): void {
    const before = this.#byObject.get(object.id);
    const digest = digestOf(object);
    const count = before?.digest === digest ? before.count + 1 : 1;
    this.#byObject.set(object.id, { kind, digest, count, hold, until: until(count) });
  }
}

function contestedHold({ action, differences }: Change): Hold {
  const fields = differences
    .slice(0, 3)
    .map(({ path }) => formatPath(path))
    .join(', ');
  const doing = { create: 'deleting it', delete: 'making it', update: `changing ${fields}` }[action];
  return { state: 'drifted', reason: `another writer keeps ${doing}, so meshops is backing off` };
}
