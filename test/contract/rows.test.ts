import { beforeAll, describe, expect, test } from 'vitest';
import { openDatabase, tableSpec, type Database } from './database.ts';
import { useMesh, type Row } from './mesh.ts';

const mesh = useMesh();

async function books(rows: Row[] = [], indexes: Row[] = []) {
  const db = await openDatabase(mesh);
  await db.table('Book', { Title: 'String:50', Year: 'Integer', Notes: 'Text', Price: 'Decimal' }, rows, indexes);
  return db;
}

describe('reading', () => {
  let db: Database;
  beforeAll(async () => {
    db = await books([
      { Title: 'Ash', Year: 2001, Notes: 'a/b c?' },
      { Title: 'Birch', Year: 2002, Notes: null },
      { Title: 'Cedar', Year: 2003, Notes: 'é' },
      { Title: 'Dead', Year: 2001 },
    ]);
    await db.request('DELETE', 'Book/4');
  });

  test.each([
    ['FBV~Year~EQ~2001', 'Ash'],
    ['FBV~Year~NE~2001', 'Birch Cedar'],
    ['FBV~Year~GT~2001~FBV~Year~LE~2002', 'Birch'],
    ['FBV~Year~GE~2002~FBV~Year~LT~2003', 'Birch'],
    ['FBV~Title~LK~%25r%25', 'Birch Cedar'],
    ['FBV~Title~NLK~%25r%25', 'Ash'],
    ['FBV~Notes~NN~0', 'Ash Cedar'],
    ['FBL~Year~INN~2001,2003', 'Ash Cedar'],
    ['FBL~Year~NIN~2001,2003', 'Birch'],
    [`FBV~Notes~EQ~${encodeURIComponent('a/b c?')}`, 'Ash'],
    [`FBV~Notes~EQ~${encodeURIComponent('é')}`, 'Cedar'],
    ['FOP~0~(~0~FBV~Year~EQ~2001~FBLOR~Year~INN~2003~FCP~0~)~0', 'Ash Cedar'],
    ['FBV~Title~EQ~Ash~FOPOR~0~(~0~FBV~Year~GT~2001~FBV~Year~LT~2003~FCP~0~)~0', 'Ash Birch'],
    ['FBV~Year~EQ~2001~FBVOR~Year~EQ~2003', 'Ash Cedar Dead'],
    ['FBV~Deleted~EQ~1', 'Dead'],
    ['FBV~Year~WHAT~2002~NOPE~a~b~c', 'Birch'],
    ['FSF~Year~DESC~0', 'Cedar Birch Ash'],
  ])('%s finds %s', async (filter, titles) => {
    const rows = await db.list(`Books/FilteredTo/${filter}/0/10`);
    expect(rows.map(({ Title }) => Title).join(' ')).toBe(titles);
    expect((await db.request('GET', `Books/Count/FilteredTo/${filter}`)).body).toEqual({ Count: rows.length });
  });

  test('an error is a status inside a successful dispatch', async () => {
    expect(await db.request('GET', 'Books/FilteredTo/FBV~Nope~EQ~1')).toMatchObject({ status: 500 });
    expect(await db.request('GET', 'Book/4')).toMatchObject({ status: 404 });
  });

  test('a list with no cap is cut at 250 rows', async () => {
    const many = await books(Array.from({ length: 260 }, (_, Year) => ({ Year })));
    expect(await many.list('Books')).toHaveLength(250);
    expect(await many.list('Books/255/1000')).toHaveLength(5);
  });

  test('a long reply damages non-ASCII text, which QueryTable leaves intact', async () => {
    const Notes = '東'.repeat(100_000);
    const long = await books([{ Notes }]);
    expect((await long.list('Books'))[0]?.Notes).toContain('\uFFFD');
    expect(await long.query('SELECT Notes FROM Book')).toEqual([{ Notes }]);
  });
});

describe('writing', () => {
  test('an insert ignores the id and fills in omitted columns', async () => {
    const { body } = await (await books()).request('POST', 'Book', { IDBook: 7, Year: true });
    expect(body).toMatchObject({ IDBook: 1, Title: '', Year: 1, Notes: '', Price: 0 });
  });

  test('a number written to a text column gains a decimal point', async () => {
    expect((await (await books()).request('POST', 'Book', { Title: 5 })).body).toMatchObject({ Title: '5.0' });
  });

  test('an update touches only the columns sent, and can change the GUID', async () => {
    const db = await books([{ Title: 'Ash', Notes: 'x' }]);
    const { body } = await db.request('PUT', 'Book', { IDBook: 1, GUIDBook: 'chosen', Notes: null });
    expect(body).toMatchObject({ GUIDBook: 'chosen', Title: 'Ash', Notes: null });
  });

  test('an upsert matches on the GUID or the id, but a short GUID is replaced', async () => {
    const db = await books([{ GUIDBook: 'book-1' }, { GUIDBook: 'b-2' }]);
    await db.request('PUT', 'Book/Upserts', [
      { GUIDBook: 'book-1', Year: 1 },
      { IDBook: 2, Year: 2 },
      { GUIDBook: 'b-2' },
    ]);
    expect((await db.list('Books')).map(({ Year }) => Year)).toEqual([1, 2, 0]);
  });

  test('rejected rows show in the headers, and by name only in the detailed form', async () => {
    const db = await books();
    const rows = [{ GUIDBook: 'book-1' }, { GUIDBook: 'book-2', Year: null }, { GUIDBook: 'book-3', Nope: 1 }];
    expect(await db.request('PUT', 'Book/Upserts', rows)).toMatchObject({
      status: 200,
      headers: { 'x-meadow-upsert-total': '3', 'x-meadow-upsert-succeeded': '1', 'x-meadow-upsert-errored': '2' },
      body: [{ IDBook: 1, GUIDBook: 'book-1' }],
    });
    expect((await db.request('PUT', 'Book/Upserts/Detailed', rows)).body).toMatchObject({
      Counts: { Total: 3, Succeeded: 1, Errored: 2 },
      ErrorRecords: [
        { Record: rows[1], Operation: 'Create', Error: 'NOT NULL constraint failed: Book.Year' },
        { Record: rows[2], Operation: 'Create', Error: 'table Book has no column named Nope' },
      ],
    });
  });

  test('a rejected update is counted and named', async () => {
    const db = await books([{ GUIDBook: 'book-1' }, { GUIDBook: 'book-2' }]);
    const rows = [
      { IDBook: 1, Year: null },
      { IDBook: 2, Year: 2 },
      { IDBook: 9, GUIDBook: 'book-1' },
    ];
    expect((await db.request('PUT', 'Book/Upserts/Detailed', rows)).body).toMatchObject({
      Counts: { Succeeded: 1, Errored: 2 },
      ErrorRecords: [
        { Record: { IDBook: 1 }, Operation: 'Update' },
        { Record: { IDBook: 9 }, Operation: 'Create' },
      ],
    });
  });

  test('a deleted row blocks its unique key until it is undeleted', async () => {
    const db = await books([{ Title: 'Ash' }], [{ Name: 'UX', Columns: ['Title'], Unique: true }]);
    await db.request('DELETE', 'Book/1');
    expect(await db.request('POST', 'Book', { Title: 'Ash' })).toMatchObject({ status: 500 });
    expect(await db.request('GET', 'Book/Undelete/1')).toMatchObject({ body: { Count: 1 } });
    expect(await db.list('Books')).toMatchObject([{ IDBook: 1, Title: 'Ash' }]);
  });

  test("reusing a deleted row's GUID renames that row and adds a new one", async () => {
    const db = await books([{ GUIDBook: 'book-1' }]);
    await db.request('DELETE', 'Book/1');
    await db.request('PUT', 'Book/Upserts', [{ GUIDBook: 'book-1' }]);
    expect(await db.query('SELECT substr(GUIDBook, 1, 7) AS guid, Deleted FROM Book ORDER BY IDBook')).toEqual([
      { guid: '__mdsd_', Deleted: 1 },
      { guid: 'book-1', Deleted: 0 },
    ]);
  });

  test('a table with a plain key and no Deleted column is updated by id and deleted for good', async () => {
    const db = await openDatabase(mesh);
    const Schema = [
      { Column: 'id', Type: 'AutoIdentity' },
      { Column: 'name', Type: 'Text' },
    ];
    await db.ensure({ ...tableSpec('plain', {}), Schema });
    await db.act('DataBeaconManagement:Introspect');
    await db.act('DataBeaconManagement:EnableEndpoint', { TableName: 'plain' });
    await db.request('PUT', 'plain/Upserts', [{ name: 'a' }, { name: 'b' }, { id: 2, name: null }]);
    await db.request('DELETE', 'plain/1');
    expect(await db.query('SELECT * FROM plain')).toEqual([{ id: 2, name: null }]);
  });
});
