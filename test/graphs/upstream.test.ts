import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { OPERATION_TYPES } from '../../controller/graphs/types/index.ts';
import { compiledConfigHash } from '../../controller/mesh/objects/config-tables.ts';
import { Row, Rows } from '../contract/mesh.ts';
import { anyMesh } from '../support/mesh.ts';
import { shopOn, table } from '../support/shop.ts';

const folder = process.env.MESH_RECORDINGS;
const read = (name: string): unknown => JSON.parse(readFileSync(join(folder ?? '', 'graphs', `${name}.json`), 'utf8'));

const Recording = z.object({
  input: Row,
  stored: Row,
  targetSchema: z.object({ Scope: z.string(), Schema: z.array(z.object({ Column: z.string(), Type: z.string() })) }),
  rows: Rows,
});
const MEADOW_COLUMNS = 9;
const SOURCE = {
  SmallBook: {
    IDBook: 'integer',
    Title: 'string',
    Genre: 'string',
    PublicationYear: 'integer',
    Price: 'decimal',
    IDAuthor: 'integer',
    Editions: 'json',
  },
  Author: { Name: 'string' },
};

describe.skipIf(!folder)("the rows are those of the Data Mapper's own graph", () => {
  it.each([...Object.keys(OPERATION_TYPES), 'Mapping'])('%s', async (type) => {
    const { input, targetSchema, rows } = Recording.parse(read(type));
    const target = targetSchema.Scope;
    const columns = targetSchema.Schema.slice(MEADOW_COLUMNS);
    const shop = shopOn(await anyMesh(), {
      shop: Object.entries(SOURCE).map(([name, types]) => table(name, types)),
      lake: [table(target, Object.fromEntries(columns.map(({ Column, Type }) => [Column, Type.toLowerCase()])))],
    });
    const ends = { source: { connection: 'shop', table: 'SmallBook' }, target: { connection: 'lake', table: target } };
    const resource =
      type === 'Mapping'
        ? shop.mapping('it', { ...ends, mappingConfiguration: input.MappingConfiguration })
        : shop.operation('it', { ...ends, type, config: input.OperationConfiguration });
    await shop.apply([shop.connection('shop', { endpoints: Object.keys(SOURCE) }), resource]);
    for (const [name, types] of Object.entries(SOURCE)) {
      const recorded = z.record(z.string(), Rows).parse(read('_source-rows'))[name] ?? [];
      await shop.insert(
        'shop',
        name,
        recorded.map((row) => Object.fromEntries(Object.keys(types).map((column) => [column, row[column]]))),
      );
    }

    expect((await shop.run(`${resource.kind}/it`)).status).toBe('Complete');
    // PostgreSQL gives a decimal as text, with its scale.
    const comparable = (value: unknown) =>
      typeof value === 'string' && /^\d+\.\d+$/.test(value) ? Number(value) : value;
    const names = [`GUID${target}`, ...columns.map(({ Column }) => Column)];
    const written = (await shop.rows(target, ...names)).map((row) => row.map(comparable));
    expect(written).toEqual(
      rows.map((row) => names.map((name) => row[name])).sort(([a], [b]) => (String(a) < String(b) ? -1 : 1)),
    );
  });

  it.each(Object.keys(OPERATION_TYPES))("and the config hash of its %s row is the Data Mapper's", (type) => {
    const { stored } = Recording.parse(read(type));
    const OperationConfiguration: unknown = JSON.parse(String(stored.OperationConfiguration));
    expect(compiledConfigHash({ ...stored, OperationConfiguration })).toBe(stored.CompiledOperationConfigHash);
  });
});

it.runIf(process.env.MAPPER_URL)("the Data Mapper's Run button runs meshops's graph", async () => {
  const mesh = await anyMesh();
  const shop = shopOn(mesh);
  const config = { GUIDTemplate: 'böök-{~D:Record.IDBook~}', Projection: { Genre: '{~D:Record.Genre~}', Title: '猫' } };
  const docs = [shop.operation('copy', { config, resetMode: 'Replace', concurrency: 2 })];
  await shop.apply(docs);
  await shop.insert('shop', 'Book', [{ Genre: null }]);
  const [row] = await shop.configRows();
  const reply = await fetch(`${mesh.mapperUrl}/mapper/uv/run-operation/${String(row?.IDOperationConfig)}`, {
    method: 'POST',
  });
  expect(await reply.json()).toMatchObject({
    Success: true,
    CacheHit: true,
    OperationHash: shop.hash('Operation/copy'),
  });
  expect(await shop.rows('Copy', 'Title', 'Genre')).toEqual([['猫', null]]);
  expect((await shop.plan(docs)).changes).toEqual([]);
});
