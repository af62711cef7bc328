import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runSeed } from '../../controller/sandbox/index.ts';
import { directorySource } from '../../controller/sources/directory.ts';
import { directory } from '../support/cli.ts';
import { control } from '../support/controller.ts';
import { eventually, sandboxMesh, workIn } from '../support/mesh.ts';
import { shopOn } from '../support/shop.ts';

const HOUR = 3_600_000;

async function idle(beaconIntervalMs: number) {
  const mesh = await sandboxMesh();
  const shop = shopOn(mesh);
  const files = directory({ 'all.yaml': shop.yaml([shop.operation('copy')]) });
  const controller = control(directorySource(files.path), { beaconIntervalMs });
  await controller.passes(3);
  const rowName = async () => (await shop.configRows())[0]?.Name;
  return {
    ...{ mesh, shop, files, controller },
    editRow: async () => {
      const [row] = await shop.configRows();
      await mesh.configs('PUT', 'OperationConfig', { IDOperationConfig: row?.IDOperationConfig, Name: 'edited' });
    },
    rowIsHealed: () => eventually(async () => expect(await rowName()).toBe('copy')),
  };
}

it('asks no beacon while there is nothing to do, and says when it last did', async () => {
  const { mesh, controller } = await idle(HOUR);
  const readAt = controller.mesh()?.beaconsReadAt;
  const before = mesh.requests.length;
  await controller.passes(5);
  expect(mesh.requests.slice(before).filter((request) => workIn(request))).toEqual([]);
  expect(controller.resource('Operation/copy')?.state).toBe('in-sync');
  expect(Date.parse(String(readAt))).toBeLessThan(Date.now());
  expect(controller.mesh()?.beaconsReadAt).toBe(readAt);
});

it('heals drift behind a beacon once their interval has passed', async () => {
  const { editRow, rowIsHealed } = await idle(700);
  await editRow();
  await rowIsHealed();
});

it.each<[string, (given: Awaited<ReturnType<typeof idle>>) => unknown]>([
  ['drift on the hub', ({ mesh, shop }) => mesh.call('DELETE', `/Operation/${shop.hash('Operation/copy')}`)],
  ['a new revision', ({ files, shop }) => files.write('all.yaml', `# New\n${shop.yaml([shop.operation('copy')])}`)],
  [
    'the restart of one',
    ({ mesh }) => {
      mesh.sandbox.stopBeacon('source-beacon');
      mesh.sandbox.startBeacon('source-beacon');
    },
  ],
  [
    'a failed run',
    async ({ mesh, shop }) => {
      const file = join(mesh.sandbox.dataDir, `${shop.slug('shop')}.sqlite`);
      runSeed(file, 'ALTER TABLE Book DROP COLUMN Genre');
      expect((await shop.run('Operation/copy')).status).toBe('Failed');
    },
  ],
])('reads the beacons at once after %s', async (_name, event) => {
  const given = await idle(HOUR);
  await given.editRow();
  await event(given);
  await given.rowIsHealed();
});
