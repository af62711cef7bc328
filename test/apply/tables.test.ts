import { describe, expect, it } from 'vitest';
import { runSeed } from '../../controller/sandbox/index.ts';
import { doc, of, type Spec } from '../support/manifests.ts';
import { anyMesh, sandboxMesh } from '../support/mesh.ts';
import { shopOn, table } from '../support/shop.ts';

const lake = (...tables: Spec[]) => doc('Schema', 'lake', { connection: 'lake', tables });
const served = (shop: ReturnType<typeof shopOn>) => shop.connection('lake', { endpoints: ['Copy'] });
const TYPES = ['string', 'text', 'integer', 'bigint', 'decimal', 'boolean', 'datetime', 'json'];

describe('a Schema', () => {
  it.each([undefined, true, false])('makes a column of every type with nullable: %s', async (nullable) => {
    const columns = Object.fromEntries(TYPES.map((type) => [`A${type}`, { type, nullable }]));
    const shop = shopOn(await anyMesh(), { lake: [table('Copy', columns)] });
    await shop.apply([served(shop)]);
    const refusals = await Promise.all(
      Object.keys(columns).map((column) => {
        const row = { Adatetime: '2020-01-02T03:04:05Z', [column]: null };
        return shop.insert('lake', 'Copy', [row]).then(
          () => false,
          () => true,
        );
      }),
    );
    expect(refusals).toEqual(TYPES.map(() => nullable === false));
  });

  it('adds columns and indexes, and never takes any away', async () => {
    const shop = shopOn(await anyMesh());
    await shop.apply([served(shop), lake(table('Copy', { Title: 'string' }))]);
    await shop.insert('lake', 'Copy', [{ Title: 'Emma' }]);
    const wider = lake(
      table('Copy', { Title: 'string', Pages: 'integer' }, { indexes: [{ columns: ['Title'], unique: true }] }),
    );
    expect((await shop.plan([served(shop), wider])).changes).toMatchObject([
      { type: 'table', action: 'update', differences: [{ field: 'Pages', to: 'integer' }] },
      { type: 'index', action: 'create' },
    ]);
    await shop.apply([served(shop), wider]);
    await expect(shop.insert('lake', 'Copy', [{ Title: 'Emma' }])).rejects.toThrow();
    await shop.apply([lake(table('Copy', { Pages: 'integer' }))]);
    expect(await shop.rows('Copy', 'Title', 'Pages')).toEqual([['Emma', null]]);
  });

  it.each<[string, Spec, RegExp]>([
    ['another type', table('Copy', { Title: 'integer' }), /Title is .*, not integer: alter the column in the database/],
    [
      'another nullability',
      table('Copy', { Title: { type: 'string', nullable: false } }),
      /not null: alter the column/,
    ],
    ['a new name for a column', table('Copy', { Name: 'string' }), /rename of Title to Name/],
    ['a new name for a table', table('Copies', { Title: 'string' }), /rename of Copy to Copies/],
    [
      'a required column in a table with rows',
      table('Copy', { Title: 'string', Pages: { type: 'integer', nullable: false } }),
      /added and filled in the database/,
    ],
  ])('is blocked, with the manual step, when it asks for %s', async (_name, changed, step) => {
    const shop = shopOn(await anyMesh(), { lake: [table('Copy', { Title: 'string' })] });
    await shop.apply([served(shop)]);
    await shop.insert('lake', 'Copy', [{ Title: 'Emma' }]);
    for (let pass = 0; pass < 2; pass++) {
      const { faults } = await shop.tryApply([lake(changed)]);
      expect(faults['Schema/lake']).toMatch(/^blocked/);
      expect(faults['Schema/lake']).toMatch(step);
    }
    expect(await shop.rows('Copy', 'Title', 'Name')).toEqual([['Emma', undefined]]);
  });
});

describe('columns are checked against the tables', () => {
  const GUIDTemplate = `book-${of('IDBook')}`;
  const projecting = (Projection: Spec, rest: Spec = {}) => ({ config: { GUIDTemplate, Projection, ...rest } });
  const summed = (Source: string) => ({
    GUIDTemplate,
    GroupBy: ['Genre'],
    Aggregates: [{ Source, Function: 'Sum', As: 'Title' }],
  });

  it.each<[Spec, RegExp]>([
    [
      projecting({ Title: of('Titel') }),
      /^all\.yaml:\d+:\d+: spec\.config\.Projection\.Title: there is no column "Titel" in .*shop\.Book\. Did you mean "Title"\?$/,
    ],
    [projecting({ Titel: of('Title') }), /no column "Titel" in .*lake\.Copy/],
    [projecting({ Title: 'x' }, { FilterExpression: 'FBV~Yaer~GT~1' }), /no column "Yaer"/],
    [projecting({ Title: 'Title' }), /writes the word "Title"/],
    [projecting({ IDCopy: of('IDBook') }), /could overwrite unrelated/],
    [projecting({ Title: 'x' }, { GUIDName: 'Genre' }), /must be GUIDCopy/],
    [{ source: { connection: 'shop', table: 'Books' } }, /no table "Books".*Did you mean "Book"/],
    [{ type: 'Aggregation', config: summed('Title') }, /does not hold numbers/],
  ])('%j is blocked, and the rest is applied', async (spec, reason) => {
    const shop = shopOn(await anyMesh());
    const { faults } = await shop.tryApply([
      shop.operation('bad', spec),
      shop.operation('good'),
      doc('Batch', 'both', { steps: ['good', 'bad'] }),
    ]);
    expect(faults['Operation/bad']?.replace('blocked: ', '')).toMatch(reason);
    expect(faults['Batch/both']).toBe('blocked: needs Operation/bad, which is blocked');
    expect(await shop.graphs()).toEqual(['operation.good']);
  });

  it('counting those that the same plan creates', async () => {
    const shop = shopOn(await anyMesh());
    await shop.apply([]);
    const docs = [
      lake(table('Copy', { Title: 'string', Genre: 'string', Year: 'integer', Extra: 'text' })),
      shop.operation('copy', projecting({ Extra: of('Title') })),
    ];
    expect((await shop.plan(docs)).blocked).toEqual([]);
    await shop.apply(docs);
  });

  it("and so are a Dashboard's columns and a Connection's endpoints", async () => {
    const shop = shopOn(await anyMesh());
    const layout = { type: 'list-paged', connection: 'lake', table: 'Copy', columns: ['Yaer'] };
    const { faults } = await shop.tryApply([
      shop.dashboard('board', { layout }),
      shop.connection('lake', { endpoints: ['Nope'] }),
      shop.mapping('map'),
    ]);
    expect(faults).toEqual({
      'Dashboard/board': expect.stringMatching(/no column "Yaer"/) as unknown,
      'Connection/lake': expect.stringMatching(/no table "Nope"/) as unknown,
    });
  });
});

describe('tables that meshops did not make', () => {
  async function shopWith(script: string) {
    const mesh = await sandboxMesh();
    const shop = shopOn(mesh);
    runSeed(`${mesh.sandbox.dataDir}/${shop.slug('shop')}.sqlite`, script);
    return shop;
  }
  const config = { GUIDTemplate: `item-${of('code')}`, Projection: { Title: of('the title'), Year: of('year') } };
  const source = { connection: 'shop', table: 'items' };

  it('are paged by their own primary key, and keep their nulls', async () => {
    const shop = await shopWith(
      `CREATE TABLE items (code TEXT PRIMARY KEY, "the title" TEXT, year INT); INSERT INTO items VALUES ('a', NULL, 1), ('b', 'x', NULL)`,
    );
    await shop.apply([shop.operation('copy', { source, config: { ...config, BatchSize: 1 } })]);
    expect((await shop.run('Operation/copy')).status).toBe('Complete');
    expect(await shop.rows('Copy', 'Title', 'Year')).toEqual([
      [null, 1],
      ['x', null],
    ]);
  });

  it('need no key', async () => {
    const shop = await shopWith(
      `CREATE TABLE items (code TEXT, "the title" TEXT, year INT); INSERT INTO items VALUES ('a', NULL, 1), ('b', 'y', 1)`,
    );
    await shop.apply([shop.operation('copy', { source, config })]);
    expect((await shop.run('Operation/copy')).status).toBe('Complete');
    expect(await shop.rows('Copy', 'Title')).toEqual([[null], ['y']]);
  });

  it('are refused as a target when upserts could not match their rows', async () => {
    const shop = await shopWith('CREATE TABLE items (id INTEGER PRIMARY KEY, Title TEXT, Genre TEXT, Year INT)');
    expect((await shop.tryApply([shop.operation('copy', { target: source })])).faults['Operation/copy']).toMatch(
      /every run would add its rows again/,
    );
  });
});
