import type { Cell } from '../rows/convert.ts';

/** A copy can still arrive while the first of them reads the target. */
const RUNS_TO_WATCH = 2;

/**
 * The keys of a Mapping's inserts that got no sure answer. The hub delivers unfinished work again when it restarts or
 * the beacon reconnects, so each may have been carried out twice. None had a row before, and so a second row that is
 * just like the first is the worker's own, and is its to delete in any mode.
 */
export class Doubts {
  readonly #runsLeft = new Map<string, number>();

  get size(): number {
    return this.#runsLeft.size;
  }

  add(key: string): void {
    this.#runsLeft.set(key, RUNS_TO_WATCH);
  }

  /** Gives a test for the live rows of the target, to be called with each in turn. */
  copyFinder(): (key: string, written: () => readonly Cell[]) => boolean {
    const firsts = new Map<string, string>();
    return (key, written) => {
      if (!this.#runsLeft.has(key)) return false;
      const [first, content] = [firsts.get(key), JSON.stringify(written())];
      if (first === undefined) firsts.set(key, content);
      return first === content;
    };
  }

  /** Called after a run that ended well. */
  fade(): void {
    for (const [key, runs] of this.#runsLeft) {
      if (runs > 1) this.#runsLeft.set(key, runs - 1);
      else this.#runsLeft.delete(key);
    }
  }
}
