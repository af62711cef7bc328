import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { directory, meshops, ROOT, start } from '../support/cli.ts';
import type { Doc } from '../support/manifests.ts';
import { eventually } from '../support/mesh.ts';
import { databases, KEY, mapping, methodOf, PAIRS, startWorker, syncing } from './harness.ts';

const FILLED = {
  shop: `${PAIRS.shop} INSERT INTO a (k, v) VALUES ('a', 'new'), ('n', NULL), ('s', '猫')`,
  lake: `${PAIRS.lake} INSERT INTO b (k, v) VALUES ('a', 'old'), ('gone', 'x'), ('s', '猫')`,
};

function commandsFor(project: { yaml: (docs: Doc[]) => string }, ...docs: Doc[]) {
  const cwd = directory({ 'all.yaml': project.yaml(docs) }).path;
  return Object.assign((...args: string[]) => meshops(args, { cwd }), { cwd });
}

it('shows the changes and both sides with no worker and no write, and runs locally', async () => {
  const { mesh, project, pairs } = await databases(FILLED);
  const map = mapping({ mode: 'mirror' });
  await project.tryApply([map]);
  const run = commandsFor(project, map);
  const writes = await mesh.writesDuring(async () => {
    const [dry, source, target] = await Promise.all([
      run('run', 'Mapping/m', '--dry-run'),
      run('preview', 'm', '--limit', '2'),
      run('preview', 'Mapping/m', '--side', 'target', '-o', 'json'),
    ]);
    expect(dry.stdout).toContain('~ k="a"\n      v: "old" → "new"\n+ k="n"\n      k: "n"\n      v: null\n- k="gone"\n');
    expect(dry.stdout).toContain('dry run:  3 read, 1 inserted, 1 updated, 1 deleted, 1 unchanged');
    expect(source.stdout).toBe('k  v\na  new\nn  null\n');
    expect(JSON.parse(target.stdout)).toMatchObject({ columns: ['k', 'v'], rows: pairs() });
  });
  expect(writes).toEqual([]);

  expect((await run('run', 'Mapping/m')).stderr).toContain('worker "meshops-worker" is not connected');
  expect((await run('run', 'm', '--local')).code).toBe(0);
  expect(pairs()).toEqual([
    ['a', 'new'],
    ['n', null],
    ['s', '猫'],
  ]);
  await startWorker({ url: mesh.url }).joined;
  expect((await run('run', 'Mapping/m', '--local')).stderr).toContain('Leave out --local');
});

it('passes --bind to the worker, and previews a file that only the worker has', async () => {
  const { project, files, pairs } = await syncing();
  files.write('in.csv', 'k\n1\nx\n');
  const docs = [
    mapping({ source: { connection: 'shop', query: 'SELECT :code AS k, NULL AS v' } }),
    mapping({ source: { file: 'in.csv' }, fields: [{ ...KEY, type: 'integer' }] }, 'file'),
  ];
  await project.apply(docs);
  const run = commandsFor(project, ...docs);
  const [unbound, bound, preview] = await Promise.all([
    run('run', 'Mapping/m'),
    run('run', 'Mapping/m', '--bind', 'code=007'),
    run('preview', 'file'),
  ]);
  expect([unbound.code, unbound.stderr]).toEqual([1, expect.stringContaining('Give --bind code=VALUE')]);
  expect([bound.code, pairs()]).toEqual([0, [['007', null]]]);
  expect(preview.code).toBe(1);
  expect(preview.stdout).toBe(
    'k\n1\n    rejected  in.csv line 3, key k=?, column k: "x" is not a number. Write it as -1234.5\n',
  );
});

it('finishes, with no row twice, a run whose worker was killed in the middle', async () => {
  const { mesh, project, shop, run, pairs } = await databases();
  const rows = Array.from({ length: 8 }, (_, n) => [`k${n}`, 'v']);
  shop.insert('a (k, v)', rows);
  const map = mapping({ batchSize: 2, concurrency: 1 });
  const doomed = spawn(process.execPath, [join(ROOT, 'dist/cli/main.js'), 'worker', '--url', mesh.url]);
  onTestFinished(() => void doomed.kill());
  await eventually(() => project.apply([map]));
  mesh.intercept = (request, serve) => {
    if (methodOf(request) === 'POST' && pairs().length === 2) doomed.kill('SIGKILL');
    return serve();
  };
  const running = run();
  await once(doomed, 'exit');

  const heir = start(['worker'], commandsFor(project, map));
  expect(await running).toMatchObject({ status: 'Complete', inserted: 4, unchanged: 4 });
  expect(pairs()).toEqual(rows);
  const { code, stderr } = await heir.stop();
  expect([code, stderr]).toEqual([0, expect.stringContaining('"msg":"run complete"')]);
});

it('takes a --bind for what its default is, and refuses what would be compared wrongly', async () => {
  const { project, pairs } = await syncing();
  const query = `SELECT typeof(:price) AS k, CAST(:version AS TEXT) AS v WHERE '009' IN (:codes) AND 1 + 1 > :least`;
  const binds = { price: 1, version: 'none', codes: ['001'] };
  const one = mapping({ source: { connection: 'shop', query, binds } });
  await project.apply([one]);
  const run = (...given: string[]) =>
    commandsFor(project, one)('run', 'm', ...given.flatMap((bind) => ['--bind', bind]));
  expect((await run('least=1', 'price=1,50')).stderr).toContain('--bind price: "1,50" is not a number');
  expect((await run('least=1.50')).stdout).toContain(':least is 1.50, which SQLite would take for text');
  await run('least=1.5', 'price=1.50', 'version=1.10', 'codes=007, 009');
  expect(pairs()).toEqual([['real', '1.10']]);
});
