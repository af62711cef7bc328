import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { openDatabase, tableSpec } from './database.ts';
import { lacks, LAKE, Rows, send, unique, useMesh } from './mesh.ts';

const mesh = useMesh();
const TABLES = "SELECT name FROM sqlite_master WHERE name = 'Book'";

describe('connections', () => {
  test('CreateConnection never updates, and ListConnections blanks the config', async () => {
    const db = await openDatabase(mesh);
    const again = { ...db.connection, Description: 'changed', AutoConnect: false };
    expect(await db.act('DataBeaconManagement:CreateConnection', again)).toMatchObject({
      IDBeaconConnection: db.id,
      Created: false,
    });
    expect((await db.act('DataBeaconAccess:ListConnections')).Connections).toContainEqual(
      expect.objectContaining({ Name: db.name, Type: 'SQLite', Config: '{}', Description: '' }),
    );
  });

  test('QueryTable takes only SELECT', async () => {
    const { id } = await openDatabase(mesh);
    const settings = { IDBeaconConnection: id, SQL: 'WITH t AS (SELECT 1) SELECT * FROM t' };
    const { body } = await mesh.dispatch(LAKE, 'DataBeaconAccess:QueryTable', settings);
    expect(body).toEqual({ Success: false, Error: 'Only SELECT queries are allowed.' });
  });

  test('QueryTable refuses an integer that it would have to round', async () => {
    const settings = { IDBeaconConnection: (await openDatabase(mesh)).id, SQL: 'SELECT 9007199254740993' };
    expect(await mesh.dispatch(LAKE, 'DataBeaconAccess:QueryTable', settings)).toMatchObject({ status: 500 });
  });
});

describe('schemas and endpoints', () => {
  test('EnsureSchema only adds, and only a new table gets NOT NULL', async () => {
    const db = await openDatabase(mesh);
    const first = tableSpec('Book', { Title: 'String:50', Year: 'Integer', Price: 'Decimal:8,2', Notes: 'Text' });
    expect(await db.ensure(first)).toMatchObject({ TablesCreated: ['Book'], ColumnsAdded: [] });
    const second = tableSpec('Book', { Title: 'Integer', Genre: 'String:20', Pages: 'Integer' });
    expect(await db.ensure(second)).toMatchObject({ TablesCreated: [], ColumnsAdded: ['Book.Genre', 'Book.Pages'] });

    const { Tables } = await db.act('DataBeaconManagement:Introspect');
    const [book] = z.array(z.object({ Columns: Rows })).parse(Tables);
    expect(book?.Columns.slice(2).map(({ Name, NativeType, Nullable }) => [Name, NativeType, Nullable])).toEqual([
      ['Title', 'TEXT', false],
      ['Year', 'INTEGER', false],
      ['Price', 'REAL', true],
      ['Notes', 'TEXT', true],
      ['Genre', 'TEXT', true],
      ['Pages', 'INTEGER', true],
    ]);
  });

  test('an index is reported as created again, but never redefined', async () => {
    const db = await openDatabase(mesh);
    const indexed = (Unique: boolean) =>
      tableSpec('Book', { Title: 'Text' }, [{ Name: 'IX', Columns: ['Title'], Unique }]);
    await db.ensure(indexed(false));
    expect(await db.ensure(indexed(true))).toMatchObject({ IndicesCreated: ['IX'] });
    expect(await db.query('SELECT name, "unique" FROM pragma_index_list(\'Book\') ORDER BY name')).toEqual([
      { name: 'AK_M_GUIDBook', unique: 1 },
      { name: 'IX', unique: 0 },
    ]);
  });

  test('an endpoint needs an Introspect first, and still answers when disabled', async () => {
    const db = await openDatabase(mesh);
    const book = { IDBeaconConnection: db.id, TableName: 'Book' };
    await db.ensure(tableSpec('Book', {}));
    expect(await mesh.dispatch(LAKE, 'DataBeaconManagement:EnableEndpoint', book)).toMatchObject({ status: 500 });
    await db.act('DataBeaconManagement:Introspect', book);
    expect(await db.request('GET', 'Books')).toMatchObject({ status: 404 });
    await db.act('DataBeaconManagement:EnableEndpoint', book);
    await db.act('DataBeaconManagement:DisableEndpoint', book);
    expect(await db.act('DataBeaconAccess:ListTables')).toMatchObject({ Tables: [{ EndpointsEnabled: false }] });
    expect(await db.request('GET', 'Books')).toMatchObject({ status: 200, body: [] });
  });
});

describe.skipIf(lacks('LAKE_URL'))("a databeacon's own API", () => {
  const rest = async (method: string, path: string, body?: unknown) =>
    (await send(`${mesh.lakeUrl()}/beacon/${path}`, method, body)).body;

  test('it says which beacon it is', async () => {
    expect(await rest('GET', 'ultravisor/status')).toEqual({ Connected: true, BeaconName: LAKE });
  });

  test('a new connection is closed, and its password is masked', async () => {
    const Name = unique('contract-');
    await rest('POST', 'connection', { Name, Type: 'SQLite', Config: { password: 'secret' } });
    expect(z.object({ Connections: Rows }).parse(await rest('GET', 'connections')).Connections).toContainEqual(
      expect.objectContaining({ Name, Config: '{"password":"***"}', Connected: false, AutoConnect: 0 }),
    );
  });

  test('errors come as HTTP 200', async () => {
    const reply = await send(`${mesh.lakeUrl()}/beacon/connection/99999`, 'PUT', {});
    expect(reply).toMatchObject({ status: 200, body: { Error: 'Connection not found' } });
  });

  test('a changed config takes effect on connect, but endpoints stay on the old database until one is enabled', async () => {
    const db = await openDatabase(mesh, `${unique('contract-')}.sqlite`);
    await db.table('Book', {}, [{ GUIDBook: 'book-1' }]);
    await rest('PUT', `connection/${db.id}`, { Config: { SQLiteFilePath: ':memory:' } });
    expect(await db.query(TABLES)).toHaveLength(1);
    expect(await rest('POST', `connection/${db.id}/connect`)).toEqual({
      Success: true,
      Status: 'Connected',
      EndpointsRestored: 1,
    });
    expect(await db.query(TABLES)).toEqual([]);

    expect(await db.list('Books')).toHaveLength(1);
    await db.act('DataBeaconManagement:DisableEndpoint', { TableName: 'Book' });
    await db.act('DataBeaconManagement:EnableEndpoint', { TableName: 'Book' });
    expect(await db.request('GET', 'Books')).toMatchObject({ body: { Error: 'no such table: Book' } });
  });
});
