import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { draftFields } from '../../controller/authoring/suggest-mapping.ts';
import { connect } from '../../controller/mesh/client.ts';
import { meadowColumns, type Column } from '../../controller/sql/columns.ts';
import { runSeed } from '../../controller/sandbox/index.ts';
import { Worker } from '../../controller/worker/worker.ts';
import { scratch, write } from '../sources/scratch.ts';
import { meshops } from '../support/cli.ts';
import { doc, yamlOf } from '../support/manifests.ts';
import { sandboxMesh } from '../support/mesh.ts';

const texts = (...names: string[]) => names.map((name): Column => ({ name, type: 'text' }));
const connection = { engine: 'SQLite' };
const meadow = (name: string, ...columns: Column[]) => ({
  name,
  connection,
  columns: [...meadowColumns(name), ...columns],
});

describe('a draft', () => {
  it("pairs names that differ in case, in punctuation or by the table's name, and never what the mesh sets", () => {
    const source = meadow('Book', ...texts('Title', 'first_edition', 'BookCode', 'Blurb'));
    const { fields, notes } = draftFields(source, meadow('Item', ...texts('FirstEdition', 'Title', 'Code', 'Shelf')));
    expect(fields).toEqual([
      { source: 'GUIDBook', target: 'GUIDItem', key: true },
      { source: 'Title' },
      { source: 'first_edition', target: 'FirstEdition' },
      { source: 'BookCode', target: 'Code' },
    ]);
    expect(notes).toEqual(['Not read from Book: Blurb', 'Not written in Item: Shelf']);
  });

  it('takes a primary key before the GUID, and a stated key before that', () => {
    const [source, target] = [meadow('Book', ...texts('Code')), meadow('Item', ...texts('Code', 'IDBook'))];
    const keyOf = (keys?: string[]) =>
      draftFields(source, target, keys).fields.flatMap((one) => (one.key ? one.source : []));
    expect([keyOf(), keyOf(['Code'])]).toEqual([['IDBook'], ['Code']]);
    expect(() => keyOf(['Cod'])).toThrow('Did you mean "Code"');
  });

  it('guesses neither between two columns nor a key, and says what may not fit', () => {
    const { fields, notes } = draftFields(
      { name: 'a', connection, columns: texts('e_mail', 'E-Mail', 'Age') },
      meadow('B', ...texts('Email'), { name: 'Age', type: 'integer' }),
    );
    expect(fields).toEqual([{ source: 'Age' }]);
    expect(notes.join('\n')).toMatch(/No key was found[\s\S]*Age is text, and may not fit Age, which is integer/);
  });
});

describe('meshops discover', () => {
  async function stocked() {
    const mesh = await sandboxMesh();
    for (const [beacon, Name, sql] of [
      [
        'source-beacon',
        'My Shop',
        "CREATE TABLE product (id INTEGER PRIMARY KEY, product_name TEXT); INSERT INTO product VALUES (7, 'Tea')",
      ],
      ['lake-databeacon', 'lake', 'CREATE TABLE Item (Seq INTEGER PRIMARY KEY, ItemId INTEGER, Name TEXT)'],
    ] as const) {
      runSeed(join(mesh.sandbox.dataDir, `${beacon}.sqlite`), sql);
      const Config = { SQLiteFilePath: `${beacon}.sqlite` };
      await mesh.outputs(beacon, 'DataBeaconManagement:CreateConnection', {
        Name,
        Type: 'SQLite',
        Config,
        AutoConnect: true,
      });
    }
    return mesh;
  }

  it('lists beacons, connections, tables and columns, and writes nothing', async () => {
    const mesh = await stocked();
    const discover = (...args: string[]) => meshops(['discover', '--url', mesh.url, ...args], { cwd: scratch() });
    const writes = await mesh.writesDuring(async () => {
      expect((await discover()).stdout).toMatch(/retold-data-mapper .*\nsource-beacon\n {2}my-shop {2}SQLite/);
      const tables = [{ name: 'product', columns: [{ name: 'id', primaryKey: true }, { name: 'product_name' }] }];
      expect(JSON.parse((await discover('source-beacon/My Shop', '-o', 'json')).stdout)).toMatchObject({
        beacons: [{ connections: [{ tables }] }],
      });
      expect(await discover('source-beacon/my-shop/Product')).toMatchObject({
        code: 1,
        stderr: 'error: there is no table "Product" in my-shop. Did you mean "product"?\n',
      });
    });
    expect(writes).toEqual([]);
  });

  it("drafts a Mapping that runs, with the project's names for its Connections", async () => {
    const mesh = await stocked();
    const warehouse = doc('Connection', 'warehouse', { name: 'lake', beacon: 'lake-databeacon' });
    const cwd = scratch({ 'a.yaml': yamlOf([doc('Project', 'p'), doc('Mesh', 'm', { url: mesh.url }), warehouse]) });
    const draft = await meshops(['discover', 'source-beacon/my-shop/product', '--to', 'lake-databeacon/lake/Item'], {
      cwd,
    });
    expect(draft.stdout).toContain('target: { connection: warehouse, table: Item }');
    write(cwd, { 'draft.yaml': draft.stdout });
    const { hub, http } = connect({ url: mesh.url });
    const worker = new Worker({ hub, name: 'meshops-worker' });
    onTestFinished(() => worker.stop().then(() => http.close()));
    await worker.joined;
    for (const args of [['apply'], ['run', 'Mapping/product-to-item']])
      expect(await meshops(args, { cwd })).toMatchObject({ code: 0 });
    expect(await mesh.sql('lake-databeacon', 'lake', 'SELECT ItemId, Name FROM Item')).toEqual([
      { ItemId: 7, Name: 'Tea' },
    ]);
  });

  it('signs in with a secret', async () => {
    const { url } = await sandboxMesh({ users: { ops: 'pass-word' } });
    expect((await meshops(['discover', '--url', url])).stderr).toContain('give --username');
    const env = { MESHOPS_SECRET_UV_PASSWORD: 'pass-word' };
    expect((await meshops(['discover', '--url', url, '--username', 'ops'], { env })).stdout).toContain('source-beacon');
  });
});
