import type { AnyBulkWriteOperation, BulkWriteResult, Document, WriteError } from 'mongodb';
import { MISSING } from '../../rows/bson/cells.ts';
import { count } from '../../support/collections.ts';
import type { Spool } from '../../support/spool.ts';
import type { ConnectorRun } from '../connector.ts';
import { describeProblem } from '../row-problem.ts';
import { RowsChanged } from '../source.ts';
import { parseWrite, type PendingWrite, type Writes } from '../target.ts';
import { documentOf, driverValue } from './encoding.ts';
import { outsideFilter } from './own-documents.ts';
import { filterOf } from './scanning.ts';
import { ID, type CollectionTargetSpec } from './spec.ts';
import type { CollectionTransaction } from './transaction.ts';

const BATCH = { documents: 1000, characters: 2 ** 21 };
/** Each refusal ends a transaction, which is then begun again without that write. */
const MOST_RESTARTS = 100;

/** Deletes come first, as they free the values of unique indexes. */
const KINDS = { deletes: 'deleted', updates: 'updated', inserts: 'inserted' } as const;
type Kind = keyof typeof KINDS;

/** BadValue, InvalidIdField, ImmutableField, DocumentValidationFailure, DuplicateKey and the like: faults of one document. */
const REFUSAL_CODES = [2, 15, 52, 53, 66, 121, 171, 10334, 11000, 16755, 17419];

export interface Queued extends PendingWrite {
  /** Tells it from the run's other writes. */
  name: string;
}

/** Carries out a run's writes on one collection. Each changes one document whole or not at all. */
export class CollectionWriter {
  readonly #run: ConnectorRun;
  readonly #spec: CollectionTargetSpec;
  readonly #transaction: CollectionTransaction;
  readonly #filter: Document;
  readonly #refused = new Set<string>();

  constructor(run: ConnectorRun, spec: CollectionTargetSpec, transaction: CollectionTransaction) {
    this.#run = run;
    this.#spec = spec;
    this.#transaction = transaction;
    this.#filter = filterOf(spec, transaction.client);
  }

  /** The next run would not see a document outside the filter, and would insert it again. */
  async checkFilter(writes: Writes): Promise<void> {
    if (!Object.keys(this.#spec.filter ?? {}).length) return;
    for (const kind of ['updates', 'inserts'] as const) {
      for (const batch of this.#batches(kind, writes[kind])) {
        for (const write of await outsideFilter(this.#transaction.client, this.#spec, batch))
          this.#refuse(write, 'it would be outside target.filter', 'so nothing was written');
      }
    }
  }

  async write(writes: Writes): Promise<void> {
    const { report } = this.#run;
    for (let restarts = 0; restarts <= MOST_RESTARTS; restarts++) {
      this.#transaction.start(() => Object.assign(report, { inserted: 0, updated: 0, deleted: 0 }));
      if (await this.#writeAll(writes)) return;
      await this.#transaction.rollBack();
    }
    throw new Error(
      `more than ${MOST_RESTARTS} documents were refused, so nothing was written. To skip them all, set target.transaction to false`,
    );
  }

  /** False where a refusal has ended the transaction. */
  async #writeAll(writes: Writes): Promise<boolean> {
    const { report } = this.#run;
    for (const kind of Object.keys(KINDS) as Kind[]) {
      for (const batch of this.#batches(kind, writes[kind])) {
        this.#run.progress(`wrote ${count(report.inserted + report.updated + report.deleted, 'document')}`);
        if (!(await this.#writeBatch(kind, batch)) && this.#transaction.isAtomic) return false;
      }
    }
    return true;
  }

  /** Whether the server took them all. */
  async #writeBatch(kind: Kind, batch: readonly Queued[]): Promise<boolean> {
    const { isAtomic, client } = this.#transaction;
    const { result, errors } = await this.#send(batch.map((write) => this.#operation(kind, write)));
    this.#run.report[KINDS[kind]] += result.insertedCount + result.matchedCount + result.deletedCount;
    const fate = isAtomic ? 'so nothing was written' : 'and the writes before it stay';
    for (const { index, errmsg = '' } of errors) this.#refuse(batch[index] as Queued, errmsg, fate);
    if (kind !== 'updates' || errors.length + result.matchedCount === batch.length) return !errors.length;
    if (errors.length) return false;
    const message = `${client.name}: another client removed a document that was to be updated`;
    throw isAtomic ? new RowsChanged(`${message}. Nothing was written`) : new Error(`${message}. Run it again`);
  }

  #send(operations: AnyBulkWriteOperation[]): Promise<{ result: BulkWriteResult; errors: WriteError[] }> {
    const { client, session, isAtomic } = this.#transaction;
    const options = { session, ordered: isAtomic || !this.#run.spec.continueOnError };
    return this.#transaction.write(async () => {
      try {
        return { result: await client.db.collection(this.#spec.collection).bulkWrite(operations, options), errors: [] };
      } catch (error) {
        if (!(error instanceof client.driver.MongoBulkWriteError)) throw error;
        const errors = [error.writeErrors].flat();
        const areRefusals = errors.length > 0 && errors.every(({ code }) => REFUSAL_CODES.includes(code));
        if (!areRefusals || error.result.getWriteConcernError()) throw error;
        return { result: error.result, errors };
      }
    });
  }

  /** A value stands only under `$eq` or `$literal`, where MongoDB reads no operator or field path in it. */
  #operation(kind: Kind, { id, cells }: PendingWrite): AnyBulkWriteOperation {
    const { driver } = this.#transaction.client;
    const document = documentOf(cells, driver);
    if (kind === 'inserts') return { insertOne: { document } };
    const filter = { $and: [{ [ID]: { $eq: driverValue(String(id), driver) } }, this.#filter] };
    if (kind === 'deletes') return { deleteOne: { filter } };
    // `$set` and `$unset` would take a name with a dot for a path.
    const removals = Object.keys(cells)
      .filter((name) => cells[name] === MISSING.cell)
      .map((name) => ({ $replaceWith: { $unsetField: { field: { $literal: name }, input: '$$ROOT' } } }));
    const merge = { $replaceWith: { $mergeObjects: ['$$ROOT', { $literal: document }] } };
    return { updateOne: { filter, update: [merge, ...removals] } };
  }

  #refuse({ name, key }: Queued, cause: string, fate: string): void {
    const problem = { kind: 'rejected', key, cause } as const;
    this.#refused.add(name);
    this.#run.note(problem);
    if (!this.#run.spec.continueOnError)
      throw new Error(`a document was refused, ${fate}. ${describeProblem(problem)}`);
  }

  *#batches(kind: Kind, spool: Spool): Generator<Queued[]> {
    let batch: Queued[] = [];
    let characters = 0;
    for (let position = 0; position < spool.length; position++) {
      const name = `${kind} ${position}`;
      if (this.#refused.has(name)) continue;
      const text = spool.at(position);
      characters += text.length;
      batch.push({ ...parseWrite(text), name });
      if (batch.length < (this.#run.spec.batchSize ?? BATCH.documents) && characters < BATCH.characters) continue;
      yield batch;
      batch = [];
      characters = 0;
    }
    if (batch.length) yield batch;
  }
}
