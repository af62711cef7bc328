import { setTimeout as sleep } from 'node:timers/promises';
import type { Spec } from '../support/manifests.ts';
import {
  controller,
  mebibytes,
  median,
  medians,
  meshops,
  percentile,
  ratio,
  report,
  seconds,
  time,
  until,
} from './measure.ts';
import { benchProject, call, GUIDTemplate, range, removeGraphs, TEMPLATES, type Mesh } from './project.ts';
import { record, replay } from './replay.ts';

export async function firstApply(mesh: Mesh) {
  const project = benchProject(mesh);
  const path = project.write(range(500, project.operation));
  await project.apply(project.write([project.operation(0)]));
  await project.reset();
  const thenReset = (work: () => Promise<unknown>) => seconds(work).finally(project.reset);
  const requests = await record(mesh.url, (url) => meshops('apply', '-f', path, '--url', url));
  await project.reset();

  let round = 0;
  async function oneByOne(query: string) {
    if (!mesh.mapperUrl) return NaN;
    const Scope = `${project.name}-peer-${round++}`;
    const taken = await seconds(async () => {
      for (let n = 0; n < 500; n++) {
        const Entity = `Copy${n % 5}`;
        const OperationConfiguration = { Entity, GUIDName: `GUID${Entity}`, GUIDTemplate, Projection: TEMPLATES };
        const row = {
          Hash: `op-${n}`,
          Scope,
          Name: Scope,
          OperationType: 'Extraction',
          ...project.mapperEnds,
          TargetTable: Entity,
        };
        await call('POST', `${String(mesh.mapperUrl)}/mapper/operations${query}`, { ...row, OperationConfiguration });
      }
    });
    const graphs = (await call('GET', `${mesh.url}/Operation`)) as unknown as Spec[];
    await removeGraphs(
      mesh,
      graphs.filter(({ Name }) => Name === Scope).map(({ Hash }) => Hash),
    );
    const { Operations } = await call('GET', `${mesh.mapperUrl}/mapper/operations?scope=${Scope}`);
    for (const { IDOperationConfig } of Operations as Spec[])
      await call('DELETE', `${mesh.mapperUrl}/mapper/operation/${String(IDOperationConfig)}`);
    return taken;
  }

  const { ours, floor, peer, unchecked } = await medians({
    ours: () => thenReset(() => project.apply(path)),
    floor: () => thenReset(() => replay(mesh.url, requests)),
    peer: () => oneByOne(''),
    unchecked: () => oneByOne('?skipValidation=1'),
  });
  report(
    'First apply of 500 Operations',
    time(ours),
    peer > 0 && `${ratio(peer / ours)} faster than the Data Mapper (${time(peer)})`,
    peer > 0 && `${ratio(unchecked / ours)} faster than it without validation (${time(unchecked)})`,
    `${ratio(ours / floor)} the floor (${time(floor)})`,
  );
}

export async function steadyState(mesh: Mesh) {
  const project = benchProject(mesh);
  const path = project.write(range(1000, project.operation));
  const source = ['-f', path, '--url', mesh.url];
  await project.apply(path);

  const requests = await record(mesh.url, (url) => meshops('plan', '-f', path, '--url', url));
  const busy = controller(...source, '--interval', '1s');
  await until(() => busy.passes().length >= 20);
  await busy.stop();
  const passes = busy.passes().slice(5);
  const pass = median(passes.map((one) => one.seconds));
  const { floor } = await medians({ floor: () => seconds(() => replay(mesh.url, requests)) }, 15);
  const changes = passes.reduce((sum, one) => sum + one.changes, 0);
  report(
    'A pass with nothing to do, 1,000 Operations',
    time(pass),
    `${changes} writes`,
    `${requests.length} requests`,
    `${ratio(pass / floor)} the floor (${time(floor)})`,
  );

  const { plan, status } = await medians({
    plan: () => seconds(() => meshops('plan', ...source)),
    status: () => seconds(() => meshops('status', ...source)),
  });
  const idle = controller(...source, '--interval', '1h');
  await until(() => idle.passes().length);
  const delays: number[] = [];
  for (let n = 0; n < 40; n++) {
    await sleep(500);
    const graph = `${mesh.url}/Operation/meshops.${project.name}.operation.op-${n}`;
    project.rewrite(path, project.operation(n, { title: 'edited' }));
    delays.push(await seconds(() => until(async () => (await call('GET', graph)).Name === 'edited', 5)));
  }
  const p95 = percentile(delays, 0.95);
  report(
    'A saved file to its graph on the mesh, 1,000 Operations',
    `${time(p95)} at p95`,
    `${ratio(p95 / plan)} a cold \`plan\` (${time(plan)})`,
  );
  report(
    '`status` and `/metrics`, 1,000 Operations',
    time(status),
    time(await seconds(async () => (await fetch(`${await idle.url()}/metrics`)).text())),
  );
  await idle.stop();

  const scheduled = project.write(range(1330, (n) => project.operation(n, { schedule: '0 0 1 1 *' })));
  await project.apply(scheduled);
  const large = controller('-f', scheduled, '--url', mesh.url, '--interval', '1s');
  await until(() => large.passes().length >= 30);
  report('Controller memory, 4,000 mesh objects', `${mebibytes(large.peak())} at its peak over 30 passes`);
  await large.stop();
  await project.reset();
}
