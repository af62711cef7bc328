import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { workIn } from '../../support/mesh.ts';
import { databases, ENGINES, type Engine } from '../harness.ts';
import { NO_WRITES, numbers } from '../local-runs.ts';
import { summedRuns } from './summed-runs.ts';

const ROWS = 3000;
/** The two catalogs and the sums. The rows of one side are over 150,000. */
const NO_ROWS_BYTES = 10_000;
const FEW_ROWS_BYTES = 100_000;
const MIRROR = { mode: 'mirror' };

const table = (engine: Engine, name: string, rows = ROWS) =>
  `CREATE TABLE ${name} (id int PRIMARY KEY, v text, w text, f double precision, at timestamp(6) NULL);
   INSERT INTO ${name} SELECT n, CONCAT('the value of row ', n), 'w', 0.1, '2024-10-27 00:30:00' FROM ${numbers(engine, rows)}`;

function equalTables(engine: Engine, rows = ROWS) {
  return {
    shop: { engine, unusual: true, readOnly: true, sql: table(engine, 'a', rows) },
    lake: { engine, sql: table(engine, 'b', rows) },
  };
}

describe.each(ENGINES)('on %s', (engine) => {
  test('only the ranges that differ are read, and the smallest change is found on either side', async () => {
    const { shop, lake, withSums, measured } = await summedRuns(equalTables(engine));
    const run = () => measured(() => withSums(MIRROR));
    expect((await run()).bytes).toBeGreaterThan(300_000);

    for (const [database, assignment, rows = 'id = 1500'] of [
      [shop, "v = ''"],
      [shop, 'v = NULL'],
      [shop, "v = '~'"],
      [shop, "v = 'a|b', w = 'c'"],
      [shop, "v = 'a', w = 'b|c'"],
      [shop, "v = 'A'"],
      [shop, "v = 'A '"],
      [shop, 'f = 0.10000000000000002'],
      [shop, "at = '2024-10-27 00:30:00.000001'"],
      [shop, "at = '2024-10-27 01:30:00.000001'"],
      [shop, "v = CONCAT('the value of row ', 15 - id)", 'id IN (7, 8)'],
      [lake, "w = 'by hand'"],
    ] as const) {
      await database.exec(`UPDATE ${database === shop ? 'a' : 'b'} SET ${assignment} WHERE ${rows}`);
      const updated = rows.includes('IN') ? 2 : 1;
      const changed = await run();
      expect(changed, assignment).toMatchObject({ read: ROWS, updated, unchanged: ROWS - updated });
      expect(changed.bytes, assignment).toBeLessThan(FEW_ROWS_BYTES);
      const again = await run();
      expect(again).toMatchObject({ ...NO_WRITES, read: ROWS, unchanged: ROWS });
      expect(again.bytes, assignment).toBeLessThan(NO_ROWS_BYTES);
    }
    expect(await lake.rows('SELECT * FROM b ORDER BY id')).toEqual(await shop.rows('SELECT * FROM a ORDER BY id'));
  });

  test('changes that are scattered over a large table have a small part of it read', async () => {
    const { shop, lake, withSums, measured } = await summedRuns(equalTables(engine, 20_000));
    const first = await measured(() => withSums(MIRROR));
    await shop.exec("UPDATE a SET w = 'changed' WHERE id % 100 = 0");
    const changed = await measured(() => withSums(MIRROR));
    expect(changed).toMatchObject({ read: 20_000, updated: 200 });
    expect(changed.bytes).toBeLessThan(first.bytes / 3);
    expect(await lake.rows('SELECT * FROM b ORDER BY id')).toEqual(await shop.rows('SELECT * FROM a ORDER BY id'));
  });

  test('a change that is made at any point of a run, and perhaps undone after it, is found by the next', async () => {
    const { shop, lake, hooks, withSums } = await summedRuns(equalTables(engine, 20));
    await withSums(MIRROR);
    for (const [database, name] of [
      [shop, 'a'],
      [lake, 'b'],
    ] as const) {
      // The earlier queries read the catalogs.
      for (let at = engine === 'postgres' ? 4 : 6, queries = at; queries >= at; at++) {
        await shop.exec(`UPDATE a SET v = 'before ${name} ${at}' WHERE id = 1`);
        queries = 0;
        hooks.beforeQuery = async () => {
          if (++queries === at) await database.exec(`UPDATE ${name} SET w = 'meanwhile' WHERE id <= 2`);
        };
        await withSums(MIRROR);
        hooks.beforeQuery = undefined;
        await shop.exec("UPDATE a SET w = 'w'");
        await withSums(MIRROR);
        expect(await lake.rows('SELECT v, w FROM b WHERE id <= 2 ORDER BY id')).toEqual([
          [`before ${name} ${at}`, 'w'],
          ['the value of row 2', 'w'],
        ]);
      }
    }
  });

  test('the run after the one that creates and loads a table reads no row', async () => {
    const { withSums, measured } = await summedRuns({ ...equalTables(engine, 300), lake: { engine } });
    const spec = { ...MIRROR, target: { connection: 'lake', table: 'b', create: true } };
    expect(await withSums(spec)).toMatchObject({ inserted: 300 });
    const again = await measured(() => withSums(spec));
    expect(again).toMatchObject({ ...NO_WRITES, unchanged: 300 });
    expect(again.bytes).toBeLessThan(NO_ROWS_BYTES);
  });
});

test('a changed plan, bind or lookup is followed, and an unchanged lookup is not read', async () => {
  const { shop, lake, withSums, measured } = await summedRuns(equalTables('postgres', 20));
  await shop.exec(table('postgres', 'names'));
  const lookup = { connection: 'shop', table: 'names', match: { id: 'id' }, column: 'v' };
  const spec = (suffix: string) => ({
    source: { connection: 'shop', query: 'SELECT id, :word::text AS w FROM a' },
    fields: [
      { source: 'id', key: true },
      { target: 'v', lookup },
      { target: 'w', expression: `w + "${suffix}"` },
    ],
  });
  const run = (suffix: string, word: string) => measured(() => withSums(spec(suffix), { binds: { word } }));

  expect(await run('', 'w')).toMatchObject({ unchanged: 20 });
  expect((await run('', 'w')).bytes).toBeLessThan(NO_ROWS_BYTES);
  expect(await run('!', 'w')).toMatchObject({ updated: 20 });
  expect(await run('!', 'x')).toMatchObject({ updated: 20 });
  await shop.exec("UPDATE names SET v = 'another' WHERE id = 3");
  expect(await run('!', 'x')).toMatchObject({ updated: 1 });
  expect(await lake.rows('SELECT v, w FROM b WHERE id = 3')).toEqual([['another', 'x!']]);
});

test('the columns behind a transformer are learned from the first few rows', async () => {
  const { withSums, measured } = await summedRuns(equalTables('postgres'));
  const spec = { sourceTransformers: [{ transformer: 'strings.lowercase', config: { inField: 'w' } }] };
  await withSums(spec);
  const again = await measured(() => withSums(spec));
  expect(again).toMatchObject({ unchanged: ROWS });
  expect(again.bytes).toBeLessThan(NO_ROWS_BYTES);
});

test('a query that reads the clock is written in each run', async () => {
  const { withSums } = await summedRuns(equalTables('postgres', 20));
  const spec = {
    source: { connection: 'shop', query: 'SELECT id, clock_timestamp()::text AS v FROM a' },
    fields: [{ source: 'id', key: true }, { source: 'v' }],
  };
  for (let run = 0; run < 3; run++) expect(await withSums(spec)).toMatchObject({ updated: 20 });
});

test('a rejected row is reported by every run, which reads only its neighbours', async () => {
  const { shop, withSums, measured } = await summedRuns(equalTables('postgres'));
  await shop.exec('UPDATE a SET v = NULL WHERE id = 2000');
  const spec = {
    ...MIRROR,
    continueOnError: true,
    fields: [{ source: 'v', allowNull: false }],
    copyOtherColumns: true,
  };
  const first = await withSums(spec);
  expect(first).toMatchObject({ read: ROWS, rejected: 1, problems: [{ key: 'id=2000' }] });
  const { bytes, ...second } = await measured(() => withSums(spec));
  expect(second).toEqual(first);
  expect(bytes).toBeLessThan(FEW_ROWS_BYTES / 2);
});

test('the delete guard goes by the whole table, and not by the range that was read', async () => {
  const { shop, withSums } = await summedRuns(equalTables('postgres'));
  const spec = { ...MIRROR, maxDeletePercent: 1 };
  await withSums(spec);
  await shop.exec('DELETE FROM a WHERE id <= 20');
  expect(await withSums(spec)).toMatchObject({ read: ROWS - 20, deleted: 20, unchanged: ROWS - 20 });
  await shop.exec('DELETE FROM a WHERE id <= 70');
  expect((await withSums(spec)).failure).toContain('that is 2% of the target');
});

test('a new key takes over a row in another range whose key differs only in case', async () => {
  const sql = (name: string, engine: Engine) =>
    `CREATE TABLE ${name} (id int PRIMARY KEY, k varchar(20) UNIQUE);
     INSERT INTO ${name} SELECT n, CONCAT('key ', n) FROM ${numbers(engine, 1000)}`;
  const { shop, lake, withSums } = await summedRuns({
    shop: { engine: 'postgres', sql: `${sql('a', 'postgres')} WHERE n <> 999` },
    lake: { engine: 'mariadb', sql: sql('b', 'mariadb') },
  });
  const spec = { fields: [{ source: 'k', key: true }, { source: 'id' }] };
  await withSums(spec);
  await shop.exec("INSERT INTO a VALUES (999, 'KEY 999')");
  expect(await withSums(spec)).toMatchObject({ inserted: 0, updated: 1, rejected: 0 });
  expect(await lake.rows('SELECT k FROM b WHERE id = 999')).toEqual([['KEY 999']]);
});

test('a verification, a dry run and a full run read every row', async () => {
  const { withSums, measured } = await summedRuns(equalTables('postgres'));
  await withSums(MIRROR);
  const shown = (['differences', 'changes'] as const).map((what) => ({ show: { what, limit: 1 } }));
  for (const options of [...shown, { full: true }])
    expect((await measured(() => withSums(MIRROR, options))).bytes).toBeGreaterThan(300_000);
});

test('beside a file or a Connection with workers, the side on a databeacon is still not read', async () => {
  const { shop, lake, files, withSums, measured } = await summedRuns(equalTables('postgres'));
  const fields = [{ source: 'id', key: true, type: 'integer' }, { source: 'v' }];
  const file = { file: 'rows.csv', settleSeconds: 0 };
  const direct = { connection: 'direct', table: 'b' };
  const text = () => readFileSync(join(files.path, file.file), 'utf8');

  async function expectSummed(spec: object, change: () => unknown) {
    const run = () => measured(() => withSums({ ...MIRROR, fields, ...spec }));
    for (let first = 0; first < 2; first++) expect((await run()).failure).toBeUndefined();
    expect((await run()).bytes).toBeLessThan(NO_ROWS_BYTES);
    await change();
    const changed = await run();
    expect(changed).toMatchObject({ updated: 1, unchanged: ROWS - 1 });
    expect(changed.bytes).toBeLessThan(FEW_ROWS_BYTES);
  }

  await expectSummed({ target: direct }, () => lake.exec("UPDATE b SET v = 'by hand' WHERE id = 5"));
  await expectSummed({ target: { file: file.file } }, () => shop.exec("UPDATE a SET v = 'new' WHERE id = 6"));
  expect(text()).toContain('6,new');
  await expectSummed({ source: file }, () => files.write(file.file, text().replace('6,new', '6,newer')));
  expect(await lake.rows('SELECT v FROM b WHERE id IN (5, 6) ORDER BY id')).toEqual([
    ['the value of row 5'],
    ['newer'],
  ]);
});

test('a worker keeps the sums from one run to the next', async () => {
  const { mesh, sync, run } = await databases(equalTables('postgres', 20));
  await sync(MIRROR);
  const before = mesh.requests.length;
  expect(await run()).toMatchObject({ status: 'Complete', read: 20, unchanged: 20 });
  const queries = mesh.requests.slice(before).map((request) => String(workIn(request)?.Settings.SQL));
  expect(queries.filter((sql) => /FROM "[ab]" t/.test(sql))).toEqual([
    expect.stringContaining('sha256'),
    expect.stringContaining('sha256'),
  ]);
});
