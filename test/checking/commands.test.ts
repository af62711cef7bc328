import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { isolateGit, repository } from '../sources/repository.ts';
import { scratch, write } from '../sources/scratch.ts';
import { meshops } from '../support/cli.ts';
import { doc, yamlOf, type Doc } from '../support/manifests.ts';
import { sandboxMesh } from '../support/mesh.ts';
import { chain, connection, items, schema } from './project.ts';

const files = (docs: Doc[]) => ({ 'mesh/all.yaml': yamlOf(docs) });
const priced = schema({ name: 'Price', type: 'decimal' });

describe('plan --base', () => {
  isolateGit();

  it('compares the work tree with a commit, and contacts no mesh', async () => {
    const mesh = await sandboxMesh();
    const declared = doc('Mesh', 'prod', { url: mesh.url, auth: { username: 'u', password: { secret: 'UNSET' } } });
    const { url: cwd, commit } = repository();
    commit(files(chain(declared)));
    const args = ['plan', '-f', 'mesh', '--base', 'main', '--exit-code'];
    expect(await meshops(args, { cwd })).toMatchObject({ code: 0, stderr: '' });

    write(cwd, files(chain(declared, priced, items({ schedule: '${when}' }))));
    const { code, stdout } = await meshops([...args, '--var', 'when=0 1 * * *'], { cwd });
    expect(stdout).toMatch(/\+ Price: decimal[\s\S]*\+ schedule 0 1 \* \* \*/);
    expect([code, mesh.requests]).toEqual([2, []]);
  });

  it('takes all as new before the project, and passes over a base that is not valid', async () => {
    const { url, commit } = repository();
    commit({ 'README.md': '' });
    const good = commit(files(chain()));
    commit({ 'mesh/all.yaml': 'kind: [' });
    commit(files(chain(priced)));
    const first = await meshops(['plan', '--base', 'HEAD~3'], { cwd: join(url, 'mesh') });
    expect(first.stdout).toMatch(/Plan: \d+ to create\./);
    const { stdout } = await meshops(['plan', '--git', url, '--path', 'mesh', '--base', commit({}), '-o', 'json']);
    expect(JSON.parse(stdout)).toMatchObject({ meshes: [{ changes: [] }] });
    const fixed = await meshops(['plan', '-f', 'mesh', '--base', 'HEAD~2', '-o', 'json'], { cwd: url });
    expect(JSON.parse(fixed.stdout)).toMatchObject({
      base: { revision: good, rejected: 1 },
      meshes: [{ changes: [{ type: 'table' }] }],
    });
  });

  it('refuses a ref that is not there, and a directory outside git', async () => {
    const { url, commit } = repository();
    commit(files(chain()));
    const [unknown, outside] = await Promise.all(
      [url, scratch(files(chain()))].map((cwd) => meshops(['plan', '--base=--all'], { cwd })),
    );
    expect([unknown?.code, outside?.code]).toEqual([1, 1]);
    expect(unknown?.stderr).toContain('no such commit');
    expect(outside?.stderr).toContain('in a git checkout');
  });
});

it('plan -o markdown names what is downstream on a live mesh', async () => {
  const mesh = await sandboxMesh({ databeacons: ['configs-databeacon', 'lake-beacon'] });
  const lake = connection('lake', { type: 'SQLite', config: { SQLiteFilePath: 'lake.sqlite' } });
  const docs = chain(lake).filter(({ metadata }) => !['erp', 'items'].includes(metadata.name));
  const { code, stdout } = await meshops(['plan', '--url', mesh.url, '-o', 'markdown'], { cwd: scratch(files(docs)) });
  expect(stdout).toContain('#### Create `Operation/totals`\n\nDownstream of `lake.Total`: `Dashboard/board`');
  expect(code).toBe(0);
});

it('validate -o github annotates manifests and Tests, by their paths in the repository', async () => {
  const root = scratch({
    ...files(chain()),
    'mesh/a,b.yaml': yamlOf([doc('Batch', 'b', { steps: ['100%\n::warning::x'] })]),
    'mesh/test.yaml': yamlOf([doc('Test', 't', { given: [] })]),
  });
  const options = { cwd: join(root, 'mesh'), env: { GITHUB_WORKSPACE: root } };
  const { code, stdout } = await meshops(['validate', '-o', 'github'], options);
  expect(stdout.trimEnd().split('\n')).toEqual([
    '::error title=meshops,file=mesh/a%2Cb.yaml,line=7,col=7::spec.steps[0]: there is no Operation/100%25%0A::warning::x.',
    '::error title=meshops,file=mesh/test.yaml,line=5,col=1::spec: checks nothing. Give it expect, or run and fails',
    '✗ 2 problems.',
  ]);
  expect(code).toBe(1);
});
