import type { OpenTable, TargetShape } from '../../mesh/open-table.ts';
import { convert, type Cell } from '../../rows/convert.ts';
import { BadValue, cellOf, inColumn, noSuchColumn, show, textOf, type Row, type Value } from '../../rows/value.ts';
import { idColumnOf, type Column } from '../../sql/columns.ts';
import { dialectOf } from '../../sql/dialects.ts';
import { isDeletedFlag, isMeadowTable } from '../../sql/soft-delete.ts';
import { equalities, type Condition } from '../../sql/where.ts';
import { cellIn, fitCheck, rulesOf } from '../column-values.ts';
import type { ConnectorRun } from '../connector.ts';
import { showingLookalikes } from '../lookalikes.ts';
import { requireOwn, type Ownership } from '../own-rows.ts';
import type { Cells, Target, TargetField, TargetRow } from '../target.ts';
import { whyUnwritable } from './column-names.ts';
import { prepareTable } from './creating.ts';
import { hasUniqueIndex, wireId } from './destination.ts';
import type { NewTable } from './new-table.ts';
import { conditionsOn, tableAsSource } from './source.ts';
import type { TableTargetSpec } from '../table-specs.ts';
import { isAddressable } from './table-writes.ts';
import { watchTriggers } from './triggers.ts';
import { writeToTable } from './writing.ts';

const SHORTEST_GUID = 5;

/** A table that has passed `targetDiagnostics`. */
export interface PlannedTable {
  shape: TargetShape;
  /** Absent until `create` has made it. */
  table: OpenTable | undefined;
  /** Those that it has, and then the `additions` as they will be. */
  columns: readonly Column[];
  additions: NewTable;
  fields: readonly TargetField[];
}

export function tableTarget(run: ConnectorRun, spec: TableTargetSpec, planned: PlannedTable): Target {
  const { shape, table, additions } = planned;
  const { engine } = shape;
  const { where = [] } = spec;
  const id = idColumnOf(planned.columns);
  const idName = id?.name ?? '';
  const columns = new Map(
    planned.columns.map((column) => [
      column.name,
      {
        column,
        rules: rulesOf(column, engine),
        requireFit: fitCheck(column, engine),
        unwritable: whyUnwritable(column, shape),
      },
    ]),
  );
  const fixed = equalities(where).map(({ column }) => column);
  const softly = planned.columns.some(isDeletedFlag);
  const isMeadows = isMeadowTable(planned.columns);

  function columnNamed(name: string): NonNullable<ReturnType<typeof columns.get>> {
    const found = columns.get(name);
    if (!found) throw new Error(`${shape.name}: ${noSuchColumn(name, columns.keys())}`);
    return found;
  }

  function cellFor(name: string, value: Value): Cell {
    const { column, rules, requireFit, unwritable } = columnNamed(name);
    if (unwritable) throw new Error(`${shape.name}.${name} ${unwritable}, or drop it with an insertion transformer`);
    try {
      const cell = cellIn(rules, value);
      requireFit(cell);
      const unsendable = cell === null ? undefined : dialectOf(engine).writing.whyUnsendable?.(cell, column);
      if (unsendable) throw new BadValue(unsendable);
      if (name === `GUID${shape.name}` && (cell?.length ?? 0) < SHORTEST_GUID)
        throw new BadValue(`${show(cell)} is under 5 characters, so the mesh would replace it with a random GUID`);
      return cell;
    } catch (error) {
      throw inColumn(name, error);
    }
  }

  const ownership: Ownership = {
    where,
    cellFor,
    column(name) {
      const { column, rules, unwritable } = columnNamed(name);
      return { type: rules.type, isWritable: !unwritable, hasDefault: column.defaultSql !== undefined };
    },
  };

  function isSoftDeleted(row: Row): boolean {
    const flag = Number(convert(cellOf(row, 'Deleted'), 'decimal'));
    if (flag === 0 || flag === 1 || isMeadows) return flag !== 0;
    const cause = `${shape.name}.Deleted holds ${flag}, and a databeacon takes any column of that name for a mark of 0 or 1`;
    throw new Error(`${cause}. Rename the column`);
  }

  function isSameId(cell: Cell, old: string): boolean {
    const { rules } = columnNamed(idName);
    const { fold = String } = rules;
    return fold(String(cell)) === fold(String(cellIn(rules, old)));
  }

  const withId = (wanted?: ReadonlySet<string>): Set<string> | undefined =>
    wanted && new Set([...wanted, idName, 'Deleted']);
  const targetRow = (row: Row): TargetRow => ({
    row,
    id: textOf(cellOf(row, idName) ?? ''),
    softDeleted: softly && isSoftDeleted(row),
  });

  const asRead = (open: OpenTable): OpenTable => ({
    ...open,
    columns: open.columns.map((column) => showingLookalikes(column, engine, planned.fields, column.name === idName)),
  });

  const { checksums } = dialectOf(engine);
  const summable: Target['summable'] = checksums && {
    orderOf: (name) => checksums.orderOf(columnNamed(name).column),
    open(request) {
      if (!table || additions.columns.length) return undefined;
      const source = tableAsSource(asRead(table), conditionsOn(table, where), run.spec.batchSize);
      const rows = source.summable?.open({ ...request, wanted: withId(request.wanted) });
      return (
        rows && {
          sums: (bounds) => rows.sums(bounds),
          async *pages(part) {
            for await (const page of rows.pages(part))
              yield page.map(({ read, hash }) => ({ read: targetRow(read.row), hash }));
          },
        }
      );
    },
  };

  const target: Target = {
    summable,
    names: [...columns.keys()],
    checksKept: true,
    mayInsertTwice: true,
    column: (name) => columns.get(name)?.rules ?? {},
    isUnique: (names) => table !== undefined && hasUniqueIndex(table, [...names, ...fixed]),

    async *pages(wanted) {
      // No row has a value yet in a column that is still to be added.
      const isNew = ({ column }: Condition): boolean => additions.columns.some(({ name }) => name === column);
      if (!table || where.some((test) => isNew(test) && test.op !== 'is null')) return;
      const conditions = conditionsOn(
        table,
        where.filter((test) => !isNew(test)),
      );
      for await (const page of tableAsSource(asRead(table), conditions, run.spec.batchSize).pages(withId(wanted))) {
        for (const { name } of additions.columns) for (const { row } of page) row.set(name, null);
        yield page.map(({ row }) => targetRow(row));
      }
    },

    encode(row, old) {
      const cells: Cells = Object.fromEntries([...row].map(([name, value]) => [name, cellFor(name, value)]));
      if (old !== undefined && idName in cells && !isSameId(cells[idName] ?? null, old))
        throw new BadValue(`the mesh cannot change a primary key, here ${show(old)}`, idName);
      requireOwn(cells, old === undefined, ownership);
      return cells;
    },

    requireAddressable(old) {
      if (id && !isAddressable(wireId(old, id, engine)))
        throw new BadValue(`the mesh cannot change or delete a row whose id is ${show(old)}`, idName);
    },

    async write(writes) {
      const ready = await prepareTable(run, spec, planned, writes.inserts);
      const key = [...planned.fields.filter((field) => field.key).map((field) => field.target), ...fixed];
      const ignored = planned.fields.filter((field) => field.ignore).map((field) => field.target);
      const conditions = conditionsOn(ready, where);
      const hasWrites = writes.inserts.length + writes.updates.length + writes.deletes.length > 0;
      const present = planned.fields.filter((field) => table?.columns.some(({ name }) => name === field.target));
      const isWatched = hasWrites && table?.facts.hasTriggers;
      const check = isWatched ? await watchTriggers(run, target, present, writes) : undefined;
      await writeToTable({ run, table: ready, where, conditions, key, ignored, server: shape.server }, writes);
      await check?.();
    },
  };
  return target;
}
