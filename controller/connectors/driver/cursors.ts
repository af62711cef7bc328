import { lineOf } from '../../rows/lines.ts';
import type { CatalogTable, Server } from '../../sql/catalog-rows.ts';
import type { Column } from '../../sql/columns.ts';
import { NO_TRAITS } from '../../sql/driver.ts';
import { literal } from '../../sql/literals.ts';
import { selectedFrom, tableSql } from '../../sql/relation.ts';
import { digest } from '../../support/digest.ts';
import { addToTable } from './creating.ts';
import { nativeColumn } from './design.ts';
import type { Session } from './session.ts';

export const CURSORS_TABLE = 'meshops_cursors';

/** Whose cursor it is: a graph's hash, and the table that it writes. */
export interface CursorName {
  resource: string;
  table: string;
}

const ID_LENGTH = 32;
const idOf = ({ resource, table }: CursorName): string => digest([resource, table], ID_LENGTH);

/** The table in which incremental runs keep their places, in one schema of the target. It changes with their rows. */
export class Cursors {
  readonly #session: Session;
  readonly #name: { schema: string | undefined; table: string };
  readonly #saved = new Map<string, string>();
  #table: CatalogTable | undefined;

  constructor(session: Session, schema: string | undefined) {
    this.#session = session;
    this.#name = { schema, table: CURSORS_TABLE };
  }

  async read(name: CursorName): Promise<string | undefined> {
    const { engine } = this.#session.connection;
    this.#table ??= await this.#session.table(this.#name);
    if (!this.#table) return undefined;
    const from = tableSql(engine, this.#table.facts);
    const [row] = await this.#session.query(`SELECT state FROM ${from} WHERE id = ${literal(engine, idOf(name))}`);
    return typeof row?.state === 'string' ? row.state : undefined;
  }

  /** It is written by `write`. Call `read` first. */
  save(name: CursorName, state: string): void {
    this.#saved.set(idOf(name), lineOf([idOf(name), name.resource, name.table, state]));
  }

  /** Gives whether it had to be made. */
  async create(server: Server): Promise<boolean> {
    if (this.#table) return false;
    const { engine } = this.#session.connection;
    const id = nativeColumn({ name: 'id', type: 'string', size: ID_LENGTH }, engine, { server, keyParts: 1 });
    const others = ['resource', 'target_table', 'state'].map((name) =>
      nativeColumn({ name, type: 'text' }, engine, { server }),
    );
    const columns: Column[] = [{ ...id, primaryKey: true, nullable: false }, ...others];
    this.#table = await addToTable(this.#session, this.#name, undefined, { columns, indexes: [] });
    return true;
  }

  async write(): Promise<void> {
    if (!this.#table || !this.#saved.size) return;
    const { engine } = this.#session.connection;
    const { facts, columns } = this.#table;
    const table = { ...NO_TRAITS, facts, sql: tableSql(engine, facts) };
    const address = columns.slice(0, 1).map((column) => selectedFrom(engine, column));
    await this.#session.run(async (link) => {
      await link.delete(table, { address, columns: [], rows: [...this.#saved.keys()].map((id) => [id]) });
      await link.insert(table, columns.slice(0, 4), [...this.#saved.values()]);
    });
  }
}
