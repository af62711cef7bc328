import { z } from 'zod';
import { LAKE, Row, Rows, unique, type Mesh } from './mesh.ts';

const Reply = z.object({ Status: z.number(), Headers: Row, Body: z.string() });

/** Columns are written `Name: 'Type'` or `Name: 'Type:Size'`. */
export type Columns = Record<string, string>;

export function tableSpec(Scope: string, columns: Columns, Indexes: Row[] = []) {
  const all = { [`ID${Scope}`]: 'AutoIdentity', [`GUID${Scope}`]: 'AutoGUID:255', ...columns };
  const Schema = Object.entries(all).map(([Column, spec]) => {
    const [Type, Size = 'Default'] = spec.split(':');
    return { Column, Type, Size };
  });
  return { Scope, Schema, Indexes };
}

/** A new SQLite database on the lake beacon. */
export async function openDatabase(mesh: Mesh, SQLiteFilePath = ':memory:') {
  const name = unique('contract-');
  const connection = { Name: name, Type: 'SQLite', Config: { SQLiteFilePath }, AutoConnect: true };
  const { IDBeaconConnection } = await mesh.outputs(LAKE, 'DataBeaconManagement:CreateConnection', connection);
  const act = (action: string, settings: Row = {}) => mesh.outputs(LAKE, action, { IDBeaconConnection, ...settings });
  const ensure = (...Tables: Row[]) =>
    act('DataBeaconSchema:EnsureSchema', { SchemaName: name, SchemaJSON: { Tables } });
  const query = async (SQL: string) => Rows.parse((await act('DataBeaconAccess:QueryTable', { SQL })).Rows);

  async function request(Method: string, path: string, body?: unknown) {
    const settings = { Method, Path: `/1.0/${name}/${path}`, Body: body === undefined ? '' : JSON.stringify(body) };
    const { Status, Headers, Body } = Reply.parse(await mesh.outputs(LAKE, 'MeadowProxy:Request', settings));
    return { status: Status, headers: Headers, body: Body.startsWith('<') ? Body : (JSON.parse(Body) as unknown) };
  }

  /** A table with a `Deleted` column and an endpoint. */
  async function table(TableName: string, columns: Columns, rows: Row[] = [], indexes: Row[] = []) {
    await ensure(tableSpec(TableName, { Deleted: 'Deleted', ...columns }, indexes));
    await act('DataBeaconManagement:Introspect', { TableName });
    await act('DataBeaconManagement:EnableEndpoint', { TableName });
    if (rows.length > 0) await request('PUT', `${TableName}/Upserts`, rows);
  }

  const list = async (path: string) => Rows.parse((await request('GET', path)).body);
  return { id: Number(IDBeaconConnection), name, connection, act, ensure, query, request, table, list };
}
export type Database = Awaited<ReturnType<typeof openDatabase>>;
