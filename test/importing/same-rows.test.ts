import { expect, it } from 'vitest';
import type { Column } from '../../controller/sql/columns.ts';
import type { Row } from '../contract/mesh.ts';
import { of } from '../support/manifests.ts';
import { anyMesh } from '../support/mesh.ts';
import { COPY, handMade } from './hand-made.ts';
import { exported, managed } from './support.ts';

const JoinOn = { SourceField: 'IDAuthor', RelatedField: 'IDAuthor' };
const joined = {
  ...COPY,
  RelatedEntity: 'Author',
  JoinOn,
  Projection: { Title: of('Title'), Genre: of('Name', 'Related') },
};
const byGenre = { GUIDTemplate: `genre-${of('Genre')}`, GroupBy: ['Genre'] };
const counted = [{ Op: 'count', Column: 'Year', As: 'Books' }];

/** By type, a config with aliases, defaults and ignored settings; and its rows, as Title, Genre and Books. */
const CASES: Record<string, { config: Row; row?: Row; rows: unknown[][] }> = {
  Extraction: {
    config: { ...COPY, FilterExpression: 'FBV~Title~LK~%25e%20%25', Filter: null, Comment: 'by hand' },
    row: { ResetMode: 'Replace', Concurrency: 9 },
    rows: [
      ['The Hobbit', 'Fantasy'],
      ['Le Café', ''],
    ],
  },
  Unnest: {
    config: {
      GUIDTemplate: `tag-${of('IDBook')}-${of('ElementIndex')}`,
      ArrayPath: 'Tags',
      ElementProjection: { Genre: of('Element'), Title: 7 },
    },
    rows: [
      ['', 'sand'],
      ['', 'spice'],
    ],
  },
  PassthroughClone: {
    config: { ...COPY, Filter: { Genre: 'Fantasy' }, WriteConcurrency: 4, SortField: '' },
    row: { ResetMode: 'Replace' },
    rows: [
      ['The Hobbit', 'Fantasy'],
      ['Dune', 'SF'],
      ['Le Café', null],
    ],
  },
  Aggregation: {
    config: { ...byGenre, Aggregates: counted, FilterExpression: 'FBV~Year~LT~2000', Filter: { Genre: 'SF' } },
    row: { OperationType: 'aggregation' },
    rows: [
      ['', 'Fantasy', 1],
      ['', 'SF', 1],
    ],
  },
  SQLAggregate: {
    config: { ...byGenre, Aggregates: counted, Filter: [{ Column: 'Genre', Operator: 'in', Value: 'SF,Crime' }] },
    rows: [['', 'SF', 1]],
  },
  Histogram: {
    config: {
      GUIDTemplate: `years-${of('Title')}`,
      BucketColumn: 'Year',
      BucketKind: 'NumericRange',
      BucketSize: 10,
      BucketAs: 'Title',
      Aggregates: counted,
    },
    rows: [
      ['1930-1939', '', 1],
      ['1960-1969', '', 1],
      ['2020-2029', '', 1],
    ],
  },
  Intersection: {
    config: {
      ...joined,
      RelatedBeaconName: 'source-beacon',
      OrderBy: [{ Field: 'Name', Direction: 'desc' }],
      Limit: 1,
    },
    rows: [
      ['The Hobbit', 'Tolkien'],
      ['Dune', 'Herbert'],
    ],
  },
  SQLJoin: {
    config: {
      ...joined,
      GUIDTemplate: `book-${of('Books')}`,
      OrderBy: 'IDBook',
      Projection: { ...joined.Projection, Books: of('IDBook') },
      FilterExpression: 'FBV~Year~EQ~1',
    },
    rows: [
      ['The Hobbit', 'Tolkien', 1],
      ['Dune', 'Herbert', 2],
    ],
  },
};
const MAPPED = [
  ['The Hobbit', 'Fantasy'],
  ['Dune', 'SF'],
  ['Le Café', ''],
];

it(
  "an adopted operation or mapping of any type writes the rows that the Data Mapper's did",
  { timeout: 240_000 },
  async () => {
    const mesh = await anyMesh();
    const made = await handMade(mesh);
    const isReal = mesh.url === process.env.MESH_URL;
    const tables = [...Object.keys(CASES), 'Mapping'].map((type) => `To${type}`);
    const columns: Record<string, Column['type']> = { Title: 'string', Genre: 'text', Books: 'integer' };
    await made.table('shop', 'Author', { Name: 'string' });
    for (const name of tables) await made.table('lake', name, columns);
    await made.insert('shop', 'Author', [{ Name: 'Tolkien' }, { Name: 'Herbert' }]);
    await made.insert('shop', 'Book', [
      { Title: 'The Hobbit', Genre: 'Fantasy', Year: 1937, IDAuthor: 1, Tags: '[]' },
      { Title: 'Dune', Genre: 'SF', Year: 1965, IDAuthor: 2, Tags: '["sand","spice"]' },
      { Title: 'Le Café', Genre: null, Year: 2021, IDAuthor: 9, Tags: null },
    ]);
    for (const [type, { config, row }] of Object.entries(CASES)) {
      await made.operation(`${made.id}-${type}`, config, { OperationType: type, TargetTable: `To${type}`, ...row });
    }
    const saved = await made.mapping(`${made.id}-mapping`, { Solvers: ['Books = 5'], BatchSize: 1 }, 'ToMapping');
    const written = () =>
      Promise.all(
        tables.map((name) =>
          made.sql(
            'lake',
            `SELECT "ID${name}" AS id, "GUID${name}", "Title", "Genre", "Books" FROM "${name}" WHERE "Deleted" = 0 ORDER BY 2`,
          ),
        ),
      );

    let theirs;
    if (isReal) {
      const rows = (await made.rowsOf('OperationConfig')).filter(({ Scope }) => Scope === made.id);
      for (const row of rows) await made.mapper(`uv/run-operation/${String(row.IDOperationConfig)}`);
      await made.mapper(`uv/run-mapping/${saved}`);
      theirs = await written();
    }

    const { files, specs, notes } = await exported(mesh, made.id);
    expect(
      notes
        .filter(({ subject, message }) => subject.includes(made.id) && message.startsWith('dropped'))
        .map(({ message }) => message.replace(/, which.*/, '')),
    ).toEqual([
      ...[
        'dropped Solvers, BatchSize',
        'dropped Comment',
        'dropped Filter, WriteConcurrency',
        'dropped ResetMode',
        'dropped Filter',
      ],
      'dropped FilterExpression',
    ]);
    // A real mesh may hold the leavings of other tests.
    const project = managed(
      Object.fromEntries(Object.entries(files).filter(([path]) => !path.includes('/') || path.includes(made.id))),
    );
    await project.apply();
    if (theirs) expect(await written()).toEqual(theirs);
    for (const [n, name] of theirs ? tables.entries() : []) {
      for (const { id } of theirs?.[n] ?? [])
        await made.rest('lake', 'PUT', name, {
          [`ID${name}`]: id,
          [/Histogram/.test(name) ? 'Title' : 'Genre']: 'stale',
        });
    }
    for (const id of Object.keys(specs).filter((one) => /^(Operation|Mapping)\//.test(one) && one.includes(made.id))) {
      expect(await project.run(id), id).toMatchObject({ status: 'Complete' });
    }

    const ours = await written();
    if (theirs) expect(ours).toEqual(theirs);
    const expected = [...Object.values(CASES).map(({ rows }) => rows), MAPPED];
    expect(ours.map((rows) => rows.map(({ Title, Genre, Books }) => [Title, Genre, Books]))).toEqual(
      expected.map((rows) => rows.map(([Title, Genre, Books = 0]) => [Title, Genre, Books])),
    );
  },
);
