import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratch } from '../sources/scratch.ts';
import { directory, meshops, start } from '../support/cli.ts';
import { doc, yamlOf } from '../support/manifests.ts';
import { eventually, sandboxMesh } from '../support/mesh.ts';
import { isRunning, KEYED, store, yielding } from './harness.ts';

const TOKEN = 'token-of-the-crm';
const mapping = (name: string, options = {}) =>
  doc('Mapping', name, {
    source: { module: name, options },
    target: { module: 'store', options: { name } },
    ...KEYED,
  });

function modulesDirectory() {
  return scratch({
    'good.mjs': yielding("console.log('with', options.token); yield { k: 1, v: options.token.length }"),
    'exits.mjs': yielding('process.exit(3)'),
    'loops.mjs': `import { writeFileSync } from 'node:fs'; ${yielding("writeFileSync('pid', String(process.pid)); for (;;);")}`,
    'store.mjs': store(),
  });
}

it('a worker outlives its modules, keeps their options from the hub, and leaves none behind when killed', async () => {
  const mesh = await sandboxMesh();
  const modules = modulesDirectory();
  const mappings = [
    mapping('good', { token: { secret: 'T' }, region: 'antarctica' }),
    mapping('exits'),
    mapping('loops'),
  ];
  const { path: cwd } = directory({
    'all.yaml': yamlOf([doc('Project', 'p'), doc('Mesh', 'main', { url: mesh.url }), ...mappings]),
  });
  const worker = start(['worker', '-f', cwd, '--modules-dir', modules], { env: { MESHOPS_SECRET_T: TOKEN } });
  await eventually(() => expect(worker.output.stderr).toContain('joined the hub'));
  expect(await meshops(['apply'], { cwd })).toMatchObject({ code: 0 });

  expect((await meshops(['run', 'exits'], { cwd })).stdout).toContain('exited with code 3');
  expect(await meshops(['verify', 'good'], { cwd })).toMatchObject({ code: 2 });
  expect(await meshops(['run', 'good'], { cwd })).toMatchObject({ code: 0 });
  expect(JSON.parse(readFileSync(join(modules, 'made.json'), 'utf8'))).toMatchObject([{ k: 1, v: TOKEN.length }]);
  expect(worker.output.stderr).toContain('"module":"good","msg":"with ***"');
  const sent = JSON.stringify(mesh.requests);
  expect(sent).toContain('Mapping/good');
  expect(sent).not.toMatch(/antarctica|token-of/);

  start(['run', 'loops'], { cwd });
  const pid = await eventually(() => Number(/\d+/.exec(readFileSync(join(modules, 'pid'), 'utf8'))?.[0]));
  expect(isRunning(pid)).toBe(true);
  worker.signal('SIGKILL');
  await eventually(() => expect(isRunning(pid)).toBe(false));
});

it('dev and test run source modules, and write to a target module only when asked', async () => {
  const modules = modulesDirectory();
  const expecting = (v: number) => [{ module: 'store', options: { name: 'good' }, rows: [{ k: 1, v }] }];
  const { path: cwd } = directory({
    'all.yaml': yamlOf([
      doc('Project', 'p'),
      mapping('good', { token: { secret: 'T' } }),
      doc('Test', 'real', { expect: expecting(TOKEN.length) }),
      doc('Test', 'given', {
        given: [
          { module: 'good', rows: [{ k: 1, v: 2.5 }] },
          { module: 'store', rows: [{ k: 1, v: 0.5 }] },
        ],
        expect: expecting(2.5),
      }),
      doc('Test', 'wrong', { expect: expecting(0) }),
    ]),
  });
  const options = { cwd, env: { MESHOPS_SECRET_T: TOKEN } };
  const dev = start(['dev', '--modules-dir', modules, '--page-port', '0'], options);
  await eventually(() => expect(dev.output.stdout).toContain('Watching'));
  expect(dev.output.stdout).toContain('1 inserted');
  await dev.stop();

  expect((await meshops(['test', 'given'], { cwd })).stdout).toContain('1 passed');
  const { stdout } = await meshops(['test', 'real', 'wrong', '--modules-dir', modules], options);
  expect(stdout).toMatch(/✓ real[^]*✗ wrong[^]*module store: 1 changed/);
  expect(existsSync(join(modules, 'made.json'))).toBe(false);
  expect(await meshops(['test', 'real', '--modules-dir', modules, '--write-modules'], options)).toMatchObject({
    code: 0,
  });
  expect(existsSync(join(modules, 'made.json'))).toBe(true);
});

it('test compares all the rows of a target module, also past its first page', async () => {
  const rows = Array.from({ length: 1001 }, (_, k) => ({ k, v: k }));
  const test = doc('Test', 'many', {
    given: [
      { module: 'good', rows },
      { module: 'store', rows: rows.slice(0, 1) },
    ],
    expect: [{ module: 'store', rows }],
  });
  const { path: cwd } = directory({ 'all.yaml': yamlOf([doc('Project', 'p'), mapping('good', {}), test]) });
  expect((await meshops(['test'], { cwd })).stdout).toContain('1 passed');
});
