import { beforeEach, describe, expect, test } from 'vitest';
import { openDatabase, type Database } from './database.ts';
import { line } from './graph.ts';
import { LAKE, MAPPER, useMesh, type Row } from './mesh.ts';

const mesh = useMesh();
let db: Database;

beforeEach(async () => {
  db = await openDatabase(mesh);
  await db.table('Book', { Title: 'Text', Shelf: 'Integer' }, [
    { Title: 'Ash', Shelf: 1 },
    { Title: null, Shelf: 1 },
    { Title: 'Cedar', Shelf: 2 },
    { Title: 'Dead', Shelf: 2 },
  ]);
  await db.request('DELETE', 'Book/4');
  await db.table('Copy', { Title: 'Text', N: 'Integer' });
});

const act = (name: string, settings: Row) => mesh.outputs(MAPPER, `DataMapperRecords:${name}`, settings);
const copies = async () => (await db.list('Copys')).map(({ GUIDCopy, Title, N }) => [GUIDCopy, Title, N]);

describe('PullRecords and WriteRecords', () => {
  const source = () => ({ SourceBeaconName: LAKE, ConnectionHash: db.name, Entity: 'Book' });
  const target = () => ({ TargetBeaconName: LAKE, ConnectionHash: db.name, Entity: 'Copy' });
  const write = (Records: Row[], ResetMode = 'Append') => act('WriteRecords', { ...target(), Records, ResetMode });

  test('a graph pulls in pages, extracts and writes, and a rerun adds nothing', async () => {
    const OperationConfiguration = {
      Entity: 'Copy',
      GUIDTemplate: 'copy-{~D:Record.IDBook~}',
      Projection: { Title: '{~D:Record.Title~}', N: '{~D:Record.Shelf~}' },
    };
    const graph = line(
      { hash: 'pull', type: 'beacon-datamapperrecords-pullrecords', data: { ...source(), BatchSize: 2 } },
      {
        hash: 'extract',
        type: 'beacon-datamappertransform-extractrecords',
        data: { OperationConfiguration },
        inputs: { Records: 'pull.Result' },
      },
      {
        hash: 'write',
        type: 'beacon-datamapperrecords-writerecords',
        data: { ...target(), Records: '{~D:Record.TaskOutput.extract.Result~}' },
      },
    );
    await mesh.run(graph);
    expect(await mesh.run(graph)).toMatchObject({
      Status: 'Complete',
      TaskOutputs: { write: { Written: 3, Errors: 0 } },
    });
    expect(await copies()).toEqual([
      ['copy-1', 'Ash', 1],
      ['copy-2', '', 1],
      ['copy-3', 'Cedar', 2],
    ]);
  });

  test('a pull filters and sorts, and fails on a table without an endpoint', async () => {
    const { Result } = await act('PullRecords', {
      ...source(),
      FilterExpression: 'FBV~Shelf~EQ~1',
      SortField: 'Shelf, Title',
    });
    expect(JSON.parse(String(Result))).toMatchObject([{ Title: null }, { Title: 'Ash' }]);
    const reply = await mesh.dispatch(MAPPER, 'DataMapperRecords:PullRecords', { ...source(), Entity: 'Nope' });
    expect(reply).toMatchObject({ status: 500 });
  });

  test('a run whose every row is rejected ends Complete', async () => {
    const data = { ...target(), Records: [{ GUIDCopy: 'copy-1', N: null }] };
    expect(await mesh.run(line({ hash: 'write', type: 'beacon-datamapperrecords-writerecords', data }))).toMatchObject({
      Status: 'Complete',
      TaskOutputs: { write: { Written: 0, Errors: 1, ErrorLog: [{ Error: '1/1 rows errored' }] } },
    });
  });

  test('the last duplicate wins, and missing input writes nothing', async () => {
    expect(await write([1, 2].map((N) => ({ GUIDCopy: 'copy-1', N })))).toMatchObject({ Written: 1, Errors: 0 });
    expect(await act('WriteRecords', target())).toEqual(expect.objectContaining({ Written: 0, Errors: 0 }));
    expect(await copies()).toEqual([['copy-1', '', 2]]);
  });

  test('Replace purges even when the upserts failed, but not for empty or unkeyed input', async () => {
    await write([{ GUIDCopy: 'copy-1' }]);
    expect(await write([], 'Replace')).toMatchObject({ OrphansDeleted: 0 });
    expect(await write([{ N: null }], 'Replace')).toMatchObject({ OrphansDeleted: 0, PurgeSkipped: ['Copy'] });
    const failed = await write([{ GUIDCopy: 'copy-2', N: null }], 'Replace');
    expect(failed).toMatchObject({ Errors: 1, OrphansDeleted: 1, OrphanErrors: 0 });
    expect(failed).not.toHaveProperty('PurgeSkipped');
    expect(await copies()).toEqual([]);
  });
});

describe('streams', () => {
  const stream = (name: string, OperationConfiguration: Row, settings: Row = {}) =>
    act(name, {
      ...{ SourceBeaconName: LAKE, SourceConnectionHash: db.name, SourceEntity: 'Book' },
      ...{ SourceConnection: db.name, SourceTable: 'Book', RelatedTable: 'Book' },
      ...{ TargetBeaconName: LAKE, TargetConnectionHash: db.name, TargetEntity: 'Copy', GUIDName: 'GUIDCopy' },
      OperationConfiguration,
      ...settings,
    });
  const clone = { GUIDTemplate: 'copy-{~D:Record.IDBook~}', Projection: { Title: '{~D:Record.Title~}', N: 'Shelf' } };
  const count = {
    GUIDTemplate: 'shelf-{~D:Record.N~}',
    GroupBy: ['Title'],
    Aggregates: [{ Source: 'IDBook', Function: 'Max', As: 'N' }],
  };
  const neighbours = {
    GUIDTemplate: 'pair-{~D:Record.N~}-{~D:Record.Title~}',
    JoinOn: { SourceField: 'Shelf', RelatedField: 'Shelf' },
    Projection: { N: '{~D:Record.IDBook~}', Title: '{~D:Related.Title~}' },
    OrderBy: 'IDBook',
  };

  test('CloneStream keeps types and nulls', async () => {
    expect(await stream('CloneStream', clone, { BatchSize: 2 })).toMatchObject({ Pulled: 3, Written: 3, Errors: 0 });
    expect(await copies()).toEqual([
      ['copy-1', 'Ash', 1],
      ['copy-2', null, 1],
      ['copy-3', 'Cedar', 2],
    ]);
  });

  test.each([
    { SourceEntity: 'Nope' },
    { SortField: 'Nope' },
    { SourceConnectionHash: 'Not a slug' },
    { TargetEntity: '' },
  ])('CloneStream with %j reports no rows and no error', async (settings) => {
    expect(await stream('CloneStream', clone, settings)).toMatchObject({ Pulled: 0, Errors: 0, ErrorLog: [] });
  });

  test.each([
    [{}, { FilterExpression: 'FBV~Shelf~GT~1' }],
    [{ Filter: [{ Column: 'Shelf', Operator: 'in', Value: '2,3' }] }, {}],
  ])('AggregateStream filters by %j %j, and sees deleted rows', async (config, settings) => {
    const outputs = await stream('AggregateStream', { ...count, OrderBy: ['N'], ...config }, settings);
    expect(outputs).toMatchObject({ Pulled: 2, Written: 2, Errors: 0, FilterTerms: 1 });
    expect(await copies()).toEqual([
      ['shelf-3', 'Cedar', 3],
      ['shelf-4', 'Dead', 4],
    ]);
  });

  test('AggregateStream succeeds on an unknown connection or table', async () => {
    expect(await stream('AggregateStream', count, { SourceConnection: 'nope' })).toMatchObject({
      Errors: 0,
      ErrorLog: [{ Phase: 'ListConnections', Error: 'no match' }],
    });
    expect(await stream('AggregateStream', count, { SourceTable: 'Nope' })).toMatchObject({
      Errors: 1,
      ErrorLog: [{ Phase: 'Aggregate', Error: 'no such table: Nope' }],
    });
  });

  test('JoinStream sees deleted rows, and skips the matches that straddle a page', async () => {
    expect(await stream('JoinStream', neighbours, { BatchSize: 3 })).toMatchObject({ Written: 6, Errors: 0 });
    expect(await stream('JoinStream', neighbours)).toMatchObject({ Written: 8, Errors: 0 });
    expect(await copies()).toContainEqual(['pair-4-Dead', 'Dead', 4]);
  });

  test('JoinStream fails on an unknown connection, but not on a SQL error', async () => {
    await expect(stream('JoinStream', neighbours, { SourceConnection: 'nope' })).rejects.toThrow();
    expect(await stream('JoinStream', neighbours, { RelatedTable: 'Nope' })).toMatchObject({ Written: 0, Errors: 1 });
  });
});
