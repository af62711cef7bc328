import { randomUUID } from 'node:crypto';
import type { OpenTable } from '../../mesh/open-table.ts';
import { selectValues } from '../../mesh/select.ts';
import { convert, type Cell } from '../../rows/convert.ts';
import { cellOf, textOf, type Row } from '../../rows/value.ts';
import type { Column } from '../../sql/columns.ts';
import { isDeletedFlag } from '../../sql/soft-delete.ts';
import { selectedFrom } from '../../sql/relation.ts';
import type { Cells, PendingWrite } from '../target.ts';
import { idOf, type Destination } from './destination.ts';
import { isOneOf, rowsOf, rowsWhere } from './read-back.ts';
import { relationOfTable } from './relation.ts';

/** A row of the Mapping's that has a unique value which a write needs. */
export interface Holder {
  id: string;
  isSoftDeleted: boolean;
  /** Its cells in the columns of the unique index. */
  cells: Cells;
}

export function cellsOf(row: Row | undefined, names: readonly string[]): Cells {
  return Object.fromEntries(names.map((name) => [name, convert(row?.get(name) ?? null, 'string')]));
}

/** As the database compares. None is found where the index is on an expression, or the row is outside `target.where`. */
export async function holdersOf(to: Destination, write: PendingWrite): Promise<Holder[]> {
  const { table, conditions } = to;
  const id = idOf(table).name;
  const indexes = table.facts.indexes.filter(
    ({ unique, columns }) => unique && columns.some((name) => name in write.cells),
  );
  const indexed = indexes.flatMap(({ columns }) => columns);
  const [current] = write.id === undefined ? [] : await rowsOf(to, [write], indexed);
  const wanted = { ...cellsOf(current, indexed), ...write.cells };
  const softly = table.columns.some(isDeletedFlag);

  const holders: Holder[] = [];
  for (const { columns: names } of indexes.filter(({ columns }) => columns.every((name) => wanted[name] !== null))) {
    const alike = table.columns
      .filter(({ name }) => names.includes(name))
      .map((column) => isOneOf(column, [String(wanted[column.name])], table.connection.engine));
    for (const row of await rowsWhere(table, [id, 'Deleted', ...names], [...conditions, ...alike])) {
      const isSoftDeleted = softly && Number(convert(cellOf(row, 'Deleted'), 'decimal')) !== 0;
      holders.push({ id: textOf(cellOf(row, id) ?? ''), isSoftDeleted, cells: cellsOf(row, names) });
    }
  }
  return holders.filter((holder) => holder.id !== write.id);
}

/** The column in which a holder can make way. A live row has one only where its own `update` is to set it anyway. */
export function columnToFree(
  { table, where }: Destination,
  holder: Holder,
  update: PendingWrite | undefined,
): Column | undefined {
  const { referenced, referring } = table.facts;
  const candidates = table.columns.filter(
    ({ name, primaryKey }) =>
      name in holder.cells &&
      !primaryKey &&
      !where.some(({ column }) => column === name) &&
      // Other rows would follow a soft-deleted one to its spare value, and stay there.
      (update ? name in update.cells : !referenced.includes(name)),
  );
  // A made-up reference could be some other row's.
  const hasSpareValues = ({ name, type, native = '' }: Column): boolean =>
    !referring.includes(name) && (/^(integer|bigint)$/.test(type) || /char|text|uuid/.test(native));
  return candidates.find((column) => canBeNullForNow(table, column)) ?? candidates.find(hasSpareValues);
}

/** A null in a column that others refer to would cascade to them, and nothing would bring their values back. */
export function canBeNullForNow({ facts }: OpenTable, { name, nullable }: Column): boolean {
  return nullable === true && !facts.referenced.includes(name);
}

/** A value that no row has in the column. */
export async function spareValue({ table }: Destination, column: Column): Promise<Cell> {
  if (canBeNullForNow(table, column)) return null;
  if (column.type !== 'integer' && column.type !== 'bigint')
    return randomUUID().slice(0, Number(column.size ?? Infinity));
  const { sql } = selectedFrom(table.connection.engine, column);
  const [[greatest] = []] = await selectValues(table, [{ sql: `MAX(${sql})`, column }], relationOfTable(table).from);
  return String(BigInt(String(greatest)) + 1n);
}
