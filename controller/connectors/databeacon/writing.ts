import { bindEndpoint } from '../../mesh/objects/endpoint.ts';
import { isDeletedFlag } from '../../sql/soft-delete.ts';
import { fromWhere, selectedFrom } from '../../sql/relation.ts';
import { allEnded } from '../../support/all-ended.ts';
import { chunks, count, withCommas } from '../../support/collections.ts';
import { messageOf } from '../../support/redact.ts';
import type { Spool } from '../../support/spool.ts';
import { InDoubt } from '../../support/transient.ts';
import { parseWrite, type Cells, type PendingWrite, type Writes } from '../target.ts';
import { dependentsOf, detach, watchOtherRows } from './cascades.ts';
import { cellsOf } from './conflicts.ts';
import type { Destination } from './destination.ts';
import { measure } from './measure.ts';
import { rowsOf } from './read-back.ts';
import { relationOfTable } from './relation.ts';
import { parentsFirst, referenceColumns } from '../self-references.ts';
import { reject, remove, send } from './sending.ts';
import { findConflicts, freeValues, putBack, type Displaced } from './unique-values.ts';

const BATCH_ROWS = 250;
/** A few writes are shared between the lanes too, as a databeacon makes those of one request in turn. */
const SMALLEST_SHARE = 25;
/** Each takes a request of its own. */
const DELETED_ROWS = 50;
const BATCH_CHARACTERS = 2 ** 19;
/** The reply to an update holds each row whole. */
const ECHOED_BYTES = 2 ** 22;
/** Beyond this many, the target and the source do not agree on what is unique. */
const MOST_WAITING = 100_000;

/**
 * Updates go first, as they can free a unique value that an insert needs, and deletes last. A write that another row
 * stands in the way of waits, and is sent again once that row has come, changed or gone.
 */
export async function writeToTable(to: Destination, writes: Writes): Promise<void> {
  const { run, table } = to;
  const { inserts, updates, deletes } = writes;
  const total = inserts.length + updates.length + deletes.length;
  if (!total) return;
  const [, fittingRows] = await allEnded([
    bindEndpoint(table.hub, table.connection, table.name, to.server.database),
    updates.length ? rowsThatFitReply(to) : Promise.resolve(Infinity),
  ] as const);
  const requireOthersUnchanged = await watchOtherRows(to, writes);
  const rejectedBefore = run.report.rejected;
  // Rows that refer to each other must arrive in order.
  const lanes = table.facts.selfReferences.length ? 1 : run.spec.concurrency;
  const share = Math.max(SMALLEST_SHARE, Math.ceil(Math.max(inserts.length, updates.length) / lanes));
  const insertRows = Math.min(run.spec.batchSize ?? BATCH_ROWS, BATCH_ROWS, share);
  const updateRows = Math.min(insertRows, fittingRows);

  async function inBatches(
    pending: Iterable<PendingWrite>,
    rows: number,
    width: number,
    write: (batch: PendingWrite[]) => Promise<void>,
  ): Promise<void> {
    const { report } = run;
    // The lanes share the generator. A lane that fails closes it, and so the others take no more.
    const shared = batches(pending, rows);
    const lane = async (): Promise<void> => {
      for (const batch of shared) {
        const done = report.inserted + report.updated + report.deleted;
        run.progress(`wrote ${withCommas(done)} of ${count(total, 'row')}`, { phase: 'writing', done, total });
        await write(batch);
      }
    };
    await allEnded(Array.from({ length: width }, lane));
  }

  /** Gives those that must wait. */
  async function sendAll(pending: Iterable<PendingWrite>, rows: number, width: number): Promise<PendingWrite[]> {
    const waiting: PendingWrite[] = [];
    await inBatches(pending, rows, width, async (batch) => {
      waiting.push(...(await send(to, batch)));
      if (waiting.length > MOST_WAITING)
        reject(
          to,
          waiting.splice(0).filter(({ refusal }) => refusal),
        );
    });
    return waiting;
  }

  let waiting = [
    ...(await sendAll(parsed(updates), updateRows, lanes)),
    ...(await sendAll(insertsInOrder(to, inserts), insertRows, lanes)),
  ];
  // Backwards, so that each row of a chain frees the value for the one before it.
  waiting = await sendAll(waiting.reverse(), updateRows, 1);

  const doomed = new Set(waiting.length ? Array.from(parsed(deletes), ({ id }) => id) : []);
  const { stuck, solvable } = await findConflicts(to, waiting, doomed);
  reject(to, stuck);
  waiting = [...solvable.keys()].reverse();

  const isHeld = deletes.length > 0 && run.report.rejected > rejectedBefore;
  const displaced: Displaced[] = [];
  try {
    if (!isHeld) {
      const dependents = table.facts.selfReferences.length ? await dependentsOf(to, [...parsed(deletes)]) : [];
      if (dependents.length) waiting = await detach(to, dependents, waiting, displaced);
      const ordered = await deletesInOrder(to, deletes);
      await inBatches(ordered, Math.min(insertRows, DELETED_ROWS), lanes, (batch) => remove(to, batch));
    }
    if (waiting.length) {
      await freeValues(to, waiting, displaced);
      const refused = await sendAll(await sendAll(waiting, updateRows, 1), updateRows, 1);
      reject(to, refused);
      if (run.report.rejected === rejectedBefore) displaced.length = 0;
    }
  } finally {
    // Its error would hide that of an insert.
    await putBack(to, displaced).catch((error: unknown) => {
      throw new InDoubt(messageOf(error), { cause: error });
    });
  }
  if (isHeld) throw new Error(`${count(deletes.length, 'delete')} held: the target refused some rows`);
  await requireOthersUnchanged();
}

async function rowsThatFitReply({ table, conditions }: Destination): Promise<number> {
  const values = table.columns.map((column) => selectedFrom(table.connection.engine, column));
  const { widestRow } = await measure(table, values, fromWhere(relationOfTable(table), conditions));
  return Math.ceil(ECHOED_BYTES / widestRow);
}

function* parsed(spool: Spool): Generator<PendingWrite> {
  for (const text of spool) yield parseWrite(text);
}

function* batches(pending: Iterable<PendingWrite>, rows: number): Generator<PendingWrite[]> {
  let batch: PendingWrite[] = [];
  let characters = 0;
  for (const one of pending) {
    for (const cell of Object.values(one.cells)) characters += cell?.length ?? 0;
    if (batch.push(one) < rows && characters < BATCH_CHARACTERS) continue;
    yield batch;
    batch = [];
    characters = 0;
  }
  if (batch.length) yield batch;
}

const only = (cells: Cells, names: readonly string[]): Cells =>
  Object.fromEntries(names.map((name) => [name, cells[name] ?? null]));

/** Parents before their children. A reference that closes a cycle is set afterwards. */
function* insertsInOrder({ table }: Destination, inserts: Spool): Generator<PendingWrite> {
  const names = referenceColumns(table);
  if (!names.length) {
    yield* parsed(inserts);
    return;
  }
  const { order, cycles } = parentsFirst(
    table,
    Array.from(parsed(inserts), ({ cells }) => only(cells, names)),
  );
  for (const position of order) {
    const pending = parseWrite(inserts.at(position));
    const later = cycles.get(position);
    yield later?.length
      ? { ...pending, cells: { ...pending.cells, ...only({}, later) }, afterwards: only(pending.cells, later) }
      : pending;
  }
}

/** Children before their parents. A reference that closes a cycle is cleared first. */
async function deletesInOrder(to: Destination, deletes: Spool): Promise<Iterable<PendingWrite>> {
  const names = referenceColumns(to.table);
  if (!names.length || to.table.columns.some(isDeletedFlag)) return parsed(deletes);
  const pending = [...parsed(deletes)];
  const rows: Cells[] = [];
  for (const batch of chunks(pending, BATCH_ROWS))
    rows.push(...(await rowsOf(to, batch, names)).map((row) => cellsOf(row, names)));
  const { order, cycles } = parentsFirst(to.table, rows);
  const clearing = pending.flatMap((one, position) => {
    const columns = cycles.get(position);
    return columns?.length ? [{ ...one, cells: only({}, columns), isStep: true }] : [];
  });
  for (const batch of chunks(clearing, BATCH_ROWS)) await send(to, batch);
  return order.reverse().flatMap((position) => pending[position] ?? []);
}
