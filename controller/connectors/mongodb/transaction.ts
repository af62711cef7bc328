import type { ClientSession } from 'mongodb';
import { DatabaseError, type DirectConnection, type Patience } from '../driver/session.ts';
import { RowsChanged } from '../source.ts';
import { Client } from './client.ts';
import { Lock } from './locking.ts';
import type { CollectionTargetSpec } from './spec.ts';

const WRITE_CONFLICT = 112;
/** NoSuchTransaction, TransactionTooLarge, TransactionExceededLifetimeLimitSeconds and TransactionTooLargeForCache. */
const GIVEN_UP = [251, 257, 290, 388];

/** A run's hold on the collection that it writes: a lock, and a transaction where the server has them. */
export class CollectionTransaction {
  readonly client: Client;
  readonly session: ClientSession;
  /** Whether nobody sees a write before the commit. */
  readonly isAtomic: boolean;
  readonly #lock: Lock;
  #onRollBack: (() => void) | undefined;

  private constructor(client: Client, { collection, transaction = true }: CollectionTargetSpec) {
    this.client = client;
    this.session = client.startSession();
    this.isAtomic = transaction && client.hasTransactions;
    this.#lock = new Lock(client, collection, this.session);
  }

  static async begin(
    connection: DirectConnection,
    spec: CollectionTargetSpec,
    patience: Patience & { isDryRun: boolean },
    onWait: (message: string) => void,
  ): Promise<CollectionTransaction> {
    const own = new CollectionTransaction(await Client.open(connection, patience), spec);
    try {
      if (!own.client.isPrimary)
        throw new DatabaseError(connection.name, 'the server is not the primary. Name the replica set in config.url');
      if (spec.transaction && !own.isAtomic)
        throw new DatabaseError(connection.name, 'target.transaction is true, and a standalone server has none');
      if (!patience.isDryRun) await own.#lock.take(onWait);
      return own;
    } catch (error) {
      await own.close();
      throw error;
    }
  }

  /** Just before the first write, as the server allows a transaction only a minute. */
  start(onRollBack: () => void): void {
    if (!this.isAtomic) return;
    this.session.startTransaction({ readConcern: { level: 'local' }, writeConcern: { w: 'majority' } });
    this.#onRollBack = onRollBack;
  }

  async write<T>(work: () => Promise<T>): Promise<T> {
    await this.#lock.requireHeld();
    try {
      return await this.client.run(work);
    } catch (error) {
      const cause = error instanceof DatabaseError ? error.cause : undefined;
      const code = this.isAtomic && cause instanceof this.client.driver.MongoServerError ? Number(cause.code) : 0;
      if (code === WRITE_CONFLICT)
        throw new RowsChanged(`${this.client.name}: another client wrote to the same documents. Nothing was written`);
      if (!GIVEN_UP.includes(code)) throw error;
      const advice = 'If it is too large or too slow for one, set target.transaction to false';
      throw new DatabaseError(this.client.name, `the server ended the transaction, so nothing was written. ${advice}`);
    }
  }

  async commit(): Promise<void> {
    if (this.session.inTransaction()) await this.write(() => this.session.commitTransaction());
    this.#onRollBack = undefined;
  }

  /** Never rejects: a server that cannot be reached rolls back by itself. */
  async rollBack(): Promise<void> {
    this.#onRollBack?.();
    this.#onRollBack = undefined;
    if (this.session.inTransaction()) await this.session.abortTransaction({ timeoutMS: 5000 }).catch(() => undefined);
  }

  async close(): Promise<void> {
    await this.rollBack();
    await this.#lock.release();
    await this.client.close();
  }
}
