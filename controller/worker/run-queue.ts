import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';

const RUNS_AT_ONCE = 4;
/** The ticks that piled up while no worker was there arrive together, within about this time. */
const GATHERING_MS = 25;

/**
 * Runs work one at a time for each Mapping. Requests for the same work that wait together share one run. None shares
 * a run that has begun, as that may have read the source before the request was made.
 */
export class RunQueue<Request, Result> {
  readonly #limit = pLimit(RUNS_AT_ONCE);
  readonly #last = new Map<string, Promise<unknown>>();
  readonly #waiting = new Map<string, { requests: Request[]; done: Promise<Result> }>();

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
    const done = Promise.all([this.#last.get(mapping), sleep(GATHERING_MS)]).then(() =>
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
