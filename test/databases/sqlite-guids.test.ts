import { expect, it, onTestFinished } from 'vitest';
import { runSeed } from '../../controller/sandbox/index.ts';
import { CONFIGS_BEACON } from '../../controller/sandbox/mapper/config-tables.ts';
import { of } from '../support/manifests.ts';
import { sandboxMesh } from '../support/mesh.ts';
import { shopOn } from '../support/shop.ts';
import { newDatabase } from './database.ts';
import { startDatabeacon } from './databeacon/databeacon.ts';
import { BEACONS } from './mesh.ts';

it('writes no GUID whose last space would be cut off, from text in an integer key of SQLite', async () => {
  const sql = 'CREATE TABLE b ("IDb" serial PRIMARY KEY, "GUIDb" varchar(5), k text)';
  const lake = await newDatabase({ engine: 'postgres', sql });
  const mesh = await sandboxMesh({ databeacons: [CONFIGS_BEACON, BEACONS.shop] });
  onTestFinished(await startDatabeacon(mesh.url, BEACONS.lake));
  const shop = shopOn(mesh);
  const connection = shop.connection('lake', { type: lake.type, config: lake.config, sendSecretsViaHub: true });
  runSeed(
    `${mesh.sandbox.dataDir}/${shop.slug('shop')}.sqlite`,
    `CREATE TABLE a (id INT PRIMARY KEY, k text); INSERT INTO a VALUES ('x ', 'one')`,
  );
  await shop.apply([
    connection,
    shop.operation('copy', {
      source: { connection: 'shop', table: 'a' },
      target: { connection: 'lake', table: 'b' },
      config: { GUIDTemplate: `row-${of('id')}`, Projection: { k: of('k') } },
    }),
  ]);
  const { status, reason } = await shop.run('Operation/copy');
  expect([status, await lake.rows('SELECT "GUIDb" FROM b')]).toEqual(['Failed', []]);
  expect(reason).toMatch(/drops a space/);
});
