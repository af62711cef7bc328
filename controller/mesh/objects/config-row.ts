import pLimit from 'p-limit';
import { z } from 'zod';
import { literal, quote } from '../../sql/literals.ts';
import { chunks, groupBy } from '../../support/collections.ts';
import { onConnection, openConnection, type OpenConnection } from '../databeacon.ts';
import { proxy } from '../dispatch.ts';
import { ignoreMissing, RequestError } from '../errors.ts';
import { parseJson } from '../http.ts';
import type { Hub } from '../hub.ts';
import { parseRowGuid, rowGuid, type ConnectionRef, type ResourceId } from '../names.ts';
import type { ConfigTable } from './config-tables.ts';
import {
  meshObject,
  type Fields,
  type Live,
  type MeshObject,
  type ObjectType,
  type Reader,
  type Write,
} from './object.ts';
import { companionsOf } from './schedule.ts';

const ROWS_PER_REQUEST = 250;

export interface RowSpec {
  configs: ConnectionRef;
  table: ConfigTable;
  guid: string;
  /** By column, with JSON columns parsed. */
  values: Fields & { Scope: string; Hash: string };
  id?: number;
}

function rowType(name: string): ObjectType<RowSpec> {
  return {
    name,
    renamable: true,
    describe: ({ values: { Scope, Hash } }) => (Scope ? `${Hash} in scope ${Scope}` : Hash),
    summarise: ({ values }) => z.string().safeParse(values.OperationType).data,
    fields: ({ guid, values }) => ({ ...values, owner: guid }),
    write: ({ hub }, writes) => writeRows(hub, writes),
    remove: ({ hub }, rows) => rows.map((row) => bury(hub, row)),
  };
}

export const operationRow = rowType('OperationConfig');
export const dashboardRow = rowType('DashboardConfig');

export function rowObject(spec: RowSpec): MeshObject<RowSpec> {
  return meshObject(spec.table.name === operationRow.name ? operationRow : dashboardRow, nameOf(spec), spec);
}

/** With `only`, just the rows that the Project owns for those resources. */
export async function readRows(
  hub: Hub,
  configs: OpenConnection,
  table: ConfigTable,
  reader: Reader,
  only?: readonly ResourceId[],
): Promise<Live<RowSpec>[]> {
  const guids = only?.flatMap((resource) => [false, true].map((keep) => rowGuid({ ...reader, resource, keep })));
  const rows = await selectRows(hub, configs, table, { deleted: false, among: guids && [`GUID${table.name}`, guids] });
  const byHash = groupBy(rows, ({ values }) => values.Hash);
  return rows.map((spec) => {
    const object = rowObject(spec);
    const stamp = parseRowGuid(spec.guid, reader.project);
    if (stamp?.ours) {
      const resource = reader.resources.get(stamp.mark) ?? `${table.kind}/${spec.values.Hash}`;
      return { ...object, owner: { resource, keep: stamp.keep } };
    }
    const { Hash, CompiledOperationHash: current } = spec.values;
    // Each edit in the Data Mapper leaves an older graph behind. Their tags name no scope, so the Hash must be unique.
    const older = byHash.get(Hash)?.length === 1 ? reader.compiledByMapper(`operation/${Hash}`) : [];
    // A row that was never compiled names no graph, and nor do the entries of the Data Mapper's schedule route.
    const companions = typeof current === 'string' ? companionsOf([current, ...older].filter(Boolean)) : [];
    return { ...object, companions, ...(stamp && { rival: 'another Project' }) };
  });
}

/** By SQL, because the table endpoints cut lists short and damage non-ASCII text. */
async function selectRows(
  hub: Hub,
  configs: OpenConnection,
  table: ConfigTable,
  { deleted, among }: { deleted: boolean; among: [column: string, values: readonly string[]] | undefined },
): Promise<RowSpec[]> {
  const q = (name: string): string => quote(configs.engine, name);
  const columns = deleted ? [`ID${table.name}`, 'Scope', 'Hash'].map(q).join(', ') : '*';
  const filter = among
    ? ` AND ${q(among[0])} IN (${among[1].map((one) => literal(configs.engine, one)).join(', ')})`
    : '';
  const SQL = `SELECT ${columns} FROM ${q(table.name)} WHERE ${q('Deleted')} = ${Number(deleted)}${filter}`;
  const rows = z.object({ Rows: z.array(z.record(z.string(), z.unknown())) });
  const { Rows } = await onConnection(hub, configs, { action: 'DataBeaconAccess:QueryTable', settings: { SQL } }, rows);
  const text = z.string().catch('');
  return Rows.map((row) => {
    const values = table.columns.map(({ name, type }): [string, unknown] => {
      const value = row[name] ?? '';
      return [name, type === 'json' ? (parseJson(text.parse(value)) ?? value) : value];
    });
    return {
      configs,
      table,
      id: Number(row[`ID${table.name}`]),
      guid: text.parse(row[`GUID${table.name}`]),
      values: { ...Object.fromEntries(values), Scope: text.parse(row.Scope), Hash: text.parse(row.Hash) },
    };
  });
}

function writeRows(hub: Hub, writes: readonly Write<RowSpec>[]): Promise<unknown>[] {
  const inTurn = pLimit(1);
  return chunks(writes, ROWS_PER_REQUEST).flatMap((chunk) => {
    const errors = inTurn(() => upsertOverTombstones(hub, chunk));
    return chunk.map(async ({ desired }) => {
      const error = (await errors).get(nameOf(desired));
      if (error !== undefined) throw new RequestError(`the row was rejected: ${error}`);
    });
  });
}

/** Tombstones are rare, and so are looked for only under the names that were rejected. */
async function upsertOverTombstones(hub: Hub, writes: readonly Write<RowSpec>[]): Promise<Map<string, string>> {
  const errors = await upsert(hub, writes);
  const rejected = writes.filter(({ desired }) => errors.has(nameOf(desired)));
  await clearTombstones(hub, rejected);
  return upsert(hub, rejected);
}

const detailed = z.object({
  Counts: z.object({ Succeeded: z.number() }),
  ErrorRecords: z.array(z.object({ Record: z.object({ Scope: z.string(), Hash: z.string() }), Error: z.unknown() })),
});

/** Gives the reason for each rejected row, by its name. */
async function upsert(hub: Hub, writes: readonly Write<RowSpec>[]): Promise<Map<string, string>> {
  // An upsert finds its row by GUID, so a row whose GUID changes is first given it by id.
  for (const { desired, live } of writes) {
    if (live && live.guid !== desired.guid) await update(hub, live, { [`GUID${live.table.name}`]: desired.guid });
  }
  const rows = writes.map(({ desired }) => desired);
  if (!rows[0]) return new Map();
  const request = { ...rows[0].configs, path: `${pathOf(rows[0])}/Upserts/Detailed`, body: rows.map(toRecord) };
  const { Counts, ErrorRecords } = await proxy(hub, { ...request, method: 'PUT' }, detailed);
  const unaccounted = rows.length - Counts.Succeeded - ErrorRecords.length;
  if (unaccounted !== 0) throw new RequestError(`the beacon did not account for ${unaccounted} of the rows`);
  return new Map(ErrorRecords.map(({ Record, Error }) => [nameOf({ values: Record }), JSON.stringify(Error)]));
}

/** A row that was deleted in the Data Mapper still holds its Scope and Hash. It stays deleted, under another Hash. */
async function clearTombstones(hub: Hub, writes: readonly Write<RowSpec>[]): Promise<void> {
  if (!writes[0]) return;
  const { configs, table } = writes[0].desired;
  const names = new Set(writes.map(({ desired }) => nameOf(desired)));
  const hashes = writes.map(({ desired }) => desired.values.Hash);
  const connection = await openConnection(hub, configs);
  for (const row of await selectRows(hub, connection, table, { deleted: true, among: ['Hash', hashes] })) {
    if (!names.has(nameOf(row))) continue;
    await proxy(hub, { ...configs, method: 'GET', path: `${pathOf(row)}/Undelete/${String(row.id)}` }, z.unknown());
    await bury(hub, row);
  }
}

/** Deletes a row, and first frees its name. */
async function bury(hub: Hub, row: RowSpec): Promise<void> {
  const path = `${pathOf(row)}/${String(row.id)}`;
  await update(hub, row, { Hash: `${row.values.Hash.slice(0, 150)} (deleted ${String(row.id)})` })
    .then(() => proxy(hub, { ...row.configs, method: 'DELETE', path }, z.object({ Count: z.literal(1) })))
    .catch(ignoreMissing);
}

function update(hub: Hub, row: RowSpec, changes: Fields): Promise<unknown> {
  const id = `ID${row.table.name}`;
  const body = { ...changes, [id]: row.id };
  return proxy(hub, { ...row.configs, method: 'PUT', path: pathOf(row), body }, z.object({ [id]: z.literal(row.id) }));
}

function toRecord({ table, guid, values }: RowSpec): Fields {
  const columns = table.columns.map(({ name, type }): [string, unknown] => [
    name,
    type === 'json' ? asciiJson(values[name]) : values[name],
  ]);
  return { ...Object.fromEntries(columns), [`GUID${table.name}`]: guid };
}

/** The Data Mapper reads these rows by a route that can damage non-ASCII text, and escapes survive it. */
function asciiJson(value: unknown): string {
  const escape = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(/[\u0080-\uffff]/g, escape);
}

function pathOf({ configs, table }: RowSpec): string {
  return `/1.0/${configs.slug}/${table.name}`;
}

function nameOf({ values }: { values: { Scope: string; Hash: string } }): string {
  return `${encodeURIComponent(values.Scope)}/${values.Hash}`;
}
