import type { KeyOrder, Position } from '../sql/checksum.ts';

/** A side whose database can sum its rows, so that they need not be read to see that they are the same as before. */
export interface Summable<R> {
  /** Undefined for a column by which it cannot put rows in ranges. */
  orderOf(column: string): KeyOrder | undefined;
  /** Undefined where these rows cannot be summed after all. */
  open(request: SumRequest): SummedRows<R> | undefined;
}

export interface SumRequest {
  /** The columns that are read and summed. By default all. */
  wanted: ReadonlySet<string> | undefined;
  /** See `ReadOptions`. */
  asText?: ReadonlySet<string> | undefined;
  strict?: ReadonlySet<string> | undefined;
  /** Letters and digits. */
  salt: string;
  /** The one that gives a row its position. Without it, all rows are one range. */
  column?: string | undefined;
  /** Whether the same rows in another order must have another sum. */
  inOrder: boolean;
}

/** Rows with the same sum would be read as the same values. */
export interface SummedRows<R> {
  /** For the rows below the first of the ascending bounds, and then for those from each bound on: the sum of their hashes. */
  sums(bounds: readonly Position[]): Promise<bigint[]>;
  /** In the order that they have in a read of all. See `ReadOptions` for `onTotal`. */
  pages(part?: Part, onTotal?: (rows: number) => void): AsyncIterable<Hashed<R>[]>;
}

/** The hash is worked out from the values that came, and so describes them whatever the table holds before or after. */
export interface Hashed<R> {
  read: R;
  hash: bigint;
}

export type Part = Spans | { positions: readonly Position[]; withNull: boolean };

/** Every other range between the ascending edges. */
export interface Spans {
  edges: readonly Position[];
  /** Whether the rows below the first edge are in it. */
  beginsInside: boolean;
}

/** A table's lines in the order of a key that is one whole number. Without `after`, from the first. */
export interface SummedLines {
  /** Between two sides with the same, equal sums prove equal lines. */
  format: string;
  /** Of at most so many rows. `last` is the last one's key, and `sum` is absent where some row could not be hashed. */
  sum(after: bigint | undefined, rows: number, salt: string): Promise<{ rows: number; last?: bigint; sum?: bigint }>;
  lines(after: bigint | undefined): AsyncIterable<string[]>;
}
