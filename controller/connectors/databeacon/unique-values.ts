import type { Cell } from '../../rows/convert.ts';
import { show } from '../../rows/value.ts';
import { isDeletedFlag } from '../../sql/soft-delete.ts';
import type { PendingWrite } from '../target.ts';
import { cellsOf, columnToFree, holdersOf, spareValue, type Holder } from './conflicts.ts';
import { idOf, recordOf, wireId, type Destination } from './destination.ts';
import { rowsOf } from './read-back.ts';
import { remove } from './sending.ts';
import { undeleteRow, updateRows } from './table-writes.ts';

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

/** A live row that holds a stand-in for a value, until its own update comes. */
export interface Displaced {
  id: string;
  column: string;
  old: Cell;
  standIn: Cell;
}

/**
 * Gives each row that still holds a wanted value a spare one, if the table takes that, and adds the live ones to
 * `displaced`. A soft-deleted row keeps its spare value, much as Meadow renames a deleted row's GUID.
 */
export async function freeValues(
  to: Destination,
  waiting: readonly PendingWrite[],
  displaced: Displaced[],
): Promise<void> {
  const { table } = to;
  const { solvable } = await findConflicts(to, waiting, new Set());
  const updates = new Map(waiting.map((write) => [write.id, write]));
  for (const holder of [...solvable.values()].flat()) {
    const { id, isSoftDeleted } = holder;
    const column = columnToFree(to, holder, updates.get(id));
    if (!column) continue;
    const standIn = await spareValue(to, column);
    if (isSoftDeleted) await undeleteRow(table, wireId(id, idOf(table), table.connection.engine));
    else displaced.push({ id, column: column.name, old: holder.cells[column.name] ?? null, standIn });
    try {
      await updateRows(table, [recordOf(table, { [column.name]: standIn }, id)]);
    } finally {
      if (isSoftDeleted) await remove(to, [{ key: `id ${id}`, id, isStep: true, cells: {} }]);
    }
  }
}

/** Gives their old values back to the rows whose own update did not come. Throws if one cannot have it. */
export async function putBack(to: Destination, displaced: readonly Displaced[]): Promise<void> {
  const { table } = to;
  const stranded: string[] = [];
  for (const { id, column, old, standIn } of displaced) {
    const [row] = await rowsOf(to, [{ key: id, id, cells: {} }], [column]);
    if (!row || cellsOf(row, [column])[column] !== standIn) continue;
    const [answer] = await updateRows(table, [recordOf(table, { [column]: old }, id)]);
    if (answer?.refusal) stranded.push(`row id ${id} is left with ${show(standIn)} for ${show(old)} in ${column}`);
  }
  if (stranded.length) throw new Error(`${stranded.join(', ')}, as the database refused its update and its old value`);
}
