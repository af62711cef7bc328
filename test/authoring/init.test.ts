import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { program } from '../../controller/cli/program.ts';
import { isolateGit, repository } from '../sources/repository.ts';
import { scratch, write } from '../sources/scratch.ts';
import { meshops, ROOT, start } from '../support/cli.ts';
import { eventually } from '../support/mesh.ts';

isolateGit();

const read = (...path: string[]) => readFileSync(join(...path), 'utf8');
const workflowSchema = z.object({
  env: z.record(z.string(), z.string()),
  jobs: z.object({ check: z.object({ steps: z.array(z.object({ run: z.string().optional() })) }) }),
});

function workflowIn(cwd: string) {
  const { env, jobs } = workflowSchema.parse(parse(read(cwd, '.github/workflows/meshops.yaml')));
  const runner = scratch({ path: '', summary: '' });
  const places = {
    RUNNER_TEMP: runner,
    GITHUB_PATH: join(runner, 'path'),
    GITHUB_STEP_SUMMARY: join(runner, 'summary'),
  };
  function step(script: string) {
    const PATH = [read(runner, 'path').trim(), process.env.PATH].filter(Boolean).join(':');
    return spawnSync('bash', ['-ec', script], {
      cwd,
      encoding: 'utf8',
      env: { ...process.env, ...env, ...places, PATH },
    });
  }
  return { env, runner, step, scripts: jobs.check.steps.flatMap(({ run }) => run ?? []) };
}

it('makes a project that dev runs', async () => {
  const cwd = scratch();
  expect((await meshops(['init', '2024'], { cwd })).code).toBe(0);
  const dev = start(['dev', '-f', '2024/manifests'], { cwd });
  await eventually(() => expect(dev.output.stdout).toMatch(/Sandbox for 2024[\s\S]*publications +2 read, 2 inserted/));
  const settings = z
    .object({ 'yaml.schemas': z.looseObject({}) })
    .parse(JSON.parse(read(cwd, '2024/.vscode/settings.json')));
  expect(Object.keys(settings['yaml.schemas']).map((file) => JSON.parse(read(cwd, '2024', file)) as unknown)).toEqual([
    JSON.parse(read(ROOT, 'schemas/meshops.json')),
  ]);
});

it('writes a workflow whose steps pass, and that installs no meshops that is not pinned', async () => {
  const { url: cwd, commit } = repository();
  commit({ '.gitignore': 'node_modules' });
  await meshops(['init', '--name', 'shop'], { cwd });
  commit({});
  const { scripts, step, runner } = workflowIn(cwd);
  const unpinned = step(scripts[0] ?? '');
  expect(unpinned.stdout).toContain('::error::Pin meshops');
  expect(unpinned.status).toBe(1);

  write(cwd, { 'node_modules/.bin/meshops': `#!/bin/sh\nexec node "${ROOT}/dist/cli/main.js" "$@"\n` });
  chmodSync(join(cwd, 'node_modules/.bin/meshops'), 0o755);
  const results = scripts.map(step);
  expect(results.map(({ status }) => status)).toEqual([0, 0, 0, 0]);
  expect(results.at(-1)?.stdout).toContain('1 test: 1 passed');
  expect(read(runner, 'summary')).toContain('Create `Mapping/publications`');
});

it('keeps what is there, and adds no example to manifests', async () => {
  const cwd = scratch({ 'manifests/mine.yaml': 'a: 1', '.vscode/settings.json': '{}' });
  const from = 'git+https://example.com/meshops.git#v1';
  const { code, stdout } = await meshops(['init', '--install-from', from, '-o', 'json'], { cwd });
  expect(JSON.parse(stdout)).toMatchObject({ kept: ['manifests', '.vscode/settings.json'] });
  expect([code, read(cwd, '.vscode/settings.json'), existsSync(join(cwd, 'manifests/project.yaml'))]).toEqual([
    0,
    '{}',
    false,
  ]);
  expect(workflowIn(cwd).env).toEqual({ MESHOPS_PACKAGE: from });
});

it.each([
  ['--install-from', 'meshops'],
  ['--install-from', 'git+https://user:hunter2@example.com/meshops.git#v1'],
  ['--name', 'My.Mesh'],
])('refuses %s %s', async (...args) => {
  const cwd = scratch();
  const { code, stderr } = await meshops(['init', ...args], { cwd });
  expect([code, existsSync(join(cwd, 'manifests')), stderr.includes('hunter2')]).toEqual([1, false, false]);
});

it('ships the schema and the templates', () => {
  const { files } = z.object({ files: z.array(z.string()) }).parse(JSON.parse(read(ROOT, 'package.json')));
  expect(files).toEqual(expect.arrayContaining(['schemas', 'templates']));
});

it.each(program.commands.map((command) => [command.name(), command] as const))(
  '%s --help has an example, with options that it takes',
  (name, command) => {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    const example = new RegExp(`Examples?:\\n +meshops ${name}\\b(.*)`).exec(help)?.[1];
    const flags = command.options.flatMap(({ short, long }) => [short, long]);
    expect(example?.split(' ').filter((word) => word.startsWith('-') && !flags.includes(word))).toEqual([]);
  },
);
