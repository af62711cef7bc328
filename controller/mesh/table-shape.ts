import { z } from 'zod';
import { onConnection, type OpenConnection } from './databeacon.ts';
import { dialectOf } from './dialects.ts';
import type { Hub } from './hub.ts';
import type { Column } from './objects/columns.ts';
import { readTables } from './objects/table.ts';

export interface ExactColumn extends Column {
  precision?: number;
  scale?: number;
  /** The digits that it keeps of a second's fraction. */
  fraction?: number;
  unsigned?: boolean;
  /** Whether the database computes it from other columns. */
  computed?: boolean;
}

/** A table on an open connection. */
export interface OpenTable {
  hub: Hub;
  connection: OpenConnection;
  name: string;
  columns: readonly ExactColumn[];
}

const anyRows = z.object({ Rows: z.custom<Record<string, unknown>[]>(Array.isArray) });

/** Unlike a table's endpoint, this keeps nulls and does not damage text. */
export async function select(hub: Hub, connection: OpenConnection, SQL: string): Promise<Record<string, unknown>[]> {
  return (await onConnection(hub, connection, { action: 'DataBeaconAccess:QueryTable', settings: { SQL } }, anyRows))
    .Rows;
}

const amount = z.coerce.number().nullish();
const details = z
  .object({ n: z.string(), p: amount, s: amount, f: amount, d: z.string().nullish(), g: amount, u: amount })
  .transform(({ n, p, s, f, d, g, u }) => ({
    name: n,
    precision: p ?? undefined,
    scale: s ?? undefined,
    fraction: f ?? undefined,
    defaultSql: d === null || d === 'NULL' ? undefined : d,
    computed: Boolean(g),
    unsigned: Boolean(u),
  }));

/** Undefined when there is no such table. */
export async function openTable(hub: Hub, connection: OpenConnection, name: string): Promise<OpenTable | undefined> {
  const sql = dialectOf(connection.engine).details?.(name);
  const [[table], rows] = await Promise.all([
    readTables(hub, connection, name).catch((error: unknown) => {
      if (/was not found \(no columns\)/.test(String(error))) return [];
      throw error;
    }),
    sql ? select(hub, connection, sql) : [],
  ]);
  const more = new Map(rows.map((row) => details.parse(row)).map((one) => [one.name, one]));
  const columns = table?.spec.columns.map((column) => ({ ...column, ...more.get(column.name) }));
  return columns && { hub, connection, name, columns };
}

export function idColumnOf<C extends Column>(columns: readonly C[]): C | undefined {
  const [id, another] = columns.filter(({ primaryKey }) => primaryKey);
  return another ? undefined : id;
}

const AUDIT = /^(CreateDate|CreatingIDUser|UpdateDate|UpdatingIDUser|Deleted|DeleteDate|DeletingIDUser)$/;

/** Whether a write through the table's endpoint sets the column by itself, whatever is sent. */
export function isStamped(column: Column): boolean {
  return AUDIT.test(column.name) || (column.primaryKey === true && (column.autoIncrement ?? column.role !== undefined));
}
