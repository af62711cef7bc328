import { describe, expect, it } from 'vitest';
import type { Spec } from '../support/manifests.ts';
import { databases } from './harness.ts';
import { localRuns } from './local-runs.ts';

/** Runs a Mapping from `a` to `b`, each with an `id` and a `v` of the given type. */
const ROUTES = {
  async 'a worker'(source: string, target: string) {
    const db = await localRuns('mariadb', `${source}; ${target}`);
    return { shop: db, lake: db, run: (spec?: Spec) => db.run(spec) };
  },
  async 'a databeacon'(source: string, target: string) {
    const { shop, lake, sync } = await databases({
      shop: { engine: 'mariadb', sql: source },
      lake: { engine: 'mariadb', sql: target },
    });
    return { shop, lake, run: (spec?: Spec) => sync(spec).then((end) => ({ ...end, failure: end.reason })) };
  },
};

const table = (name: string, type: string, ...values: string[]) =>
  [
    `CREATE TABLE ${name} (id int PRIMARY KEY, v ${type})`,
    ...values.map((value, index) => `INSERT IGNORE INTO ${name} VALUES (${index + 1}, ${value})`),
  ].join(';');
const AS_TEXT = { fields: [{ source: 'id' }, { source: 'v', type: 'string' }] };
const WITH_EMPTY = `enum('', 'a')`;

describe.each(Object.entries(ROUTES))('on MariaDB, through %s', (_route, between) => {
  async function expectDone(running: Promise<{ failure?: string | undefined }>, counts: object) {
    const report = await running;
    expect(report.failure).toBeUndefined();
    expect(report).toMatchObject(counts);
  }

  it.each([WITH_EMPTY, `enum('a', '')`, 'varchar(5)'])(
    'the empty member of an ENUM arrives from %s, also over an error value',
    async (type) => {
      const source = table('a', type, `''`, `''`, `''`, `''`);
      const { lake, run } = await between(source, table('b', WITH_EMPTY, `''`, `'a'`, `'wrong'`));
      await expectDone(run(), { unchanged: 1, updated: 2, inserted: 1 });
      await expectDone(run(), { unchanged: 4 });
      expect((await lake.rows('SELECT v + 0 FROM b')).join()).toBe('1,1,1,1');
    },
  );

  it.each([
    [WITH_EMPTY, `'wrong'`, 'the error value of its ENUM'],
    [`set('', 'a')`, '3', 'a SET with its empty member'],
    ['varchar(5) CHARSET cp932', `x'ED40'`, 'cp932 ED40'],
    ['text CHARSET sjis', `x'615C'`, 'sjis 615C'],
  ])('a value of %s does not become its twin', async (type, value, stored) => {
    const { run } = await between(table('a', type, `'a'`, value), table('b', type));
    expect((await run()).failure).toMatch(new RegExp(`id=2.*v holds ${stored}, which a run would write as another`));
    await expectDone(run(AS_TEXT), { inserted: 2 });
    await expectDone(run(AS_TEXT), { unchanged: 2 });
  });

  it('either code of a character arrives in Unicode', async () => {
    const source = table('a', 'varchar(5) CHARSET cp932', `x'ED40'`, `x'FA5C'`, `'?'`);
    const { lake, run } = await between(source, table('b', 'varchar(5)'));
    await expectDone(run(), { inserted: 3 });
    expect((await lake.rows('SELECT v FROM b ORDER BY id')).join()).toBe('纊,纊,?');
  });

  it('the other code in a target is replaced by the source’s', async () => {
    const type = 'varchar(5) CHARSET cp932';
    const { lake, run } = await between(table('a', type, `x'FA5C'`), table('b', type, `x'ED40'`));
    await expectDone(run(), { updated: 1 });
    expect(await lake.rows('SELECT HEX(v) FROM b')).toEqual([['FA5C']]);
  });

  it.each([
    ['sjis', '8540', { table: 'a' }],
    ['cp1250', '81', { table: 'a' }],
    ['cp1250', '81', { query: 'SELECT id, v FROM a' }],
  ])('a code of %s that Unicode lacks is not taken for "?": %s, %j', async (set, code, from) => {
    const { shop, run } = await between(table('a', `varchar(5) CHARSET ${set}`, `'?'`), table('b', 'varchar(5)'));
    const spec = { source: { connection: 'shop', ...from } };
    await expectDone(run(spec), { inserted: 1 });
    await expectDone(run(spec), { unchanged: 1 });
    await shop.exec(`UPDATE a SET v = x'${code}'`);
    expect((await run(spec)).failure).toMatch(/v holds a code that Unicode lacks|Cannot convert/);
  });
});
