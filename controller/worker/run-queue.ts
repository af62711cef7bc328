import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';

const RUNS_AT_ONCE = 4;
/** The ticks that piled up while no worker was there arrive together, within about this time. */
const GATHERING_MS = 25;
/** By then those that were handed back to the hub have come again. */
const BACKLOG_MS = 5000;

/**
 * Runs work one at a time for each Mapping. Requests for the same work that wait together share one run. None shares
 * a run that has begun, as that may have read the source before the request was made.
 */
export class RunQueue<Request, Result> {
  readonly #limit = pLimit(RUNS_AT_ONCE);
  readonly #last = new Map<string, Promise<unknown>>();
  readonly #waiting = new Map<string, { requests: Request[]; done: Promise<Result> }>();
  #backlogEnds = 0;

  /** For a while, a run begins a moment late, so that others can join it. */
  expectBacklog(): void {
    this.#backlogEnds = performance.now() + BACKLOG_MS;
  }

  /** Whether a request for this Mapping would wait for no other run. */
  isFreeFor(mapping: string): boolean {
    return !this.#last.has(mapping) && this.#last.size < RUNS_AT_ONCE;
  }

  /** `sameness` is equal for requests that would do the same. `work` gets all that share it, and must not reject. */
  request(
    mapping: string,
    sameness: string,
    request: Request,
    work: (requests: readonly Request[]) => Promise<Result>,
  ): Promise<Result> {
    const waiting = this.#waiting.get(sameness);
    waiting?.requests.push(request);
    if (waiting) return waiting.done;
    const requests = [request];
    const gathered = performance.now() < this.#backlogEnds ? sleep(GATHERING_MS) : undefined;
    const done = Promise.all([this.#last.get(mapping), gathered]).then(() =>
      this.#limit(() => {
        this.#waiting.delete(sameness);
        return work(requests);
      }),
    );
    this.#waiting.set(sameness, { requests, done });
    this.#last.set(mapping, done);
    void done.then(() => this.#last.get(mapping) === done && this.#last.delete(mapping));
    return done;
  }

  async idle(): Promise<void> {
    await Promise.all(this.#last.values());
  }
}
