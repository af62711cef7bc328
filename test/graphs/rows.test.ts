import { describe, expect, it } from 'vitest';
import { of, type Spec } from '../support/manifests.ts';
import { anyMesh } from '../support/mesh.ts';
import { shopOn, table } from '../support/shop.ts';

const BOOKS = [
  { Title: 'Emma', Genre: 'Romance', Year: 1815 },
  { Title: '007 "quoted" {~D:Record.Title~} 猫 🐈', Genre: null, Year: null },
  { Title: '', Genre: 'A/B & 50%', Year: 0 },
];
const VALUES = BOOKS.map(({ Title, Genre, Year }) => [Title, Genre, Year]);
const GUIDTemplate = `book-${of('IDBook')}`;
const COUNT = [{ Source: '*', Function: 'Count', As: 'Year' }];

/** A shop with one Operation, `copy`, and the given books. */
async function shopWith(spec: Spec, books: readonly Spec[] = BOOKS, tables?: Parameters<typeof shopOn>[1]) {
  const shop = shopOn(await anyMesh(), tables);
  await shop.apply([
    shop.connection('shop', { endpoints: (tables?.shop ?? [{ name: 'Book' }]).map(({ name }) => name) }),
    shop.operation('copy', spec),
  ]);
  if (books.length) await shop.insert('shop', 'Book', books);
  return { ...shop, copy: () => shop.run('Operation/copy'), copied: () => shop.rows('Copy', 'Title', 'Genre', 'Year') };
}

describe('a projection that is just a column', () => {
  it('keeps its nulls, empty text and type in an Extraction, run after run', async () => {
    const shop = await shopWith({});
    expect(await shop.copy()).toMatchObject({ status: 'Complete', rows: [{ read: 3, written: 3 }] });
    await shop.copy();
    expect(await shop.copied()).toEqual(VALUES);
  });

  it('keeps them in a Mapping, beside templates and constants', async () => {
    const shop = shopOn(await anyMesh());
    const Mappings = { Title: `${of('Year')}!`, Genre: 'fixed', Year: of('Year') };
    await shop.apply([shop.mapping('copy', { mappingConfiguration: { GUIDTemplate, Mappings } })]);
    await shop.insert('shop', 'Book', BOOKS);
    expect((await shop.run('Mapping/copy')).status).toBe('Complete');
    expect(await shop.rows('Copy', 'Title', 'Genre', 'Year')).toEqual([
      ['1815!', 'fixed', 1815],
      ['!', 'fixed', null],
      ['0!', 'fixed', 0],
    ]);
  });

  it('gives empty text for null when the manifest asks', async () => {
    const shop = await shopWith({ nulls: 'emptyText', config: { GUIDTemplate, Projection: { Genre: of('Genre') } } });
    await shop.copy();
    expect(await shop.rows('Copy', 'Genre')).toEqual([['Romance'], [''], ['A/B & 50%']]);
  });

  it('writes a whole number to a text column without a fraction', async () => {
    const shop = await shopWith({ config: { GUIDTemplate, Projection: { Title: of('IDBook') } } });
    await shop.copy();
    expect(await shop.rows('Copy', 'Title')).toEqual([['1'], ['2'], ['3']]);
  });
});

describe('filters', () => {
  const filtered = (config: Spec) =>
    shopWith({ config: { GUIDTemplate, Projection: { Year: of('Year') }, ...config } });

  it.each([
    [{ FilterExpression: 'FBV~Genre~EQ~A/B & 50%' }, [[0]]],
    [{ FilterExpression: 'FBV~Title~LK~%猫%' }, [[null]]],
    [{ Filter: { Genre: 'Romance' } }, [[1815]]],
  ])('%j takes its value as text', async (config, years) => {
    const shop = await filtered(config);
    expect((await shop.copy()).status).toBe('Complete');
    expect(await shop.rows('Copy', 'Year')).toEqual(years);
  });

  it('with an OR lets no deleted row in', async () => {
    const shop = await filtered({ FilterExpression: 'FBV~Year~EQ~1815~FBVOR~Year~EQ~0' });
    await shop.remove('shop', 'Book', 1);
    await shop.copy();
    expect(await shop.rows('Copy', 'Year')).toEqual([[0]]);
  });
});

describe('an empty source is no failure', () => {
  const grouped = { GUIDTemplate: `genre-${of('Genre')}`, GroupBy: ['Genre'], Aggregates: COUNT };
  const joined = {
    RelatedEntity: 'Book',
    JoinOn: { SourceField: 'Year', RelatedField: 'Year' },
    GUIDTemplate: `book-${of('Title')}`,
    Projection: { Title: of('Title') },
  };

  it.each<Spec>([
    { resetMode: 'Replace' },
    { type: 'Unnest', config: { GUIDTemplate, ArrayPath: 'Title', ElementProjection: { Title: of('x', 'Element') } } },
    { type: 'PassthroughClone', config: { GUIDTemplate } },
    { type: 'Aggregation', config: grouped },
    { type: 'SQLAggregate', config: grouped },
    { type: 'Histogram', config: { ...grouped, BucketColumn: 'Title', BucketAs: 'Title' } },
    { type: 'Intersection', config: joined },
    { type: 'SQLJoin', config: { ...joined, OrderBy: 'IDBook' } },
  ])('$type', async (spec) => {
    expect(await (await shopWith(spec, [])).copy()).toMatchObject({
      status: 'Complete',
      rows: [{ read: 0, written: 0 }],
    });
  });
});

describe('a run fails, with the reason', () => {
  const strict = {
    lake: [table('Copy', { Title: 'string', Genre: { type: 'string', nullable: false }, Year: 'integer' })],
  };
  const twins = [
    { Title: 'a', Genre: 'A-1', Year: 1 },
    { Title: 'b', Genre: 'A1', Year: 1 },
  ];
  const failure = (reason: RegExp) => ({ status: 'Failed', reason: expect.stringMatching(reason) as unknown });

  it.each<Spec>([{}, { type: 'PassthroughClone', config: { GUIDTemplate } }])(
    'when rows are rejected: %j',
    async (spec) => {
      const shop = await shopWith(spec, BOOKS, strict);
      expect(await shop.copy()).toMatchObject({
        ...failure(/did not take every row/),
        rows: [{ read: 3, written: 2 }],
      });
    },
  );

  it('when rows are rejected under Replace, which then deletes none', async () => {
    const shop = await shopWith({ resetMode: 'Replace' }, BOOKS, strict);
    const stale = ['stale-1', 'stale-2', 'stale-3'];
    await shop.insert(
      'lake',
      'Copy',
      stale.map((GUIDCopy) => ({ GUIDCopy, Title: GUIDCopy, Genre: GUIDCopy, Year: 1 })),
    );
    expect(await shop.copy()).toMatchObject(failure(/did not take every row/));
    expect((await shop.rows('Copy', 'GUIDCopy')).flat()).toEqual(expect.arrayContaining(stale));
  });

  it.each<Spec>([
    { config: { GUIDTemplate: `year-${of('Year')}`, Projection: { Title: of('Title') } } },
    { type: 'Aggregation', config: { GUIDTemplate: `genre-${of('Genre')}`, GroupBy: ['Genre'], Aggregates: COUNT } },
    {
      type: 'Aggregation',
      config: {
        GUIDTemplate: `genre-${of('Genre')}`,
        GroupBy: ['Genre'],
        IncludeGroupColumns: false,
        Aggregates: COUNT,
      },
    },
    { type: 'PassthroughClone', config: { GUIDTemplate: `year-${of('Year')}` } },
    {
      type: 'SQLAggregate',
      config: {
        GUIDTemplate: `year-${of('Year')}`,
        GroupBy: ['Genre', 'Year'],
        Aggregates: [{ Source: 'Title', Function: 'Min', As: 'Title' }],
      },
    },
  ])('and writes nothing, when distinct rows share a GUID: %j', async (spec) => {
    const shop = await shopWith(spec, twins);
    expect(await shop.copy()).toMatchObject(failure(/got the same GUID/));
    expect(await shop.copied()).toEqual([]);
  });

  it('but not when the rows that share one are identical', async () => {
    const shop = await shopWith(
      { config: { GUIDTemplate: `year-${of('Year')}`, Projection: { Year: of('Year') } } },
      twins,
    );
    expect(await shop.copy()).toMatchObject({ status: 'Complete', rows: [{ read: 2, written: 1 }] });
  });

  it('when a GUID would be replaced by a random one', async () => {
    const shop = await shopWith({ config: { GUIDTemplate: `b${of('IDBook')}`, Projection: { Title: of('Title') } } });
    expect(await shop.copy()).toMatchObject(failure(/under 5 characters/));
    expect(await shop.copied()).toEqual([]);
  });

  it('when text holds the mark of damage, unless the manifest allows it', async () => {
    const shop = await shopWith({}, [{ Title: 'a\uFFFD' }]);
    expect(await shop.copy()).toMatchObject(failure(/U\+FFFD/));
    expect(await shop.copied()).toEqual([]);
    await shop.apply([shop.operation('copy', { allowDamagedText: true })]);
    expect((await shop.copy()).status).toBe('Complete');
  });
});

it.each<Spec>([{}, { type: 'PassthroughClone', config: { GUIDTemplate } }])(
  'text that spans many network chunks arrives whole: %j',
  async (spec) => {
    const wide = (name: string) => [table(name, { Title: 'text', Genre: 'string', Year: 'integer' })];
    const books = Array.from({ length: 300 }, (_, Year) => ({ Title: '猫'.repeat(1000), Genre: 'x', Year }));
    const shop = await shopWith(spec, [], { shop: wide('Book'), lake: wide('Copy') });
    for (const book of [books.slice(0, 150), books.slice(150)]) await shop.insert('shop', 'Book', book);
    expect((await shop.copy()).status).toBe('Complete');
    expect(await shop.rows('Copy', 'Title')).toEqual(books.map(({ Title }) => [Title]));
  },
);

describe('a SQLAggregate of three books, of which one is deleted', () => {
  const id = (Value: number, Connector?: string) => ({ Column: 'IDBook', Operator: '=', Value, Connector });

  it.each<[Spec, Spec, number]>([
    [{}, {}, 2],
    [{ FilterExpression: 'FBV~IDBook~EQ~1~FBVOR~IDBook~EQ~2' }, {}, 1],
    [{ Filter: [id(1), id(2, 'OR')] }, {}, 1],
    [{ FilterExpression: 'FBV~Deleted~EQ~1' }, {}, 1],
    [{}, { allowDeletedRows: true }, 3],
  ])('with %j and %j counts %i', async (filter, options, books) => {
    const config = { GUIDTemplate: `genre-${of('Genre')}`, GroupBy: ['Genre'], Aggregates: COUNT, ...filter };
    const three = [1, 2, 3].map((Year) => ({ Genre: 'SF', Year }));
    const shop = await shopWith({ type: 'SQLAggregate', config, ...options }, three);
    await shop.remove('shop', 'Book', 2);
    expect((await shop.copy()).reason).toBeUndefined();
    expect(await shop.rows('Copy', 'Year')).toEqual([[books]]);
  });
});

describe('Replace', () => {
  it('deletes the rows that left the source, but fails and keeps them when the source is empty', async () => {
    const shop = await shopWith({ resetMode: 'Replace' });
    await shop.copy();
    await shop.remove('shop', 'Book', 1);
    expect(await shop.copy()).toMatchObject({ status: 'Complete', rows: [{ written: 2, deleted: 1 }] });
    expect(await shop.copied()).toEqual(VALUES.slice(1));
    for (const id of [2, 3]) await shop.remove('shop', 'Book', id);
    expect((await shop.copy()).reason).toContain('the source gave no rows');
    expect(await shop.copied()).toHaveLength(2);
  });

  it('deletes nothing after a write that was not clean', async () => {
    const lake = [table('Copy', { Title: 'string', Genre: { type: 'string', nullable: false }, Year: 'integer' })];
    const shop = await shopWith({ resetMode: 'Replace' }, BOOKS.slice(0, 1), { lake });
    await shop.copy();
    await shop.remove('shop', 'Book', 1);
    await shop.insert('shop', 'Book', BOOKS.slice(1));
    expect((await shop.copy()).status).toBe('Failed');
    expect(await shop.rows('Copy', 'Title')).toEqual([['Emma'], ['']]);
  });
});

describe('joins', () => {
  const tables = {
    shop: [
      table('Book', { Title: 'string', Year: 'integer' }),
      table('Review', { IDBook: 'integer', Year: 'integer', Verdict: 'string' }),
    ],
  };
  const reviews = ['a', 'b', 'c', 'd', 'e'].map((Verdict) => ({ IDBook: 1, Year: 1, Verdict }));
  const on = (field: string) => ({ RelatedEntity: 'Review', JoinOn: { SourceField: field, RelatedField: field } });
  const Projection = { Title: of('Title'), Genre: of('Verdict', 'Related') };
  const sqlJoin = (field: string) => ({
    type: 'SQLJoin',
    config: { ...on(field), OrderBy: 'IDBook', BatchSize: 2, GUIDTemplate: `review-${of('Genre')}`, Projection },
  });
  const leftOuter = (field: string) => ({
    type: 'Intersection',
    config: { ...on(field), JoinMode: 'LeftOuter', Limit: 1, GUIDTemplate, Projection },
  });

  it.each(['IDBook', 'Year'])('a SQLJoin on %s loses no match of a row that has many', async (field) => {
    const shop = await shopWith(sqlJoin(field), [{ Title: 'Emma', Year: 1 }], tables);
    await shop.insert('shop', 'Review', reviews);
    expect((await shop.copy()).status).toBe('Complete');
    expect(await shop.rows('Copy', 'Title', 'Genre')).toEqual(reviews.map(({ Verdict }) => ['Emma', Verdict]));
  });

  it.each(['Book', 'Review'])('a SQLJoin leaves out a deleted %s, unless allowed', async (gone) => {
    const shop = await shopWith(sqlJoin('IDBook'), [{ Title: 'Emma' }], tables);
    await shop.insert('shop', 'Review', reviews.slice(0, 1));
    await shop.remove('shop', gone, 1);
    expect((await shop.copy()).status).toBe('Complete');
    expect(await shop.copied()).toEqual([]);
    await shop.apply([shop.operation('copy', { ...sqlJoin('IDBook'), allowDeletedRows: true })]);
    await shop.copy();
    expect(await shop.rows('Copy', 'Title', 'Genre')).toEqual([['Emma', 'a']]);
  });

  it('a LeftOuter Intersection clears a value whose match is gone', async () => {
    const shop = await shopWith(leftOuter('IDBook'), [{ Title: 'Emma' }], tables);
    await shop.insert('shop', 'Review', reviews.slice(0, 1));
    await shop.copy();
    expect(await shop.rows('Copy', 'Title', 'Genre')).toEqual([['Emma', 'a']]);
    await shop.remove('shop', 'Review', 1);
    await shop.copy();
    expect(await shop.rows('Copy', 'Title', 'Genre')).toEqual([['Emma', null]]);
  });

  it('a LeftOuter Intersection keeps a row with no key, and matches it to nothing', async () => {
    const shop = await shopWith(leftOuter('Year'), [{ Title: 'Emma', Year: null }], tables);
    await shop.insert('shop', 'Review', [{ IDBook: 1, Year: null, Verdict: 'a' }]);
    expect((await shop.copy()).status).toBe('Complete');
    expect(await shop.rows('Copy', 'Title', 'Genre')).toEqual([['Emma', null]]);
  });
});

describe('an Unnest', () => {
  const config = {
    GUIDTemplate: `part-${of('IDBook')}-${of('ElementIndex')}`,
    ArrayPath: 'Title',
    ParentCarry: { Genre: of('Genre') },
    ElementProjection: { Title: of('name', 'Element'), Year: of('year', 'Element') },
  };
  const parts = '[{"name": "007", "year": 0}, {"name": "", "year": null}, {"name": "undefined"}, {"name": null}, {}]';

  it('tells null from empty text, and counts the rows that have no array', async () => {
    const books = [parts, null, 'null', ''].map((Title) => ({ Title, Genre: null }));
    const shop = await shopWith({ type: 'Unnest', config }, [...books, { Title: '[{}]', Genre: '' }]);
    expect(await shop.copy()).toMatchObject({ status: 'Complete', rows: [{ read: 5, skipped: 3, written: 6 }] });
    expect(await shop.copied()).toEqual([
      ['007', null, 0],
      ['', null, null],
      ['undefined', null, null],
      [null, null, null],
      [null, null, null],
      [null, '', null],
    ]);
  });

  it.each([
    ['[{"name": "a"', /neither a JSON array nor null/],
    ['{"name": "a"}', /neither a JSON array nor null/],
    ['[{"name": 12345678901234567891}]', /more digits than the Data Mapper keeps/],
    ['[{"name": {"first": "a"}}]', /^Title: a value would be rounded or changed/],
  ])('writes nothing when a row holds %s', async (Title, reason) => {
    const shop = await shopWith({ type: 'Unnest', config }, [{ Title: parts }, { Title }]);
    expect((await shop.copy()).reason).toMatch(reason);
    expect(await shop.copied()).toEqual([]);
  });
});

it('a clone goes page by page, and counts them all', async () => {
  const books = Array.from({ length: 7 }, (_, Year) => ({ Title: 'a', Genre: 'b', Year }));
  const shop = await shopWith({ type: 'PassthroughClone', config: { GUIDTemplate, BatchSize: 3 } }, books);
  await shop.remove('shop', 'Book', 4);
  expect(await shop.copy()).toMatchObject({ status: 'Complete', rows: [{ read: 6, written: 6 }] });
  expect((await shop.rows('Copy', 'Year')).flat()).toEqual([0, 1, 2, 4, 5, 6]);
});

it("a clone with no Projection copies every column, and not the source's id", async () => {
  const shop = await shopWith({ type: 'PassthroughClone', config: { GUIDTemplate } });
  await shop.copy();
  await shop.copy();
  expect(await shop.copied()).toEqual(VALUES);
});
