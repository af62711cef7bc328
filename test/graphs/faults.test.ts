import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { expect, it } from 'vitest';
import { send } from '../contract/mesh.ts';
import { doc, of, type Spec } from '../support/manifests.ts';
import { anyMesh, sandboxMesh } from '../support/mesh.ts';
import { shopOn, table } from '../support/shop.ts';

const grouped = {
  GUIDTemplate: `genre-${of('Genre')}`,
  GroupBy: ['Genre'],
  Aggregates: [{ Source: '*', Function: 'Count', As: 'Year' }],
};

it.each<Spec>([
  {},
  { type: 'PassthroughClone', config: { GUIDTemplate: `book-${of('IDBook')}` } },
  { type: 'SQLAggregate', config: grouped },
])('a run whose source beacon has gone fails, though another has such a table: %j', async (spec) => {
  const mesh = await sandboxMesh();
  const lake = ['Copy', 'Book'].map((name) => table(name, { Title: 'string', Genre: 'string', Year: 'integer' }));
  const shop = shopOn(mesh, { lake });
  await shop.apply([shop.connection('lake', { endpoints: ['Book'] }), shop.operation('copy', spec)]);
  await shop.insert('lake', 'Book', [{ Title: 'of another database', Genre: 'SF' }]);
  mesh.sandbox.stopBeacon('source-beacon');
  mesh.sandbox.stopBeacon('configs-databeacon');
  const { status, reason } = await shop.run('Operation/copy');
  expect([status, reason]).toEqual(['Failed', expect.stringContaining('another one answered in its place')]);
  expect(await shop.rows('Copy', 'Genre')).toEqual([]);
});

it('writes to the database that it checked, after a connection was pointed at a copy by hand', async () => {
  const mesh = await sandboxMesh();
  const shop = shopOn(mesh, { lake: [table('Copy', { Title: 'string', Genre: 'string', Year: 'integer' })] });
  await shop.apply([shop.operation('copy')]);
  await shop.insert('shop', 'Book', [{ Title: 'Dune', Genre: 'SF' }]);
  const old = join(mesh.sandbox.dataDir, `${shop.slug('lake')}.sqlite`);
  const moved = join(mesh.sandbox.dataDir, 'moved.sqlite');
  copyFileSync(old, moved);
  const connection = `${mesh.beaconUrl('lake-databeacon')}/beacon/connection/1`;
  await send(connection, 'PUT', { Config: { SQLiteFilePath: moved } });
  await send(`${connection}/connect`, 'POST', {});

  expect(await shop.run('Operation/copy')).toMatchObject({ status: 'Complete' });
  const titles = [old, moved].map((file) => new Database(file).prepare('SELECT Title FROM Copy').raw().all());
  expect(titles).toEqual([[], [['Dune']]]);
});

it('a Batch runs its steps in order, and stops at the first that fails', async () => {
  const lake = ['Copy', 'Second', 'Third'].map((name) =>
    table(name, { Title: 'string', Genre: 'string', Year: 'integer' }),
  );
  const shop = shopOn(await anyMesh(), { lake });
  const from = (source: string, target: string) => ({
    source: { connection: 'lake', table: source },
    target: { connection: 'lake', table: target },
  });
  await shop.apply([
    shop.operation('first', { resetMode: 'Replace' }),
    shop.operation('second', { ...from('Copy', 'Second'), type: 'Aggregation', config: grouped }),
    shop.operation('third', {
      ...from('Second', 'Third'),
      type: 'PassthroughClone',
      config: { GUIDTemplate: `third-${of('IDSecond')}` },
    }),
    doc('Batch', 'all', { steps: ['first', 'second', 'third'] }),
  ]);
  expect(await shop.run('Batch/all')).toMatchObject({
    status: 'Complete',
    rows: [{ read: 0 }, { read: 0 }, { read: 0 }],
  });

  await shop.insert('shop', 'Book', [{ Genre: 'a-b' }, { Genre: 'a-b' }]);
  expect((await shop.run('Batch/all')).status).toBe('Complete');
  expect(await shop.rows('Third', 'Genre', 'Year')).toEqual([['a-b', 2]]);

  await shop.insert('shop', 'Book', [{ Genre: 'ab' }]);
  expect(await shop.run('Batch/all')).toMatchObject({ status: 'Failed', step: 2, rows: [{ written: 3 }, { read: 3 }] });
});
