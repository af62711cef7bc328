import type { CatalogTable } from '../../sql/catalog-rows.ts';
import type { Column } from '../../sql/columns.ts';
import { everythingIn, fullName, type TableName } from '../../sql/describe.ts';
import type { CatalogScope } from '../../sql/dialect.ts';
import type { Driver, Reading } from '../../sql/driver.ts';
import type { TextWriter } from '../../sql/literals.ts';
import type { Binds } from '../../sql/query.ts';
import { fromWhere, inKeyOrder, queryRelation, selectedFrom, tableRelation, uniqueKeysOf } from '../../sql/relation.ts';
import { NO_STAND_IN, type CollectionSpec } from '../mongodb/spec.ts';
import type { Source } from '../source.ts';
import { sourceConditions } from '../sql-source.ts';
import type { QuerySourceSpec, SqlSourceSpec, TableSourceSpec } from '../table-specs.ts';
import { masked, type Masking } from './masking.ts';
import { DatabaseError, type Session } from './session.ts';
import { summedLines } from './summed-lines.ts';

/** What a worker can read in a database that it opens. */
export type ReadSpec = SqlSourceSpec | CollectionSpec;

export interface Description {
  columns: readonly Column[];
  isQuery: boolean;
  /** See `Source`. */
  uniqueKeys: string[][];
  maskFingerprint?: string | undefined;
  identity?: string | undefined;
  hasHiddenColumns?: boolean | undefined;
}

export interface WantedColumn {
  name: string;
  /** See `Selected`. */
  json?: boolean | undefined;
  lookalikes?: Column['lookalikes'];
}

export interface OpenRelation extends Description {
  lines: (columns: readonly WantedColumn[]) => AsyncGenerator<string[]>;
  summedLines?: Source['summedLines'];
}

/** One snapshot of a database, on this worker or on another. It reads one relation at a time. */
export interface Reader {
  engine: string;
  open: (spec: ReadSpec) => Promise<OpenRelation>;
  /** Those of the default schema and of these. Another worker goes by its own manifest. */
  tables: (schemas: CatalogScope['schemas']) => Promise<CatalogTable[]>;
  /** The same tables as `listTables` gives them, before the snapshot begins. Only as the first call. */
  list?: (schemas: CatalogScope['schemas']) => Promise<CatalogTable[]>;
  /** Saves asking the catalog once for each. */
  describeAhead?: (tables: readonly TableName[]) => void;
  /** See `Session`. */
  readAhead?: () => void;
  close: () => Promise<void>;
}

export function localReader(session: Session, binds: Binds | undefined, masking: Masking): Reader {
  const { engine } = session.connection;
  return {
    engine,
    async open(spec) {
      if ('collection' in spec) throw new Error(`${spec.connection}: ${NO_STAND_IN}`);
      if ('query' in spec)
        return masked(await openQuery(session, spec, { ...spec.binds, ...binds }), undefined, masking);
      return masked(await openTable(session, spec), (await session.table(spec))?.facts, masking);
    },
    tables: (schemas) => session.tables(schemas),
    async list(schemas) {
      const listed = await session.list(everythingIn(schemas));
      await session.beginAgain();
      return listed;
    },
    describeAhead: (tables) => session.describeAhead(tables),
    readAhead: () => session.readAhead(),
    close: () => session.close(),
  };
}

/** Gathers a statement's parameters. Those at the `untyped` positions are declared as text. */
export function parametersFor(driver: Driver, untyped: readonly number[] = []): { values: string[]; text: TextWriter } {
  const values: string[] = [];
  return { values, text: (value) => driver.parameter(values.push(value), untyped.includes(values.length)) };
}

async function openTable(session: Session, spec: TableSourceSpec): Promise<OpenRelation> {
  const { name, engine } = session.connection;
  const table = await session.table(spec);
  if (!table) throw new Error(`there is no table "${fullName(spec)}" in ${name}`);
  if (!spec.where && (await session.hidesRowsOf(table.facts)))
    throw new Error(
      `row security may hide rows of ${fullName(spec)} from the user of ${name}. Give that user BYPASSRLS, or say where: [] to read just the rows that it sees`,
    );
  const relation = tableRelation(engine, table);
  const columns = (await session.driver.describeValues?.(session.query, table.columns, relation.from)) ?? table.columns;
  const { values, text } = parametersFor(session.driver);
  const conditions = sourceConditions(engine, columns, spec, text);
  const rest = inKeyOrder(engine, fromWhere(relation, conditions), relation.key);
  return {
    columns,
    isQuery: false,
    identity: await session.identify(table.facts),
    hasHiddenColumns: await session.hidesColumnsOf(spec),
    uniqueKeys: uniqueKeysOf(table).map((key) => key.map((column) => column.name)),
    lines: linesOf(session, columns, { rest, parameters: values, isComputed: table.facts.isView, table: table.facts }),
    summedLines: conditions.length ? undefined : (names) => summedLines(session, table, names),
  };
}

async function openQuery(session: Session, { query }: QuerySourceSpec, binds: Binds): Promise<OpenRelation> {
  const { driver, connection } = session;
  const untyped: number[] = [];
  await session.query('SAVEPOINT describing');
  for (;;) {
    const { values, text } = parametersFor(driver, untyped);
    const ask = (sql: string): ReturnType<Session['query']> => session.query(sql, values);
    try {
      const { columns: declared, from } = await queryRelation(connection.engine, ask, { query, binds, text });
      const columns = (await driver.describeValues?.(ask, declared, from)) ?? declared;
      const lines = linesOf(session, columns, { rest: from, parameters: values, isComputed: true });
      return { columns, isQuery: true, uniqueKeys: [], lines };
    } catch (error) {
      const position = error instanceof DatabaseError ? driver.untypedParameterIn?.(error.cause) : undefined;
      if (position === undefined || untyped.includes(position)) throw error;
      untyped.push(position);
      await session.query('ROLLBACK TO SAVEPOINT describing');
    }
  }
}

function linesOf(
  session: Session,
  columns: readonly Column[],
  reading: Omit<Reading, 'values'>,
): OpenRelation['lines'] {
  const byName = new Map(columns.map((column) => [column.name, column]));
  return (wanted) => {
    const values = wanted.map(({ name, json, lookalikes }) => {
      const column = byName.get(name);
      if (!column) throw new Error(`there is no column "${name}"`);
      return { ...selectedFrom(session.connection.engine, lookalikes ? { ...column, lookalikes } : column), json };
    });
    return session.lines({ ...reading, values });
  };
}
