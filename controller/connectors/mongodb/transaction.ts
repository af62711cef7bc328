import type { ClientSession } from 'mongodb';
import { withDeadline } from '../../support/deadline.ts';
import { messageOf } from '../../support/redact.ts';
import { InDoubt } from '../../support/transient.ts';
import type { DirectConnection, Patience } from '../driver/session.ts';
import { Client } from './client.ts';
import { MongoFailure } from './failure.ts';
import { Lock } from './locking.ts';
import type { CollectionTargetSpec } from './spec.ts';

const ROLLBACK_MS = 5000;
/** NoSuchTransaction, TransactionTooLarge, TransactionExceededLifetimeLimitSeconds and TransactionTooLargeForCache. */
const GIVEN_UP = new Set<unknown>([251, 257, 290, 388]);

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
        throw new MongoFailure(connection.name, 'the server is not the primary. Name the replica set in config.url');
      if (spec.transaction && !own.isAtomic)
        throw new MongoFailure(connection.name, 'target.transaction is true, and a standalone server has none');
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
    this.session.startTransaction();
    this.#onRollBack = onRollBack;
  }

  /** `isFinal` is whether the work stays done once the server has it. */
  async write<T>(work: () => Promise<T>, isFinal = !this.isAtomic): Promise<T> {
    const { client } = this;
    await this.#lock.requireHeld();
    try {
      return await client.run(work);
    } catch (error) {
      if (!(error instanceof MongoFailure)) throw error;
      if (isFinal && client.hasAbandonedWork)
        throw new InDoubt(`${messageOf(error)}. The last write may or may not be done, and the next run will see`);
      if (!GIVEN_UP.has(error.code)) throw error;
      const advice = 'If it is too large or too slow for one, set target.transaction to false';
      throw new MongoFailure(client.name, `the server ended the transaction, so nothing was written. ${advice}`);
    }
  }

  async commit(): Promise<void> {
    if (this.session.inTransaction()) await this.write(() => this.session.commitTransaction(), true);
    this.#onRollBack = undefined;
  }

  /** Never rejects: a server that cannot be reached rolls back by itself. */
  async rollBack(): Promise<void> {
    this.#onRollBack?.();
    this.#onRollBack = undefined;
    if (this.session.inTransaction())
      await withDeadline(ROLLBACK_MS, () => this.session.abortTransaction()).catch(() => undefined);
  }

  async close(): Promise<void> {
    await this.rollBack();
    await this.#lock.release();
    await this.client.close();
  }
}
