import type { TableFacts } from '../../sql/catalog-rows.ts';
import type { Reading, SmallTables } from '../../sql/driver.ts';

const SMALL_BYTES = 2 ** 22;
/** The tables of one group can be worked on while the next is read. */
const GROUP_BYTES = 2 ** 19;
const HELD_BYTES = 2 ** 24;
/** What a table counts as at least, so that a group has a bounded number. */
const LEAST_BYTES = 2 ** 13;

interface Expected {
  reading: Reading;
  table: TableFacts;
  bytes?: number;
  /** Present once its group is asked for. It gives undefined where the table must be read by itself after all. */
  lines?: Promise<string[] | undefined>;
}

/** Reads the small tables that a run has asked for in groups, before their turn, which saves several round trips for each. */
export class ReadAhead {
  readonly #tables: SmallTables;
  readonly #stream: (reading: Reading) => AsyncGenerator<string[]>;
  #unsized: Expected[] = [];
  readonly #unread = new Set<Expected>();
  #heldBytes = 0;
  #started = Promise.resolve();

  constructor(tables: SmallTables, stream: (reading: Reading) => AsyncGenerator<string[]>) {
    this.#tables = tables;
    this.#stream = stream;
  }

  /** The rows are those of some moment between this call and their first use. */
  lines(reading: Reading): AsyncGenerator<string[]> {
    const { table, isComputed, parameters } = reading;
    const expected = table && !isComputed && !parameters.length ? { reading, table } : undefined;
    if (expected) this.#unsized.push(expected);
    return this.#take(reading, expected);
  }

  /** Only while no read is under way. A failure shows in the next read. */
  start(): void {
    this.#started = this.#started.then(() => this.#askForGroups());
    this.#started.catch(() => undefined);
  }

  async *#take(reading: Reading, expected: Expected | undefined): AsyncGenerator<string[]> {
    this.start();
    await this.#started;
    if (expected) this.#unread.delete(expected);
    if (expected?.lines) this.#heldBytes -= Number(expected.bytes);
    const lines = await expected?.lines;
    // The generator may be kept until the run ends.
    if (expected) expected.lines = undefined;
    if (!lines) yield* this.#stream(reading);
    else if (lines.length) yield lines;
  }

  async #askForGroups(): Promise<void> {
    const unsized = this.#unsized;
    this.#unsized = [];
    const sizes = unsized.length > 1 ? await this.#tables.sizes(unsized.map(({ table }) => table)) : [];
    unsized.forEach((expected, position) => {
      expected.bytes = Math.max(sizes[position] ?? Infinity, LEAST_BYTES);
      if (expected.bytes <= SMALL_BYTES) this.#unread.add(expected);
    });
    if (this.#heldBytes > HELD_BYTES / 2) return;
    while (this.#unread.size && this.#heldBytes < HELD_BYTES) this.#askForGroup();
  }

  #askForGroup(): void {
    const group: Expected[] = [];
    const full = this.#heldBytes + GROUP_BYTES;
    for (const expected of this.#unread) {
      if (this.#heldBytes >= full) break;
      this.#unread.delete(expected);
      this.#heldBytes += Number(expected.bytes);
      group.push(expected);
    }
    const found = this.#tables.read(group.map(({ reading }) => reading));
    group.forEach((expected, position) => {
      expected.lines = found.then((all) => all?.[position]);
      expected.lines.catch(() => undefined);
    });
  }
}
