import { count } from '../../support/collections.ts';
import { messageOf } from '../../support/redact.ts';
import { InDoubt, Transient } from '../../support/transient.ts';
import { describeProblem } from '../row-problem.ts';
import type { Cells, PendingWrite } from '../target.ts';
import { withDefaults } from './defaults.ts';
import { idOf, recordOf, wireId, type Destination } from './destination.ts';
import { requireGone, storageFaults } from './read-back.ts';
import { deleteRow, insertRows, undeleteRow, updateRows, type Answer } from './table-writes.ts';

const UNIQUE_ADVICE = ' (if that row is to give the value up, change or delete it first)';

/**
 * Sends inserts and updates, and reads them back. Gives what is still to do: the writes that other rows stand in the way
 * of, and the second halves of those that have one. Any other refusal rejects its row.
 */
export async function send(to: Destination, batch: readonly PendingWrite[]): Promise<PendingWrite[]> {
  const updates = batch.filter(({ id }) => id !== undefined);
  const inserts = batch.filter(({ id }) => id === undefined);
  return [
    ...(updates.length ? await settle(to, 'updated', updates, await update(to, updates)) : []),
    ...(inserts.length ? await settle(to, 'inserted', inserts, await insert(to, inserts)) : []),
  ];
}

export async function remove(to: Destination, batch: readonly PendingWrite[]): Promise<void> {
  for (const { id, key, isStep } of batch) {
    await deleteRow(to.table, recordOf(to.table, {}, id)).catch((error: unknown) => {
      throw new Error(`row ${key} could not be deleted: ${messageOf(error)}`, { cause: error });
    });
    if (!isStep) to.run.report.deleted++;
  }
  await requireGone(to, batch);
}

/** Notes the refusals as rejected rows, and throws unless the run is to go on past them. */
export function reject({ run }: Destination, refused: readonly PendingWrite[]): void {
  const problems = refused.map(({ key, refusal }) => {
    const advice = refusal?.constraint === 'unique' ? UNIQUE_ADVICE : '';
    return { kind: 'rejected', key, cause: `the database refused it: ${String(refusal?.cause)}${advice}` } as const;
  });
  for (const problem of problems) run.note(problem);
  if (problems[0] && !run.spec.continueOnError) throw new Error(describeProblem(problems[0]));
}

async function update({ table }: Destination, batch: readonly PendingWrite[]): Promise<Answer[]> {
  const idColumn = idOf(table);
  for (const { id = '', restore } of batch)
    if (restore) await undeleteRow(table, wireId(id, idColumn, table.connection.engine));
  // Such a column keeps its value only if it is given that.
  const names = table.columns.filter(({ changesOnUpdate }) => changesOnUpdate).map(({ name }) => name);
  const selfChanging = (kept: Cells): Cells =>
    Object.fromEntries(Object.entries(kept).filter(([name]) => names.includes(name)));
  // An update of no column is an error, and a row that only comes back has none.
  const changing = batch.filter(({ cells }) => Object.keys(cells).length);
  const answers = changing.length
    ? await updateRows(
        table,
        changing.map(({ cells, id, kept = {} }) => recordOf(table, { ...selfChanging(kept), ...cells }, id)),
      )
    : [];
  return batch.map((pending) => ({
    id: pending.cells[idColumn.name] ?? pending.id,
    refusal: answers[changing.indexOf(pending)]?.refusal,
  }));
}

async function insert(to: Destination, batch: readonly PendingWrite[]): Promise<Answer[]> {
  const { table } = to;
  const rows = await withDefaults(
    to,
    batch.map(({ cells }) => cells),
  );
  const answers = await insertRows(
    table,
    rows.map((cells) => recordOf(table, cells)),
  ).catch((error: unknown) => {
    for (const { fingerprint } of batch) if (fingerprint) to.run.context.unconfirmedInserts?.add(fingerprint);
    const advice = 'They were not sent again, as they may have arrived. The next run compares afresh';
    throw new InDoubt(`no sure word came of ${count(batch.length, 'insert')}: ${messageOf(error)}. ${advice}`, {
      cause: error,
    });
  });
  const idName = idOf(table).name;
  return answers.map((answer, index) => ({ ...answer, id: rows[index]?.[idName] ?? answer.id }));
}

async function settle(
  to: Destination,
  done: 'inserted' | 'updated',
  batch: readonly PendingWrite[],
  answers: readonly Answer[],
): Promise<PendingWrite[]> {
  const sent = batch.map((pending, index) => ({ pending, ...answers[index] }));
  // After an insert a databeacon reads the row again, by a guess at its id. Where that fails, the row is there all the same.
  const maybeWritten = sent.filter(
    ({ refusal, id }) => !refusal || (done === 'inserted' && !refusal.constraint && id !== undefined),
  );
  const faults = await readBack(
    to,
    maybeWritten.map(({ pending, id }) => ({ ...pending, id })),
    maybeWritten.some(({ refusal }) => refusal),
  );
  const written = new Set(maybeWritten.filter(({ refusal }, index) => !refusal || !faults[index]));
  to.run.report[done] += [...written].filter(({ pending }) => !pending.isStep).length;
  const fault = faults.find((one, index) => one && !maybeWritten[index]?.refusal);
  if (fault) throw new Error(fault);

  const conflict = sent.find((one) => one.refusal?.isConflict && !written.has(one))?.refusal;
  if (conflict) throw new Transient(`${to.table.name}: ${conflict.cause}`);

  const refused = sent.filter((one) => !written.has(one)).map(({ pending, refusal }) => ({ ...pending, refusal }));
  const hasSelfReference = to.table.facts.selfReferences.length > 0;
  const mayPassLater = ({ refusal }: PendingWrite): boolean =>
    refusal?.constraint === 'unique' || (refusal?.constraint === 'foreign key' && hasSelfReference);
  reject(
    to,
    refused.filter((pending) => !mayPassLater(pending)),
  );
  const halves = [...written].flatMap(({ pending: { key, afterwards }, id }) =>
    afterwards ? [{ key, id, cells: afterwards, isStep: true }] : [],
  );
  return [...refused.filter(mayPassLater), ...halves];
}

/** The id of a refused row may be what the database refused, and then it fails the search for all of them. */
async function readBack(
  to: Destination,
  writes: readonly PendingWrite[],
  hasRefused: boolean,
): Promise<(string | undefined)[]> {
  if (!hasRefused) return storageFaults(to, writes);
  return storageFaults(to, writes).catch(async () => {
    const faults: (string | undefined)[] = [];
    for (const one of writes)
      faults.push(...(await storageFaults(to, [one]).catch((error: unknown) => [messageOf(error)])));
    return faults;
  });
}
