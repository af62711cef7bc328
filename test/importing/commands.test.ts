import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratch } from '../sources/scratch.ts';
import { meshops } from '../support/cli.ts';
import { sandboxMesh } from '../support/mesh.ts';
import { converted } from './support.ts';

it('export signs in, writes a project with no password, and overwrites nothing', async () => {
  const mesh = await sandboxMesh({ users: { ann: 'hunter22' } });
  const [cwd, env] = [scratch(), { MESHOPS_SECRET_UV_PASSWORD: 'hunter22' }];
  const args = ['export', '--url', mesh.url, '--mapper-url', mesh.mapperUrl, '--out', 'My Mesh'];
  const [refused, done] = await Promise.all([
    meshops(args, { cwd }),
    meshops([...args, '--username', 'ann', '-o', 'json'], { cwd, env }),
  ]);
  expect(refused).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('give --username') as unknown });
  expect(JSON.parse(done.stdout)).toEqual({
    project: 'my-mesh',
    files: ['My Mesh/project.yaml'],
    resources: ['Mesh/main', 'Project/my-mesh'],
    notes: [],
  });
  const text = readFileSync(join(cwd, 'My Mesh/project.yaml'), 'utf8');
  expect(text).toContain('password: { secret: UV_PASSWORD }');

  const again = await meshops([...args, '--username', 'ann', '--project', 'other'], { cwd, env });
  expect(again).toMatchObject({ code: 1, stderr: expect.stringContaining('project.yaml exists already') as unknown });
  expect(readFileSync(join(cwd, 'My Mesh/project.yaml'), 'utf8')).toBe(text);
});

it('convert says what it left out, and writes nothing when that is everything', async () => {
  const job = { source: 'csv', table: 'a', destination: 'xlsx', cron: '0 1 * * *' };
  const cwd = scratch({ 'good.json': JSON.stringify([job]), 'bad.json': JSON.stringify([{ ...job, update: true }]) });
  const [good, bad] = await Promise.all(
    ['good', 'bad'].map((name) => meshops(['convert', `${name}.json`, '--out', name], { cwd })),
  );
  expect(good).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^To do:\n {2}good.json:1:2: [^]*✓ Wrote 2 resources/) as unknown,
  });
  expect(bad).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^Left out:\n.*needs a key.*\n✗ Nothing/) as unknown,
  });
  expect(readdirSync(cwd).sort()).toEqual(['bad.json', 'good', 'good.json']);
});

it.each([
  ['', /in.json: is empty/],
  ['{"Password": "hunter22",\n "a" "b"}', /in.json:2:\d+: (?!.*hunter22)/],
  ['{"hello": 1}', /in.json is none of: /],
  ['{"EntityMappings": [],\n "Source": 3}', /in.json:2:2: Source: must be a map/],
  ['[{"cron": "* * * * *", "type": "batch",\n "name": "../x"}]', /in.json:2:2: \[0\].name: must be a plain file name/],
  ['sync: []\n---\nsync: []', /in.json:3:1: a second document/],
])('bad input is refused with its place and cause: %s', async (text, error) => {
  await expect(converted({ 'in.json': text })).rejects.toThrow(error);
});
