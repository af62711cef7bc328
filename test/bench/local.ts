import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { startSandbox } from '../../controller/sandbox/index.ts';
import { doc } from '../support/manifests.ts';
import {
  controller,
  folder,
  mebibytes,
  medians,
  meshops,
  node,
  ratio,
  report,
  ROOT,
  seconds,
  time,
  until,
} from './measure.ts';
import { benchProject, range } from './project.ts';

const NOWHERE = { url: 'http://127.0.0.1' };
const BARE_PARSE = `const fs = require('fs'), yaml = require('yaml'), folder = process.argv[1];
  for (const name of fs.readdirSync(folder)) yaml.parseAllDocuments(fs.readFileSync(folder + '/' + name, 'utf8')).map((one) => one.toJS());`;

export async function help() {
  const { ours, bare } = await medians(
    { ours: () => seconds(() => meshops('--help')), bare: () => seconds(() => node('-e', '').succeed()) },
    21,
  );
  report('`meshops --help`', time(ours), `${ratio(ours / bare)} a bare Node start (${time(bare)})`);
}

export async function validate() {
  const project = benchProject(NOWHERE);
  const [small, large] = [
    project.write(range(1000, project.operation)),
    project.write(range(10_000, project.operation)),
  ];
  const { few, many, bare } = await medians({
    few: () => seconds(() => meshops('validate', '-f', small)),
    many: () => seconds(() => meshops('validate', '-f', large)),
    bare: () => seconds(() => node('--input-type=commonjs', '-e', BARE_PARSE, large).succeed()),
  });
  report(
    '`validate`, 10,000 files',
    time(many),
    `${ratio(many / bare)} the bare YAML parse (${time(bare)})`,
    `${ratio(many / few)} the time for 1,000 (${time(few)})`,
  );
}

export async function exampleMemory() {
  const sandbox = await startSandbox();
  const path = folder();
  cpSync(join(ROOT, 'manifests'), path, { recursive: true });
  const running = controller('-f', path, '--var', `hub=${sandbox.url}`, '--interval', '100ms');
  const after = (passes: number) => until(() => running.passes().length >= passes, 500).then(running.resident);
  const [early, late] = [await after(100), await after(1000)];
  report(
    'Controller memory, the example',
    `${mebibytes(early)} after 100 passes`,
    `${mebibytes(late)} after 1,000`,
    `${mebibytes(running.peak())} at its peak`,
  );
  await Promise.all([running.stop(), sandbox.close()]);
}

export async function fleet() {
  const dead = new Set<number>();
  const sandboxes = await Promise.all(
    range(110, (n) =>
      startSandbox({ intercept: (_request, serve) => (dead.has(n) ? new Promise<never>(() => undefined) : serve()) }),
    ),
  );
  const project = benchProject(NOWHERE);
  const meshes = sandboxes.map(({ url }, n) => doc('Mesh', `mesh-${n}`, { url }));
  const resources = range(100, project.operation);
  const [alive, all] = [
    project.write([...resources, ...meshes.slice(0, 100)]),
    project.write([...resources, ...meshes]),
  ];
  await meshops('apply', '--all', '-f', alive);
  for (let n = 100; n < 110; n++) dead.add(n);

  let peak = 0;
  /** The time from the start until each live mesh has had three passes. */
  async function threeRounds(path: string) {
    const running = controller('-f', path, '--interval', '100ms');
    const taken = await seconds(() =>
      until(
        () =>
          meshes
            .slice(0, 100)
            .every(({ metadata }) => running.output.text.split(`"mesh":"${metadata.name}","revision"`).length > 4),
        200,
      ),
    );
    peak = Math.max(peak, running.peak());
    await running.stop();
    return taken;
  }
  const { healthy, ailing } = await medians({ healthy: () => threeRounds(alive), ailing: () => threeRounds(all) });
  report(
    'One controller, 100 sandbox meshes of 100 Operations',
    `${mebibytes(peak)} at its peak`,
    `three passes over each in ${time(healthy)}`,
    `${ratio(ailing / healthy)} that with 10 more that hang`,
  );
  await Promise.all(sandboxes.map((one) => one.close()));
}
