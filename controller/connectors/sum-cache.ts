import { randomBytes } from 'node:crypto';
import type { Position } from '../sql/checksum.ts';

const MOST_BYTES = 2 ** 26;
/** Roughly, without its position. */
const RANGE_BYTES = 200;

/** What a comparison found in one range of keys. Every figure is a total over rows, so ranges can be joined. */
export interface Range {
  /** It ends where the next begins. */
  from: Position;
  /** The sums of the two sides' rows. */
  source: bigint;
  target: bigint;
  /** How many rows each side has. */
  read: number;
  stored: number;
  /** What became of the source's. */
  mapped: number;
  filtered: number;
  unmatched: number;
  /** Above 0 if any row was to be written or reported. Otherwise rows with these two sums need no comparing. */
  unsettled: number;
}

/** `plan` stands for all but the rows that bears on what was found. */
export type Remembered =
  | { plan: string; ranges: readonly Range[] }
  /** Of a lookup's table, compressed. */
  | { plan: string; sum: bigint; pages: readonly Buffer[] };

/** What a worker remembers of its runs, in memory. Whatever is lost or pushed out costs one full read. */
export class SumCache {
  readonly salt = randomBytes(8).toString('hex');
  /** The one that was used last comes last. */
  readonly #entries = new Map<string, { remembered: Remembered; bytes: number }>();
  #bytes = 0;

  /** Undefined too where it was found under another plan. */
  get(name: string, plan: string): Remembered | undefined {
    const entry = this.#entries.get(name);
    if (entry?.remembered.plan !== plan) return undefined;
    this.#entries.delete(name);
    this.#entries.set(name, entry);
    return entry.remembered;
  }

  set(name: string, remembered: Remembered): void {
    this.#delete(name);
    const bytes = bytesOf(remembered);
    this.#entries.set(name, { remembered, bytes });
    this.#bytes += bytes;
    for (const oldest of this.#entries.keys()) if (this.#bytes > MOST_BYTES) this.#delete(oldest);
  }

  #delete(name: string): void {
    this.#bytes -= this.#entries.get(name)?.bytes ?? 0;
    this.#entries.delete(name);
  }
}

function bytesOf(remembered: Remembered): number {
  return 'ranges' in remembered
    ? remembered.ranges.reduce((bytes, { from }) => bytes + RANGE_BYTES + String(from).length, 0)
    : remembered.pages.reduce((bytes, page) => bytes + page.length, RANGE_BYTES);
}
