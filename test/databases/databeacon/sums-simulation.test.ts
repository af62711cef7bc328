import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Spec } from '../../support/manifests.ts';
import type { Database, Engine } from '../harness.ts';
import { numbers } from '../local-runs.ts';
import { summedRuns } from './summed-runs.ts';

const ROWS = 700;
const STEPS = Number(process.env.SUMS_STEPS ?? 12);
const SEED = Number(process.env.SUMS_SEED ?? 1);

interface Setting {
  shop: Engine;
  lake: Engine;
  key: 'number' | 'text';
  /** More of the target's columns and constraints. */
  more?: string;
  spec: Spec;
}

const COPIED = [{ source: 'k', key: true }, { source: 'v' }, { source: 'w' }, { source: 'f' }];
const LOOKED_UP = { target: 'x', lookup: { connection: 'shop', table: 'names', match: { code: 'w' }, column: 'name' } };
const FILTER = { transformer: 'frames.filter', config: { filter: { v: 'a' }, reverse: true } };
const MIRROR = { mode: 'mirror', continueOnError: true, fields: COPIED };

const SETTINGS: Record<string, Setting> = {
  'a mirror by a number, with soft deletes, a filter and a lookup': {
    shop: 'postgres',
    lake: 'mariadb',
    key: 'number',
    more: ', Deleted int NOT NULL DEFAULT 0',
    spec: { ...MIRROR, fields: [...COPIED, LOOKED_UP], sourceTransformers: [FILTER] },
  },
  'a mirror by text that the two sides sort differently, with a tight delete guard': {
    shop: 'mariadb',
    lake: 'postgres',
    key: 'text',
    spec: { ...MIRROR, maxDeletePercent: 0.5 },
  },
  'an upsert by text whose case the target ignores': {
    shop: 'postgres',
    lake: 'mariadb',
    key: 'text',
    more: ', UNIQUE (k)',
    spec: { ...MIRROR, mode: 'upsert' },
  },
  'a query, with a field that is only raised': {
    shop: 'mariadb',
    lake: 'postgres',
    key: 'number',
    spec: {
      ...MIRROR,
      source: { connection: 'shop', query: 'SELECT k, v, w, f FROM a ORDER BY id' },
      fields: [...COPIED.slice(0, 3), { source: 'f', compare: 'targetLessThan' }],
    },
  },
  'a mirror with no key, of distinct rows': {
    shop: 'postgres',
    lake: 'postgres',
    key: 'number',
    spec: {
      ...MIRROR,
      fields: [{ source: 'k' }, { source: 'v' }],
      sourceTransformers: [{ transformer: 'frames.distinct', config: { columns: ['k'] } }],
    },
  },
};

const TEXTS = ['NULL', "''", "' '", "'a'", "'A'", "'a|b'", "'b|'", "'~'", "'~t'", "'é😀'", "'far too long'"];
const FLOATS = ['NULL', '0.1', '0.10000000000000002', '1e300'];
const PREFIXES = ['a', 'B', 'å', 'Z', '_'];

const row = fc.integer({ min: 1, max: ROWS });
const edit = fc.record({
  side: fc.constantFrom('a', 'a', 'b'),
  kind: fc.constantFrom('text', 'float', 'swap', 'delete', 'copy', 'insert', 'rekey', 'capitals', 'no key', 'lookup'),
  one: row,
  other: row,
  text: fc.constantFrom(...TEXTS),
  float: fc.constantFrom(...FLOATS),
});
type Edit = typeof edit extends fc.Arbitrary<infer T> ? T : never;

const step = fc.record({
  edits: fc.array(edit, { maxLength: 4 }),
  approveDeletes: fc.boolean(),
  /** A run before the judged one, in which a value is changed before one query and changed back some queries later. */
  disturbance: fc.option(
    fc.record({ edit, at: fc.integer({ min: 5, max: 16 }), lasts: fc.integer({ min: 1, max: 6 }) }),
  ),
});

function keyOf({ key }: Setting, n: number | string) {
  const prefix = `CASE MOD(${n}, 5) ${PREFIXES.map((one, index) => `WHEN ${index} THEN '${one}'`).join(' ')} END`;
  return key === 'number' ? `(${n} * 7.0 - 2000)` : `CONCAT(${prefix}, ${n})`;
}

function sqlOf(setting: Setting, { side, kind, one, other, text, float }: Edit, newId: number) {
  const value = side === 'b' ? text.replace('far too long', 'hand') : text;
  const update = (assignment: string) => `UPDATE ${side} SET ${assignment} WHERE k = ${keyOf(setting, one)}`;
  const insert = (key: string) => `INSERT INTO ${side} (id, k, v) VALUES (${newId}, ${key}, ${value})`;
  return {
    text: update(`${other % 2 ? 'v' : 'w'} = ${value}`),
    float: update(`f = ${float}`),
    swap: `${update(`w = 'w${other}'`)}; UPDATE ${side} SET w = 'w${one}' WHERE k = ${keyOf(setting, other)}`,
    delete: `DELETE FROM ${side} WHERE id BETWEEN ${one} AND ${one + (other % 5)}`,
    copy: insert(keyOf(setting, one)),
    insert: insert(keyOf(setting, one + ROWS)),
    rekey: update(`k = ${keyOf(setting, other + 2 * ROWS)}`),
    capitals: update(setting.key === 'text' ? `k = ${other % 2 ? 'UPPER(k)' : "CONCAT(k, ' ')"}` : 'k = -k'),
    'no key': update('k = NULL'),
    lookup: side === 'a' ? `UPDATE names SET name = 'n${one}' WHERE code = 'w${other % 3}'` : update("x = 'hand'"),
  }[kind];
}

function tablesOf(setting: Setting) {
  const { shop, lake, key, more = '' } = setting;
  const columns = `k ${key === 'number' ? 'bigint' : 'varchar(20)'}, f double precision`;
  const fill = (table: string, engine: Engine) =>
    `INSERT INTO ${table} (id, k, v, w, f) SELECT n, ${keyOf(setting, 'n')}, 'v', CONCAT('w', n), n FROM ${numbers(engine, ROWS)}`;
  const id = lake === 'postgres' ? 'serial' : 'int AUTO_INCREMENT';
  const target = (name: string) =>
    `CREATE TABLE ${name} (id ${id} PRIMARY KEY, ${columns}, v varchar(8), w varchar(8), x text${more})`;
  const numbering = (name: string) => (lake === 'postgres' ? `; SELECT setval('${name}_id_seq', 5000)` : '');
  return {
    shop: {
      engine: shop,
      unusual: true,
      sql: `CREATE TABLE a (id int PRIMARY KEY, ${columns}, v text, w text); ${fill('a', shop)};
        CREATE TABLE names (code varchar(8) PRIMARY KEY, name text); INSERT INTO names VALUES ('w1', 'one'), ('w2', 'two')`,
    },
    lake: { engine: lake, sql: `${target('b')}; ${target('c')}; ${fill('b', lake)}${numbering('b')}${numbering('c')}` },
  };
}

async function contents(lake: Database, table: string, { more = '' }: Setting) {
  const rows = await lake.rows(`SELECT k, v, w, f, x${more.includes('Deleted') ? ', Deleted' : ''} FROM ${table}`);
  return rows.map((cells) => JSON.stringify(cells)).sort();
}

test.each(Object.entries(SETTINGS))('a run with sums ends as one without: %s', async (_name, setting) => {
  const { shop, lake, hooks, withSums, withoutSums, measured } = await summedRuns(tablesOf(setting));
  const into = (table: string) => ({ ...setting.spec, target: { connection: 'lake', table, where: [] } });
  const databaseOf = ({ side }: Edit) => (side === 'a' ? shop : lake);
  let newId = 2 * ROWS;
  let spared = 0;

  async function disturbed({ edit: { side, one }, at, lasts }: { edit: Edit; at: number; lasts: number }) {
    const change = (assignment: string) =>
      (side === 'a' ? shop : lake).exec(`UPDATE ${side} SET v = ${assignment} WHERE id = ${one}`);
    const [mark, unmark] = ["REVERSE(CONCAT('!', REVERSE(v)))", "REPLACE(v, '!', '')"];
    let queries = 0;
    hooks.beforeQuery = async () => {
      const number = ++queries;
      if (number === at || number === at + lasts) await change(number === at ? mark : unmark);
    };
    await withSums(into('b'));
    hooks.beforeQuery = undefined;
  }

  await withSums(into('b'));
  for (const { edits, disturbance, approveDeletes } of fc.sample(step, { seed: SEED, numRuns: STEPS })) {
    for (const one of edits) {
      await databaseOf(one)
        .exec(sqlOf(setting, one, newId++))
        .catch((error: unknown) => expect(String(error)).toMatch(/Duplicate entry/));
    }
    if (disturbance && disturbance.at % 2) await disturbed(disturbance);

    await lake.exec('DELETE FROM c; INSERT INTO c SELECT * FROM b');
    const { bytes: all, ...expected } = await measured(() => withoutSums(into('c'), { approveDeletes }));
    const { bytes, ...report } = await measured(() => withSums(into('b'), { approveDeletes }));
    expect(report, JSON.stringify({ edits, disturbance })).toEqual(expected);
    expect(await contents(lake, 'b', setting)).toEqual(await contents(lake, 'c', setting));
    if (bytes < all * 0.8) spared++;
  }
  expect(spared).toBeGreaterThan(0);
});
