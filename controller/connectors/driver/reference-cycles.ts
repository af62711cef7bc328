import { cellsOfLine } from '../../rows/lines.ts';
import { groupBy } from '../../support/collections.ts';
import { strongComponents } from '../../support/strong-components.ts';
import type { Batch } from './table-writer.ts';

/**
 * Groups inserts, and deletes, of rows that refer to each other by a table's foreign keys to itself. A group can only be
 * written in one go, and comes after those that it needs.
 */
export function inCycles(batches: readonly Batch[]): Batch[][] {
  return [...groupBy(batches, ({ writer }) => writer).values()].flatMap((ofTable) => {
    const ofKind = (wanted: Batch['kind']): Batch[][] => parentsFirst(ofTable.filter(({ kind }) => kind === wanted));
    const updates = ofTable.filter(({ kind }) => kind === 'update').map((batch) => [batch]);
    return [...ofKind('insert'), ...updates, ...ofKind('delete').reverse()];
  });
}

function parentsFirst(batches: readonly Batch[]): Batch[][] {
  const keys = (batches[0]?.writer.catalog.facts.selfReferences ?? []).map(({ columns, referenced }) => ({
    columns,
    holders: new Map(batches.flatMap((batch) => valuesIn(batch, referenced).map((value) => [value, batch] as const))),
  }));
  return strongComponents(batches, (batch) =>
    keys.flatMap(({ columns, holders }) => valuesIn(batch, columns).flatMap((value) => holders.get(value) ?? [])),
  );
}

/** Of each row that has a value in all of these columns. */
function valuesIn({ writer, kind, columns, lines }: Batch, names: readonly string[]): string[] {
  const positions = names.map((name) =>
    kind === 'insert' ? columns.findIndex((column) => column.name === name) : writer.target.layout.positionOf(name),
  );
  return lines.map(cellsOfLine).flatMap((cells) => {
    const value = positions.map((position) => cells[position ?? -1] ?? null);
    return value.includes(null) ? [] : [JSON.stringify(value)];
  });
}
