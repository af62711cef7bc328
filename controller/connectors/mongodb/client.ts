import type * as Mongo from 'mongodb';
import { DeadlinePassed, withDeadline } from '../../support/deadline.ts';
import { USUAL_TIMEOUT_SECONDS, type DirectConnection, type Patience } from '../driver/session.ts';
import { addressIn } from './config.ts';
import { MongoFailure } from './failure.ts';

export type Driver = typeof Mongo;

const CONNECT_MS = 10_000;
/** That of MongoDB 6.0. */
const LEAST_WIRE_VERSION = 17;

/** One database in MongoDB. Each request has a deadline, and ends when its run is stopped. */
export class Client {
  readonly name: string;
  readonly driver: Driver;
  readonly db: Mongo.Db;
  readonly patience: Patience & { seconds: number };
  /** Whether the server is part of a replica set or of a sharded cluster. */
  hasTransactions = false;
  isPrimary = false;
  /** Whether a request was given up on, which the server may still be carrying out. */
  hasAbandonedWork = false;
  readonly #client: Mongo.MongoClient;

  private constructor(name: string, driver: Driver, db: Mongo.Db, patience: Patience) {
    this.name = name;
    this.driver = driver;
    this.db = db;
    this.patience = { signal: patience.signal, seconds: patience.seconds ?? USUAL_TIMEOUT_SECONDS };
    this.#client = db.client;
  }

  static async open({ name, config }: DirectConnection, patience: Patience): Promise<Client> {
    let client: Client;
    try {
      const { url, database, options } = addressIn(await config());
      const driver = await import('mongodb');
      const own = new driver.MongoClient(url, {
        ...options,
        appName: 'meshops',
        serverSelectionTimeoutMS: CONNECT_MS,
        connectTimeoutMS: CONNECT_MS,
        // A secondary may lag, and a write that only the primary has may be rolled back.
        readPreference: 'primary',
        writeConcern: { w: 'majority' },
        forceServerObjectId: true,
      });
      client = new Client(name, driver, own.db(database), patience);
    } catch (error) {
      throw new MongoFailure(name, error);
    }
    await client.#greet().catch(async (error: unknown) => {
      await client.close();
      throw error;
    });
    return client;
  }

  async run<T>(work: () => Promise<T>): Promise<T> {
    const { signal, seconds } = this.patience;
    signal.throwIfAborted();
    try {
      return await withDeadline(seconds * 1000, work, signal);
    } catch (error) {
      const isLate = error instanceof DeadlinePassed;
      // A bulk write makes a server's error of a lost connection too, but one with no code.
      const isAnswer = error instanceof this.driver.MongoServerError && typeof error.code === 'number';
      this.hasAbandonedWork ||= !isAnswer;
      signal.throwIfAborted();
      const late = `no answer in ${seconds} s. Raise queryTimeoutSeconds if it needs longer`;
      throw new MongoFailure(this.name, isLate ? late : error);
    }
  }

  /** `collection`, `view` or `timeseries`. Undefined when there is none of that name. */
  async typeOf(name: string): Promise<string | undefined> {
    // With these options it needs no privilege beyond those on the collection.
    const options = { nameOnly: true, authorizedCollections: true } as const;
    const [found] = await this.run(() => this.db.listCollections({ name }, options).toArray());
    return found?.type;
  }

  startSession(): Mongo.ClientSession {
    return this.#client.startSession();
  }

  /** Never rejects. */
  async close(): Promise<void> {
    await withDeadline(CONNECT_MS, () => this.#client.close()).catch(() => undefined);
  }

  async #greet(): Promise<void> {
    await this.run(() => this.#client.connect());
    const hello = await this.run(() => this.db.command({ hello: 1 }));
    if (Number(hello.maxWireVersion) < LEAST_WIRE_VERSION)
      throw new MongoFailure(this.name, 'the server must be MongoDB 6.0 or later');
    this.hasTransactions = hello.setName !== undefined || hello.msg === 'isdbgrid';
    this.isPrimary = hello.isWritablePrimary === true;
  }
}
