import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import type { Spec } from '../support/manifests.ts';
import { anyMesh } from '../support/mesh.ts';
import { handMade } from './hand-made.ts';
import { converted, managed } from './support.ts';

const sql = (name: string, connection: Spec = {}, type = 'Postgresql') => ({ name, type, connection });
const SYNC = {
  name: 'books',
  source: 'shop',
  sourceConfig: { table: 'Book' },
  destination: 'lake',
  destinationConfig: { table: 'Copy', uniqueColumns: ['Title'] },
  comparisonColumns: [
    { name: 'Title', type: 'Utf8', unique: true },
    { name: 'Genre', type: 'Utf8' },
  ],
};
const config = (sync: Spec[], sources: Spec[] = [sql('shop'), sql('lake')]) => ({
  'beetl.yaml': stringify({ version: 'V1', sources, sync }, { aliasDuplicateObjects: false }),
});

it('a config converts and runs: it deletes, inserts and updates', async () => {
  const mesh = await anyMesh();
  const made = await handMade(mesh);
  await made.table('lake', 'Book', { Title: 'string', Genre: 'text' });
  await made.insert('lake', 'Book', [
    { Title: 'Dune', Genre: 'SF' },
    { Title: 'Emma', Genre: null },
    { Title: 'Skip', Genre: 'x' },
  ]);
  await made.insert('lake', 'Copy', [
    { Title: 'Dune', Genre: 'old' },
    { Title: 'Gone', Genre: 'old' },
  ]);
  const sync = {
    ...SYNC,
    sourceConfig: { query: `SELECT "Title", "Genre" FROM "Book" WHERE "Title" <> 'Skip'` },
    sourceTransformers: [{ transformer: 'strings.add_prefix', config: { inField: 'Genre', prefix: '${x} ' } }],
  };
  const name = made.slug('lake');
  const { files } = await converted(config([{ ...sync, source: name, destination: name }], [sql(name)]), {
    project: made.id,
  });
  const project = managed(files, mesh.url);
  await project.startWorker();
  await project.apply();
  expect(await project.run('Mapping/books')).toMatchObject({ status: 'Complete' });
  expect(await made.sql('lake', 'SELECT "Title", "Genre" FROM "Copy" WHERE "Deleted" = 0 ORDER BY 1')).toEqual([
    { Title: 'Dune', Genre: '${x} SF' },
    { Title: 'Emma', Genre: null },
  ]);
});

it('addresses become Connections, and no password is written or said', async () => {
  const sources = [
    sql('shop', { connection_string: 'postgresql://an%40n:pw-one@db:5433/my%20shop?sslmode=require' }),
    sql(
      'lake',
      { settings: { host: 'dw', port: '1433', username: 'sa', password: 'pw-two', database: 'dw' } },
      'Sqlserver',
    ),
    sql('slash', { connection_string: 'mysql+pymysql://root:12/pw-three@db/x' }, 'Mysql'),
    sql('odbc', { connection_string: 'Server=db;Pwd=pw-four' }, 'Sqlserver'),
    sql('api', { base_url: 'https://api', token: 'pw-five' }, 'Rest'),
    sql('web', { path: 'https://ann:pw-six@host/a.csv' }, 'Csv'),
  ];
  const { specs, files, said } = await converted(config([SYNC], sources), {
    beacon: 'edge',
    beaconUrl: 'http://edge:8389',
  });
  expect(specs).toMatchObject({
    'Connection/shop': {
      ...{ beacon: 'edge', beaconUrl: 'http://edge:8389', type: 'PostgreSQL' },
      config: { host: 'db', port: 5433, user: 'an@n', database: 'my shop', password: { secret: 'SHOP_PASSWORD' } },
    },
    'Connection/lake': { type: 'MSSQL', config: { server: 'dw', port: 1433, password: { secret: 'LAKE_PASSWORD' } } },
  });
  expect([specs['Connection/slash'], specs['Connection/odbc']]).toEqual([{ beacon: 'edge' }, { beacon: 'edge' }]);
  expect(said).toMatch(/type Rest[^]*sslmode[^]*MESHOPS_SECRET_SHOP_PASSWORD/);
  expect(JSON.stringify([files, said])).not.toContain('pw-');
});

it.each([
  ['a filtered destination', { query: 'SELECT * FROM Copy WHERE mine = 1' }],
  ['soft deletes', { soft_delete: true, deleted_field: 'gone' }],
])('with %s it deletes nothing', async (_, destination) => {
  const deletionTransformers = [{ transformer: 'strings.lowercase', config: { inField: 'Title' } }];
  const { specs, said } = await converted(
    config([{ ...SYNC, destinationConfig: { table: 'Copy', ...destination }, deletionTransformers }]),
  );
  expect(specs['Mapping/books']).toMatchObject({ mode: 'upsert' });
  expect(said).toMatch(/to do: sync books: it only inserts and updates.*deletionTransformers were dropped/);
});

it('takes files, a map of columns and skipColumns', async () => {
  const sources = [sql('shop', { path: 'C:\\data\\books.csv', encoding: 'latin1' }, 'Csv'), sql('lake')];
  const destinationConfig = { table: 'dbo.Copy', skipColumns: ['Seen'] };
  const { specs } = await converted(
    config(
      [{ ...SYNC, sourceConfig: null, destinationConfig, comparisonColumns: { id: 'Int64', Seen: 'Datetime' } }],
      sources,
    ),
  );
  expect(specs['Mapping/books']).toEqual({
    source: { file: 'books.csv', encoding: 'latin1' },
    target: { connection: 'lake', table: 'Copy', where: [] },
    mode: 'mirror',
    fields: [
      { source: 'id', key: true, type: 'bigint' },
      { source: 'Seen', readOnly: true },
    ],
  });
});

it('names what it cannot carry over, with its line', async () => {
  const to = (table: string) => ({ ...SYNC, name: table, destinationConfig: { table } });
  const syncs = [
    { ...to('kept'), diff: { destination: { type: 'Static' } } },
    { ...to('itop'), sourceTransformers: [{ transformer: 'itop.orgcode', config: {} }] },
    { ...to('documents'), source: 'made-up' },
  ];
  const { specs, said } = await converted(config(syncs, [sql('shop'), sql('lake'), sql('made-up', {}, 'Faker')]));
  expect(Object.keys(specs).filter((id) => /^(Mapping|Batch)/.test(id))).toEqual(['Mapping/kept']);
  for (const reason of [/sync\[0\].diff/, /sync itop: .*not "itop.orgcode"/, /sync documents: "made-up" is left out/]) {
    expect(said).toMatch(new RegExp(`beetl.yaml:\\d+:\\d+ left out: ${reason.source}`));
  }
});

it('carries MongoDB sides over, with no password', async () => {
  const mongo = (name: string, settings: Spec) => sql(name, { settings }, 'Mongodb');
  const sources = [
    mongo('shop', { connection_string: 'mongodb://an%40n:pw-one@a:1,b:2/?replicaSet=rs', database: 'shop' }),
    sql('lake', { host: 'db', port: '1234', username: 'etl', password: 'pw-two', database: 'lake' }, 'Mongodb'),
    mongo('odd', { connection_string: 'mongodb://root:12/pw-three@db', database: 'x' }),
    mongo('keyed', { connection_string: 'mongodb://db/x?tlsCertificateKeyFilePassword=pw-four' }),
  ];
  const toObjectId = [{ transformer: 'strings.to_object_id', config: { inField: '_id' } }];
  const sync = {
    ...SYNC,
    sourceConfig: {
      collection: 'people',
      filter: { age: { $gte: 18 }, left: null, tags: [] },
      projection: { _id: 1, name: 1, address: 0 },
      unique_fields: ['_id'],
    },
    destinationConfig: { collection: 'copy', uniqueFields: ['_id'] },
    comparisonColumns: { _id: 'Utf8', name: 'Utf8', age: 'Int64', height: 'Float64' },
    insertionTransformers: toObjectId,
    deletionTransformers: toObjectId,
  };
  const { specs, files, said } = await converted(config([sync], sources));
  expect(specs).toMatchObject({
    'Connection/shop': {
      workers: ['meshops-worker'],
      type: 'MongoDB',
      config: { url: 'mongodb://a:1,b:2/?replicaSet=rs', user: 'an@n', password: { secret: 'SHOP_PASSWORD' } },
    },
    'Connection/lake': { config: { host: 'db', port: 1234, user: 'etl', database: 'lake' } },
    'Connection/odd': { config: { url: { secret: 'ODD_URL' } } },
    'Connection/keyed': { config: { url: { secret: 'KEYED_URL' } } },
    'Mapping/books': {
      source: { collection: 'people', filter: sync.sourceConfig.filter, projection: { _id: 1, name: 1 } },
      target: { collection: 'copy', filter: {}, create: true },
      mode: 'mirror',
      fields: [
        { source: '_id', key: true, type: 'text' },
        { source: 'name' },
        { source: 'age', type: 'integer' },
        { source: 'height' },
      ],
      insertionTransformers: toObjectId,
      deletionTransformers: toObjectId,
    },
  });
  expect(JSON.stringify(specs)).not.toContain('decimal');
  expect(JSON.stringify([files, said])).not.toContain('pw-');
});
