import { KeyIndex } from '../../rows/key-index.ts';
import { cellOf, textOf, type Row } from '../../rows/value.ts';
import { isDeletedFlag } from '../../sql/soft-delete.ts';
import { chunks, count } from '../../support/collections.ts';
import type { Spool } from '../../support/spool.ts';
import { parseWrite, type Cells, type PendingWrite, type Writes } from '../target.ts';
import { canBeNullForNow, cellsOf } from './conflicts.ts';
import { idOf, type Destination } from './destination.ts';
import { isOneOf, rowsOf, storageFaults } from './read-back.ts';
import { send } from './sending.ts';
import { tableAsSource } from './source.ts';
import type { Displaced } from './unique-values.ts';

const ROWS_IN_A_QUERY = 250;

/** A row that stays in the table, and refers to one of the same table that is to be deleted. */
export interface Dependent {
  id: string;
  /** Its cells in the foreign key. */
  reference: Cells;
  /** The same values, by the names of the columns that are referred to. */
  parent: Cells;
  /** A column of the foreign key that can be null while the parent is replaced. */
  nullable: string | undefined;
}

/** A foreign key's action would delete or change these, within `target.where` or outside it. */
export async function dependentsOf(to: Destination, deletes: readonly PendingWrite[]): Promise<Dependent[]> {
  const { table } = to;
  if (table.columns.some(isDeletedFlag)) return [];
  const doomed = new Set(deletes.map(({ id }) => id));
  const dependents: Dependent[] = [];
  for (const { columns, referenced } of table.facts.selfReferences) {
    const own = columns.flatMap((name) => table.columns.filter((column) => column.name === name));
    const nullable = own.find((column) => canBeNullForNow(table, column))?.name;
    for (const batch of chunks(deletes, ROWS_IN_A_QUERY)) {
      const parents = (await rowsOf(to, batch, referenced))
        .map((row) => valuesIn(row, referenced))
        .filter((values) => !values.includes(null));
      if (!parents.length) continue;
      const isChild = (values: readonly (string | null)[]): string =>
        own.map((column, index) => isOneOf(column, [String(values[index])], table.connection.engine)).join(' AND ');
      const children = tableAsSource(table, [`(${parents.map(isChild).join(' OR ')})`]);
      for await (const page of children.pages(new Set([idOf(table).name, ...columns]))) {
        for (const { row } of page.filter((one) => !doomed.has(idIn(to, one.row)))) {
          const values = valuesIn(row, columns);
          const parent = Object.fromEntries(referenced.map((name, index) => [name, values[index] ?? null]));
          dependents.push({ id: idIn(to, row), reference: cellsOf(row, columns), parent, nullable });
        }
      }
    }
  }
  return dependents;
}

/**
 * Clears the references of the dependents, so that their parents can go, and gives the waiting writes with what sets
 * them again. Throws first if some row would be left without a parent.
 */
export async function detach(
  to: Destination,
  dependents: readonly Dependent[],
  waiting: readonly PendingWrite[],
  displaced: Displaced[],
): Promise<PendingWrite[]> {
  const updates = new Map(waiting.flatMap((write) => (write.id === undefined ? [] : [[write.id, write]])));
  const isComing = (parent: Cells): boolean =>
    waiting.some(({ cells }) => Object.entries(parent).every(([name, cell]) => cells[name] === cell));
  const steps = dependents.map(({ id, reference, parent, nullable: column }) => {
    const moves = Object.keys(reference).some((name) => name in (updates.get(id)?.cells ?? {}));
    if (column !== undefined && (moves || isComing(parent))) return { id, column, old: reference[column] ?? null };
    const by = Object.keys(reference).join(', ');
    throw new Error(
      `the deletes are held: row id ${id} is to stay, and its ${by} refers to a row that is to go. Change or delete it first`,
    );
  });
  for (const { id, column, old } of steps) {
    displaced.push({ id, column, old, standIn: null });
    await send(to, [{ key: `id ${id}`, id, cells: { [column]: null }, isStep: true }]);
    const update = updates.get(id) ?? { key: `id ${id}`, id, cells: {}, isStep: true };
    updates.set(id, { ...update, cells: { [column]: old, ...update.cells } });
  }
  return [...waiting.filter(({ id }) => id === undefined), ...updates.values()];
}

/**
 * Foreign keys can lead from a table back to it, and so a write can change rows that the run takes for unchanged. The
 * function that is returned throws if that has happened since this call.
 */
export async function watchOtherRows(to: Destination, writes: Writes): Promise<() => Promise<void>> {
  const { table, conditions, run } = to;
  const { referenced, referring } = table.facts;
  const setting = (spool: Spool, names: readonly string[]): PendingWrite[] =>
    Array.from(spool, parseWrite).filter(({ cells }) => names.some((name) => name in cells));
  const mayCascade =
    referenced.length && referring.length && (writes.deletes.length || setting(writes.updates, referenced).length);
  if (!mayCascade) return () => Promise.resolve();
  const repointed = setting(writes.updates, referring);
  const written = new Set([...repointed, ...Array.from(writes.deletes, parseWrite)].map(({ id }) => id));

  async function* otherRows(): AsyncGenerator<string[]> {
    const wanted = [idOf(table).name, ...referring];
    for await (const page of tableAsSource(table, conditions).pages(new Set(wanted))) {
      to.run.progress();
      yield page.flatMap(({ row }) => (written.has(idIn(to, row)) ? [] : [JSON.stringify(valuesIn(row, wanted))]));
    }
  }

  const before = new KeyIndex();
  let missing = 0;
  for await (const page of otherRows()) for (const row of page) before.claim(row, missing++);
  return async () => {
    for await (const page of otherRows()) missing -= page.filter((row) => before.find(row) !== undefined).length;
    for (const batch of run.report.rejected ? [] : chunks(repointed, ROWS_IN_A_QUERY))
      missing += (await storageFaults(to, batch)).filter(Boolean).length;
    if (missing > 0)
      throw new Error(
        `${count(missing, 'row')} of ${table.name} changed or went meanwhile, as by a foreign key's action. The next run compares afresh`,
      );
  };
}

function valuesIn(row: Row | undefined, names: readonly string[]): (string | null)[] {
  const cells = cellsOf(row, names);
  return names.map((name) => cells[name] ?? null);
}

function idIn({ table }: Destination, row: Row): string {
  return textOf(cellOf(row, idOf(table).name) ?? '');
}
