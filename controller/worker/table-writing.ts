import { describeProblem } from '../graphs/sync-report.ts';
import { dialectOf } from '../mesh/dialects.ts';
import { enableEndpoint } from '../mesh/objects/endpoint.ts';
import { selectValues } from '../mesh/table-pages.ts';
import { idColumnOf, isStamped, type ExactColumn, type OpenTable } from '../mesh/table-shape.ts';
import { deleteRow, insertRows, undeleteRow, updateRows, type WireRecord } from '../mesh/table-writes.ts';
import { count } from '../support/collections.ts';
import { messageOf } from '../support/redact.ts';
import { wireValue } from './column-values.ts';
import { requireGone, requireStored, type Destination } from './read-back.ts';
import { allEnded } from './run.ts';
import type { Spool } from './spool.ts';
import { pendingIn, type Pending, type Writes } from './target.ts';

const BATCH_ROWS = 250;
/** Each takes a request of its own. */
const DELETED_ROWS = 50;
const BATCH_CHARACTERS = 2 ** 19;

/** Updates go first, as they can free a unique value that an insert needs. */
export async function writeToTable(to: Destination, writes: Writes, mayDelete: () => boolean): Promise<void> {
  const { run, table } = to;
  const { report, spec } = run;
  const { inserts, updates, deletes } = writes;
  const total = inserts.length + updates.length + deletes.length;
  if (total && 'create' in spec.target && spec.target.create)
    await enableEndpoint(table.hub, table.connection, table.name);

  const inBatches = (spool: Spool, rows: number, write: (batch: Pending[]) => Promise<void>): Promise<void> =>
    inLanes(spec.concurrency, batches(spool, rows), async (batch) => {
      run.progress(
        `wrote ${(report.inserted + report.updated + report.deleted).toLocaleString('en')} of ${count(total, 'row')}`,
      );
      await write(batch);
    });
  const rows = Math.min(spec.batchSize ?? BATCH_ROWS, BATCH_ROWS);
  await inBatches(updates, rows, (batch) => update(to, batch));
  await inBatches(inserts, rows, (batch) => insert(to, batch));
  if (mayDelete()) await inBatches(deletes, Math.min(rows, DELETED_ROWS), (batch) => remove(to, batch));
}

async function remove(to: Destination, batch: readonly Pending[]): Promise<void> {
  for (const { id = '', key } of batch) {
    await deleteRow(to.table, id).catch((error: unknown) => {
      throw new Error(`row ${key} could not be deleted: ${messageOf(error)}`, { cause: error });
    });
    to.run.report.deleted++;
  }
  await requireGone(to, batch);
}

function* batches(spool: Spool, rows: number): Generator<Pending[]> {
  let [batch, characters] = [[] as Pending[], 0];
  for (const text of spool) {
    characters += text.length;
    if (batch.push(pendingIn(text)) < rows && characters < BATCH_CHARACTERS) continue;
    yield batch;
    [batch, characters] = [[], 0];
  }
  if (batch.length) yield batch;
}

/** The lanes share the generator. A lane that fails closes it, and so the others take no more. */
function inLanes<T>(lanes: number, items: Generator<T>, work: (item: T) => Promise<void>): Promise<void> {
  return allEnded(
    Array.from({ length: lanes }, async () => {
      for (const item of items) await work(item);
    }),
  );
}

function recordOf({ columns, connection }: OpenTable, { cells }: Pending): WireRecord {
  const record: WireRecord = {};
  for (const column of columns) {
    if (Object.hasOwn(cells, column.name))
      record[column.name] = wireValue(cells[column.name] ?? null, column, connection.engine);
  }
  return record;
}

async function update(to: Destination, batch: readonly Pending[]): Promise<void> {
  const { table } = to;
  const idName = idColumnOf(table.columns)?.name ?? '';
  for (const { id = '', restore } of batch) if (restore) await undeleteRow(table, id);
  // An update of no column is an error, and a row that only comes back has none.
  const changing = batch.filter(({ cells }) => Object.keys(cells).length);
  const records = changing.map((pending) => ({ ...recordOf(table, pending), [idName]: String(pending.id) }));
  const answers = records.length ? await updateRows(table, records) : [];
  const refusals = new Map(changing.map(({ id }, index) => [id, answers[index]?.refusal]));
  await settle(to, 'updated', batch, (index) => ({ id: batch[index]?.id, refusal: refusals.get(batch[index]?.id) }));
}

async function insert(to: Destination, batch: readonly Pending[]): Promise<void> {
  const { table } = to;
  const idName = idColumnOf(table.columns)?.name ?? '';
  const records = await withDefaults(
    table,
    batch.map((pending) => recordOf(table, pending)),
  );
  const answers = await insertRows(table, records).catch((error: unknown) => {
    for (const { fingerprint } of batch) if (fingerprint) to.run.surroundings.doubts?.add(fingerprint);
    const advice = 'They were not sent again, as they may have arrived. The next run compares afresh';
    throw new Error(`no sure word came of ${count(batch.length, 'insert')}: ${messageOf(error)}. ${advice}`, {
      cause: error,
    });
  });
  await settle(to, 'inserted', batch, (index) => ({
    ...answers[index],
    id: records[index]?.[idName]?.toString() ?? answers[index]?.id,
  }));
}

/**
 * The beacon fills a column that is left out with "" or 0. So each gets null, or its default, which the database works
 * out once for every row.
 */
async function withDefaults(table: OpenTable, records: readonly WireRecord[]): Promise<WireRecord[]> {
  const { exact, series } = dialectOf(table.connection.engine);
  const isLeftOut = ({ name }: ExactColumn): boolean =>
    name !== `GUID${table.name}` && records.some((record) => !Object.hasOwn(record, name));
  const missing = table.columns.filter((column) => !isStamped(column) && isLeftOut(column));
  const defaulted = missing.filter(({ defaultSql }) => defaultSql !== undefined);
  const expressions = defaulted.map((column) =>
    exact(`(${String(column.defaultSql)})`, { ...column, native: untyped(column) }),
  );
  const defaults = expressions.length ? await selectValues(table, expressions, series(records.length)) : [];
  return records.map((record, row) => {
    const fillers = missing.map((column) => {
      const value = defaults[row]?.[defaulted.indexOf(column)];
      return [column.name, typeof value === 'number' || typeof value === 'string' ? value : null] as const;
    });
    return { ...Object.fromEntries(fillers), ...record };
  });
}

/** A default goes back as the database spells it, in its own zone. */
function untyped({ native }: ExactColumn): string | undefined {
  return native?.replace(/ with time zone$/, '');
}

async function settle(
  to: Destination,
  done: 'inserted' | 'updated',
  batch: readonly Pending[],
  answerTo: (index: number) => { id?: string; refusal?: string },
): Promise<void> {
  const { run } = to;
  const written: Pending[] = [];
  let firstRefusal: string | undefined;
  for (const [index, pending] of batch.entries()) {
    const { id = '', refusal } = answerTo(index);
    if (refusal === undefined) {
      written.push({ ...pending, id });
      continue;
    }
    const problem = { kind: 'rejected', key: pending.key, cause: `the database refused it: ${refusal}` } as const;
    run.note(problem);
    firstRefusal ??= describeProblem(problem);
  }
  run.report[done] += written.length;
  await requireStored(to, written);
  if (firstRefusal && !run.spec.continueOnError) throw new Error(firstRefusal);
}
