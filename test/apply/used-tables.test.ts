import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runSeed } from '../../controller/sandbox/index.ts';
import { doc } from '../support/manifests.ts';
import { sandboxMesh, workIn } from '../support/mesh.ts';
import { database, shopOn } from '../support/shop.ts';
import { startWorker } from '../worker/harness.ts';

async function withOtherTables() {
  const mesh = await sandboxMesh();
  const shop = shopOn(mesh);
  await startWorker({ url: mesh.url }).joined;
  await shop.apply([]);
  const tables = ['Orders', 'Unused'].map((name) => `CREATE TABLE ${name} (id INTEGER PRIMARY KEY, Title TEXT);`);
  runSeed(join(mesh.sandbox.dataDir, `${shop.slug('shop')}.sqlite`), tables.join(''));
  const from = (table: string, connection = 'shop') =>
    doc('Mapping', 'm', {
      source: { connection, table },
      target: { connection: 'lake', table: 'Copy' },
      fields: [{ source: 'Title', key: true }],
    });
  return { mesh, shop, from };
}

it('has no table described that the Project does not use', async () => {
  const { mesh, shop, from } = await withOtherTables();
  const replies: string[] = [];
  mesh.intercept = async (request, serve) => {
    const reply = await serve();
    if (workIn(request)) replies.push(await reply.clone().text());
    return reply;
  };
  await shop.apply([from('Orders')]);
  expect(replies.join()).toContain('Orders');
  expect(replies.join()).not.toContain('Unused');
});

it('still suggests one of those for a name that is mistyped', async () => {
  const { shop, from } = await withOtherTables();
  expect((await shop.plan([from('Order')])).reasons['Mapping/m']).toContain('Did you mean "Orders"?');
});

it('finds the tables of a Connection whose name has a dot', async () => {
  const { mesh, shop, from } = await withOtherTables();
  const spec = { name: `${shop.name}-eu`, beacon: 'source-beacon', ...database(mesh, shop.slug('shop')) };
  const { faults } = await shop.tryApply([doc('Connection', 'shop.eu', spec), from('Orders', 'shop.eu')]);
  expect(faults).toEqual({});
});
