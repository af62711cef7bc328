import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { tableSpec } from '../../contract/database.ts';
import { Rows, type Row } from '../../contract/mesh.ts';
import { newDatabase, type DatabaseOptions } from '../database.ts';
import { BEACONS, databaseMesh } from '../mesh.ts';
import { ENGINES } from '../sessions.ts';

// With MESH_URL these run on a stock databeacon, which is what holds ours to it.
async function onBeacon(options: DatabaseOptions) {
  const db = await newDatabase(options);
  const mesh = await databaseMesh();
  const connection = { Name: db.name, Type: db.type, Config: db.config, AutoConnect: true };
  const { IDBeaconConnection } = await mesh.outputs(BEACONS.lake, 'DataBeaconManagement:CreateConnection', connection);
  const act = (action: string, settings: Row) =>
    mesh.outputs(BEACONS.lake, action, { IDBeaconConnection, ...settings });

  async function columns() {
    const { Tables } = await act('DataBeaconManagement:Introspect', { TableName: 't' });
    return Rows.parse(Rows.parse(Tables)[0]?.Columns);
  }
  async function enable() {
    await columns();
    await act('DataBeaconManagement:EnableEndpoint', { TableName: 't' });
  }
  async function send(Method: string, tail: string, body?: unknown) {
    const settings = { Method, Path: `/1.0/${db.name}/t${tail}`, Body: body ? JSON.stringify(body) : '' };
    const { Status, Body } = await mesh.outputs(BEACONS.lake, 'MeadowProxy:Request', settings);
    return [Status, JSON.parse(z.string().parse(Body)) as unknown];
  }
  const ensure = (table: Row) =>
    act('DataBeaconSchema:EnsureSchema', { SchemaName: 'test', SchemaJSON: { Tables: [table] } });
  return { ...db, act, columns, enable, send, ensure };
}

describe.each(ENGINES)('a databeacon on %s', (engine) => {
  const either = <T>(postgres: T, mariadb: T) => (engine === 'postgres' ? postgres : mariadb);
  const quoted = (sql: string) => either(sql, sql.replaceAll('"', '`'));
  const counter = either('serial', 'int AUTO_INCREMENT');

  it('gives the values that its driver parses', async () => {
    const { act } = await onBeacon({ engine });
    const SQL = `SELECT 9007199254740993 AS big, 1.50 AS exact, ':a ?' AS text, NULL AS nothing`;
    expect((await act('DataBeaconAccess:QueryTable', { SQL })).Rows).toEqual([
      { big: either<unknown>('9007199254740993', 9007199254740992), exact: '1.50', text: ':a ?', nothing: null },
    ]);
  });

  it('fills the columns that are left out, takes no id, and keeps its first columns', async () => {
    const sql = `CREATE TABLE t (id ${counter} PRIMARY KEY, n int DEFAULT 7, s varchar(9) DEFAULT 'x', d date DEFAULT '2000-01-01')`;
    const { act, enable, send, exec, rows } = await onBeacon({ engine, sql });
    await enable();
    await exec('ALTER TABLE t ADD later int DEFAULT 7');
    await act('DataBeaconManagement:DisableEndpoint', { TableName: 't' });
    await enable();
    expect(await send('POST', 's', [{ id: 50 }, { later: 1 }])).toMatchObject([200, [{ id: 1 }, { id: 2 }]]);
    expect(await rows('SELECT * FROM t ORDER BY id')).toEqual([
      ['1', '0', '', null, '7'],
      ['2', '0', '', null, '1'],
    ]);
  });

  it('reports an error for a row that it stored, when the key is no counter', async () => {
    const { enable, send, rows } = await onBeacon({ engine, sql: 'CREATE TABLE t (s text, k int PRIMARY KEY)' });
    await enable();
    const notFound = 'No record found after create.';
    expect(await send('POST', 's', [{ s: '9', k: 1 }, { s: 'x', k: 2 }, { k: 2 }])).toMatchObject([
      200,
      [
        { k: 1, Error: notFound },
        { k: 2, Error: either<unknown>({ code: '22P02' }, notFound) },
        {
          k: 2,
          Error: either<unknown>({ code: '23505', constraint: 't_pkey' }, { code: 'ER_DUP_ENTRY', errno: 1062 }),
        },
      ],
    ]);
    expect(await rows('SELECT k FROM t ORDER BY k')).toEqual([['1'], ['2']]);
  });

  it('updates and deletes by id, but not by one below 1', async () => {
    const sql = `CREATE TABLE t (k varchar(9) PRIMARY KEY, n int);
      INSERT INTO t VALUES ('-1', 0), ('..', 0), ('a/b', 0), ('c', 0), ('d', 0)`;
    const { enable, send, rows } = await onBeacon({ engine, sql });
    await enable();
    expect(
      await send('PUT', 's', [
        { k: 'c', n: 1 },
        { k: 'none', n: 1 },
        { k: 'd', n: 'x' },
      ]),
    ).toMatchObject([
      200,
      [
        { k: 'c', n: 1 },
        { Error: { StatusCode: 404 } },
        { k: 'd', n: 0, Error: { code: expect.any(String) as unknown } },
      ],
    ]);
    expect(
      await send('PUT', 's', [
        { k: 'c', n: 2 },
        { k: '-1', n: 2 },
        { k: 'd', n: 2 },
      ]),
    ).toEqual([500, {}]);
    expect(await send('DELETE', '/a%2Fb')).toEqual([200, { Count: 1 }]);
    expect(await send('DELETE', '', { k: '..' })).toEqual([200, { Count: 1 }]);
    expect(await send('DELETE', '/none')).toMatchObject([404, { Error: 'Record not found.' }]);
    expect(await send('DELETE', '/-1')).toMatchObject([500, { StatusCode: 500 }]);
    expect(await send('DELETE', '', { k: '-1' })).toMatchObject([500, { StatusCode: 500 }]);
    expect((await rows('SELECT k, n FROM t')).sort()).toEqual([
      ['-1', '0'],
      ['c', '2'],
      ['d', '0'],
    ]);
  });

  it('stamps audit columns by name, deletes softly, and guards GUIDs', async () => {
    const sql = quoted(`CREATE TABLE t (id ${counter} PRIMARY KEY, "GUIDt" varchar(50), "CreateDate" date,
      "UpdatingIDUser" int, "Deleted" int, "DeleteDate" date)`);
    const { enable, send, rows } = await onBeacon({ engine, sql });
    await enable();
    const first = { GUIDt: 'first', CreateDate: '2001-01-01', UpdatingIDUser: 5, DeleteDate: '2001-01-01' };
    expect(await send('POST', 's', [first, first, { GUIDt: 'tiny' }, { Deleted: 3 }])).toMatchObject([
      200,
      [
        { id: 1, UpdatingIDUser: 0, DeleteDate: null },
        { Error: 'Record with GUID first already exists!' },
        { id: 2, GUIDt: expect.stringMatching(/^.{36}$/) as unknown },
        { Error: 'No record found after create.' },
      ],
    ]);
    expect(await send('DELETE', '/1')).toEqual([200, { Count: 1 }]);
    expect(await send('PUT', 's', [{ id: 1, GUIDt: 'other' }])).toMatchObject([200, [{ Error: { StatusCode: 404 } }]]);
    expect(await send('POST', 's', [first])).toMatchObject([200, [{ id: 4, GUIDt: 'first' }]]);
    expect(await send('GET', '/Undelete/1')).toEqual([200, { Count: 1 }]);
    expect(await send('GET', '/Undelete/2')).toMatchObject([404, {}]);
    const stamped = `SELECT "GUIDt", "Deleted" FROM t WHERE "CreateDate" > '2020-01-01' AND "DeleteDate" IS NOT NULL`;
    expect(await rows(quoted(stamped))).toEqual([[expect.stringMatching(/^__mdsd_/), '0']]);
  });

  it('quotes column names only on PostgreSQL', async () => {
    const sql = quoted(`CREATE TABLE t (id ${counter} PRIMARY KEY, "order" int)`);
    const { enable, send } = await onBeacon({ engine, sql });
    await enable();
    const answer = either<Row>({ id: 1 }, { Error: { code: 'ER_PARSE_ERROR' } });
    expect(await send('POST', 's', [{ order: 1 }])).toMatchObject([200, [answer]]);
  });

  it('makes tables, and adds columns and indexes', async () => {
    const { ensure, columns, exec } = await onBeacon({ engine });
    const first = { i: 'Integer', s: 'String:5', x: 'String', d: 'Decimal:9,3', at: 'DateTime', b: 'Boolean' };
    await ensure(tableSpec('t', first));
    const index = { Name: 'one_each', Columns: ['i', 's'], Unique: true };
    await ensure(tableSpec('t', { ...first, i2: 'Integer', s2: 'String:5', b2: 'Boolean' }, [index]));
    const made = (await columns()).map(({ NativeType, Nullable }) => `${String(NativeType)}${Nullable ? '' : '!'}`);
    expect(made.join()).toBe(
      either(
        'integer!,character varying,integer!,character varying!,text,numeric,timestamp without time zone,boolean!,' +
          'integer,character varying,boolean',
        'int!,char,int!,char!,text,decimal,datetime,tinyint!,int,char,tinyint',
      ),
    );
    await expect(exec(quoted(`INSERT INTO t ("GUIDt") VALUES ('a'), ('b')`))).rejects.toThrow('one_each');
    await expect(exec('INSERT INTO t (i) VALUES (1), (2)')).rejects.toThrow('AK_M_GUIDt');
  });
});

it('lends a PostgreSQL table the key of its namesake in another schema', async () => {
  const sql = 'CREATE TABLE t (id int, n int); CREATE SCHEMA old; CREATE TABLE old.t (id int PRIMARY KEY, other int)';
  const { columns, exec } = await onBeacon({ engine: 'postgres', sql });
  expect(await columns()).toMatchObject([{ Name: 'id', IsPrimaryKey: true }, { Name: 'n' }]);
  await exec('ALTER TABLE t ADD PRIMARY KEY (id)');
  expect((await columns()).map(({ Name }) => Name)).toEqual(['id', 'id', 'id', 'id', 'n']);
});

it('sees no PostgreSQL key through a role that can only SELECT', async () => {
  const { columns } = await onBeacon({
    engine: 'postgres',
    readOnly: true,
    sql: 'CREATE TABLE t (id int PRIMARY KEY)',
  });
  expect(await columns()).toMatchObject([{ Name: 'id', IsPrimaryKey: false }]);
});
