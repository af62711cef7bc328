import { z } from 'zod';
import type { TableFacts } from '../../sql/catalog-rows.ts';
import {
  describeColumn,
  idColumnOf,
  introspectedColumn,
  satisfies,
  toDescriptor,
  type Column,
} from '../../sql/columns.ts';
import { DIALECTS } from '../../sql/dialects.ts';
import { messageOf } from '../../support/redact.ts';
import { onConnection, perConnection, type OpenConnection } from '../databeacon.ts';
import { NeedsAttention } from '../errors.ts';
import type { Hub } from '../hub.ts';
import { tableKey, type TableRef } from '../names.ts';
import { makeTables, type WithWorkers } from '../worker-catalog.ts';
import { meshObject, objectId, type MeshObject, type ObjectType, type Write } from './object.ts';

export interface TableSpec extends TableRef {
  columns: readonly Column[];
  engine?: string;
  /** Only on a live table of a SQL database. */
  facts?: TableFacts;
  /** The column by which its endpoint would find a row. Absent where a databeacon does not see the table. */
  endpointKey?: string;
  /** Present on a desired table whose Connection has no databeacon. */
  maker?: WithWorkers | undefined;
}

export const table: ObjectType<TableSpec> = {
  name: 'table',
  describe: ({ slug, table }) => `${slug}.${table}`,
  fields: ({ columns }) =>
    Object.fromEntries(columns.filter(({ role }) => !role).map((column) => [column.name, describeColumn(column)])),

  narrow(live, desired) {
    const columns = desired.columns.flatMap((wanted) => {
      const found = columnOf(live, wanted.name);
      if (found) return [serves(found, wanted, live) ? wanted : found];
      return wanted.role ? [{ ...wanted, role: undefined, native: 'missing' }] : [];
    });
    return { ...live, columns };
  },

  obstacle({ desired, live }) {
    if (!live) return undefined;
    const steps = desired.columns.flatMap((wanted) => {
      const found = columnOf(live, wanted.name);
      if (found) {
        const differs = `${wanted.name} is ${describeColumn(found)}, not ${describeColumn(wanted)}`;
        return serves(found, wanted, live) ? [] : [`${differs}: alter the column`];
      }
      const former = live.columns.find(({ name }) => name.toLowerCase() === wanted.name.toLowerCase());
      if (former) return [`${wanted.name} is spelled ${former.name}: rename the column`];
      return wanted.primaryKey ? [`the primary key ${wanted.name} is missing: add it`] : [];
    });
    return steps.length ? `${steps.join('; ')} in the database. The mesh can only add columns` : undefined;
  },

  write: ({ hub }, writes) =>
    perMaker(
      hub,
      writes.map((write) => ({ ...write.desired, write })),
      (connection, { write }) => writeTable(hub, connection, write),
    ),
};

/** As `perConnection`, but a table that has a maker is left to that. */
export function perMaker<T extends TableSpec>(
  hub: Hub,
  tables: readonly T[],
  write: (connection: OpenConnection, table: T) => Promise<unknown>,
): Promise<unknown>[] {
  const onBeacons = tables.filter(({ maker }) => !maker);
  const written = new Map(perConnection(hub, onBeacons, write).map((done, index) => [onBeacons[index], done]));
  const make = makeTables(hub);
  return tables.map((one) => (one.maker ? make(one.maker, one.table) : (written.get(one) ?? Promise.resolve())));
}

export function tableObject(spec: TableSpec): MeshObject<TableSpec> {
  return meshObject(table, tableKey(spec), spec);
}

export function tableId(ref: TableRef): string {
  return objectId(table, tableKey(ref));
}

const introspection = z.object({
  Tables: z.array(z.object({ TableName: z.string(), Columns: z.array(introspectedColumn) })),
});

/**
 * Every table of a connection, or the one named, as its databeacon sees it and will serve it. That can be wrong: on
 * PostgreSQL it mixes in the keys of same-named tables in other schemas, and sees none under a role that can only read.
 */
export async function introspect(hub: Hub, connection: OpenConnection, only?: string): Promise<TableSpec[]> {
  const work = { action: 'DataBeaconManagement:Introspect', settings: { TableName: only } } as const;
  const { Tables } = await onConnection(hub, connection, work, introspection).catch((error: unknown) => {
    if (messageOf(error).includes('was not found (no columns)')) return { Tables: [] };
    throw error;
  });
  const { beacon, slug, engine } = connection;
  return Tables.map(({ TableName: table, Columns: columns }) => {
    const endpointKey = idColumnOf(columns)?.name ?? `ID${table}`;
    return { beacon, slug, engine, table, columns, endpointKey };
  });
}

/** Adds what is missing of a table, and of the given indexes on it. */
export async function ensureTable(
  hub: Hub,
  connection: OpenConnection,
  { table, columns }: TableSpec,
  Indexes: readonly unknown[] = [],
): Promise<void> {
  const Tables = [{ Scope: table, DefaultIdentifier: `ID${table}`, Schema: columns.map(toDescriptor), Indexes }];
  const settings = { SchemaName: 'meshops', SchemaJSON: { SchemaName: 'meshops', Version: 1, Tables } };
  const succeeded = z.object({ Success: z.literal(true) });
  await onConnection(hub, connection, { action: 'DataBeaconSchema:EnsureSchema', settings }, succeeded);
}

const BORN_NOT_NULL = new Set(['string', 'integer', 'boolean']);

export async function writeTable(
  hub: Hub,
  connection: OpenConnection,
  { desired, live }: Write<TableSpec>,
): Promise<void> {
  if (!live) {
    // A new table's columns ignore `Nullable`, while added ones obey it: so most are added in a second step.
    const first = desired.columns.filter((c) => c.role ?? (c.nullable === false && BORN_NOT_NULL.has(c.type)));
    await ensureTable(hub, connection, { ...desired, columns: first });
  }
  await ensureTable(hub, connection, desired).catch((error: unknown) => {
    if (!live || !/null/i.test(messageOf(error))) throw error;
    const step = 'A column that is nullable: false has to be added and filled in the database when the table has rows';
    throw new NeedsAttention(`${messageOf(error)}. ${step}`);
  });
  // EnsureSchema's report says nothing reliable, so look.
  const [made] = await introspect(hub, connection, desired.table);
  const lacking = desired.columns.filter(({ name }) => !made || !columnOf(made, name));
  if (lacking.length)
    throw new Error(`the mesh reported success, but made no ${lacking.map((c) => c.name).join(', ')}`);
}

function columnOf({ columns }: TableSpec, name: string): Column | undefined {
  return columns.find((column) => column.name === name);
}

function serves(found: Column, wanted: Column, { engine = '' }: TableSpec): boolean {
  return satisfies(found, wanted, DIALECTS[engine]?.writing.standIns?.[wanted.type]);
}
