import { describe, expect, it } from 'vitest';
import { anyMesh } from '../support/mesh.ts';
import { COPY, handMade } from './hand-made.ts';
import { converted, managed } from './support.ts';

const ENTITY = {
  SourceEntity: 'Book',
  TargetEntity: 'Copy',
  IdentityMapping: { Source: 'Title', Target: 'Title' },
  Fields: [{ Source: 'Genre', Target: 'Genre' }],
};
const json = (value: unknown) => ({ 'in.json': JSON.stringify(value, null, '\t') });
const entityConfig = (EntityMappings: unknown[], rest = {}) =>
  json({
    Source: { BeaconName: 'source-beacon', ConnectionHash: 'shop', IDBeaconConnection: 1 },
    Target: { BeaconName: 'lake-databeacon', ConnectionHash: 'lake', IDBeaconConnection: 1 },
    EntityMappings,
    ...rest,
  });

async function withBooks() {
  const mesh = await anyMesh();
  const made = await handMade(mesh);
  await made.insert('shop', 'Book', [
    { Title: 'Dune', Genre: 'SF' },
    { Title: 'Emma', Genre: null },
  ]);
  return { mesh, made, copies: () => made.sql('lake', 'SELECT "Title", "Genre" FROM "Copy" ORDER BY 1') };
}

describe('EntityMappings', () => {
  it('converts and runs, and a second run adds nothing', async () => {
    const { mesh, made, copies } = await withBooks();
    const { files } = await converted(
      entityConfig([ENTITY], {
        Name: 'Shop sync',
        Ultravisor: { URL: mesh.url },
        Source: { BeaconName: 'source-beacon', ConnectionHash: made.slug('shop') },
        Target: { BeaconName: 'lake-databeacon', ConnectionHash: made.slug('lake') },
      }),
      { project: made.id },
    );
    const project = managed(files);
    await project.startWorker();
    await project.apply();
    for (const id of ['Mapping/book-to-copy', 'Batch/shop-sync'])
      expect((await project.run(id)).status).toBe('Complete');
    expect(await copies()).toEqual([
      { Title: 'Dune', Genre: 'SF' },
      { Title: 'Emma', Genre: null },
    ]);
  });

  it('carries modes and options over, names the rest, and writes no password', async () => {
    const { specs, files, said } = await converted(
      entityConfig(
        [
          { ...ENTITY, TargetEntity: 'A', SyncMode: 'InsertOnly', IdentityMapping: undefined },
          { ...ENTITY, TargetEntity: 'B', SyncMode: 'Replace' },
          { ...ENTITY, TargetEntity: 'C', IdentityMapping: undefined },
        ],
        {
          Ultravisor: { URL: 'http://ann:in-the-url@hub:54321', Password: 'hunter22' },
          Options: { BatchSize: 50, ContinueOnError: true, LogLevel: 'info' },
        },
      ),
    );
    expect(specs).toMatchObject({
      'Mesh/main': { url: 'http://hub:54321', auth: { username: 'ann', password: { secret: 'UV_PASSWORD' } } },
      'Mapping/book-to-a': {
        mode: 'insertOnly',
        fields: [{ source: 'Genre', key: true }],
        batchSize: 50,
        continueOnError: true,
      },
      'Mapping/book-to-b': { mode: 'mirror', fields: [{ source: 'Title', key: true }, { source: 'Genre' }] },
    });
    expect(said).toMatch(/in.json:\d+:\d+ left out: Options.LogLevel/);
    expect(said).toMatch(/Book → C: an Upsert needs an IdentityMapping/);
    expect(JSON.stringify([files, said])).not.toMatch(/hunter22|in-the-url/);
  });
});

describe('MappingConfig and OperationConfig', () => {
  it('convert and run', async () => {
    const { mesh, made, copies } = await withBooks();
    const { GUIDTemplate, Projection } = COPY;
    const { files } = await converted(
      json([
        {
          ...made.ends,
          Name: 'Copy',
          TargetEntity: 'Copy',
          MappingConfiguration: { GUIDTemplate, Mappings: Projection },
        },
        {
          ...{ ...made.ends, Hash: 'sf', OperationType: 'Extraction', TargetTable: 'Copy' },
          OperationConfiguration: JSON.stringify({
            ...COPY,
            GUIDTemplate: `sf-${GUIDTemplate}`,
            Filter: { Genre: 'SF' },
          }),
        },
      ]),
      { project: made.id },
    );
    const project = managed(files, mesh.url);
    await project.apply();
    for (const id of ['Mapping/copy', 'Operation/sf']) expect((await project.run(id)).status).toBe('Complete');
    expect((await copies()).map(({ Title, Genre }) => [Title, Genre])).toEqual([
      ['Dune', 'SF'],
      ['Dune', 'SF'],
      ['Emma', ''],
    ]);
  });

  it("are read out of the API's replies, and follow Entity and related connections", async () => {
    const row = {
      ...{
        IDOperationConfig: 4,
        CreateDate: '2020-01-01',
        Deleted: '0',
        DeleteDate: null,
        Hash: 'Joined',
        Owner: 'ann',
        Concurrency: 'many',
      },
      ...{ SourceBeaconName: 'a', SourceConnectionHash: 'Shop DB', SourceEntity: 'Book', DependsOn: '["gone"]' },
      ...{ TargetBeaconName: 'b', TargetConnectionHash: 'lake', TargetTable: 'Label', OperationType: 'Intersection' },
      OperationConfiguration: {
        ...COPY,
        Entity: 'Real',
        RelatedEntity: 'Author',
        RelatedBeaconName: 'c',
        RelatedConnectionHash: 'crm',
      },
    };
    const { specs, said } = await converted(json({ Count: 2, Operations: [row, { ...row, Hash: 'old', Deleted: 1 }] }));
    expect(specs).toMatchObject({
      'Connection/crm': { beacon: 'c' },
      'Operation/joined': {
        hash: 'Joined',
        source: { connection: 'shop-db' },
        target: { table: 'Real' },
        config: { RelatedConnectionHash: 'crm', JoinOn: { SourceField: 'ID', RelatedField: 'ID' } },
      },
    });
    expect(said).toMatch(/old: it is marked as deleted[^]*not its TargetTable Label[^]*"gone"[^]*dropped Owner$/);
    expect(said).toContain('dropped Concurrency, which is not a number');
  });
});
