import { randomUUID } from 'node:crypto';
import { selectValues } from '../../mesh/select.ts';
import { textOf, type Value } from '../../rows/value.ts';
import type { Column } from '../../sql/columns.ts';
import type { Selected } from '../../sql/dialect.ts';
import { dialectOf } from '../../sql/dialects.ts';
import { isStamped } from '../../sql/soft-delete.ts';
import { decoder } from '../column-values.ts';
import type { Cells } from '../target.ts';
import { hasUniqueIndex, type Destination } from './destination.ts';

/**
 * A databeacon fills a column that is left out with "" or 0. So each gets null, or its default, which the database works
 * out once for every row.
 */
export async function withDefaults({ table, key }: Destination, rows: readonly Cells[]): Promise<Cells[]> {
  const { engine } = table.connection;
  const { reading } = dialectOf(engine);
  const defaultOf = (column: Column): Selected => {
    const sql = `(${String(column.defaultSql)})`;
    return reading.asDefault?.(sql, column) ?? { sql, column };
  };
  const guid = `GUID${table.name}`;
  const missing = table.columns.filter(
    (column) => !isStamped(column) && !column.computed && rows.some((cells) => !Object.hasOwn(cells, column.name)),
  );
  const filled = missing.filter(({ name }) => name !== guid);
  const defaulted = filled.filter(({ defaultSql }) => defaultSql !== undefined);
  const decoders = defaulted.map((column) => decoder(column, engine));
  const values = defaulted.map((column) => defaultOf(column));
  const defaults = values.length ? await selectValues(table, values, reading.series(rows.length)) : [];
  // The hub can deliver an insert twice. With no unique key to refuse the second, a GUID that is sent with it does so.
  // But a databeacon looks up each GUID that it is sent, and without an index would read the whole table for each row.
  const needsGuid =
    missing.length > filled.length &&
    table.facts.indexes.some(({ columns }) => columns[0] === guid) &&
    (!hasUniqueIndex(table, key) || rows.some((cells) => key.some((name) => cells[name] === null)));

  return rows.map((cells, row) => {
    const valueOf = (index: number): Value => decoders[index]?.(defaults[row]?.[index]) ?? null;
    const fillers = filled.map((column) => {
      const value = valueOf(defaulted.indexOf(column));
      return [column.name, value === null ? null : textOf(value)] as const;
    });
    return { ...Object.fromEntries(fillers), ...(needsGuid && { [guid]: randomUUID() }), ...cells };
  });
}
