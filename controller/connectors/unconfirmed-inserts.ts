/** A copy can still arrive while the first of them reads the target. */
const RUNS_TO_WATCH = 2;

/**
 * A Mapping's inserts that got no sure answer, by the fingerprints of their rows. The hub delivers unfinished work again
 * when it restarts or the beacon reconnects, so each may have been carried out twice. Its key had no row before. So a
 * second row with that key, holding just what was sent, is the worker's own copy, and is its to delete in any mode.
 */
export class UnconfirmedInserts {
  readonly #runsLeft = new Map<string, number>();

  get size(): number {
    return this.#runsLeft.size;
  }

  add(fingerprint: string): void {
    this.#runsLeft.set(fingerprint, RUNS_TO_WATCH);
  }

  has(fingerprint: string): boolean {
    return this.#runsLeft.has(fingerprint);
  }

  /** Called after a run that ended well. */
  age(): void {
    for (const [fingerprint, runs] of this.#runsLeft) {
      if (runs > 1) this.#runsLeft.set(fingerprint, runs - 1);
      else this.#runsLeft.delete(fingerprint);
    }
  }
}
