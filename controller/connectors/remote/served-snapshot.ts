import { packAnswer } from '../../mesh/worker-calls.ts';
import { rebatched } from '../../rows/lines.ts';
import type { Description, OpenRelation, Reader, ReadSpec, WantedColumn } from '../driver/reader.ts';

/** Each page is a work item, which the hub does store. So they are few. */
const PAGE_CHARACTERS = 2 ** 22;

/** One thing that a resource reads. */
export interface Part {
  spec: ReadSpec;
  /** Whether the resource has any use for this column. No other leaves the worker. */
  mayRead: (column: string) => boolean;
  /** The column by which an incremental run finds its changed rows. */
  cursor?: string | undefined;
}

interface Read {
  id: number;
  batches: AsyncGenerator<string[]>;
  rows: number;
  /** The one that was sent last, which the hub may ask for again, and the one that is made ready meanwhile. */
  pages: Map<number, Promise<Buffer>>;
}

/** A snapshot that this worker holds for another's run. It reads one page ahead of what is asked for, and no more. */
export class ServedSnapshot {
  readonly reader: Reader;
  readonly #session: string;
  readonly #relations = new Map<string, { relation: OpenRelation; part: Part }>();
  #read: Read | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(session: string, reader: Reader) {
    this.#session = session;
    this.reader = reader;
  }

  open(name: string, part: Part): Promise<Description> {
    return this.#inTurn(async () => {
      await this.#endRead();
      const relation = await this.reader.open(part.spec);
      // Of rows that are not the resource's, only their keys and cursors leave the worker.
      const isBeyond = 'table' in part.spec && part.spec.since?.ignoresWhere === true;
      const harmless = [part.cursor, ...(relation.uniqueKeys[0] ?? [])];
      const mayRead = (column: string): boolean => part.mayRead(column) && (!isBeyond || harmless.includes(column));
      this.#relations.set(name, { relation, part: { ...part, mayRead } });
      const { lines, ...description } = relation;
      return description;
    });
  }

  /** Packed for the answer. */
  async page(name: string, id: number, page: number, columns: readonly WantedColumn[] | undefined): Promise<Buffer> {
    if (columns) await this.#inTurn(() => this.#beginRead(name, id, columns));
    const read = this.#read;
    const wanted = read?.id === id ? read.pages.get(page) : undefined;
    if (!read || !wanted) throw new Error('that page of rows is not the next one');
    read.pages.delete(page - 1);
    if (!read.pages.has(page + 1)) this.#prepare(read, page + 1);
    return wanted;
  }

  async #beginRead(name: string, id: number, columns: readonly WantedColumn[]): Promise<void> {
    // The hub may deliver a request twice.
    if (id <= (this.#read?.id ?? 0)) return;
    await this.#endRead();
    const { relation, part } = this.#relations.get(name) ?? {};
    const forbidden = columns.find((column) => !part?.mayRead(column.name));
    if (!relation || forbidden) throw new Error(`the resource does not read ${forbidden?.name ?? 'that'}`);
    this.#read = { id, batches: rebatched(relation.lines(columns), PAGE_CHARACTERS), rows: 0, pages: new Map() };
    this.#prepare(this.#read, 0);
  }

  #prepare(read: Read, page: number): void {
    const text = this.#inTurn(async () => {
      const next = await read.batches.next();
      const lines = next.done ? [] : next.value;
      read.rows += lines.length;
      // A batch that is not full is the last.
      const isLast = lines.reduce((sum, line) => sum + line.length + 1, 0) < PAGE_CHARACTERS;
      const header = { session: this.#session, read: read.id, page, rows: read.rows, isLast };
      return [JSON.stringify(header), ...lines].join('\n');
    });
    const packed = text.then(packAnswer);
    packed.catch(() => undefined);
    read.pages.set(page, packed);
  }

  async #endRead(): Promise<void> {
    await this.#read?.batches.return(undefined);
    this.#read?.pages.clear();
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#last.then(work);
    this.#last = done.catch(() => undefined);
    return done;
  }
}
