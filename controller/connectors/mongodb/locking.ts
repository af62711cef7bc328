import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientSession, Collection, Document } from 'mongodb';
import { LAPSE_SECONDS } from '../../sql/driver.ts';
import { backoff } from '../../support/backoff.ts';
import { withDeadline } from '../../support/deadline.ts';
import type { Client } from './client.ts';

const LOCKS = 'meshops_locks';
const LAPSE_MS = LAPSE_SECONDS * 1000;
const RENEW_MS = LAPSE_MS / 9;
const LONGEST_PAUSE_MS = 1000;

interface Lease {
  _id: string;
  /** The id of the session in which its holder writes. */
  session: Document;
  /** By the server's clock. */
  until: Date;
}

/** Has a collection to itself among runs, by a document that it keeps renewing. So a dead worker's lock lapses. */
export class Lock {
  readonly #client: Client;
  readonly #leases: Collection<Lease>;
  readonly #own: Pick<Lease, '_id' | 'session'>;
  #renewedAt = -Infinity;
  #renewing: NodeJS.Timeout | undefined;

  constructor(client: Client, collection: string, session: ClientSession) {
    this.#client = client;
    this.#leases = client.db.collection(LOCKS);
    this.#own = { _id: collection, session: { ...session.id } };
  }

  async take(onWait: (message: string) => void): Promise<void> {
    const { name, patience } = this.#client;
    const deadline = Date.now() + patience.seconds * 1000;
    for (let attempt = 0; !(await this.#client.run(() => this.#tryToTake())); attempt++) {
      if (Date.now() > deadline)
        throw new Error(`${name}: another run has been writing to ${this.#own._id} for ${patience.seconds} s`);
      onWait(`waiting for another run that writes to ${this.#own._id}`);
      await sleep(backoff(attempt, 20, LONGEST_PAUSE_MS));
    }
    // One that fails is noticed by `requireHeld`.
    this.#renewing = setInterval(() => void this.#renew().catch(() => undefined), RENEW_MS).unref();
  }

  /** Before each write. */
  async requireHeld(): Promise<void> {
    if (performance.now() - this.#renewedAt < LAPSE_MS / 2 || (await this.#client.run(() => this.#renew()))) return;
    throw new Error(`${this.#client.name}: the lock on ${this.#own._id} lapsed, and another run has taken it`);
  }

  /** Never rejects: a lock that cannot be given back lapses. */
  async release(): Promise<void> {
    clearInterval(this.#renewing);
    // Given back as lapsed, so that the next run ends what this one left running.
    const giveBack = (): Promise<unknown> =>
      this.#client.hasAbandonedWork
        ? this.#leases.updateOne(this.#own, { $set: { until: new Date(0) } })
        : this.#leases.deleteOne(this.#own);
    if (this.#renewing) await withDeadline(RENEW_MS, giveBack).catch(() => undefined);
  }

  async #tryToTake(): Promise<boolean> {
    const askedAt = performance.now();
    const { _id, session } = this.#own;
    const taken = { _id: { $literal: _id }, session: { $literal: session }, until: { $add: ['$$NOW', LAPSE_MS] } };
    const ifLapsed = [{ $replaceWith: { $cond: [{ $gt: ['$until', '$$NOW'] }, '$$ROOT', taken] } }];
    const before = await this.#leases.findOneAndUpdate({ _id }, ifLapsed, { upsert: true });
    if (!(await this.#leases.findOne(this.#own))) return false;
    this.#renewedAt = askedAt;
    // Ends the last holder's transaction, or its write. Another user's is left to run out.
    if (before) await this.#client.db.admin().command({ killSessions: [before.session] });
    return true;
  }

  async #renew(): Promise<boolean> {
    const askedAt = performance.now();
    const { matchedCount } = await this.#leases.updateOne(this.#own, [
      { $set: { until: { $add: ['$$NOW', LAPSE_MS] } } },
    ]);
    if (matchedCount) this.#renewedAt = askedAt;
    return matchedCount > 0;
  }
}
