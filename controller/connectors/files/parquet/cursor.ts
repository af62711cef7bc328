/** Entries of a leaf. One whose definition level is the leaf's own has a value, and any other is a null above it. */
export interface Page<T> {
  length: number;
  /** Each is empty where all its levels are 0. */
  definitions: ArrayLike<number>;
  repetitions: ArrayLike<number>;
  /** By position among the values alone. */
  valueAt: (position: number) => T;
}

/** Goes through the entries of a leaf, and holds one page at a time. */
export class Cursor<T> {
  readonly #pages: Iterator<Page<T>>;
  #page: Page<T> | undefined;
  #entry = 0;
  #value = 0;

  constructor(pages: Iterable<Page<T>>) {
    this.#pages = pages[Symbol.iterator]();
  }

  get hasEnded(): boolean {
    return !this.#current();
  }

  get definition(): number {
    const { definitions } = this.#required();
    return definitions.length ? Number(definitions[this.#entry]) : 0;
  }

  /** 0 where the next entry begins a row, or there is none. */
  get repetition(): number {
    const repetitions = this.#current()?.repetitions;
    return repetitions?.length ? Number(repetitions[this.#entry]) : 0;
  }

  /** Passes an entry that has no value. */
  skip(): void {
    this.#required();
    this.#entry++;
  }

  take(): T {
    const page = this.#required();
    this.#entry++;
    return page.valueAt(this.#value++);
  }

  #current(): Page<T> | undefined {
    while (!this.#page || this.#entry >= this.#page.length) {
      const next = this.#pages.next();
      if (next.done) return undefined;
      this.#page = next.value;
      this.#entry = 0;
      this.#value = 0;
    }
    return this.#page;
  }

  #required(): Page<T> {
    const page = this.#current();
    if (!page) throw new Error('a column has fewer rows than its row group');
    return page;
  }
}

/** At the end of a row group. */
export function requireEnded(cursors: readonly Cursor<unknown>[]): void {
  if (!cursors.every(({ hasEnded }) => hasEnded)) throw new Error('a column has more rows than its row group');
}
