import type { Spec } from '../support/manifests.ts';
import { controller, mebibytes, median, medians, meshops, ratio, report, seconds, time, until } from './measure.ts';
import { benchProject, call, range, removeGraphs, type Mesh } from './project.ts';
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
      for (let n = 0; n < 500; n++)
        await call('POST', `${String(mesh.mapperUrl)}/mapper/operations${query}`, project.mapperRow(Scope, n));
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
  await project.apply(path);

  const requests = await record(mesh.url, (url) => meshops('plan', '-f', path, '--url', url));
  const busy = controller('-f', path, '--url', mesh.url, '--interval', '1s');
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

  const scheduled = project.write(range(1330, (n) => project.operation(n, { schedule: '0 0 1 1 *' })));
  await project.reset();
  report('First apply of 1,330 Operations with schedules, once', time(await seconds(() => project.apply(scheduled))));
  const large = controller('-f', scheduled, '--url', mesh.url, '--interval', '1s');
  await until(() => large.passes().length >= 30);
  report('Controller memory, 4,000 mesh objects', `${mebibytes(large.peak())} at its peak over 30 passes`);
  await large.stop();
  await project.reset();
}
