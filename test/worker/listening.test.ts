import { expect, it } from 'vitest';
import { start } from '../support/cli.ts';
import { eventually } from '../support/mesh.ts';
import { databases, mapping, PAIRS } from './harness.ts';

it('with --listen, a worker is ready while it is on the hub, alive throughout, and counts its runs', async () => {
  const { mesh, project, run } = await databases({ ...PAIRS, shop: `${PAIRS.shop} INSERT INTO a (k) VALUES ('a')` });
  const worker = start(['worker', '--url', mesh.url, '--listen', '127.0.0.1:0']);
  const url = await eventually(() => {
    const found = /"url":"([^"]+)","msg":"serving metrics/.exec(worker.output.stderr)?.[1];
    if (!found) throw new Error(`it does not listen: ${worker.output.stderr}`);
    return found;
  });
  const probes = () => Promise.all(['/healthz', '/readyz'].map(async (path) => (await fetch(url + path)).status));
  const metrics = async () => (await (await fetch(`${url}/metrics`)).text()).split('\n');
  await eventually(async () => expect(await probes()).toEqual([200, 200]));

  await project.apply([mapping()]);
  await run();
  expect(await metrics()).toEqual(
    expect.arrayContaining([
      `meshops_worker_connected{hub="${mesh.url}"} 1`,
      'meshops_worker_runs_total{status="Complete"} 1',
      'meshops_worker_runs_total{status="Failed"} 0',
      'meshops_worker_runs_in_progress 0',
      'meshops_worker_rows_total{outcome="inserted"} 1',
    ]),
  );

  await mesh.sandbox.close();
  await eventually(async () => expect(await probes()).toEqual([200, 503]));
  expect(await metrics()).toContain(`meshops_worker_connected{hub="${mesh.url}"} 0`);
  expect((await worker.stop()).code).toBe(0);
});
