import { isDeletedFlag } from '../../sql/soft-delete.ts';
import type { PendingWrite } from '../target.ts';
import { columnToFree, holdersOf, spareValue, type Holder } from './conflicts.ts';
import { recordOf, type Destination } from './destination.ts';
import { remove, send } from './sending.ts';
import { updateRows } from './table-writes.ts';

/** Writes that were refused, as a unique value is still another row's. */
export interface Conflicts {
  /** Those whose value a row will go on having. */
  stuck: PendingWrite[];
  /** The others, with the rows in their way. */
  solvable: Map<PendingWrite, Holder[]>;
}

/** A row gives a value up if it is to be deleted, if a mirror has soft-deleted it, or if its own update is solvable. */
export async function findConflicts(
  to: Destination,
  refused: readonly PendingWrite[],
  doomed: ReadonlySet<string | undefined>,
): Promise<Conflicts> {
  const solvable = new Map<PendingWrite, Holder[]>();
  for (const write of refused) {
    to.run.progress('looking for the rows that hold unique values');
    solvable.set(write, write.refusal?.constraint === 'unique' ? await holdersOf(to, write) : []);
  }
  const updates = new Map(refused.map((write) => [write.id, write]));
  const softly = to.table.columns.some(isDeletedFlag);
  const givesWay = (holder: Holder): boolean => {
    const update = updates.get(holder.id);
    if (update) return solvable.has(update) && columnToFree(to, holder, update) !== undefined;
    if (doomed.has(holder.id) && !softly) return true;
    const isOurTombstone = doomed.has(holder.id) || (holder.isSoftDeleted && to.run.spec.mode === 'mirror');
    return isOurTombstone && columnToFree(to, holder, undefined) !== undefined;
  };
  for (let size = Infinity; solvable.size < size;) {
    size = solvable.size;
    for (const [write, holders] of solvable) if (!holders.every(givesWay)) solvable.delete(write);
  }
  // A missing parent can only be among the writes that wait for a unique value.
  if (![...solvable.keys()].some(({ refusal }) => refusal?.constraint === 'unique')) solvable.clear();
  return { stuck: refused.filter((write) => !solvable.has(write)), solvable };
}

/**
 * Gives each row that still holds a wanted value a spare one. A soft-deleted row keeps that, much as Meadow renames a
 * deleted row's GUID. A live row gets its own update next; the function that is returned puts its old value back if that
 * is among the `refused`.
 */
export async function freeValues(
  to: Destination,
  waiting: readonly PendingWrite[],
): Promise<(refused: readonly PendingWrite[]) => Promise<void>> {
  const { table } = to;
  const { solvable } = await findConflicts(to, waiting, new Set());
  const updates = new Map(waiting.map((write) => [write.id, write]));
  const freed: Pick<Holder, 'id' | 'cells'>[] = [];
  for (const holder of [...solvable.values()].flat()) {
    const { id, isSoftDeleted } = holder;
    const column = columnToFree(to, holder, updates.get(id));
    if (!column) continue;
    const step = { key: `id ${id}`, id, isStep: true };
    await send(to, [{ ...step, restore: isSoftDeleted, cells: { [column.name]: await spareValue(to, column) } }]);
    if (isSoftDeleted) await remove(to, [{ ...step, cells: {} }]);
    else freed.push({ id, cells: { [column.name]: holder.cells[column.name] ?? null } });
  }
  return async (refused) => {
    const stranded = freed.filter(({ id }) => refused.some((write) => write.id === id));
    if (stranded.length)
      await updateRows(
        table,
        stranded.map(({ id, cells }) => recordOf(table, cells, id)),
      );
  };
}
