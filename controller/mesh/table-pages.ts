import { z } from 'zod';
import { chunks } from '../support/collections.ts';
import type { OpenConnection } from './databeacon.ts';
import { dialectOf } from './dialects.ts';
import type { Hub } from './hub.ts';
import type { Column } from './objects/columns.ts';
import { boundQuery, type Binds } from './sql-query.ts';
import { literal, quote } from './sql.ts';
import { idColumnOf, select, type OpenTable } from './table-shape.ts';
import { literalFor } from './where.ts';

/** The values of a row, in the order asked for: text, null, or from SQLite also a number. */
export type RawRow = unknown[];

const FIRST_PAGE_ROWS = 500;
const MAX_PAGE_ROWS = 100_000;
/** A page that begins at an offset costs the database all the rows before it, so there are fewer of those. */
const PAGE_BYTES = { byKey: 2 ** 20, byOffset: 2 ** 23 };
const SAMPLED_ROWS = 20;
/** What is made of so few rows is garbage before the collector has to move it. */
const YIELDED_ROWS = 500;

interface Position {
  /** The rows read so far, and the last of them. */
  count: number;
  last?: RawRow;
}

/** With no `pageRows`, each page is sized by the rows of the one before. The next is fetched while one is in use. */
async function* paged(
  pageRows: number | undefined,
  pageBytes: number,
  fetchPage: (rows: number, after: Position) => Promise<RawRow[]>,
): AsyncGenerator<RawRow[]> {
  let [size, count] = [pageRows ?? FIRST_PAGE_ROWS, 0];
  for (let next: Promise<RawRow[]> | undefined = fetchPage(size, { count }); next;) {
    const page: RawRow[] = await next;
    count += page.length;
    next = undefined;
    if (page.length >= size) {
      const sample = page.filter((_row, index) => index % Math.ceil(page.length / SAMPLED_ROWS) === 0);
      const fitting = Math.ceil((pageBytes * sample.length) / JSON.stringify(sample).length);
      size = pageRows ?? Math.min(MAX_PAGE_ROWS, fitting);
      next = fetchPage(size, { count, last: page.at(-1) });
      // The reader may stop before it asks for this one.
      next.catch(() => undefined);
    }
    yield* chunks(page, YIELDED_ROWS);
  }
}

/**
 * Rows that come or go during the read shift the offsets, and a row that is skipped would look deleted. So each page
 * begins with the last row of the one before.
 */
function byOffset(
  fetchRows: (limit: number, offset: number) => Promise<RawRow[]>,
  pageRows: number | undefined,
): AsyncGenerator<RawRow[]> {
  return paged(pageRows, PAGE_BYTES.byOffset, async (rows, { count, last }) => {
    if (!last) return fetchRows(rows, 0);
    const [first, ...page] = await fetchRows(rows + 1, count - 1);
    if (JSON.stringify(first) === JSON.stringify(last)) return page;
    throw new Error('the rows changed while they were being read. Run again; or, in a query, ORDER BY a unique column');
  });
}

/** Short names, as each is repeated in every row of the reply. */
export async function selectValues(
  { hub, connection }: Pick<OpenTable, 'hub' | 'connection'>,
  expressions: readonly string[],
  rest: string,
): Promise<RawRow[]> {
  const aliases = expressions.map((_expression, index) => `c${index}`);
  const list = expressions.map((expression, index) => `${expression} AS ${quote(connection.engine, `c${index}`)}`);
  const rows = await select(hub, connection, `SELECT ${list.join(', ')} FROM ${rest}`);
  return rows.map((row) => aliases.map((alias) => row[alias]));
}

/**
 * As `selectValues`, for PostgreSQL, with the page sent as one text: beacon, hub and worker each spend a third less on
 * that than on rows. A bar ends a value, a tilde alone is null, and within a value both are escaped.
 */
async function selectJoined(
  { hub, connection }: OpenTable,
  texts: readonly string[],
  rest: string,
  order: string,
): Promise<RawRow[]> {
  const values = texts.map((text) => `coalesce(replace(replace(${text}, '~', '~t'), '|', '~b'), '~')`);
  const rows = `SELECT ${values.join(" || '|' || ")} AS r, row_number() OVER (ORDER BY ${order}) AS n FROM ${rest}`;
  const [reply] = await select(hub, connection, `SELECT string_agg(r, '|' ORDER BY n) AS page FROM (${rows}) p`);
  const unescape = (value: string): string | null =>
    !value.includes('~') ? value : value === '~' ? null : value.replaceAll('~b', '|').replaceAll('~t', '~');
  return chunks(z.string().nullable().parse(reply?.page)?.split('|').map(unescape) ?? [], texts.length);
}

/** The given columns of the rows that meet all `conditions`, by primary key. Each row may have more values at its end. */
export function tablePages(
  table: OpenTable,
  columns: readonly Column[],
  conditions: readonly string[],
  pageRows?: number,
): AsyncGenerator<RawRow[]> {
  const { engine } = table.connection;
  const { exact, page } = dialectOf(engine);
  // Qualified, or ORDER BY would take a column named c0 for the alias.
  const nameOf = (column: Column): string => `t.${quote(engine, column.name)}`;
  const read = (wanted: readonly Column[], where: readonly string[], by: string, tail: string): Promise<RawRow[]> => {
    const texts = wanted.map((column) => exact(nameOf(column), column));
    const rest = `${quote(engine, table.name)} t${where.length ? ` WHERE ${where.join(' AND ')}` : ''} ORDER BY ${by} ${tail}`;
    return engine === 'PostgreSQL' ? selectJoined(table, texts, rest, by) : selectValues(table, texts, rest);
  };

  const id = idColumnOf(table.columns);
  if (id && /^(integer|bigint|string|text)$/.test(id.type) && (engine !== 'SQLite' || id.autoIncrement)) {
    const wanted = columns.includes(id) ? columns : [...columns, id];
    return paged(pageRows, PAGE_BYTES.byKey, (rows, { last }) => {
      const after = last ? [`${nameOf(id)} > ${literalFor(engine, id, String(last[wanted.indexOf(id)]))}`] : [];
      return read(wanted, [...conditions, ...after], nameOf(id), page(rows, 0));
    });
  }
  const key = table.columns.filter(({ primaryKey }) => primaryKey);
  const order = key.length ? key.map(nameOf) : columns.map((column) => exact(nameOf(column), column));
  return byOffset((rows, offset) => read(columns, conditions, order.join(', '), page(rows, offset)), pageRows);
}

export interface QueryResult {
  names: string[];
  /** Whether each row is a single JSON object, in place of a value for each name. */
  packed: boolean;
  pages(pageRows?: number): AsyncGenerator<RawRow[]>;
}

export async function openQuery(
  hub: Hub,
  connection: OpenConnection,
  query: string,
  binds: Binds,
): Promise<QueryResult> {
  const { engine } = connection;
  const { exact, asJson, page, keepOrder, anyOrder, series } = dialectOf(engine);
  const { sql, ordered, limited } = boundQuery(query, engine, binds);
  const from = `(${sql}${ordered && !limited ? keepOrder : ''}) q`;
  // A reply has no header, so ask for one row of nulls.
  const one = `(SELECT 1 AS n FROM ${series(1)}) o`;
  const [blank] = await select(hub, connection, `SELECT q.* FROM ${one} LEFT JOIN ${from} ON 1 = 0`);
  const names = Object.keys(blank ?? {});
  const members = names.map((name): [string, string] => [literal(engine, name), `q.${quote(engine, name)}`]);
  const expressions = asJson ? [asJson(members)] : members.map(([, name]) => exact(name, { type: 'text' }));
  const order = ordered ? anyOrder : expressions.map((_expression, index) => index + 1).join(', ');
  const fetchRows = (rows: number, offset: number): Promise<RawRow[]> =>
    selectValues({ hub, connection }, expressions, `${from}${order ? ` ORDER BY ${order}` : ''} ${page(rows, offset)}`);
  return { names, packed: asJson !== undefined, pages: (pageRows) => byOffset(fetchRows, pageRows) };
}
