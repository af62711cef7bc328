import { count } from '../../../support/collections.ts';
import type { Connector, Context, Field } from '../contract.ts';
import type { Batch, ModuleCalls, Page } from '../loader.ts';
import { hasToJson, kindOf, rowText, type ValueKind } from '../row-text.ts';

const FUNCTIONS = ['describe', 'read', 'insert', 'update', 'delete', 'commit', 'close'] as const;
const PAGE_CHARACTERS = 2 ** 20;
const MOST_ROW_CHARACTERS = 2 ** 24;
const MOST_COLUMNS = 10_000;

export type Settings = Pick<Context, 'options' | 'side' | 'dryRun'>;

/** Turns the calls of a run into calls of a module's functions. `imported` gives what the module exports. */
export class Calls implements ModuleCalls {
  readonly #imported: () => Promise<{ default?: unknown }>;
  readonly #context: Context & { fields: Field[] };
  readonly #kinds = new Map<string, Set<ValueKind>>();
  #connector: Partial<Connector> = {};
  #rows: AsyncIterator<unknown> | undefined;
  /** The rows that the module gave last, and how many of them have been passed on. */
  #given: { rows: readonly unknown[]; taken: number } = { rows: [], taken: 0 };
  #rowNumber = 0;
  #total: number | undefined;

  constructor(imported: () => Promise<{ default?: unknown }>, settings: Settings) {
    this.#imported = imported;
    this.#context = { ...settings, fields: [], setTotal: (rows) => this.#setTotal(rows) };
  }

  async load(): Promise<string[]> {
    const exports = await this.#imported();
    const main = exports.default ?? exports;
    this.#connector = (typeof main === 'function' ? { read: main } : main) as Partial<Connector>;
    return FUNCTIONS.filter((name) => typeof this.#connector[name] === 'function');
  }

  async describe(): Promise<unknown> {
    return this.#connector.describe ? await this.#connector.describe(this.#context) : [];
  }

  setFields(fields: Field[]): Promise<void> {
    this.#context.fields = fields;
    return Promise.resolve();
  }

  async read(mostRows: number): Promise<Page> {
    this.#rows ??= iteratorOf(await this.#connector.read?.(this.#context));
    const rows: string[] = [];
    for (let characters = 0; rows.length < mostRows && characters < PAGE_CHARACTERS;) {
      if (this.#given.taken < this.#given.rows.length) {
        const text = this.#textOf(this.#given.rows[this.#given.taken++]);
        rows.push(text);
        characters += text.length;
        continue;
      }
      const next = await this.#rows.next();
      if (next.done) {
        requireNoResult(next.value);
        return this.#page(rows, true);
      }
      this.#given = { rows: Array.isArray(next.value) ? next.value : [next.value], taken: 0 };
    }
    return this.#page(rows, false);
  }

  async write(batch: Batch): Promise<void> {
    const given = batch.rows.length;
    const written = await (batch.action === 'update'
      ? this.#connector.update?.(batch.rows, this.#context)
      : this.#connector[batch.action]?.(batch.rows, this.#context));
    if (typeof written === 'number' && written < given)
      throw new Error(`${batch.action} was given ${count(given, 'row')}, and says that it wrote ${written}`);
  }

  async commit(): Promise<void> {
    await this.#connector.commit?.(this.#context);
  }

  async close(): Promise<void> {
    try {
      // A generator that was left midway may hold what `close` would wait for, such as a connection of a pool.
      await this.#rows?.return?.();
    } finally {
      await this.#connector.close?.(this.#context);
    }
  }

  /** A total that shrinks means that rows went meanwhile, and so that others may have moved to a page already read. */
  #setTotal(rows: unknown): void {
    if (typeof rows !== 'number' || !Number.isSafeInteger(rows) || rows < 0)
      throw new Error(`setTotal needs a whole number, and was given the ${typeof rows} ${String(rows)}`);
    this.#total = Math.max(this.#total ?? 0, rows);
  }

  #textOf(given: unknown): string {
    const number = ++this.#rowNumber;
    // As the models of an ORM have, which keep their columns elsewhere.
    const row = hasToJson(given) ? given.toJSON() : given;
    if (kindOf(row) !== 'Object') throw new Error(`row ${number} must be an object of columns, and is ${kindOf(row)}`);
    const text = rowText(row as object, this.#see);
    if (text.length > MOST_ROW_CHARACTERS) throw new Error(`row ${number} is larger than 16 MiB`);
    if (this.#kinds.size > MOST_COLUMNS) throw new Error(`its rows name more than ${count(MOST_COLUMNS, 'column')}`);
    return text;
  }

  readonly #see = (column: string, kind: ValueKind | undefined): void => {
    let kinds = this.#kinds.get(column);
    if (!kinds) this.#kinds.set(column, (kinds = new Set()));
    if (kind) kinds.add(kind);
  };

  #page(rows: string[], isLast: boolean): Page {
    const columns = [...this.#kinds].map(([name, kinds]) => ({ name, kinds: [...kinds] }));
    return { rows, total: this.#total, columns, isLast };
  }
}

function iteratorOf(rows: unknown): AsyncIterator<unknown> {
  if (typeof rows !== 'object' || rows === null || !(Symbol.asyncIterator in rows || Symbol.iterator in rows))
    throw new Error(`read must yield rows or return a list of them, and it returned ${kindOf(rows)}`);
  if (Symbol.asyncIterator in rows) return (rows as AsyncIterable<unknown>)[Symbol.asyncIterator]();
  return awaitingEach(rows as Iterable<unknown>);
}

// eslint-disable-next-line @typescript-eslint/require-await -- yield* awaits each item.
async function* awaitingEach(rows: Iterable<unknown>): AsyncGenerator {
  return (yield* rows) as unknown;
}

/** A generator's own result is no part of its rows, so a last page that it returns would be lost. */
function requireNoResult(result: unknown): void {
  if (typeof result === 'object' && result !== null)
    throw new Error('a generator must yield its rows, not return them');
}
