import { describe, expect, it } from 'vitest';
import { Row, Rows, send } from '../contract/mesh.ts';
import { doc, of } from '../support/manifests.ts';
import { sandboxMesh, workIn } from '../support/mesh.ts';
import { shopOn } from '../support/shop.ts';
import { COPY, handMade } from './hand-made.ts';
import { exported, managed } from './support.ts';

async function setUp() {
  const mesh = await sandboxMesh();
  return { mesh, made: await handMade(mesh) };
}

describe('applying an export', () => {
  it('adopts everything in place, and leaves the next plan empty', async () => {
    const { mesh, made } = await setUp();
    await made.schedule(await made.operation('Copy_Books'), '0 2 * * *');
    await made.operation('after', COPY, { DependsOn: '["Copy_Books"]', Scope: '' });
    const saved = await made.mapping('Books → Copy');
    await made.schedule(await made.compiled('mapping', `mapping-${saved}`), '0 3 * * *', false);
    await made.dashboard('overview', { PageSize: 20, Columns: ['Title'] });
    const state = async () => ({
      operations: (await made.rowsOf('OperationConfig')).map((row) => [row.IDOperationConfig, row.Hash]),
      dashboards: (await made.rowsOf('DashboardConfig')).map((row) => [
        row.IDDashboardConfig,
        row.Title,
        JSON.parse(String(row.Layout)) as unknown,
      ]),
      mappings: Rows.parse(Row.parse((await send(`${mesh.mapperUrl}/mapper/mappings`, 'GET')).body).Mappings).map(
        (row) => [row.IDMappingConfig, row.Name],
      ),
    });
    const before = await state();

    let result = await exported(mesh);
    expect(await mesh.writesDuring(async () => (result = await exported(mesh)))).toEqual([]);
    expect(Object.keys(result.files)).toEqual([
      ...[
        'project.yaml',
        'schemas/my-lake.yaml',
        'schemas/my-shop.yaml',
        'connections.yaml',
        'mappings/books-copy.yaml',
      ],
      ...['operations/after.yaml', 'operations/copy-books.yaml', 'dashboards/overview.yaml'],
    ]);
    expect(result.said).toBe('');
    expect(result.specs['Operation/after']).toMatchObject({ dependsOn: ['copy-books'] });

    const changes = await managed(result.files).apply();
    expect(changes.filter((change) => /connection|table|endpoint|(create|delete) \w+Config/.test(change))).toEqual([]);
    expect(await state()).toEqual(before);
    expect((await made.rowsOf('OperationConfig'))[1]?.DependsOn).toBe('["Copy_Books"]');
    expect(await made.schedules()).toEqual([
      'meshops.adopted.mapping.books-copy 0 3 * * * false',
      'meshops.adopted.operation.copy-books 0 2 * * * true',
    ]);
    expect((await mesh.list('/Operation')).filter(({ Hash }) => !String(Hash).startsWith('meshops.'))).toEqual([]);
  });

  it('keeps text as text, nulls as the Data Mapper wrote them, and filters as it read them', async () => {
    const { mesh, made } = await setUp();
    await made.insert('shop', 'Book', [{ Title: 'a b', Genre: null }, { Title: 'a%20b' }, { Title: 'other' }]);
    const texts = ['NO', 'yes', '1.10', '0123', '${HOME} $${x} ${', '猫: #1\n'];
    for (const [n, text] of texts.entries()) {
      const config = { GUIDTemplate: `row${n}-${of('IDBook')}`, FilterExpression: 'FBV~Title~EQ~a%20b' };
      await made.operation(`op${n}`, { ...config, Projection: { Title: text, Genre: of('Genre') } }, { Name: text });
    }
    const project = managed((await exported(mesh)).files);
    await project.apply();
    for (const n of texts.keys()) expect((await project.run(`Operation/op${n}`)).status).toBe('Complete');
    expect(await made.sql('lake', 'SELECT Title, Genre FROM Copy')).toEqual(
      texts.map((Title) => ({ Title, Genre: '' })),
    );
    expect((await made.rowsOf('OperationConfig')).map(({ Name }) => Name)).toEqual(texts);
  });

  it('keeps every schedule of an operation, once each', async () => {
    const { mesh, made } = await setUp();
    const older = await made.compiled('operation', 'extraction', 'copy');
    const graph = await made.operation('copy');
    for (const cron of ['0 2 * * *', '0 2 * * *', '0 14 * * *']) await made.schedule(graph, cron);
    await made.schedule(older, '0 2 * * *');
    await made.schedule(graph, 'nightly', false);
    const { files, said } = await exported(mesh);
    expect(said).toMatch(/dropped the schedule "nightly"[^]*earlier edit[^]*more than once[^]*is Batch\/copy/);
    await managed(files).apply();
    expect(await made.schedules()).toEqual([
      'meshops.adopted.batch.copy 0 14 * * * true',
      'meshops.adopted.operation.copy 0 2 * * * true',
    ]);
  });

  it('gives a schedule that names no graph to no operation, not even one that has no graph', async () => {
    const { mesh, made } = await setUp();
    await made.operation('copy');
    await mesh.configs('PUT', 'OperationConfig', { IDOperationConfig: 1, CompiledOperationHash: '' });
    await mesh.call('POST', '/Schedule/Operation', { Cron: '0 4 * * *' });
    const before = await made.schedules();
    const { files, said } = await exported(mesh);
    expect(said).toMatch(/left out: schedule .*it runs nothing/);
    await managed(files).apply();
    expect(await made.schedules()).toEqual(before);
  });

  it('tells apart one hash in two scopes, and hashes that give one name', async () => {
    const { mesh, made } = await setUp();
    for (const [Scope, Hash] of [
      ['a', 'copy'],
      ['b', 'copy'],
      ['', 'My Op'],
      ['', 'my_op'],
      ['', '..'],
      ['', '猫'],
    ]) {
      await made.operation(String(Hash), COPY, { Scope });
    }
    const before = (await made.rowsOf('OperationConfig')).map(({ Scope, Hash }) => [Scope, Hash]);
    const { files } = await exported(mesh);
    expect(Object.keys(files).filter((path) => path.startsWith('operations/'))).toEqual(
      ['a-copy', 'b-copy', 'my-op', 'my-op-2', 'operation', 'operation-2'].map((name) => `operations/${name}.yaml`),
    );
    await managed(files).apply();
    expect((await made.rowsOf('OperationConfig')).map(({ Scope, Hash }) => [Scope, Hash])).toEqual(before);
  });
});

describe('what cannot be expressed', () => {
  it('is named, and stays as it is on the mesh', async () => {
    const { mesh, made } = await setUp();
    await made.operation('fine');
    await made.schedule(await made.operation('pivot', COPY, { OperationType: 'Pivot' }), '0 1 * * *');
    await made.operation('needs-pivot', COPY, { DependsOn: '["pivot"]' });
    await made.operation('state', { ...COPY, Projection: { Title: '{~D:AppData.Key~}' } });
    await made.operation('typo', { ...COPY, Projection: { Titel: of('Title') } });
    await made.operation('elsewhere', COPY, { SourceBeaconName: 'gone' });
    await made.operation('torn', {}, { OperationConfiguration: '{"Projection":' });
    const launched = await made.operation('launched');
    const Nodes = [{ Hash: 'go', Type: 'launch-operation', Data: { OperationHash: launched } }];
    await made.schedule(await mesh.save({ Hash: 'drawn', Graph: { Nodes, Connections: [] } }), '0 5 * * *');
    const Tags = ['data-mapper', 'operation', 'extraction', 'edited'];
    const edited = { Tags, Graph: { Nodes: [{ Hash: 'tell', Type: 'send-json' }], Connections: [] } };
    await mesh.save({ ...edited, Hash: await made.operation('edited') });
    await mesh.save({ ...edited, Hash: 'variant', Tags: Tags.with(-1, 'fine') });
    await made.dashboard('chart', { Type: 'pie' });
    await made.mapping('twice');
    await made.mapping('twice');
    await made.mapping('keyless', { GUIDTemplate: '' });
    await made.table('shop', 'Plain', { Note: 'text' }, [{ name: 'IDPlain', type: 'integer', role: 'AutoIdentity' }]);
    await made.connection('configs-databeacon', made.slug('shop'));
    const theirs = async () => [
      (await made.rowsOf('OperationConfig')).slice(1),
      await made.rowsOf('DashboardConfig'),
      await made.schedules(),
      await made.sql('shop', "SELECT name FROM pragma_table_info('Plain')"),
      (await mesh.list('/Operation')).filter(({ Hash }) => [launched, 'drawn', 'variant'].includes(String(Hash))),
    ];
    const before = await theirs();

    const { files, specs, said } = await exported(mesh);
    expect(Object.keys(specs).filter((id) => /^(Operation|Mapping|Dashboard)/.test(id))).toEqual([
      'Mapping/twice',
      'Operation/fine',
    ]);
    for (const reason of [
      /pivot: its type "Pivot"/,
      /needs-pivot: it needs Operation\/pivot, which is left out/,
      /state: .*"AppData.Key" is not a column/,
      /typo: .*there is no column "Titel"/,
      /elsewhere: .*"gone"/,
      /torn: OperationConfiguration: must be a map/,
      /launched: the graph drawn names its graph/,
      /edited: it runs the graph .* changed by hand/,
      /graph drawn: no kind stands for/,
      /schedule "0 5 \* \* \*": it runs the graph drawn/,
      /chart: .*not "pie"/,
      /twice: another saved mapping has the same name/,
      /keyless: it has no GUIDTemplate/,
      /tables of my-shop: .*Plain/,
      /my-shop on configs-databeacon: .*Rename one/,
    ]) {
      expect(said).toMatch(reason);
    }
    await managed(files).apply();
    expect(await theirs()).toEqual(before);
  });

  it("includes another Project's resources, and that Project's name is refused", async () => {
    const mesh = await sandboxMesh();
    const shop = shopOn(mesh, {}, 'theirs');
    const docs = [shop.operation('copy', { schedule: '0 2 * * *' }), doc('Batch', 'all', { steps: ['copy'] })];
    await shop.apply(docs);
    const { files, said } = await exported(mesh);
    expect(said.split('\n')).toEqual([
      expect.stringMatching(/^ left out: OperationConfig copy in scope theirs: it belongs to another Project/),
      ' left out: Batch/all: it belongs to Project theirs',
    ]);
    await managed(files).apply();
    expect((await shop.plan(docs)).changes).toEqual([]);
    await expect(exported(mesh, 'theirs')).rejects.toThrow(/Project theirs manages part of this mesh already/);
  });
});

describe('what cannot be read', () => {
  it('is an error for the configs and saved mappings, and a note where they were not asked for or are absent', async () => {
    const { mesh } = await setUp();
    mesh.intercept = (request, serve) =>
      request.path.startsWith('/mapper') ? Promise.reject(new Error('cut')) : serve();
    await expect(exported(mesh)).rejects.toThrow(/the saved mappings could not be read/);
    mesh.intercept = (request, serve) =>
      workIn(request)?.Action === 'QueryTable' ? Promise.reject(new Error('cut')) : serve();
    await expect(exported(mesh)).rejects.toThrow(/the operations and dashboards could not be read/);
    mesh.sandbox.stopBeacon('configs-databeacon');
    const { said } = await exported({ url: mesh.url, mapperUrl: '' });
    expect(said).toMatch(/saved mappings: .*--mapper-url\n.*operations and dashboards: no connected beacon/);
  });
});
