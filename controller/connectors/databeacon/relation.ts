import type { OpenTable } from '../../mesh/open-table.ts';
import { select, type Database } from '../../mesh/select.ts';
import type { Column } from '../../sql/columns.ts';
import type { Selected } from '../../sql/dialect.ts';
import { dialectOf } from '../../sql/dialects.ts';
import { quote } from '../../sql/literals.ts';
import { boundQuery, type Binds } from '../../sql/query.ts';

/** Rows that can be selected from: a table, a view or a query. */
export interface Relation extends Database {
  /** Names it in a message. */
  label: string;
  /** What follows FROM. It gives the relation the name `t`. */
  from: string;
  /** Where a query's column has no `native`, the database did not tell its type. */
  columns: readonly Column[];
  /** Columns that take no null and that no two rows have alike. Empty where there are none. */
  key: readonly Column[];
  /** Whether `from` gives the rows in an order of its own. */
  isOrdered: boolean;
}

/** Qualified, or ORDER BY would take a column named c0 for the alias. */
export function selectedFrom(engine: string, column: Column): Selected {
  return { sql: `t.${quote(engine, column.name)}`, column };
}

export function tableRelation({ hub, connection, name, columns, facts }: OpenTable): Relation {
  const { engine } = connection;
  const keys = facts.indexes
    .filter(({ unique }) => unique)
    .sort((a, b) => Number(b.primary) - Number(a.primary))
    .map((index) => index.columns.flatMap((one) => columns.filter((column) => column.name === one)));
  // SQLite's own row id is said to take null, and never is.
  const isNeverNull = (key: readonly Column[]): boolean =>
    key.every(({ nullable, autoIncrement }) => !nullable || (autoIncrement && key.length === 1));
  const from = `${facts.isInDefaultSchema ? '' : `${quote(engine, facts.schema)}.`}${quote(engine, facts.name)} t`;
  return { hub, connection, label: name, from, columns, key: keys.find(isNeverNull) ?? [], isOrdered: false };
}

export async function queryRelation(database: Database, query: string, binds: Binds): Promise<Relation> {
  const { hub, connection } = database;
  const { engine } = connection;
  const { reading } = dialectOf(engine);
  const { sql, orderEnd, limited } = boundQuery(query, engine, binds);
  const inBrackets = (text: string): string =>
    `(${text}${orderEnd !== undefined && !limited ? reading.keepOrder : ''}) t`;

  // A reply has no header, so ask for one row of nulls.
  const blank = `(SELECT 1 AS n FROM ${reading.series(1)}) o LEFT JOIN ${inBrackets(sql)} ON 1 = 0`;
  const [nulls] = await select(hub, connection, `SELECT t.* FROM ${blank}`);
  const untyped = Object.keys(nulls ?? {}).map((name): Column => ({ name, type: 'text' }));
  const selected = untyped.map((column) => selectedFrom(engine, column));
  const columns = (await reading.describeQuery?.(selected, blank, (text) => select(hub, connection, text))) ?? untyped;

  // Rows that tie could change places from one page to the next.
  const breaksTies = orderEnd !== undefined && !/\bwith\s+ties\b/i.test(sql.slice(orderEnd));
  const positions = columns.flatMap((column, index) => (reading.breaksTies(column) ? [`, ${index + 1}`] : []));
  const whole = breaksTies ? `${sql.slice(0, orderEnd)}\n${positions.join('')} ${sql.slice(orderEnd)}` : sql;
  return {
    ...database,
    label: 'the query',
    from: inBrackets(whole),
    columns,
    key: [],
    isOrdered: orderEnd !== undefined,
  };
}
