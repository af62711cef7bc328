import pLimit from 'p-limit';
import type { CatalogTable, TableFacts } from '../../sql/catalog-rows.ts';
import {
  describeTables,
  everythingIn,
  findTable,
  fullName,
  listTables,
  scopeOf,
  type TableName,
} from '../../sql/describe.ts';
import type { CatalogScope, Query } from '../../sql/dialect.ts';
import { dialectOf } from '../../sql/dialects.ts';
import { parseDriverConfig } from '../../sql/driver-config.ts';
import { LAPSE_SECONDS, type Driver, type Link, type Purpose, type Reading } from '../../sql/driver.ts';
import { withHiddenColumns } from '../../sql/grants.ts';
import type { TransientKind } from '../../sql/transient-errors.ts';
import { chunks } from '../../support/collections.ts';
import { DeadlinePassed, withDeadline } from '../../support/deadline.ts';
import { digest } from '../../support/digest.ts';
import { oncePerObject } from '../../support/once-per-object.ts';
import { messageOf } from '../../support/redact.ts';
import { isNetworkFailure } from '../../support/transient.ts';
import { ReadAhead } from './read-ahead.ts';

export const USUAL_TIMEOUT_SECONDS = 600;
const STATEMENTS_IN_A_SCRIPT = 200;
const PING_MS = (LAPSE_SECONDS * 1000) / 5;

/** A Connection that workers open themselves. */
export interface DirectConnection {
  name: string;
  engine: string;
  workers: readonly string[];
  /** With its secrets as they are now. */
  config: () => Promise<unknown>;
}

export interface Patience {
  signal: AbortSignal;
  /** How long the database may take over one statement, or over the next rows of a read. */
  seconds?: number | undefined;
}

/** Tables that the catalog was asked for together. */
interface Described {
  names: readonly TableName[];
  found: Promise<CatalogTable[]>;
}

/** What a database or its driver said, under the Connection's name. */
export class DatabaseError extends Error {
  readonly transientKind: TransientKind | undefined;

  constructor(connection: string, cause: unknown, driver: Driver | undefined) {
    const [first] = cause instanceof AggregateError ? (cause.errors as unknown[]) : [cause];
    super(`${connection}: ${messageOf(first)}`, { cause });
    if (isNetworkFailure(cause)) this.transientKind = 'connection';
    else if (cause instanceof Error) this.transientKind = driver?.transientKindOf(cause);
  }

  get isTransient(): boolean {
    return this.transientKind !== undefined;
  }
}

/** One transaction on a database. It does one thing at a time, each under a deadline, and ends when its run is stopped. */
export class Session {
  readonly connection: DirectConnection;
  readonly driver: Driver;
  readonly patience: Required<Patience> & { seconds: number };
  readonly #link: Link;
  readonly #inTurn = pLimit(1);
  readonly #pinging: NodeJS.Timeout | undefined;
  /** By the name that it was asked for under. */
  readonly #described = new Map<string, Described>();
  /** Those that were described since the last read. */
  readonly #unheld: TableName[] = [];
  readonly #readAhead: ReadAhead | undefined;
  readonly #ensuredSchemas = new Set<string>();
  readonly #withHiddenColumns = oncePerObject(async ({ names }: Described) =>
    withHiddenColumns(this.connection.engine, this.query, await this.#factsOf(names)),
  );
  /** What `tables` gave. */
  #catalog: CatalogTable[] = [];
  #defaultSchema: Promise<string> | undefined;
  #identity: ReturnType<Query> | undefined;
  #filteredTables: ReturnType<Query> | undefined;
  #closed: Promise<void> | undefined;
  /** A ping that fails leaves no transaction, though PostgreSQL would answer a COMMIT without an error. */
  #failedPing: Error | undefined;

  private constructor(connection: DirectConnection, driver: Driver, link: Link, purpose: Purpose, patience: Patience) {
    this.connection = connection;
    this.driver = driver;
    this.patience = { signal: patience.signal, seconds: patience.seconds ?? USUAL_TIMEOUT_SECONDS };
    this.#link = link;
    const { smallTables } = link;
    this.#readAhead =
      smallTables &&
      new ReadAhead(
        {
          sizes: (tables) => this.run(() => smallTables.sizes(tables)),
          read: (readings) => this.run(() => smallTables.read(readings)),
        },
        (reading) => this.#stream(reading),
      );
    if (purpose !== 'snapshot') this.#pinging = setInterval(() => this.#ping(), PING_MS).unref();
  }

  static async open(connection: DirectConnection, purpose: Purpose, patience: Patience): Promise<Session> {
    const { name, engine, config } = connection;
    let session: Session;
    let driver: Driver | undefined;
    try {
      driver = await dialectOf(engine).direct?.loadDriver();
      if (!driver) throw new Error(`a worker has no driver for ${engine}`);
      const link = await driver.connect(parseDriverConfig(await config()), purpose);
      session = new Session(connection, driver, link, purpose, patience);
    } catch (error) {
      throw new DatabaseError(name, error, driver);
    }
    await session.#begin().catch(async (error: unknown) => {
      await session.close();
      throw error;
    });
    return session;
  }

  #begin(): Promise<void> {
    return this.run((link) => link.begin(this.patience.seconds));
  }

  /** Lets go of the snapshot, so that the next statement takes another. Only before any table is described or read. */
  async beginAgain(): Promise<void> {
    await this.query('ROLLBACK');
    await this.#begin();
  }

  run<T>(work: (link: Link) => Promise<T>): Promise<T> {
    const { signal, seconds } = this.patience;
    return this.#inTurn(async () => {
      signal.throwIfAborted();
      if (this.#failedPing) throw this.#failedPing;
      if (this.#closed) throw new Error(`${this.connection.name}: the session has ended`);
      try {
        return await withDeadline(seconds * 1000, () => work(this.#link), signal);
      } catch (error) {
        if (signal.aborted || error instanceof DeadlinePassed) await this.close();
        signal.throwIfAborted();
        const late = `no answer in ${seconds} s, so the statement was ended. Raise queryTimeoutSeconds if it needs longer`;
        const cause = error instanceof DeadlinePassed ? late : (this.#link.loss?.() ?? error);
        throw new DatabaseError(this.connection.name, cause, this.driver);
      }
    });
  }

  readonly query = (sql: string, parameters?: readonly string[]): ReturnType<Query> =>
    this.run((link) => link.query(sql, parameters));

  /** In turn. Each round trip has one deadline. */
  async execute(statements: readonly string[]): Promise<void> {
    for (const some of chunks(statements, this.#link.script ? STATEMENTS_IN_A_SCRIPT : 1))
      await this.run<unknown>((link) => link.script?.(some) ?? link.query(String(some[0])));
  }

  /**
   * Once the first are asked for, nothing else may be asked of the session until they end, or are left. Where this is called
   * for several tables before that, the small ones may be read together, at any time from now on.
   */
  lines(reading: Reading): AsyncGenerator<string[]> {
    return this.#readAhead?.lines(reading) ?? this.#stream(reading);
  }

  /** Begins with the small tables that `lines` was called for. Only while no read is under way. */
  readAhead(): void {
    this.#readAhead?.start();
  }

  async *#stream(reading: Reading): AsyncGenerator<string[]> {
    await this.holdTablesBeside(reading);
    const batches = this.#link.lines(reading);
    try {
      for (;;) {
        const next = await this.run(() => batches.next());
        if (next.done) return;
        yield next.value;
      }
    } finally {
      // If this fails, so does whatever comes next.
      await this.run(() => batches.return(undefined)).catch(() => undefined);
    }
  }

  /** Comes before any statement that reads rows. A read of the only table holds that by itself. */
  async holdTablesBeside({ table: own }: Reading): Promise<void> {
    const tables = await this.#factsOf(this.#unheld.splice(0));
    if (tables.some((facts) => facts !== own)) await this.run(async (link) => link.holdTables?.(tables));
  }

  /** See `listTables`. */
  list(scope: CatalogScope): Promise<CatalogTable[]> {
    return listTables(this.connection.engine, this.query, scope);
  }

  /** Those of the default schema and of these. */
  async tables(schemas: CatalogScope['schemas']): Promise<CatalogTable[]> {
    this.#catalog = await describeTables(this.connection.engine, this.query, everythingIn(schemas));
    return this.#catalog;
  }

  /** Asks the catalog for all of them at once, so that `table` need not. From the next read on, they are held. */
  describeAhead(tables: readonly TableName[]): void {
    const unknown = tables.filter((table) => !this.#described.has(fullName(table)));
    if (!unknown.length) return;
    if (this.#link.holdTables) this.#unheld.push(...unknown);
    const names = unknown.map(fullName);
    const found = unknown.every((table) => findTable(this.#catalog, table))
      ? Promise.resolve(this.#catalog)
      : describeTables(this.connection.engine, this.query, scopeOf(names, false));
    found.catch(() => undefined);
    const described = { names: unknown, found };
    for (const name of names) this.#described.set(name, described);
  }

  /** As it was when it was first asked for. Undefined when there is none of that name. */
  async table(name: TableName): Promise<CatalogTable | undefined> {
    this.describeAhead([name]);
    return findTable((await this.#described.get(fullName(name))?.found) ?? [], name);
  }

  defaultSchema(): Promise<string> {
    this.#defaultSchema ??= this.run((link) => link.defaultSchema());
    return this.#defaultSchema;
  }

  async ensureSchema(schema: string): Promise<void> {
    if (!this.#ensuredSchemas.has(schema)) await this.run((link) => link.ensureSchema(schema));
    this.#ensuredSchemas.add(schema);
  }

  /** The same for one table under any Connection. */
  async identify({ schema, name }: TableFacts): Promise<string> {
    this.#identity ??= this.query(this.driver.identity);
    return digest([await this.#identity, schema, name], 32);
  }

  async hidesRowsOf({ schema, name }: TableFacts): Promise<boolean> {
    const { filteredTables } = this.driver;
    if (!filteredTables) return false;
    this.#filteredTables ??= this.query(filteredTables);
    return (await this.#filteredTables).some((table) => table.name === `${schema}.${name}`);
  }

  /** Whether the user lacks a grant for some of its columns. It asks once for all tables that were described together. */
  async hidesColumnsOf(name: TableName): Promise<boolean> {
    const { facts } = (await this.table(name)) ?? {};
    const described = this.#described.get(fullName(name));
    return described !== undefined && (await this.#withHiddenColumns(described)).some((one) => one === facts);
  }

  async #factsOf(names: readonly TableName[]): Promise<TableFacts[]> {
    const tables = await Promise.all(names.map((name) => this.table(name)));
    return tables.flatMap((table) => table?.facts ?? []);
  }

  /** Never rejects: a database that cannot be reached rolls back by itself. */
  close(): Promise<void> {
    clearInterval(this.#pinging);
    this.#closed ??= withDeadline(PING_MS, () => this.#link.close(this.#inTurn.activeCount > 0)).catch(() => undefined);
    return this.#closed;
  }

  #ping(): void {
    if (this.#inTurn.activeCount > 0) return;
    const { name } = this.connection;
    this.run((link) =>
      link
        .ping()
        .catch((error: unknown) => (this.#failedPing = new DatabaseError(name, link.loss?.() ?? error, this.driver))),
    ).catch(() => undefined);
  }
}
