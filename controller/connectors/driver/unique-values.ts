import { lineOf } from '../../rows/lines.ts';
import type { Column } from '../../sql/columns.ts';
import { sendWrite } from '../../sql/driver.ts';
import type { Sender } from './sender.ts';
import type { Session } from './session.ts';
import { unusedValues, type Spare } from './spare-values.ts';
import type { Batch, TableWriter } from './table-writer.ts';

/**
 * The tables in which a write waits for a unique value. MySQL may name a foreign key first, so where a row was refused
 * for one, any table with a unique index counts.
 */
function tangledTables(waiting: readonly Batch[]): Set<TableWriter> {
  const mayBeTangled = ({ writer, refusal }: Batch): boolean =>
    refusal?.kind === 'unique' || writer.catalog.facts.indexes.some(({ unique, primary }) => unique && !primary);
  return new Set(waiting.filter(mayBeTangled).map(({ writer }) => writer));
}

/**
 * Gives spare values to the rows that are about to be updated or deleted, in tables where a write may wait for a
 * unique value. Gives the lines of the rows that now have one. Nobody sees these: the rows' own writes follow.
 */
export async function freeUniqueValues(
  session: Session,
  sender: Sender,
  waiting: readonly Batch[],
  deletes: readonly Batch[],
): Promise<Set<string>> {
  const tangled = tangledTables(waiting);
  const displaced = new Set<string>();
  for (const batch of [...waiting, ...deletes]) {
    const { writer, kind, counted, lines } = batch;
    // A row without a key could not be found again, and one that is soft-deleted would keep the spare value.
    if (
      !tangled.has(writer) ||
      kind === 'insert' ||
      writer.target.hasNoKey ||
      (kind === 'update' && counted === 'deleted')
    )
      continue;
    const width = writer.target.layout.values.length;
    for (const prefersNull of [true, false]) {
      const spares = await sparesFor(session, batch, waiting, prefersNull);
      const parked = lines.map(
        (line) => `${line.split('\t', width).join('\t')}\t${lineOf([...spares.values()].map((spare) => spare()))}`,
      );
      const statement = writer.statementFor({ ...batch, kind: 'update', columns: [...spares.keys()], lines: parked });
      if (!spares.size || (await sender.attempt((link) => sendWrite(link, statement)))) continue;
      for (const line of lines) displaced.add(line);
      break;
    }
  }
  return displaced;
}

/** An index on an expression names no columns, so where none is known to be unique, any may be. */
async function sparesFor(
  session: Session,
  { writer, kind, columns }: Batch,
  wanted: readonly Batch[],
  prefersNull: boolean,
): Promise<Map<Column, Spare>> {
  const { facts } = writer.catalog;
  const fixed = [...writer.target.layout.address.map(({ column }) => column.name), ...facts.referenced];
  const movable = (kind === 'delete' ? writer.catalog.columns : columns).filter(
    ({ name, computed }) => !computed && !fixed.includes(name),
  );
  const unique = movable.filter(({ name }) =>
    facts.indexes.some((index) => index.unique && index.columns.includes(name)),
  );
  const spares = new Map<Column, Spare>();
  for (const column of unique.length ? unique : movable) {
    const isFree = !facts.referring.includes(column.name) && !(prefersNull && column.nullable);
    const spare = isFree ? await unusedValues(session, writer, column, wanted) : undefined;
    if (spare ?? column.nullable) spares.set(column, spare ?? (() => null));
  }
  return spares;
}
