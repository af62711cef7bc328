import { join, relative } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { openSource } from '../../controller/connectors/index.ts';
import { runSync } from '../../controller/sync/pipeline.ts';
import { syncPlan } from '../../controller/sync/plan.ts';
import { SyncRun } from '../../controller/sync/run.ts';
import { scratch, write } from '../sources/scratch.ts';
import { eventually } from '../support/mesh.ts';
import { expectDone, expectRefused } from '../worker/driver-harness.ts';
import { isRunning, THREE_ROWS, withModules, yielding } from './harness.ts';

const ONE_ROW = yielding('yield { k: 1 }');
const COUNTS_STARTS = "import { appendFileSync, readFileSync } from 'node:fs'; appendFileSync('starts', '.');";

describe('rows', () => {
  it('keeps each sort of value, and a key that only the last row has, from one start of the module', async () => {
    const { run, lake, text } = withModules({
      'm.mjs': `${COUNTS_STARTS} ${yielding(`
        yield { k: 1, big: 2n ** 62n, at: new Date('2020-01-02T03:04:05.678Z'), bytes: Buffer.from([0, 255]), price: 0.1,
          nested: { list: [1, undefined, 2n ** 70n], gone: undefined, ['__proto__']: { fault: 'x' } }, link: new URL('http://a/') };
        yield Array.from({ length: 2500 }, (_, n) => ({ k: n + 2, price: undefined }));
        yield { k: 0, late: true };`)}`,
    });
    expectDone(await run(), { read: 2502, inserted: 2502 });
    expect(text('starts')).toBe('.');
    expect(
      lake.rows(
        'SELECT CAST(big AS text), at, bytes, CAST(price AS text), nested, link, late FROM t WHERE k < 2 ORDER BY k',
      ),
    ).toEqual([
      [null, null, null, null, null, null, 1],
      [
        '4611686018427387904',
        expect.stringMatching(/^2020-01-02.03:04:05\.678/),
        '\\x00ff',
        '0.1',
        '{"list":[1,null,1180591620717411303424],"__proto__":{"fault":"x"}}',
        'http://a/',
        null,
      ],
    ]);
    expectDone(await run(), { unchanged: 2502 });
  });

  it('rejects a value that would not be kept as it is, unless its column is left out', async () => {
    const { run } = withModules({
      'm.mjs': yielding(`const loop = {}; loop.self = loop;
        yield [NaN, 2 ** 60, new Date('x'), new Map(), Promise.resolve(), () => 1, loop, '🙂'.slice(1)].map((v, k) => ({ k, v }))`),
    });
    const report = await run();
    expectRefused(report, 'row 1');
    expect(report.problems.map(({ cause }) => cause)).toEqual(
      ['is NaN', 'past 2^53', 'invalid Date', 'a Map', 'a Promise', 'a function', 'contains itself', 'was cut'].map(
        (cause): unknown => expect.stringContaining(cause),
      ),
    );
    expectDone(await run({ excludeColumns: ['v'] }), { inserted: 8 });
  });

  it('takes a row from its toJSON, and rejects an object that would be stored as empty', async () => {
    const { run, lake } = withModules({
      'm.mjs': yielding(`
        class Model { constructor(data) { this.data = data } toJSON() { return this.data } }
        class Money { #cents = 5; get cents() { return this.#cents } }
        yield [{}, Object.create(null), new Money()].map((v, k) => new Model({ k, v }))`),
    });
    const report = await run({ continueOnError: true });
    expect(report.problems).toMatchObject([
      { key: 'k=2', column: 'v', cause: expect.stringContaining('private') as unknown },
    ]);
    expect(lake.rows('SELECT * FROM t')).toEqual([
      [0, '{}'],
      [1, '{}'],
    ]);
  });

  it('makes columns that hold the numbers of later runs too', async () => {
    const { run, lake } = withModules({ 'm.mjs': yielding('yield options.row') });
    const runWith = (row: object) => run({ source: { module: 'm', options: { row } } });
    expectDone(await runWith({ k: 1, ratio: 0.5 }), { inserted: 1 });
    const later = { k: 3e9, ratio: 0.00012345678901234567 };
    expectDone(await runWith(later), { inserted: 1 });
    expectDone(await runWith(later), { unchanged: 1 });
    expect(lake.rows('SELECT * FROM t WHERE k > 1')).toEqual([[3e9, later.ratio]]);
  });

  it('takes columns and types from describe', async () => {
    const { run, lake } = withModules(
      {
        'm.mjs': `export default {
          describe: () => [{ name: 'k', type: 'integer' }, { name: 'v' }], read: () => [{ k: '01' }, { k: 'x' }] }`,
      },
      THREE_ROWS,
    );
    expectDone(await run({ continueOnError: true }), { updated: 1, rejected: 1 });
    expect(lake.rows('SELECT v FROM t WHERE k = 1')).toEqual([[null]]);
  });

  it('takes no rows for an empty source, which a mirror holds', async () => {
    const { run } = withModules({ 'm.mjs': yielding('yield []') }, THREE_ROWS);
    expectDone(await run(), {});
    expectRefused(await run({ mode: 'mirror' }), 'the source is empty');
    expectRefused(await run({ mode: 'mirror', fields: [] }), 'the source is empty');
    expectDone(await run({ mode: 'mirror' }, { approveDeletes: true }), { deleted: 3 });
  });

  it('reads again before it deletes, and keeps a row that the first reading missed', async () => {
    const { run, lake } = withModules(
      {
        'm.mjs': `${COUNTS_STARTS} ${yielding("yield { k: 1, v: 'a' }; if (readFileSync('starts').length > 1) yield { k: 2, v: 'b' }")}`,
      },
      THREE_ROWS,
    );
    expectDone(await run({ mode: 'mirror', maxDeletePercent: 100 }), { deleted: 1 });
    expect(lake.rows('SELECT k FROM t')).toEqual([[1], [2]]);
  });

  it('asks for no more rows while the run is not taking them', async () => {
    const { plan, context, text } = withModules({
      'm.mjs': `import { writeFileSync } from 'node:fs';
        ${yielding("for (let k = 1; ; k++) { writeFileSync('given', String(k)); yield { k }; }")}`,
    });
    const planned = plan({ batchSize: 5 });
    const onProgress = () => {
      throw new Error('no more');
    };
    const run = new SyncRun(planned, {}, { ...context, onProgress });
    await expect(openSource(run, planned.spec.source)).rejects.toThrow('no more');
    await run.close();
    expect(text('given')).toBe('5');
  });
});

describe('a module that fails', () => {
  const FIRST = "yield [{ k: 1, v: 'new' }, { k: 2, v: 'new' }];";
  const FOREVER = 'await new Promise(() => {})';

  it.each<[string, string, object?]>([
    ["throw new Error('no', { cause: new Error('route') })", 'source module m: no: route (at m.mjs:1)'],
    ['throw { status: 500 }', '{ status: 500 }'],
    ['process.exit(0)', 'exited with code 0 before it was done'],
    ["Promise.reject(new Error('stray'))", 'nothing caught its error: stray'],
    [`setTimeout(() => { throw new Error('late') }); ${FOREVER}`, 'nothing caught its error: late'],
    ['setTotal(3); setTotal(2)', 'it stated a total of 3 rows, and gave 2'],
    ['setTotal(4); yield [{ k: 4 }, { k: 4 }]', 'gave 4, of which 1 repeat'],
    ['setTotal(undefined)', 'setTotal needs a whole number'],
    ['return [{ k: 3 }]', 'must yield its rows'],
    ["yield 'text'", 'row 3 must be an object'],
    ["yield { k: 3, v: 'x'.repeat(2 ** 24) }", 'larger than 16 MiB'],
    ['\n\n const = ;', '(at m.mjs:3)'],
    ['for (const all = []; ; ) all.push(Buffer.alloc(2 ** 20, 1))', 'more than 128 MB', { maxMemoryMb: 128 }],
    ['for (const all = []; ; ) all.push({ all })', 'more than 128 MB', { maxMemoryMb: 128 }],
    [FOREVER, 'did not finish within 1 s', { timeoutSeconds: 1 }],
    ['for (;;);', 'did not finish within 1 s', { timeoutSeconds: 1 }],
    ['for (let k = 4; ; k++) yield { k }', 'did not finish within 1 s', { timeoutSeconds: 1 }],
  ])('changes nothing: %s', async (body, cause, limits) => {
    const { run, lake } = withModules({ 'm.mjs': yielding(FIRST + body) }, THREE_ROWS);
    expectRefused(await run({ source: { module: 'm', ...limits }, mode: 'mirror' }), cause);
    expect(lake.rows('SELECT v FROM t').flat()).toEqual(['a', 'b', 'c']);
  });

  it('ends with its run, as does a process that it started', async () => {
    const { run, stop, printed } = withModules({
      'm.mjs': `import { spawn } from 'node:child_process';
        ${yielding("console.log(process.pid, spawn('sleep', ['100']).pid); for (;;);")}`,
    });
    const running = run();
    await eventually(() => expect(printed).toHaveLength(1));
    const pids = String(printed[0]).split(' ').map(Number);
    expect(pids.map(isRunning)).toEqual([true, true]);
    stop.abort(new Error('stopped'));
    expectRefused(await running, 'stopped');
    await eventually(() => expect(pids.map(isRunning)).toEqual([false, false]));
  });
});

describe('secrets', () => {
  it('reach the module, and neither its errors nor its output; and no other secret does', async () => {
    const token = "tok/en 'of\\\nthe second line";
    vi.stubEnv('MESHOPS_SECRET_OTHER', 'for another Mapping');
    vi.stubEnv('HTTPS_PROXY', 'http://me:proxy-password@127.0.0.1:1');
    const { run, printed, text } = withModules(
      {
        'm.mjs': `import { writeFileSync } from 'node:fs';
          ${yielding(`const [token] = options.auth;
            writeFileSync('seen', JSON.stringify({ token, env: process.env, argv: process.argv }));
            console.log(options, process.env.HTTPS_PROXY); console.error(token); console.log(btoa('user:' + token));
            throw new Error(new URLSearchParams({ token }) + ' ' + options.apiKey + ' ' + options.maxTokens)`)}`,
      },
      '',
      { MESHOPS_SECRET_T: token },
    );
    const options = { auth: [{ secret: 'T' }], apiKey: 'typed-in-key', maxTokens: 5 };
    const report = await run({ source: { module: 'm', options } });
    vi.unstubAllEnvs();
    expectRefused(report, 'token=*** *** 5');
    expect(printed.join()).toContain('***');
    expect(printed.join()).not.toMatch(/tok\/en|second|typed-in|proxy-password/);
    expect(printed.join()).not.toContain(btoa(`user:${token}`).slice(8, 20));
    expect(JSON.parse(text('seen'))).toMatchObject({ token });
    expect(text('seen')).not.toContain('another Mapping');
  });

  it('must be set, and their references well formed', async () => {
    const { run } = withModules({ 'm.mjs': ONE_ROW });
    const using = (token: unknown) => run({ source: { module: 'm', options: { token } } });
    expectRefused(await using({ secret: 'T' }), 'secret T is not set');
    await expect(using({ secret: 'not a name' })).rejects.toThrow('options.token: must be { secret: NAME }');
  });
});

describe('a name', () => {
  it('is of a file or a package', async () => {
    const { run } = withModules({
      'plain.js': ONE_ROW,
      'in/common.cjs': 'module.exports = { read: async () => [{ k: 2 }] }',
      'own/package.json': '{ "main": "lib/start" }',
      'own/lib/start.js': 'exports.read = function* () { yield { k: 3 } }',
      'node_modules/@acme/crm/package.json': '{ "exports": { ".": { "types": "./x.d.ts", "import": "./x.mjs" } } }',
      'node_modules/@acme/crm/x.mjs': yielding('yield { k: 4 }'),
      '..data/mounted.mjs': yielding('yield { k: 5 }'),
      'mounted.mjs': { link: '..data/mounted.mjs' },
    });
    for (const module of ['plain', 'in/common.cjs', 'own', '@acme/crm', 'mounted'])
      expectDone(await run({ source: { module } }), { inserted: 1 });
  });

  it.each(['../m', 'a/../../m', '/m.mjs', 'node:fs', 'file:///m.mjs', 'data:text/javascript,', 'a\\m', '.', '#m'])(
    'cannot be %s',
    async (module) => {
      await expect(withModules({}).run({ source: { module } })).rejects.toThrow("inside the worker's --modules-dir");
    },
  );

  it('loads nothing outside the directory, and nothing that is in doubt', async () => {
    const outside = scratch({ 'm.mjs': ONE_ROW });
    const { run, path } = withModules({ 'twice.js': ONE_ROW, 'twice.mjs': ONE_ROW, 'empty.mjs': '' });
    write(path, {
      'linked.mjs': { link: join(outside, 'm.mjs') },
      through: { link: outside },
      'main/package.json': JSON.stringify({ main: relative(join(path, 'main'), join(outside, 'm.mjs')) }),
    });
    const causes = {
      linked: 'leads out of',
      'through/m': 'leads out of',
      main: 'leads out of',
      fs: 'has no JavaScript file or package',
      twise: 'Did you mean "twice"',
      twice: 'twice.js or twice.mjs',
      empty: 'its default export must be',
    };
    for (const [module, cause] of Object.entries(causes)) expectRefused(await run({ source: { module } }), cause);
  });

  it('loads nothing for a plan that was sent, or with no directory', async () => {
    const { plan, context, text } = withModules({ 'm.mjs': COUNTS_STARTS + ONE_ROW });
    const { direct, replication, ...sent } = plan({ target: { module: 'm' } });
    expectRefused(await runSync(syncPlan.parse(sent), {}, context), 'only for manifests of its own');
    expectRefused(await runSync(plan({}), {}, { ...context, modules: undefined }), 'only with --modules-dir');
    expect(text('starts')).toBe('');
  });
});
