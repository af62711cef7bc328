import { sendWrites, type Link, type RowRefusal } from '../../sql/driver.ts';
import { inCycles } from './reference-cycles.ts';
import { DatabaseError, type Session } from './session.ts';
import type { Batch } from './table-writer.ts';

/** Without `continueOnError` one row decides the run, so the search for it need not go through all that are refused. */
const MOST_SINGLED_OUT = 1000;

/** What becomes of rows once their fate is sure. */
export interface Outcomes {
  accept: (batch: Batch) => void;
  /** The batch has one line. */
  reject: (batch: Batch, refusal: RowRefusal) => void;
}

export const AT_ONCE: Outcomes = {
  accept: (batch) => batch.writer.accept(batch),
  reject: (batch, refusal) => batch.writer.reject(batch, String(batch.lines[0]), refusal),
};

/** Sends batches, each under a savepoint. One that is refused is halved until the rows at fault stand alone. */
export class Sender {
  readonly #session: Session;
  readonly #outcomes: Outcomes;

  constructor(session: Session, outcomes: Outcomes) {
    this.#session = session;
    this.#outcomes = outcomes;
  }

  /** Undefined if the work was done. Otherwise nothing of it stays. */
  async attempt(work: (link: Link) => Promise<unknown>): Promise<RowRefusal | undefined> {
    const session = this.#session;
    let refusal: RowRefusal | undefined;
    await session.query('SAVEPOINT batch');
    try {
      await session.run(work);
    } catch (error) {
      refusal = error instanceof DatabaseError ? session.driver.refusalIn(error.cause) : undefined;
      if (!refusal) throw error;
      await session.query('ROLLBACK TO SAVEPOINT batch');
    }
    await session.query('RELEASE SAVEPOINT batch');
    return refusal;
  }

  /** With `mayWait`, gives back what was refused because of other rows, which later writes may change. */
  async send(batch: Batch, mayWait: boolean): Promise<Batch[]> {
    const refusal = await this.#try([batch]);
    if (!refusal) return [];
    if (mayWait && refusal.kind) return [{ ...batch, refusal }];
    if (batch.lines.length > 1) return this.sendAll(halvesOf(batch), mayWait);
    this.#outcomes.reject(batch, refusal);
    return [];
  }

  /** The same as `sendAll`, but under one savepoint unless some row is refused. */
  async sendAtOnce(batches: readonly Batch[], mayWait: boolean): Promise<Batch[]> {
    const areDone = batches.length > 1 && !(await this.#try(batches));
    return areDone ? [] : this.sendAll(batches, mayWait);
  }

  async sendAll(batches: Iterable<Batch>, mayWait: boolean): Promise<Batch[]> {
    const waiting: Batch[] = [];
    for (const batch of batches) waiting.push(...(await this.send(batch, mayWait)));
    return waiting;
  }

  /** Tries those that broke a foreign key in one go, for rows that refer to each other. Gives back what still waits. */
  async sendTogether(waiting: readonly Batch[]): Promise<Batch[]> {
    const linked = waiting.filter(({ refusal }) => refusal?.kind === 'foreign key');
    const writes = linked.map((batch) => batch.writer.statementFor(batch));
    if (!linked.length || (await this.attempt((link) => link.together(writes)))) return [...waiting];
    linked.forEach(this.#outcomes.accept);
    return waiting.filter((batch) => batch.refusal?.kind !== 'foreign key');
  }

  /** Sends them again for as long as any gets through. Gives back the rest. */
  async retry(batches: readonly Batch[]): Promise<Batch[]> {
    const rowsIn = (some: readonly Batch[]): number => some.reduce((sum, { lines }) => sum + lines.length, 0);
    let waiting = [...batches];
    for (let before = Infinity; rowsIn(waiting) < before && waiting.length;) {
      before = rowsIn(waiting);
      // Backwards each other time, so that a chain comes undone in one pass whichever way it runs.
      waiting = (await this.sendAll(waiting, true)).reverse();
      if (rowsIn(waiting) === before) waiting = await this.sendTogether(waiting);
    }
    return waiting;
  }

  /** Writes every row of these that can be written in any order, and rejects the others. */
  async finish(batches: readonly Batch[]): Promise<void> {
    const alone: Batch[] = [];
    const singleOut = async (batch: Batch): Promise<void> => {
      if (alone.length >= MOST_SINGLED_OUT && !batch.writer.target.planned.run.spec.continueOnError) alone.push(batch);
      else if (batch.lines.length === 1) alone.push(batch);
      else for (const half of await this.sendAll(halvesOf(batch), true)) await singleOut(half);
    };
    for (const batch of await this.retry(batches)) await singleOut(batch);
    const order = new Map(alone.map(({ lines }, position) => [lines, position]));
    const rest = await this.#sendCycles(await this.retry(alone));
    await this.sendAll(
      rest.sort((a, b) => Number(order.get(a.lines)) - Number(order.get(b.lines))),
      false,
    );
  }

  /** One row that has no parent must not take with it all that were tried together. Gives back what still waits. */
  async #sendCycles(batches: Batch[]): Promise<Batch[]> {
    const groups = inCycles(batches);
    if (groups.length === batches.length) return batches;
    const waiting: Batch[][] = [];
    for (const group of groups)
      waiting.push(await (group.length > 1 ? this.sendTogether(group) : this.sendAll(group, true)));
    return this.retry(waiting.flat());
  }

  async #try(batches: readonly Batch[]): Promise<RowRefusal | undefined> {
    const writes = batches.map((batch) => batch.writer.statementFor(batch));
    let found: number[] = [];
    const refusal = await this.attempt(async (link) => (found = await sendWrites(link, writes)));
    if (refusal) return refusal;
    batches.forEach((batch, position) => {
      batch.writer.requireFound(batch, found[position] ?? 0);
      this.#outcomes.accept(batch);
    });
    return undefined;
  }
}

function halvesOf(batch: Batch): Batch[] {
  const middle = Math.ceil(batch.lines.length / 2);
  return [batch.lines.slice(0, middle), batch.lines.slice(middle)].map((lines) => ({ ...batch, lines }));
}
