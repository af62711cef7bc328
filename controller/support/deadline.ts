export class DeadlinePassed extends Error {}

/**
 * A limit on the time of a whole exchange, however steadily its bytes come. It is not made of `AbortSignal.any`, which
 * on Node 20 leaks from a long-lived signal, and lets a timeout be collected before it fires.
 */
export class Deadline {
  readonly #ending = new AbortController();
  readonly #started = performance.now();
  readonly #cancel: AbortSignal | undefined;
  #allowedMs: number;
  #timer: NodeJS.Timeout;
  /** Aborts once the time is up, or `cancel` has aborted. */
  readonly signal = this.#ending.signal;

  constructor(limitMs: number, cancel?: AbortSignal) {
    this.#allowedMs = limitMs;
    this.#cancel = cancel;
    this.#timer = setTimeout(this.#check, limitMs);
    if (cancel?.aborted) this.#onCancel();
    cancel?.addEventListener('abort', this.#onCancel);
  }

  extend(ms: number): void {
    this.#allowedMs += ms;
  }

  /** Rejects when the signal aborts, even if the work is at a step that does not heed it. */
  race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const giveUp = (): void => reject(this.signal.reason as Error);
      if (this.signal.aborted) giveUp();
      this.signal.addEventListener('abort', giveUp);
      work.then(resolve, reject);
    });
  }

  release(): void {
    clearTimeout(this.#timer);
    this.#cancel?.removeEventListener('abort', this.#onCancel);
  }

  readonly #onCancel = (): void => this.#ending.abort();

  readonly #check = (): void => {
    const leftMs = this.#started + this.#allowedMs - performance.now();
    const seconds = Number((this.#allowedMs / 1000).toFixed(1));
    if (leftMs > 0) this.#timer = setTimeout(this.#check, leftMs);
    else this.#ending.abort(new DeadlinePassed(`the reply was not complete after ${seconds} s`));
  };
}

/** Rejects with `DeadlinePassed` when the time is up. */
export async function withDeadline<T>(
  limitMs: number,
  work: (deadline: Deadline) => Promise<T>,
  cancel?: AbortSignal,
): Promise<T> {
  const deadline = new Deadline(limitMs, cancel);
  try {
    return await deadline.race(work(deadline));
  } finally {
    deadline.release();
  }
}
