import { expect, it } from 'vitest';
import { unique } from '../contract/mesh.ts';
import { doc } from '../support/manifests.ts';
import { anyMesh } from '../support/mesh.ts';
import { shopOn } from '../support/shop.ts';
import { mapping, runOn, startWorker } from './harness.ts';

const AWKWARD = String.raw`O'Brien \ "?" :x |~b {~D:a~} 猫👩‍👩‍👧 `;

it('mirrors between the tables of Schemas, and reports a failure, on any mesh', async () => {
  const mesh = await anyMesh();
  const project = shopOn(mesh);
  const worker = unique('worker-');
  await startWorker({ url: mesh.url }, worker).joined;
  const ends = { source: { connection: 'shop', table: 'Book' }, target: { connection: 'lake', table: 'Copy' } };
  const base = [
    doc('Mesh', 'main', { url: mesh.url, workers: [worker] }),
    project.connection('shop', { endpoints: ['Book'] }),
  ];
  await project.apply([
    ...base,
    mapping({ ...ends, mode: 'mirror', fields: [{ source: 'Title', key: true }, { source: 'Year' }] }),
  ]);
  await project.insert('shop', 'Book', [
    { Title: AWKWARD, Year: null },
    { Title: '5', Year: 5 },
  ]);
  await project.insert('lake', 'Copy', [{ Title: '5', Year: 4, Genre: null }, { Title: 'gone' }]);
  expect(await runOn(mesh.url, project.hash('Mapping/m'))).toMatchObject({ inserted: 1, updated: 1, deleted: 1 });
  const rows = await project.rows('Copy', 'Title', 'Genre', 'Year');
  expect(rows.sort()).toEqual([
    ['5', null, 5],
    [AWKWARD, null, null],
  ]);

  await project.insert('shop', 'Book', [{ Title: 'x'.repeat(101) }]);
  await project.apply([...base, mapping({ ...ends, fields: [{ source: 'Title', key: true, length: 100 }] })]);
  const failed = await runOn(mesh.url, project.hash('Mapping/m'));
  expect(failed).toMatchObject({ status: 'Failed', read: 3, rejected: 1, problems: [{ column: 'Title' }] });
  expect(failed.reason).toMatch(/^1 row could not be converted.*100 characters$/);
});
