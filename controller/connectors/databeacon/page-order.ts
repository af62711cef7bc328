import type { Cursor, RawRow, Selected } from '../../sql/dialect.ts';
import { dialectOf } from '../../sql/dialects.ts';
import { comparisonOf } from '../../sql/where.ts';
import { fromWhere, selectedFrom } from '../../sql/relation.ts';
import type { BeaconRelation } from './relation.ts';

/** How a read is cut into pages. */
export interface PageOrder {
  /** What must be selected after the wanted values. */
  extra: Selected[];
  /** What follows FROM, for the rows after those read so far. `last` are the extra values of the last of them. */
  rest(rows: number, read: number, last: RawRow | undefined): string;
}

/** A row that keeps its key is read once, whatever happens to the others meanwhile. */
export function byKey(relation: BeaconRelation, conditions: readonly string[]): PageOrder {
  const { engine } = relation.connection;
  const { reading } = dialectOf(engine);
  const key = relation.key.map((column) => selectedFrom(engine, column));
  const cursors = key.map(
    (selected): Cursor =>
      reading.cursor?.(selected.sql, selected.column) ?? {
        selected,
        ...comparisonOf(engine, selected.column, selected.sql),
      },
  );

  function after(last: RawRow): string {
    const bounds = cursors.map(({ operand, literal }, index) => ({ operand, value: literal(String(last[index])) }));
    if (reading.comparesRows)
      return `(${bounds.map(({ operand }) => operand).join(', ')}) > (${bounds.map(({ value }) => value).join(', ')})`;
    const cases = bounds.map(({ operand, value }, index) =>
      [
        ...bounds.slice(0, index).map((earlier) => `${earlier.operand} = ${earlier.value}`),
        `${operand} > ${value}`,
      ].join(' AND '),
    );
    return `(${cases.join(' OR ')})`;
  }

  const order = key.map(({ sql }) => sql).join(', ');
  return {
    extra: cursors.map(({ selected }) => selected),
    rest: (rows, _read, last) =>
      `${fromWhere(relation, last ? [...conditions, after(last)] : conditions)} ORDER BY ${order} ${reading.page(rows, 0)}`,
  };
}

/** For rows with no key. Any that come or go during the read shift the others. */
export function byOffset(
  relation: BeaconRelation,
  conditions: readonly string[],
  values: readonly Selected[],
): PageOrder {
  const { reading } = dialectOf(relation.connection.engine);
  const texts = values.map(({ sql, column }) => reading.exact(sql, column));
  // The hash tells apart texts that the collation takes as equal.
  const order = relation.isOrdered
    ? reading.anyOrder
    : [...texts, ...(reading.hash ? [reading.hash(values)] : [])].join(', ');
  return {
    extra: [],
    rest: (rows, read) =>
      `${fromWhere(relation, conditions)}${order ? ` ORDER BY ${order}` : ''} ${reading.page(rows, read)}`,
  };
}
