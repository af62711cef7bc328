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
import { DUPLICATE_KEY, placeholdersFor, uniquePaths } from './unique-values.ts';

const BATCH = { documents: 1000, characters: 2 ** 21 };
/** Each refusal ends a transaction, which is then begun again without that write. */
const MOST_RESTARTS = 100;
const MOST_PASSES = 100;

/** Deletes come first, as they free the values of unique indexes. */
const KINDS = { deletes: 'deleted', updates: 'updated', inserts: 'inserted' } as const;
type Kind = keyof typeof KINDS;

/** BadValue, InvalidIdField, PathNotViable, ImmutableField, DocumentValidationFailure, DuplicateKey and the like: faults of one document. */
const REFUSAL_CODES = [2, 15, 28, 52, 53, 66, 121, 171, 10334, DUPLICATE_KEY, 16755, 17419];

export interface Queued extends PendingWrite {
  /** Tells it from the run's other writes. */
  name: string;
  /** Among those of its kind. */
  position: number;
}

interface Refused {
  write: Pick<Queued, 'name' | 'key' | 'position'>;
  code: number;
  cause: string;
}

function isDuplicate({ code }: Refused): boolean {
  return code === DUPLICATE_KEY;
}

/** Carries out a run's writes on one collection. Each changes one document whole or not at all. */
export class CollectionWriter {
  readonly #run: ConnectorRun;
  readonly #spec: CollectionTargetSpec;
  readonly #transaction: CollectionTransaction;
  readonly #filter: Document;
  readonly #refused = new Set<string>();
  /** Present once an update in a transaction has needed a value that another document had. */
  #uniquePaths: string[] | undefined;
  /** The ids of the documents that have placeholders. */
  readonly #parked = new Set<string | undefined>();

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
      this.#parked.clear();
      if (await this.#writeAll(writes)) return;
      await this.#transaction.rollBack();
    }
    throw new Error(
      `more than ${MOST_RESTARTS} documents were refused, so nothing was written. To skip them all, set target.transaction to false`,
    );
  }

  /** False where a refusal has ended the transaction. */
  async #writeAll(writes: Writes): Promise<boolean> {
    const { isAtomic } = this.#transaction;
    for (const kind of Object.keys(KINDS) as Kind[]) {
      if (kind === 'updates' && !isAtomic) {
        await this.#updateInPasses(writes.updates);
        continue;
      }
      if (kind === 'updates' && !(await this.#freeUniqueValues(writes.updates))) return false;
      for (const batch of this.#batches(kind, writes[kind])) {
        const refusals = await this.#writeBatch(kind, batch, isAtomic || !this.#run.spec.continueOnError);
        if (kind === 'updates' && !this.#uniquePaths && refusals.some(isDuplicate)) {
          this.#uniquePaths = await uniquePaths(this.#transaction.client, this.#spec.collection);
          return false;
        }
        this.#refuseAll(refusals);
        if (refusals.length && isAtomic) return false;
      }
    }
    return true;
  }

  /** In a transaction, where nobody sees the placeholders. False if one is refused, as by a validator. */
  async #freeUniqueValues(updates: Spool): Promise<boolean> {
    const paths = this.#uniquePaths;
    if (!paths?.length) return true;
    for (const batch of this.#batches('updates', updates)) {
      const operations = batch.flatMap(({ id, cells }) => {
        const $set = placeholdersFor(cells, paths, this.#transaction.client);
        if (!Object.keys($set).length) return [];
        const filter = this.#filterFor(id);
        this.#parked.add(id);
        return { updateOne: { filter, update: { $set } } };
      });
      if (!operations.length) continue;
      const { result, errors } = await this.#send(operations, true);
      if (errors.length) {
        this.#uniquePaths = [];
        return false;
      }
      if (result.matchedCount < operations.length) throw this.#documentGone();
    }
    return true;
  }

  /**
   * With no transaction, an update that needs a unique value waits until the document that has it is updated. The passes
   * go to and fro, so values that all move up or down by one take two.
   */
  async #updateInPasses(updates: Spool): Promise<void> {
    let positions: number[] | undefined;
    for (let pass = 1; positions?.length !== 0; pass++) {
      const waiting: Refused[] = [];
      for (const batch of this.#batches('updates', updates, positions)) {
        const refusals = await this.#writeBatch('updates', batch, false);
        this.#refuseAll(refusals.filter((refusal) => !isDuplicate(refusal)));
        waiting.push(...refusals.filter(isDuplicate));
      }
      if (waiting.length === positions?.length || pass === MOST_PASSES) {
        this.#refuseAll(waiting);
        return;
      }
      positions = waiting.map(({ write }) => write.position).reverse();
    }
  }

  async #writeBatch(kind: Kind, batch: readonly Queued[], ordered: boolean): Promise<Refused[]> {
    const { report } = this.#run;
    this.#run.progress(`wrote ${count(report.inserted + report.updated + report.deleted, 'document')}`);
    const operations = batch.map((write) => this.#operation(kind, write));
    const { result, errors } = await this.#send(operations, ordered);
    report[KINDS[kind]] += result.insertedCount + result.matchedCount + result.deletedCount;
    const refusals = errors.map(({ index, code, errmsg = '' }) => {
      const { name, key, position } = batch[index] as Queued;
      return { write: { name, key, position }, code, cause: errmsg };
    });
    const isCutShort = ordered && errors.length > 0;
    if (kind !== 'updates' || isCutShort || errors.length + result.matchedCount === batch.length) return refusals;
    throw this.#documentGone();
  }

  #documentGone(): Error {
    const { isAtomic, client } = this.#transaction;
    const message = `${client.name}: another client removed a document that was to be updated`;
    return isAtomic ? new RowsChanged(`${message}. Nothing was written`) : new Error(`${message}. Run it again`);
  }

  #send(
    operations: AnyBulkWriteOperation[],
    ordered: boolean,
  ): Promise<{ result: BulkWriteResult; errors: WriteError[] }> {
    const { client, session } = this.#transaction;
    const options = { session, ordered };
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
    const filter = this.#filterFor(id);
    if (kind === 'deletes') return { deleteOne: { filter } };
    // `$set` and `$unset` would take a name with a dot for a path.
    const removals = Object.keys(cells)
      .filter((name) => cells[name] === MISSING.cell)
      .map((name) => ({ $replaceWith: { $unsetField: { field: { $literal: name }, input: '$$ROOT' } } }));
    const merge = { $replaceWith: { $mergeObjects: ['$$ROOT', { $literal: document }] } };
    return { updateOne: { filter, update: [merge, ...removals] } };
  }

  #filterFor(id: string | undefined): Document {
    const own = { [ID]: { $eq: driverValue(String(id), this.#transaction.client.driver) } };
    // A placeholder may have taken it out of the filter. In a transaction, nobody else can have changed it since.
    return this.#parked.has(id) ? own : { $and: [own, this.#filter] };
  }

  #refuseAll(refusals: readonly Refused[]): void {
    const fate = this.#transaction.isAtomic ? 'so nothing was written' : 'and the other writes so far stay';
    const isFiltered = Object.keys(this.#spec.filter ?? {}).length > 0;
    for (const refusal of refusals) {
      const hint = isFiltered && isDuplicate(refusal) ? '. The document that has it may be outside target.filter' : '';
      this.#refuse(refusal.write, refusal.cause + hint, fate);
    }
  }

  #refuse({ name, key }: Refused['write'], cause: string, fate: string): void {
    const problem = { kind: 'rejected', key, cause } as const;
    this.#refused.add(name);
    this.#run.note(problem);
    if (!this.#run.spec.continueOnError)
      throw new Error(`a document was refused, ${fate}. ${describeProblem(problem)}`);
  }

  /** Of the writes at these positions, and by default of all. */
  *#batches(kind: Kind, spool: Spool, positions?: readonly number[]): Generator<Queued[]> {
    let batch: Queued[] = [];
    let characters = 0;
    for (let index = 0; index < (positions ?? spool).length; index++) {
      const position = positions?.[index] ?? index;
      const name = `${kind} ${position}`;
      if (this.#refused.has(name)) continue;
      const text = spool.at(position);
      characters += text.length;
      batch.push({ ...parseWrite(text), name, position });
      if (batch.length < (this.#run.spec.batchSize ?? BATCH.documents) && characters < BATCH.characters) continue;
      yield batch;
      batch = [];
      characters = 0;
    }
    if (batch.length) yield batch;
  }
}
