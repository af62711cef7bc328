import { selectValues } from '../../mesh/select.ts';
import type { RawRow, Selected } from '../../sql/dialect.ts';
import { dialectOf } from '../../sql/dialects.ts';
import { fromWhere, selectedFrom } from '../../sql/relation.ts';
import { chunks, count, withCommas } from '../../support/collections.ts';
import { RowsChanged } from '../source.ts';
import { measure, type Measure } from './measure.ts';
import { byKey, byOffset, type PageOrder } from './page-order.ts';
import type { BeaconRelation } from './relation.ts';

const MAX_PAGE_ROWS = 100_000;
/** A page that begins at an offset costs the database all the rows before it, so there are fewer of those. */
const USUAL_PAGE_BYTES = { byKey: 2 ** 21, byOffset: 2 ** 23 };
/** JSON can make text six times as long, and a hub dies of a reply of 256 MiB. */
const MAX_PAGE_BYTES = 2 ** 24;
const MAX_ROW_BYTES = 2 ** 25;
/** What is made of so few rows is garbage before the collector has to move it. */
const YIELDED_ROWS = 500;
const SAMPLE_ROWS = 2;

export interface PageOptions {
  conditions?: readonly string[];
  /** By default, as many as fit. */
  pageRows?: number;
  /** Whether it must be proved that no row came or went during the read. Without a key, it always is. */
  steady?: boolean;
  /** Whether the first pages are to be small. */
  isSample?: boolean | undefined;
  onTotal?: ((rows: number) => void) | undefined;
}

/** The values of the rows that meet all conditions. Each row may have more values at its end. */
export async function* pagesOf(
  relation: BeaconRelation,
  values: readonly Selected[],
  { conditions = [], pageRows, steady = false, onTotal, isSample }: PageOptions = {},
): AsyncGenerator<RawRow[]> {
  const { engine } = relation.connection;
  const keyed = relation.key.length > 0;
  const order = keyed ? byKey(relation, conditions) : byOffset(relation, conditions, values);
  const identity = keyed ? relation.key.map((column) => selectedFrom(engine, column)) : values;
  const hash = steady || !keyed ? dialectOf(engine).reading.hash?.(identity) : undefined;
  const all = fromWhere(relation, conditions);
  const before = await measure(relation, values, all, hash);
  onTotal?.(before.rows);
  if (!before.rows) return;
  requireReadable(relation, before);

  const fitting = Math.ceil((USUAL_PAGE_BYTES[keyed ? 'byKey' : 'byOffset'] * before.rows) / before.bytes);
  const hashed = hash ? [{ sql: hash, column: { name: '', type: 'text' } } as const] : [];
  const read = { relation, values: [...values, ...hashed], order, widestRow: before.widestRow };
  let pages = 0;
  let rows = 0;
  let checksum = 0n;
  const usual = pageRows ?? Math.min(fitting, MAX_PAGE_ROWS);
  const sizeAfter = (count: number): number => (isSample ? Math.min(usual, SAMPLE_ROWS + 4 * count) : usual);
  for await (const page of fetchPages(read, sizeAfter)) {
    pages++;
    rows += page.length;
    if (hash) for (const row of page) checksum += BigInt(String(row[values.length]));
    yield* chunks(page, YIELDED_ROWS);
  }

  // One statement sees one moment.
  if (pages === 1 || (rows === before.rows && (!hash || checksum === before.checksum))) return;
  const after = keyed && !steady ? await measure(relation, [], all) : undefined;
  if (after && isExplained(rows, before.rows, after.rows)) return;
  const found =
    rows === before.rows
      ? 'the rows changed'
      : `${count(rows, 'row')} came of ${withCommas(before.rows)}, so they changed`;
  throw new RowsChanged(`${relation.label}: ${found} while they were being read.${keyed ? '' : ` ${NO_KEY_ADVICE}`}`);
}

const NO_KEY_ADVICE = 'A table needs a key to be read while it changes, and a query must give the same rows each time';

/** Rows that come and go during a read by key change its count by about as much as they change the table's. */
function isExplained(read: number, before: number, after: number): boolean {
  const moved = Math.abs(after - before);
  return moved > 0 && read >= Math.min(before, after) - moved;
}

function requireReadable({ label }: BeaconRelation, { widestRow, longestValue, unreadable }: Measure): void {
  if (unreadable !== undefined)
    throw new Error(
      `${label}: ${unreadable} holds a code that Unicode lacks, which would be read as "?". Correct it there, or leave the column out`,
    );
  const size = `${label} has a row of ${Math.ceil(widestRow / 2 ** 20)} MiB as text`;
  const advice = 'Leave out its long columns, or the row';
  if (widestRow > MAX_ROW_BYTES) throw new Error(`${size}, and the most is ${MAX_ROW_BYTES / 2 ** 20} MiB. ${advice}`);
  if (widestRow > longestValue) throw new Error(`${size}, which is over the server's max_allowed_packet. ${advice}`);
}

interface Read {
  relation: BeaconRelation;
  values: readonly Selected[];
  order: PageOrder;
  widestRow: number;
}

interface Page {
  rows: RawRow[];
  isLast: boolean;
}

/** The next page is fetched while one is in use. */
async function* fetchPages(read: Read, sizeAfter: (count: number) => number): AsyncGenerator<RawRow[]> {
  const ends = new Set<string>();
  let count = 0;
  let next: Promise<Page> | undefined = fetchPage(read, sizeAfter(count), count, undefined);
  while (next) {
    const { rows, isLast }: Page = await next;
    const last = rows.at(-1);
    count += rows.length;
    next = undefined;
    if (!isLast && last) {
      const end = read.order.extra.length ? JSON.stringify(last.slice(read.values.length)) : String(count);
      if (ends.has(end)) throw new Error(`${read.relation.label}: the database gave the same page twice`);
      ends.add(end);
      next = fetchPage(read, sizeAfter(count), count, last);
      // The reader may stop before it asks for this one.
      next.catch(() => undefined);
    }
    yield rows;
  }
}

async function fetchPage(read: Read, pageRows: number, count: number, last: RawRow | undefined): Promise<Page> {
  const { relation, values, order, widestRow } = read;
  // A page at an offset begins with the last row of the one before, which shows that the rows have not shifted.
  const overlap = last && !order.extra.length ? 1 : 0;
  const restFor = (rows: number): string => order.rest(rows + overlap, count - overlap, last?.slice(values.length));
  let size = pageRows;
  while (size > 1 && size * widestRow > MAX_PAGE_BYTES) {
    const { bytes } = await measure(relation, values, restFor(size));
    if (bytes <= MAX_PAGE_BYTES) break;
    size = Math.ceil((size * MAX_PAGE_BYTES) / bytes / 2);
  }
  const rows = await selectValues(relation, [...values, ...order.extra], restFor(size));
  if (overlap && JSON.stringify(rows.shift()) !== JSON.stringify(last))
    throw new RowsChanged(`${relation.label}: the rows changed while they were being read. ${NO_KEY_ADVICE}`);
  return { rows, isLast: rows.length < size };
}
