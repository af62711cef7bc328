import { KeyIndex } from '../rows/key-index.ts';

const NONE = -1;

/** Matches the rows of the two sides by key, in whatever order they come. Rows are known by their positions. */
export class Pairing {
  readonly #slots = new KeyIndex();
  /** By slot, of which each key has one. */
  readonly #inSource: boolean[] = [];
  readonly #firstLive: number[] = [];
  readonly #buried = new Map<number, number>();
  /** By position in the source. */
  readonly #slotOf: number[] = [];
  /** By position in the target: another live row with the same key. */
  readonly #next = new Map<number, number>();

  /** Whether no earlier row of the source had this key. If one had, this one is added only with `anyway`. */
  addSource(key: string, anyway: boolean): boolean {
    const slot = this.#slot(key);
    const first = !this.#inSource[slot];
    this.#inSource[slot] = true;
    if (first || anyway) this.#slotOf.push(slot);
    return first;
  }

  hasLiveTarget(key: string): boolean {
    return this.#firstLive[this.#slot(key)] !== NONE;
  }

  addTarget(key: string, position: number, buried: boolean): void {
    const slot = this.#slot(key);
    const first = this.#firstLive[slot] ?? NONE;
    if (buried) this.#buried.set(slot, position);
    else if (first === NONE) this.#firstLive[slot] = position;
    else this.#next.set(position, this.#next.get(first) ?? NONE).set(first, position);
  }

  /** Takes the target's row for a row of the source: the first live one, else the one that was deleted last. */
  take(source: number): { position: number; buried: boolean } | undefined {
    const slot = this.#slotOf[source] ?? NONE;
    const live = this.#firstLive[slot] ?? NONE;
    if (live !== NONE) {
      this.#firstLive[slot] = this.#next.get(live) ?? NONE;
      return { position: live, buried: false };
    }
    const position = this.#buried.get(slot);
    this.#buried.delete(slot);
    return position === undefined ? undefined : { position, buried: true };
  }

  /** Whether the target has a live row with the key of this row of the source, that has not been taken. */
  hasMore(source: number): boolean {
    return (this.#firstLive[this.#slotOf[source] ?? NONE] ?? NONE) !== NONE;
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
    return this.#inSource.push(false) - 1;
  }
}
