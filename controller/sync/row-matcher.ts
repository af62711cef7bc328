import { KeyIndex } from '../rows/key-index.ts';

const NONE = -1;

/** Matches the rows of the two sides by key, in whatever order they come. Rows are known by their positions. */
export class RowMatcher {
  readonly #slots = new KeyIndex();
  /** By slot, of which each key has one. The first holds how many rows of the source have it. */
  readonly #inSource: number[] = [];
  readonly #firstLive: number[] = [];
  readonly #softDeleted = new Map<number, number>();
  /** By position in the source. */
  readonly #slotOf: number[] = [];
  /** By position in the target: another live row with the same key. */
  readonly #next = new Map<number, number>();

  /** Whether no earlier row of the source had this key. If one had, this one is added only with `anyway`. */
  addSource(key: string, anyway: boolean): boolean {
    const slot = this.#slot(key);
    const first = !this.#inSource[slot];
    this.#inSource[slot] = (this.#inSource[slot] ?? 0) + 1;
    if (first || anyway) this.#slotOf.push(slot);
    return first;
  }

  hasLiveTarget(key: string): boolean {
    return this.#firstLive[this.#slot(key)] !== NONE;
  }

  addTarget(key: string, position: number, softDeleted: boolean): void {
    const slot = this.#slot(key);
    const first = this.#firstLive[slot] ?? NONE;
    if (softDeleted) this.#softDeleted.set(slot, position);
    else if (first === NONE) this.#firstLive[slot] = position;
    else this.#next.set(position, this.#next.get(first) ?? NONE).set(first, position);
  }

  /** Takes the target's row for a row of the source: the first live one, else the one that was deleted last. */
  take(source: number): { position: number; softDeleted: boolean } | undefined {
    const slot = this.#slotOf[source] ?? NONE;
    const live = this.#firstLive[slot] ?? NONE;
    if (live !== NONE) {
      this.#firstLive[slot] = this.#next.get(live) ?? NONE;
      return { position: live, softDeleted: false };
    }
    const position = this.#softDeleted.get(slot);
    this.#softDeleted.delete(slot);
    return position === undefined ? undefined : { position, softDeleted: true };
  }

  /** Whether the target has a live row with the key of this row of the source, that has not been taken. */
  hasMore(source: number): boolean {
    return (this.#firstLive[this.#slotOf[source] ?? NONE] ?? NONE) !== NONE;
  }

  /** The soft-deleted rows of the target that were not taken. */
  leftSoftDeleted(): number[] {
    return [...this.#softDeleted.values()];
  }

  /**
   * For a second read of the source. The function takes each key in turn, and says whether that is once more than the
   * first read had it, while the target has a row left over for it.
   */
  recounter(): (key: string) => boolean {
    const counts = new Map<number, number>();
    return (key) => {
      const slot = this.#slots.find(key);
      if (slot === undefined || this.#firstLive[slot] === NONE) return false;
      const count = (counts.get(slot) ?? 0) + 1;
      counts.set(slot, count);
      return count > (this.#inSource[slot] ?? 0);
    };
  }

  /** The live rows of the target that were not taken, in its order. */
  leftOver(): number[] {
    const positions: number[] = [];
    for (const first of this.#firstLive)
      for (let at = first; at !== NONE; at = this.#next.get(at) ?? NONE) positions.push(at);
    return positions.sort((a, b) => a - b);
  }

  #slot(key: string): number {
    const known = this.#slots.claim(key, this.#inSource.length);
    if (known !== undefined) return known;
    this.#firstLive.push(NONE);
    return this.#inSource.push(0) - 1;
  }
}
