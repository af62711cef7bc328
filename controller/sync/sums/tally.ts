import type { SourceRow } from '../../connectors/source.ts';
import type { Range } from '../../connectors/sum-cache.ts';
import type { Cell } from '../../rows/convert.ts';
import type { Position } from '../../sql/checksum.ts';
import type { Spool } from '../../support/spool.ts';
import type { RowWatcher } from '../run.ts';
import { isOrdinary, parsePosition, type RangeKey } from './range-key.ts';
import { ascending, emptyRange, rangeIndex } from './ranges.ts';

/** A range may begin at one of so many rows, or of more where that gives too many cuts. */
const ROWS_PER_CUT = 8;
const MOST_CUTS = 2 ** 15;

type Entry = 'source' | 'target' | 'mapped' | 'unmatched' | 'unsettled';

/** Records by position the rows that one comparison reads, and what it makes of them. */
export class Tally implements RowWatcher {
  readonly #key: RangeKey;
  /** Each line has a position, an `Entry` and a number. */
  readonly #lines: Spool;
  #cuts: Position[] = [];
  #rowsPerCut = ROWS_PER_CUT;
  /** Of the page in hand. They are taken beforehand, as transformers change a row in its place. */
  #positions = new Map<SourceRow, Position>();
  #rows = 0;

  constructor(key: RangeKey, lines: Spool) {
    this.#key = key;
    this.#lines = lines;
  }

  addSource(page: readonly { read: SourceRow; hash: bigint }[]): void {
    this.#positions = new Map();
    for (const { read, hash } of page) {
      const position = this.#key.ofSource(read.row);
      this.#positions.set(read, position);
      this.#addRow(position, 'source', hash);
    }
  }

  addTarget(page: readonly { read: SourceRow; hash: bigint }[]): void {
    for (const { read, hash } of page) this.#addRow(this.#key.ofTarget(read.row), 'target', hash);
  }

  transformed(read: SourceRow, rows: number): void {
    if (rows !== 1) this.#add(this.#positionOf(read), 'mapped', rows);
  }

  unmatched(read: SourceRow): void {
    this.#add(this.#positionOf(read), 'unmatched');
  }

  rejected(read: SourceRow): void {
    this.#add(this.#positionOf(read), 'unsettled');
  }

  differs(cells: readonly Cell[]): void {
    this.#add(this.#key.ofCells(cells), 'unsettled');
  }

  /** Where ranges could begin, so that each has a few rows. */
  cuts(): Position[] {
    return this.#cuts.filter((position) => isOrdinary(position, this.#key));
  }

  /** The positions of the rows that were to be written or reported. Undefined if there are more than `most`. */
  unsettledPositions(most: number): Position[] | undefined {
    const found = new Set<Position>();
    for (const { position, entry } of this.#entries())
      if (entry === 'unsettled' && found.add(position).size > most) return undefined;
    return ascending(found);
  }

  /** The ranges that begin at the ascending `starts`, of which the first is the lowest position. */
  ranges(starts: readonly Position[], isCounted?: (position: Position) => boolean): Range[] {
    const ranges = starts.map(emptyRange);
    for (const { position, entry, amount } of this.#entries()) {
      const range = ranges[rangeIndex(starts, position) - 1];
      if (range && (isCounted?.(position) ?? true)) count(range, entry, amount);
    }
    return ranges;
  }

  *#entries(): Generator<{ position: Position; entry: Entry; amount: string }> {
    for (const line of this.#lines) {
      const [position = '', entry, amount = ''] = line.split(' ');
      yield { position: parsePosition(position, this.#key), entry: entry as Entry, amount };
    }
  }

  #positionOf(read: SourceRow): Position {
    const position = this.#positions.get(read);
    if (position === undefined) throw new Error('a row was mapped after its page');
    return position;
  }

  #addRow(position: Position, side: Entry, hash: bigint): void {
    if (this.#rows++ % this.#rowsPerCut === 0 && this.#cuts.push(position) > MOST_CUTS) {
      this.#cuts = this.#cuts.filter((_cut, index) => index % 2 === 0);
      this.#rowsPerCut *= 2;
    }
    this.#add(position, side, hash);
  }

  #add(position: Position, entry: Entry, amount: bigint | number = 1): void {
    this.#lines.push(`${position} ${entry} ${amount}`);
  }
}

function count(range: Range, entry: Entry, amount: string): void {
  switch (entry) {
    case 'source':
      range.source += BigInt(amount);
      range.read++;
      range.mapped++;
      break;
    case 'target':
      range.target += BigInt(amount);
      range.stored++;
      break;
    case 'mapped':
      range.mapped += Number(amount) - 1;
      if (amount === '0') range.filtered++;
      break;
    default:
      range[entry]++;
  }
}
