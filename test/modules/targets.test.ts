import { describe, expect, it } from 'vitest';
import { doc, load, yamlOf } from '../support/manifests.ts';
import { connectorSuite } from '../worker/connector-suite.ts';
import { expectDone, expectRefused } from '../worker/driver-harness.ts';
import { store, THREE_ROWS, withModules, yielding } from './harness.ts';

const TO_MODULE = { source: { connection: 'lake', table: 't' }, target: { module: 'm' }, mode: 'mirror' };
const STALE = JSON.stringify([
  { id: 'x', k: 1, v: 'old', own: true },
  { id: 'y', k: 9, v: 'gone' },
]);
const rowsIn = (text: string) => (JSON.parse(text) as { k: number; v: string }[]).map(({ k, v }) => `${k}${v}`);

describe('a module', () => {
  connectorSuite(() => {
    const { plan, context } = withModules({ 'm.mjs': store() });
    return Promise.resolve({ plan: plan({ target: { module: 'm' }, mode: 'mirror', batchSize: 2 }), context });
  });
});

it('is given only the differences, deletes last, and nothing in a dry run', async () => {
  const { run, text } = withModules({ 'm.mjs': store(), 'made.json': STALE }, THREE_ROWS);
  const counts = { inserted: 2, updated: 1, deleted: 1 };
  expectDone(await run(TO_MODULE, { show: { what: 'changes', limit: 5 } }), counts);
  expect(text('calls')).toBe('');
  expectDone(await run({ ...TO_MODULE, batchSize: 1 }), counts);
  expect(text('calls')).toBe('insert insert update delete ');
  expect(JSON.parse(text('made.json'))).toMatchObject([{ id: 'x', k: 1, v: 'a', own: true }, { k: 2 }, { k: 3 }]);
  expectDone(await run(TO_MODULE), { unchanged: 3 });
});

it('is given values of their own types, and finds them unchanged when it gives them back', async () => {
  const { run, printed } = withModules({
    'from.mjs': yielding(`yield [
      { k: 2n ** 60n, price: '12.50', ok: true, at: new Date(0), doc: { a: [1.5] }, code: '007' }, { k: 2, doc: 'text' }]`),
    'm.mjs': `import fs from 'node:fs'; import v8 from 'node:v8'; import { inspect } from 'node:util';
      export default {
        describe: () => [{ name: 'price', type: 'decimal' }],
        read: () => (fs.existsSync('rows') ? v8.deserialize(fs.readFileSync('rows')) : []),
        insert(rows, { fields }) {
          for (const one of [...rows, fields[0]]) console.log(inspect(one, { breakLength: Infinity, compact: true }));
          fs.writeFileSync('rows', v8.serialize(rows));
        },
        update() {},
      }`,
  });
  const spec = { source: { module: 'from' }, target: { module: 'm' } };
  expectDone(await run(spec), { inserted: 2 });
  expect(printed).toEqual([
    "{ k: 1152921504606846976n, price: '12.50', ok: true, at: '1970-01-01T00:00:00Z', doc: { a: [ 1.5 ] }, code: '007' }",
    "{ k: 2, price: null, ok: null, at: null, doc: 'text', code: null }",
    "{ name: 'k', type: 'bigint', key: true }",
  ]);
  expectDone(await run(spec), { unchanged: 2 });
});

it('that fails half way has deleted nothing, and is completed by the next run', async () => {
  const failing =
    "insert(rows, { options }) { if (rows[0].k === options.failAt) throw new Error('full'); usual.insert(rows) }";
  const { run, text } = withModules(
    { 'm.mjs': store(`${failing}, close: () => save('close', load())`), 'made.json': STALE },
    THREE_ROWS,
  );
  const report = await run({ ...TO_MODULE, target: { module: 'm', options: { failAt: 3 } }, batchSize: 1 });
  expect(report).toMatchObject({ inserted: 1, updated: 0, deleted: 0 });
  expect(report.failure).toContain('target module m: full');
  expect(text('calls')).toBe('insert close ');
  expectDone(await run(TO_MODULE), { inserted: 1, updated: 1, deleted: 1 });
  expect(rowsIn(text('made.json'))).toEqual(['1a', '2b', '3c']);
});

it.each([
  ['delete: undefined', 'it lacks delete'],
  ['insert: () => 1', 'insert was given 2 rows, and says that it wrote 1'],
  ["insert() {}, update() {}, delete() {}, commit() { throw new Error('rolled back') }", 'rolled back'],
  ['read({ setTotal }) { setTotal(5); return load() }', 'it stated a total of 5 rows, and gave 2'],
  ['read: () => [{ K: 1 }]', 'no row that it reads has the key column k'],
  ['read: () => [{ k: 1, id: 2 ** 60 }]', 'row 1, column id'],
])('counts no write with %s', async (functions, cause) => {
  const { run, text } = withModules({ 'm.mjs': store(functions), 'made.json': STALE }, THREE_ROWS);
  expectRefused(await run(TO_MODULE), cause);
  expect(text('made.json')).toBe(STALE);
});

it('fails for a write that it did not await', async () => {
  const insert = "insert() { new Promise((_, reject) => setTimeout(reject, 300, new Error('refused'))) }";
  const { run } = withModules({ 'm.mjs': store(insert) }, THREE_ROWS);
  expect((await run(TO_MODULE)).failure).toContain('nothing caught its error: refused');
});

it('has one writer for each set of options', () => {
  const problemsWith = (...all: object[]) => {
    const mappings = all.map((options, n) =>
      doc('Mapping', `m${n}`, { source: { module: 'from' }, target: { module: 'to', options }, mode: 'mirror' }),
    );
    return load({ 'all.yaml': yamlOf([doc('Project', 'p'), ...mappings]) }).messages.join();
  };
  expect(problemsWith({ a: 1, b: 2 }, { b: 2, a: 1 })).toContain('the module to with the same options');
  expect(problemsWith({ a: 1 }, { a: 2 })).toBe('');
});
