import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { doc, of, type Spec } from '../support/manifests.ts';
import { anyMesh, eventually, sandboxMesh, workIn } from '../support/mesh.ts';
import { shopOn } from '../support/shop.ts';

const lacksMapper = Boolean(process.env.MESH_URL) && !process.env.MAPPER_URL;

it('creates, updates and removes rows, graphs and schedules, and frees the name', async () => {
  const shop = shopOn(await anyMesh());
  const others = [shop.mapping('map'), shop.dashboard('board')];
  await shop.apply([...others, shop.operation('copy', { schedule: '0 2 * * *' })]);
  expect(await shop.graphs()).toEqual(['mapping.map', 'operation.copy']);
  expect(await shop.schedules()).toEqual(['operation.copy 0 2 * * *']);
  const [row] = await shop.configRows();
  expect(row).toMatchObject({
    Hash: 'copy',
    TargetConnectionHash: shop.slug('lake'),
    CompiledOperationHash: shop.hash('Operation/copy'),
  });

  await shop.apply([...others, shop.operation('copy', { schedule: '0 3 * * *', title: 'Copy' })]);
  expect(await shop.schedules()).toEqual(['operation.copy 0 3 * * *']);
  expect(await shop.configRows()).toMatchObject([{ IDOperationConfig: row?.IDOperationConfig, Name: 'Copy' }]);

  await shop.apply([...others, shop.operation('copy', { schedule: '0 3 * * *', suspend: true, hash: 'other' })]);
  expect(await shop.schedules()).toEqual(['operation.copy 0 3 * * * stopped']);
  expect(await shop.configRows()).toMatchObject([{ IDOperationConfig: row?.IDOperationConfig, Hash: 'other' }]);

  await shop.apply([...others, shop.operation('copy')]);
  expect(await shop.schedules()).toEqual([]);

  await shop.apply([shop.mapping('map')]);
  expect([await shop.graphs(), await shop.configRows(), await shop.configRows('DashboardConfig')]).toEqual([
    ['mapping.map'],
    [],
    [],
  ]);
  expect(await shop.rows('Copy')).toEqual([]);

  await shop.apply([...others, shop.operation('copy')]);
  expect(await shop.configRows()).toMatchObject([{ Hash: 'copy' }]);
  expect(await shop.configRows('DashboardConfig')).toMatchObject([{ Hash: 'board' }]);
});

it('shows a change field by field, and drops a key that was removed', async () => {
  const shop = shopOn(await anyMesh());
  const copy = (Projection: Spec) => [
    shop.operation('copy', { config: { GUIDTemplate: `book-${of('IDBook')}`, Projection } }),
  ];
  await shop.apply(copy({ Title: of('Title'), Genre: of('Genre') }));
  const { changes } = await shop.plan(copy({ Title: of('Genre') }));
  expect(changes.find(({ type }) => type === 'OperationConfig')).toMatchObject({
    cause: 'manifest',
    differences: [
      { field: 'OperationConfiguration.Projection.Title', from: of('Title'), to: of('Genre') },
      { field: 'OperationConfiguration.Projection.Genre', from: of('Genre'), to: undefined },
    ],
  });
  await shop.apply(copy({ Title: of('Genre') }));
  await shop.insert('shop', 'Book', [{ Title: 't', Genre: 'g' }]);
  await shop.run('Operation/copy');
  expect((await shop.rows('Copy', 'Title', 'Genre'))[0]).toEqual(['g', '']);
});

it("gives a Dashboard the Data Mapper's layout", async () => {
  const shop = shopOn(await anyMesh());
  const panel = {
    type: 'list-compact',
    title: 'Top',
    connection: 'lake',
    table: 'Copy',
    columns: ['Title'],
    maxRows: 3,
  };
  await shop.apply([shop.dashboard('board', { title: 'Board', layout: { type: 'row', children: [panel] } })]);
  const [row] = await shop.configRows('DashboardConfig');
  expect(JSON.parse(String(row?.Layout))).toEqual({
    Type: 'row',
    Children: [
      {
        Type: 'list-compact',
        Title: 'Top',
        BeaconName: 'lake-databeacon',
        ConnectionName: shop.slug('lake'),
        Endpoint: 'Copy',
        Columns: ['Title'],
        MaxRows: 3,
      },
    ],
  });
  await shop.insert('lake', 'Copy', [{ Title: 'its endpoint is enabled' }]);
});

it('starts schedules, and they fire', async () => {
  const shop = shopOn(await anyMesh());
  await shop.apply([shop.mapping('map', { schedule: '* * * * * *' })]);
  await shop.insert('shop', 'Book', [{ Title: 'Emma' }]);
  await eventually(async () => expect(await shop.rows('Copy', 'Title')).toEqual([['Emma']]));
});

describe('the next plan is empty', () => {
  it('after the graphs have run', async () => {
    const shop = shopOn(await anyMesh());
    const docs = [shop.operation('copy'), doc('Batch', 'all', { steps: ['copy'] })];
    await shop.apply(docs);
    await Promise.all([shop.run('Operation/copy'), shop.run('Batch/all')]);
    expect((await shop.plan(docs)).changes).toEqual([]);
  });

  it('past 1,000 rows of non-ASCII text, which are written in bulk', { timeout: 180_000 }, async () => {
    const shop = shopOn(await anyMesh());
    const boards = Array.from({ length: 1100 }, (_, n) =>
      shop.dashboard(`d${n}`, { title: `${'猫🐈é'.repeat(30)} ${n}` }),
    );
    await shop.apply(boards);
    expect(await shop.configRows('DashboardConfig')).toHaveLength(1100);
  });

  it('whatever optional fields are blank, empty or odd', async () => {
    const shop = shopOn(await anyMesh());
    const maybe = <T>(value: fc.Arbitrary<T>) => fc.oneof(fc.constantFrom(undefined, null), value);
    const text = fc.oneof(
      fc.string({ unit: 'grapheme', minLength: 1, maxLength: 20 }),
      fc.constantFrom('0', '007', '1.10', 'null', 'NO', '[]', '"', '{~D:x~}'),
    );
    const literal = text.map((value) => value.replaceAll('${', '$$${'));
    const fields = fc.record({
      title: maybe(literal),
      description: maybe(fc.oneof(literal, fc.constant(''))),
      schedule: maybe(fc.constantFrom('', '0 2 * * *')),
      suspend: maybe(fc.boolean()),
      dependsOn: maybe(fc.constant([])),
      concurrency: maybe(fc.constantFrom(0, 3)),
    });
    const extras = fc.record({
      Filter: maybe(fc.constantFrom({}, { Year: 0 }, { Genre: null })),
      FilterExpression: maybe(fc.constant('')),
      Solvers: maybe(fc.constant([])),
    });
    const applies = fc.asyncProperty(fields, extras, maybe(fc.constant([])), async (spec, extra, columns) => {
      await shop.apply([
        shop.operation('copy', {
          ...spec,
          config: { GUIDTemplate: `book-${of('IDBook')}`, Projection: { Title: of('Title') }, ...extra },
        }),
        shop.mapping('map', spec),
        shop.dashboard('board', {
          title: spec.title,
          layout: { type: 'list-paged', connection: 'lake', table: 'Copy', columns },
        }),
      ]);
    });
    await fc.assert(applies, { seed: 7, numRuns: 20 });
  });
});

it('writes nothing on a second pass, and asks no more for 40 resources than for 1', async () => {
  const mesh = await sandboxMesh();
  const shop = shopOn(mesh);
  async function dispatchesOfSecondPass(resources: number) {
    const docs = Array.from({ length: resources }, (_, n) => shop.operation(`o${n}`, { schedule: '0 2 * * *' }));
    await shop.apply(docs);
    const before = mesh.requests.length;
    expect(await mesh.writesDuring(() => shop.tryApply(docs))).toEqual([]);
    return mesh.requests.slice(before).filter(({ path }) => path !== '/Beacon').length;
  }
  expect(await dispatchesOfSecondPass(1)).toBe(await dispatchesOfSecondPass(40));
  expect(mesh.requests.filter((request) => String(workIn(request)?.Settings.Path).includes('Upserts'))).toHaveLength(2);
});

describe('the configs beacon', () => {
  it('is provisioned when its tables are missing', async () => {
    const mesh = await anyMesh();
    const shop = shopOn(mesh);
    const main = doc('Mesh', 'main', { url: mesh.url, configs: { connection: `${shop.name}-configs` } });
    await shop.apply([main, shop.operation('copy'), shop.dashboard('board')]);
    const rows = await mesh.sql(
      'configs-databeacon',
      `${shop.name}-configs`,
      'SELECT Hash FROM OperationConfig UNION ALL SELECT Hash FROM DashboardConfig',
    );
    expect(rows).toEqual([{ Hash: 'copy' }, { Hash: 'board' }]);
  });

  it('is not needed for Mappings, nor for pruning them', async () => {
    const shop = shopOn(await sandboxMesh({ databeacons: ['source-beacon', 'lake-databeacon'] }));
    await shop.apply([shop.mapping('one'), shop.mapping('two')]);
    await shop.apply([shop.mapping('one')]);
    const { faults } = await shop.tryApply([shop.mapping('one'), shop.mapping('three'), shop.operation('copy')]);
    expect(faults['Operation/copy']).toMatch(/blocked: .*"configs-databeacon" is not connected/);
    expect(await shop.graphs()).toEqual(['mapping.one', 'mapping.three']);
  });

  it("takes a name again that was deleted in the Data Mapper's pages", async () => {
    const mesh = await anyMesh();
    const shop = shopOn(mesh);
    await shop.apply([shop.operation('copy')]);
    await mesh.configs('DELETE', `OperationConfig/${String((await shop.configRows())[0]?.IDOperationConfig)}`);
    await shop.apply([shop.operation('copy')]);
    expect(await shop.configRows()).toMatchObject([{ Hash: 'copy' }]);
  });
});

describe("the Data Mapper's own list", () => {
  it.skipIf(lacksMapper)('holds each Mapping once', async () => {
    const mesh = await anyMesh();
    const shop = shopOn(mesh);
    const main = doc('Mesh', 'main', { url: mesh.url, mapper: { url: mesh.mapperUrl } });
    await shop.apply([main, shop.mapping('one'), shop.mapping('two')]);
    const saved = (await shop.savedMappings()).find(({ Name }) => Name === 'one');
    const copy = { method: 'POST', body: JSON.stringify(saved), headers: { 'content-type': 'application/json' } };
    await fetch(`${mesh.mapperUrl}/mapper/mappings`, copy);
    expect(await shop.savedMappings()).toHaveLength(3);

    await shop.apply([main, shop.mapping('one', { title: 'Один' })]);
    expect(await shop.savedMappings()).toMatchObject([
      { IDMappingConfig: saved?.IDMappingConfig, Name: 'Один', SourceEntity: 'Book' },
    ]);
  });

  it('is written with the bearer token, and its refusal does not hold back the graph', async () => {
    const mesh = await sandboxMesh({ mapperToken: 'open-sesame' });
    const shop = shopOn(mesh);
    const docs = [
      doc('Mesh', 'main', { url: mesh.url, mapper: { url: mesh.mapperUrl, token: { secret: 'TOKEN' } } }),
      shop.mapping('one'),
    ];
    shop.env.MESHOPS_SECRET_TOKEN = 'not-the-token';
    expect((await shop.tryApply(docs)).faults).toEqual({
      'Mapping/one': expect.stringMatching(/failed: .*HTTP 401/) as unknown,
    });
    expect(await shop.graphs()).toEqual(['mapping.one']);
    shop.env.MESHOPS_SECRET_TOKEN = 'open-sesame';
    await shop.apply(docs);
    expect(await shop.savedMappings()).toHaveLength(1);
  });
});
