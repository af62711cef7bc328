import type { CatalogTable } from '../sql/catalog-rows.ts';
import type { Cells } from './target.ts';

export interface Ordered {
  /** Positions, with each row after those that it refers to. */
  order: number[];
  /** By position, the columns whose reference closes a cycle. They must be null while the row comes or goes. */
  cycles: Map<number, string[]>;
}

interface Reference {
  parent: number;
  columns: string[];
}

/** The columns that `parentsFirst` looks at. */
export function referenceColumns({ facts }: CatalogTable): string[] {
  return [...new Set(facts.selfReferences.flatMap(({ columns, referenced }) => [...columns, ...referenced]))];
}

/** Orders rows by the table's foreign keys to itself. */
export function parentsFirst(table: CatalogTable, rows: readonly Cells[]): Ordered {
  const valueIn = (cells: Cells, names: readonly string[]): string | undefined => {
    const values = names.map((name) => cells[name] ?? null);
    return values.includes(null) ? undefined : JSON.stringify(values);
  };
  const keys = table.facts.selfReferences.map(({ columns, referenced }) => ({
    columns,
    positions: new Map(rows.map((cells, position) => [valueIn(cells, referenced), position])),
  }));
  const referencesOf = (position: number): Reference[] =>
    keys.flatMap(({ columns, positions }) => {
      const value = valueIn(rows[position] ?? {}, columns);
      const parent = value === undefined ? undefined : positions.get(value);
      return parent === undefined ? [] : [{ parent, columns }];
    });
  const takesNull = (name: string): boolean => table.columns.some((column) => column.name === name && column.nullable);

  const order: number[] = [];
  const cycles = new Map<number, string[]>();
  const states = new Map<number, 'open' | 'done'>();
  // With a stack of its own, as a chain can be as long as the table.
  const stack = [...rows.keys()].reverse();
  for (let position = stack.pop(); position !== undefined; position = stack.pop()) {
    const state = states.get(position);
    if (state === 'open') order.push(position);
    states.set(position, state ? 'done' : 'open');
    if (state) continue;
    stack.push(position);
    for (const { parent, columns } of referencesOf(position)) {
      if (!states.has(parent)) stack.push(parent);
      else if (states.get(parent) === 'open')
        cycles.set(position, [...(cycles.get(position) ?? []), ...columns.filter(takesNull)]);
    }
  }
  return { order, cycles };
}
