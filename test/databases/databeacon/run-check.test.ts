import { expect, test } from 'vitest';
import { requireApplied } from '../../../controller/running/run-guards.ts';
import { workIn } from '../../support/mesh.ts';
import { databases, mapping } from '../harness.ts';

test('the check before a run asks the databases little, and still finds what is not in place', async () => {
  const side = (name: string) =>
    ({ engine: 'postgres', sql: `CREATE TABLE ${name} (id int PRIMARY KEY, v text)` }) as const;
  const { mesh, project, shop, lake } = await databases({ shop: side('a'), lake: side('b') });
  const check = (spec = {}) => requireApplied(project.target([mapping(spec)]), ['Mapping/m'], new Set());
  await project.apply([mapping()]);

  const before = mesh.requests.length;
  await check();
  // Each side's catalog, and the target's server.
  expect(mesh.requests.slice(before).filter((request) => workIn(request)?.Settings.SQL)).toHaveLength(3);

  await expect(check({ mode: 'mirror' })).rejects.toThrow('Apply them first');
  await lake.exec('ALTER TABLE b DROP CONSTRAINT b_pkey');
  await expect(check()).rejects.toThrow(/is blocked: .*primary key/);
  await shop.exec('DROP TABLE a');
  await expect(check()).rejects.toThrow(/is blocked: .*no table "a"/);
});
