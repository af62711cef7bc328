import { describe, expect, it } from 'vitest';
import { doc, of, type Doc, type Spec } from '../support/manifests.ts';
import { anyMesh } from '../support/mesh.ts';
import { shopOn, table, type Shop } from '../support/shop.ts';
import { startWorker } from '../worker/harness.ts';

const PIECES = [`'`, '"', '\\', '~', '/', '%', '?a=1&b#', '{~D:Record.Year~}', '<script>', '=1+1', '; --'];
const ALL = `=${PIECES.join(' ')}`;
const GUIDTemplate = `book-${of('IDBook')}`;
const COUNT = { Source: '*', Function: 'Count', As: 'Year' };

/** A shop in which each piece is the genre of one book, whose year is the piece's place in the list. */
async function stocked(docs: (shop: Shop) => Doc[]) {
  const mesh = await anyMesh();
  const shop = shopOn(mesh);
  await startWorker({ url: mesh.url }).joined;
  const source = shop.connection('shop', { endpoints: ['Book'] });
  await shop.apply([source, ...docs(shop)]);
  await shop.insert(
    'shop',
    'Book',
    PIECES.map((piece, Year) => ({ Title: ALL, Genre: `a${piece}z`, Year })),
  );
  return { mesh, ...shop };
}

describe('a value stays a value', () => {
  const sync = (name: string, source: Spec, fields: Spec[] = []) =>
    doc('Mapping', name, {
      source: { connection: 'shop', ...source },
      target: { connection: 'lake', table: 'Copy' },
      fields: [{ source: 'Genre', key: true }, { source: 'Year' }, ...fields],
    });

  const slots: Record<string, (shop: Shop, name: string, genre: string) => Doc | undefined> = {
    where: (_, name, value) => sync(name, { table: 'Book', where: [{ column: 'Genre', value }] }),
    bind: (_, name, genre) => sync(name, { query: 'SELECT * FROM "Book" WHERE "Genre" = :genre', binds: { genre } }),
    Filter: (shop, name, Genre) =>
      shop.operation(name, { config: { GUIDTemplate, Projection: { Year: of('Year') }, Filter: { Genre } } }),
    FilterExpression: (shop, name, genre) =>
      genre.includes('~')
        ? undefined
        : shop.operation(name, {
            config: { GUIDTemplate, Projection: { Year: of('Year') }, FilterExpression: `FBV~Genre~EQ~${genre}` },
          }),
    'SQL Filter': (shop, name, Genre) =>
      shop.operation(name, {
        type: 'SQLAggregate',
        resetMode: 'Append',
        config: {
          GUIDTemplate: `year-${of('Year')}`,
          GroupBy: ['Year'],
          Aggregates: [{ ...COUNT, As: 'Title' }],
          Filter: [{ Column: 'Genre', Operator: '=', Value: Genre }],
        },
      }),
  };

  it.each(Object.keys(slots))('in a %s, and finds its own row alone', async (slot) => {
    let docs: (Doc | undefined)[] = [];
    const shop = await stocked((one) => {
      docs = PIECES.map((piece, n) => slots[slot]?.(one, `n${n}`, `a${piece}z`));
      return docs.filter((found) => found !== undefined);
    });
    const years: number[] = [];
    for (const [n, found] of docs.entries()) {
      if (!found) continue;
      expect(await shop.run(`${found.kind}/n${n}`)).toMatchObject({ status: 'Complete' });
      years.push(n);
      expect(new Set((await shop.rows('Copy', 'Year')).flat())).toEqual(new Set(years));
    }
  });

  it('as a constant, a key and a lookup', async () => {
    const lookup = { connection: 'shop', table: 'Book', match: { Genre: 'Genre' }, column: 'Title' };
    const shop = await stocked(() => [
      sync('constant', { table: 'Book' }, [{ target: 'Title', value: ALL }]),
      sync('lookup', { table: 'Book' }, [{ target: 'Title', lookup }]),
    ]);
    await shop.run('Mapping/constant');
    expect(await shop.run('Mapping/lookup')).toMatchObject({ rows: [{ unchanged: PIECES.length }] });
    const rows = await shop.rows('Copy', 'Title', 'Genre');
    expect(new Set(rows)).toEqual(new Set(PIECES.map((piece) => [ALL, `a${piece}z`])));
  });

  it('as a scope or a hash', async () => {
    const pieces = PIECES.filter((piece) => !/[~/%?]/.test(piece)).join(' ');
    const shop = await stocked((one) => [one.operation('copy', { scope: `${one.name} ${pieces}`, hash: pieces })]);
    const rows = await shop.mesh.sql('configs-databeacon', 'platform-configs', 'SELECT * FROM OperationConfig');
    expect(rows).toContainEqual(expect.objectContaining({ Scope: `${shop.name} ${pieces}`, Hash: pieces }));
  });

  it('as a title or a description', async () => {
    const words = { title: ALL, description: ALL };
    const shop = await stocked((one) => [one.operation('copy', words), one.dashboard('board', { title: ALL })]);
    expect((await shop.run('Operation/copy')).status).toBe('Complete');
    expect(await shop.configRows()).toMatchObject([{ Name: ALL, Description: ALL }]);
    expect(await shop.configRows('DashboardConfig')).toMatchObject([{ Title: ALL }]);
    expect((await shop.mesh.call('GET', `/Operation/${shop.hash('Operation/copy')}`)).body).toMatchObject({
      Name: ALL,
    });
  });
});

describe('a name that could be more than a name is refused', () => {
  const aggregate = (shop: Shop, config: Spec) =>
    shop.operation('o', {
      type: 'SQLAggregate',
      config: { GUIDTemplate: `genre-${of('Genre')}`, GroupBy: ['Genre'], Aggregates: [COUNT], ...config },
    });
  const schema = (tables: Spec[]) => doc('Schema', 'more', { connection: 'lake', tables });

  it.each<[string, (shop: Shop, name: string) => Doc]>([
    ['a resource', (shop, name) => shop.operation(name)],
    ['a new table', (_, name) => schema([table(name, { A: 'string' })])],
    ['a new column', (_, name) => schema([table('T', { [name]: 'string' })])],
    ['an endpoint', (shop, name) => shop.connection('shop', { endpoints: [name] })],
    ['a source', (shop, name) => shop.operation('o', { source: { connection: 'shop', table: name } })],
    ['a group', (shop, name) => aggregate(shop, { GroupBy: ['Genre', name] })],
    ['an aggregate', (shop, As) => aggregate(shop, { Aggregates: [{ ...COUNT, As }] })],
    ['an order', (shop, OrderBy) => aggregate(shop, { OrderBy: [OrderBy] })],
  ])('for %s', async (_, make) => {
    const mesh = await anyMesh();
    const shop = shopOn(mesh);
    for (const piece of PIECES) {
      const said = await shop.plan([make(shop, `a${piece}z`)]).then(
        ({ blocked }) => blocked,
        (error: unknown) => [error],
      );
      expect(said, piece).not.toEqual([]);
    }
  });
});
