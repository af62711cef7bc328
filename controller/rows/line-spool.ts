import type { Spool } from '../support/spool.ts';

const BATCH_CHARACTERS = 2 ** 16;

/** Lines that are kept to be read again in order. Its memory does not grow with their number. */
export class LineSpool {
  length = 0;
  readonly #batches: Spool;
  #open: string[] = [];
  #characters = 0;

  constructor(spool: Spool) {
    this.#batches = spool;
  }

  push(line: string): void {
    this.length++;
    this.#open.push(line);
    this.#characters += line.length + 1;
    if (this.#characters < BATCH_CHARACTERS) return;
    this.#batches.push(this.#open.join('\n'));
    this.#open = [];
    this.#characters = 0;
  }

  *[Symbol.iterator](): Generator<string[]> {
    for (const text of this.#batches) yield text.split('\n');
    if (this.#open.length) yield this.#open;
  }
}
