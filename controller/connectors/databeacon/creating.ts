import { ensureIndex, indexName } from '../../mesh/objects/table-index.ts';
import { ensureTable, writeTable } from '../../mesh/objects/table.ts';
import { openTable, type OpenTable } from '../../mesh/open-table.ts';
import type { Column } from '../../sql/columns.ts';
import { dialectOf } from '../../sql/dialects.ts';
import { equalities } from '../../sql/where.ts';
import { selectedFrom } from '../../sql/relation.ts';
import type { Spool } from '../../support/spool.ts';
import type { ConnectorRun } from '../connector.ts';
import { parseWrite, type TargetField } from '../target.ts';
import { hasUniqueIndex } from './destination.ts';
import { measure } from './measure.ts';
import { relationOfTable } from './relation.ts';
import type { TableTargetSpec } from '../table-specs.ts';
import type { PlannedTable } from './target.ts';

/** A little under what an entry of an index can take in PostgreSQL, which has the least room. */
const LONGEST_KEY_BYTES = 2600;
const MOST_KEY_COLUMNS = 16;

/** Gives the table as it is once `create` has made it, its columns and its indexes. */
export async function prepareTable(
  run: ConnectorRun,
  spec: TableTargetSpec,
  planned: PlannedTable,
  inserts: Spool,
): Promise<OpenTable> {
  const { hub } = run.context;
  const connection = await run.connection(spec.connection);
  const { additions } = planned;
  const desired = { ...connection, table: spec.table, columns: additions.columns };
  const reopened = async (): Promise<OpenTable> => {
    const table = await openTable(hub, connection, spec.table);
    const lacking = desired.columns.find(({ name }) => !table?.columns.some((column) => column.name === name));
    if (!table || lacking) throw new Error(`the mesh reported success, but made no ${lacking?.name ?? spec.table}`);
    return table;
  };

  let { table } = planned;
  if (!table || additions.columns.length) {
    await (table ? ensureTable(hub, connection, desired) : writeTable(hub, connection, { desired }));
    for (const index of additions.indexes) await ensureIndex(hub, connection, { ...desired, ...index });
    table = await reopened();
  }

  const key = spec.create ? indexableKey(table, spec, planned.fields) : [];
  const on = key.map(({ name }) => name);
  if (!key.length || hasUniqueIndex(table, on)) return table;
  const obstacle = await whyRowsForbid(table, key, inserts);
  if (obstacle) {
    run.report.notes = [
      ...(run.report.notes ?? []),
      `${spec.table} gets no unique index on ${on.join(', ')}, as ${obstacle}`,
    ];
    return table;
  }
  await ensureIndex(hub, connection, {
    ...desired,
    columns: key,
    name: indexName(spec.table, on, true),
    on,
    unique: true,
  });
  return reopened();
}

/** The columns for a unique index that would refuse only what the Mapping takes for a second row of one key. Or none. */
function indexableKey(table: OpenTable, { where = [] }: TableTargetSpec, fields: readonly TargetField[]): Column[] {
  const { folder } = dialectOf(table.connection.engine).writing;
  const keys = fields.filter(({ key }) => key);
  const fixed = equalities(where).map(({ column }) => column);
  const names = [...new Set([...keys.map(({ target }) => target), ...fixed])];
  const columns = names.flatMap((name) => table.columns.filter((column) => column.name === name));
  const agrees = (column: Column): boolean =>
    !folder?.(column) ||
    (column.type === 'string' && keys.every((field) => field.target !== column.name || hasOneSpelling(field)));

  const wasCreated = table.columns.some(({ name }) => name === `ID${table.name}`);
  // Rows outside any other condition are not the Mapping's, and may have the same key.
  const coversWhere = where.every(({ column }) => names.includes(column));
  return wasCreated && keys.length && coversWhere && columns.length <= MOST_KEY_COLUMNS && columns.every(agrees)
    ? columns
    : [];
}

/** Whether no two of its values differ only in case, or in spaces at the end. */
function hasOneSpelling({ type, declared }: TargetField): boolean {
  return /^(date|time)/.test(type ?? declared?.column.type ?? '') || declared?.column.native === 'uuid';
}

async function whyRowsForbid(table: OpenTable, key: readonly Column[], inserts: Spool): Promise<string | undefined> {
  const { from } = relationOfTable(table);
  const values = key.map((column) => selectedFrom(table.connection.engine, column));
  const names = values.map(({ sql }) => sql);
  const filled = names.map((name) => `${name} IS NOT NULL`).join(' AND ');
  const repeated = await measure(table, [], `${from} WHERE ${filled} GROUP BY ${names.join(', ')} HAVING COUNT(*) > 1`);
  if (repeated.rows) return 'some of its rows have the same key, counting those that are soft-deleted';

  let longest = (await measure(table, values, from)).widestRow;
  for (const text of inserts) {
    if (text.length * 3 <= LONGEST_KEY_BYTES) continue;
    const { cells } = parseWrite(text);
    longest = Math.max(longest, Buffer.byteLength(key.map(({ name }) => cells[name]).join()));
  }
  return longest > LONGEST_KEY_BYTES ? 'a key is too long for one' : undefined;
}
