import type { Computing } from '../../sql/computing.ts';
import { quote } from '../../sql/literals.ts';
import { isFloat, isNumeric, isStructured, isTemporal, isText, type Kind } from '../../sql/storage.ts';
import type { JobTable } from '../job.ts';
import { engineOf } from './engines.ts';

/** What a statement adds to each row: its place, and whether the result is too large. */
export const ROW = '_mRow';
export const TOO_LARGE = '_mOver';
/** Where that can be, whether any text has a code that Unicode lacks. */
export const UNREADABLE = '_mLost';
/** And for a page: its last key, and how many rows are known to follow. */
export const LAST = '_mLast';
export const MORE = '_mMore';

/** The Data Mapper's own limit. */
export const MOST_ROWS = 250_000;
/** A hub dies of a message over 256 MiB, and rows grow when they are put into JSON. */
export const MOST_BYTES = 100_000_000;
const PAGE_BYTES = 8_000_000;
/** Allowed for a column's punctuation, and its value if that is a number or a date. */
const BYTES_PER_CELL = 20;

export interface Page {
  /** An integer that no two rows share. */
  key: string;
  /** The last key of the page before, or NULL. */
  after: string;
  rows: number;
}

/** One statement that reads rows for a graph. It sees the database at one moment, and names each column that it needs. */
export class Select {
  readonly table: JobTable;
  readonly engine: Computing;
  readonly where: string[] = [];
  readonly groupBy: string[] = [];
  readonly orderBy: string[] = [];
  from: string;
  /** Gives the condition that a text has a code that Unicode lacks, where one may. */
  lacksUnicode: ((sql: string) => string) | undefined;
  readonly #columns = new Map<string, { sql: string; kind: Kind }>();

  constructor(table: JobTable) {
    this.table = table;
    this.engine = engineOf(table);
    this.from = `${quote(table.engine, table.table)} s`;
  }

  /** Selects an expression under a name of the caller's choice. */
  addAs(name: string, sql: string, kind: Kind): string {
    this.#columns.set(name, { sql, kind });
    return name;
  }

  /** Selects an expression, unless it is selected already, and gives its name. */
  add(sql: string, kind: Kind): string {
    const known = [...this.#columns].find(([name, column]) => column.sql === sql && /^\w+$/.test(name));
    return known?.[0] ?? this.addAs(`_m${this.#columns.size}`, sql, kind);
  }

  /** Gives every row; or, if they are too large, only the first. */
  whole(): string {
    const row = this.#quote(ROW);
    const tooLarge = this.#quote(TOO_LARGE);
    const order = this.orderBy.length ? `ORDER BY ${this.orderBy.join(', ')}` : '';
    const rows = this.#rows(`ROW_NUMBER() OVER (${order}) AS ${row}`, this.where);
    const isOver = `COUNT(*) OVER () > ${MOST_ROWS} OR SUM(${this.#size()}) OVER () > ${MOST_BYTES}`;
    return (
      `SELECT * FROM (SELECT q.*, CASE WHEN ${isOver} THEN 1 ELSE 0 END AS ${tooLarge}${this.#unreadable()} FROM (${rows}) q) w ` +
      `WHERE ${tooLarge} = 0 OR ${row} = 1 ORDER BY ${row}`
    );
  }

  /** Gives the rows that come next by their key, up to a number and a size. */
  page({ key, after, rows }: Page): string {
    const row = this.#quote(ROW);
    const last = this.#quote(LAST);
    const more = this.#quote(MORE);
    const sorted = this.#quote('_mKey');
    const found = this.#quote('_mFound');
    const bytes = this.#quote('_mBytes');
    const next = this.#rows(`${key} AS ${sorted}`, [...this.where, `(${after} IS NULL OR ${key} > ${after})`]);
    const measured =
      `SELECT q.*, ROW_NUMBER() OVER (ORDER BY ${sorted}) AS ${row}, COUNT(*) OVER () AS ${found}, ` +
      `SUM(${this.#size()}) OVER (ORDER BY ${sorted}) AS ${bytes}${this.#unreadable()} ` +
      `FROM (${next} ORDER BY ${key} ${this.engine.limit(rows + 1)}) q`;
    // The last key goes into the next statement. Arithmetic makes sure that it is a number, whatever the column now is.
    return (
      `SELECT w.*, ${this.engine.text(`MAX(${sorted} - 0) OVER ()`)} AS ${last}, ` +
      `${found} - COUNT(*) OVER () AS ${more} FROM (${measured}) w ` +
      `WHERE ${row} <= ${rows} AND (${bytes} <= ${PAGE_BYTES} OR ${row} = 1) ORDER BY ${row}`
    );
  }

  #rows(place: string, conditions: readonly string[]): string {
    const { styles } = this.engine;
    const isStyled = [...this.#columns.values()].some(
      ({ kind }) => isFloat(kind) || isStructured(kind) || kind === 'other',
    );
    const where = styles && isStyled ? [styles, ...conditions] : conditions;
    const columns = [...this.#columns].map(([name, { sql }]) => `${sql} AS ${this.#quote(name)}`);
    return [
      `SELECT ${[...columns, place].join(', ')} FROM ${this.from}`,
      ...(where.length ? [`WHERE ${where.join(' AND ')}`] : []),
      ...(this.groupBy.length ? [`GROUP BY ${this.groupBy.join(', ')}`] : []),
    ].join(' ');
  }

  #unreadable(): string {
    const tests = [...this.#columns].flatMap(([name, { kind }]) =>
      isText(kind) ? (this.lacksUnicode?.(this.#quote(name)) ?? []) : [],
    );
    if (!tests.length) return '';
    return `, MAX(CASE WHEN ${tests.join(' OR ')} THEN 1 ELSE 0 END) OVER () AS ${this.#quote(UNREADABLE)}`;
  }

  #size(): string {
    const fixed = [ROW, TOO_LARGE, ...this.#columns.keys()].reduce(
      (sum, name) => sum + name.length + BYTES_PER_CELL,
      0,
    );
    const lengths = [...this.#columns]
      .filter(([, { kind }]) => !isNumeric(kind) && !isTemporal(kind) && kind !== 'boolean')
      .map(([name]) => `COALESCE(${this.engine.byteLength(this.#quote(name))}, 0)`);
    return [fixed, ...lengths].join(' + ');
  }

  #quote(name: string): string {
    return quote(this.table.engine, name);
  }
}
