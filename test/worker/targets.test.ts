import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { describe, expect, it, onTestFinished } from 'vitest';
import { databeaconDesign } from '../../controller/connectors/databeacon/design.ts';
import { resolveFields } from '../../controller/sync/spec/fields.ts';
import { targetDiagnostics } from '../../controller/sync/spec/target-diagnostics.ts';
import { fieldsSpec } from '../../controller/kinds/mapping-fields.ts';
import { readCatalog } from '../../controller/mesh/catalog.ts';
import { connect } from '../../controller/mesh/client.ts';
import { openConnection } from '../../controller/mesh/databeacon.ts';
import { liveColumn } from '../../controller/sql/columns.ts';
import { UNKNOWN_SERVER } from '../../controller/sql/catalog-rows.ts';
import { send } from '../contract/mesh.ts';
import { directory, meshops, startController } from '../support/cli.ts';
import { doc, table } from '../support/manifests.ts';
import { eventually, workIn } from '../support/mesh.ts';
import { writeSettled } from './files-harness.ts';
import { ENDS, KEY, mapping, PAIRS, syncing } from './harness.ts';

const mirror = { mode: 'mirror' };

it('writes to the database that it read, after a connection was pointed at a copy by hand', async () => {
  const { mesh, project, shop, sync, run, pairs } = await syncing();
  shop.exec(`INSERT INTO a (k) VALUES ('stays'), ('goes')`);
  await sync(mirror);
  const [old = '', moved = ''] = [`${project.slug('lake')}.sqlite`, 'moved.sqlite'].map((name) =>
    join(mesh.sandbox.dataDir, name),
  );
  copyFileSync(old, moved);
  const connection = `${mesh.beaconUrl('lake-databeacon')}/beacon/connection/1`;
  await send(connection, 'PUT', { Config: { SQLiteFilePath: moved } });
  await send(`${connection}/connect`, 'POST', {});

  shop.exec(`DELETE FROM a WHERE k = 'goes'`);
  expect(await run()).toMatchObject({ status: 'Complete', deleted: 1 });
  expect(pairs()).toHaveLength(2);
  const copy = new Database(moved);
  expect(copy.prepare('SELECT k FROM b').raw().all()).toEqual([['stays']]);
  copy.close();
});

it('blocks a table in which one row replaces another', async () => {
  const lake = 'CREATE TABLE b (id INTEGER PRIMARY KEY, k TEXT, v TEXT UNIQUE ON CONFLICT\n REPLACE)';
  const { sync } = await syncing({ ...PAIRS, lake });
  await expect(sync()).rejects.toThrow('b has ON CONFLICT REPLACE');
});

it('rejects a row that would be a blank line in a file', async () => {
  const { shop, sync } = await syncing();
  shop.exec(`INSERT INTO a (k, v) VALUES ('a', 'x'), ('b', NULL)`);
  const { reason } = await sync({ ...mirror, target: { file: 'out.csv' }, fields: [{ source: 'v' }] });
  expect(reason).toContain('would be a blank line');
});

it('fails past a share of rejected rows, though it may skip some', async () => {
  const { shop, sync, pairs } = await syncing({
    ...PAIRS,
    lake: `CREATE TABLE b (id INTEGER PRIMARY KEY, k TEXT, v TEXT CHECK (v <> '0'))`,
  });
  shop.exec(`INSERT INTO a (k, v) VALUES ('a', '1'), ('b', 'x'), ('c', 'y'), ('d', '0')`);
  const spec = { fields: [KEY, { source: 'v', type: 'integer' }], continueOnError: true };
  expect((await sync({ ...spec, maxRejectPercent: 49 })).reason).toBe(
    '2 of 4 rows were rejected, and maxRejectPercent is 49. Nothing was written',
  );
  expect(pairs()).toEqual([]);
  expect(await sync(spec)).toMatchObject({
    status: 'Failed',
    reason: '3 of 4 rows were rejected, and maxRejectPercent is 50',
  });
  expect(await sync({ ...spec, maxRejectPercent: 75 })).toMatchObject({ status: 'Complete', rejected: 3 });
  expect(pairs()).toEqual([['a', '1']]);
});

it('shows the rows that a completed run skipped in its status and metrics', async () => {
  const { shop, project, sync } = await syncing();
  shop.exec(`INSERT INTO a (k, v) VALUES ('a', '1'), ('b', 'x')`);
  const spec = { fields: [KEY, { source: 'v', type: 'integer' }], continueOnError: true };
  await sync(spec);
  const cwd = directory({ 'all.yaml': project.yaml([mapping(spec)]) }).path;
  expect((await meshops(['status'], { cwd })).stdout).toMatch(/Mapping\/m +in-sync +Complete .*, 1 row rejected/);
  const { get } = await startController([], { cwd });
  const series = 'meshops_last_run_rejected_rows{mesh="main",resource="Mapping/m"} 1';
  await eventually(async () => expect(await get('/metrics')).toContain(series));
});

it('rejects the rows that repeat a primary key which the manifest did not choose', async () => {
  const { files, sync, pairs } = await syncing({ lake: 'CREATE TABLE b (k TEXT PRIMARY KEY, v TEXT)' });
  writeSettled(files.path, 'in.csv', 'k,v\na,1\nb,2\na,3\n');
  expect((await sync({ source: { file: 'in.csv' }, fields: [] })).reason).toContain(
    'in.csv line 4, key k="a": an earlier row has the same primary key',
  );
  expect(pairs()).toEqual([]);
});

it('deletes a row that frames.distinct has begun to drop', async () => {
  const { shop, sync, run, pairs } = await syncing();
  shop.exec(`INSERT INTO a (k, v) VALUES ('a', '1'), ('b', '2')`);
  await sync({ ...mirror, sourceTransformers: [{ transformer: 'frames.distinct', config: { columns: ['v'] } }] });
  shop.exec(`UPDATE a SET v = '1'`);
  expect(await run()).toMatchObject({ status: 'Complete', deleted: 1 });
  expect(pairs()).toEqual([['a', '1']]);
});

it('copies a generated column of SQLite, and writes beside one', async () => {
  const { lake, sync } = await syncing({
    shop: `CREATE TABLE a (k TEXT PRIMARY KEY, v TEXT AS (k || k)); INSERT INTO a VALUES ('x')`,
    lake: 'CREATE TABLE b (k TEXT PRIMARY KEY, v TEXT, size INTEGER AS (length(v)))',
  });
  await sync({ fields: [] });
  expect(lake.rows('SELECT * FROM b')).toEqual([['x', 'xx', 2]]);
});

it('fetches a catalog again only when it has changed', async () => {
  const { mesh, lake, project } = await syncing();
  const { hub, http } = connect({ url: mesh.url });
  onTestFinished(() => http.close());
  const connection = await openConnection(hub, { beacon: 'lake-databeacon', slug: project.slug('lake') });
  async function read() {
    const before = mesh.requests.length;
    const { tables } = await readCatalog(hub, connection);
    const queries = mesh.requests.slice(before).filter((request) => workIn(request)?.Action === 'QueryTable');
    return [tables.find((one) => one.table === 'b')?.columns.at(-1)?.name, queries.length];
  }
  expect([await read(), await read()]).toEqual([
    ['v', 3],
    ['v', 1],
  ]);
  lake.exec('ALTER TABLE b RENAME COLUMN v TO w');
  expect(await read()).toEqual(['w', 3]);
});

describe('from a file', () => {
  const LAKE = { lake: 'CREATE TABLE b (id INTEGER PRIMARY KEY, Country_or_Area TEXT, amount INTEGER)' };
  const rows = 'SELECT Country_or_Area, amount FROM b';

  it.each([[[]], [[{ source: 'Country_or_Area' }, { source: 'amount' }]]])(
    'takes headings in another spelling, with the fields %j',
    async (fields) => {
      const { files, lake, sync } = await syncing(LAKE);
      writeSettled(files.path, 'in.csv', 'Country or Area,AMOUNT\nPeru,3\n');
      expect(await sync({ ...mirror, source: { file: 'in.csv' }, fields })).toMatchObject({ status: 'Complete' });
      expect(lake.rows(rows)).toEqual([['Peru', 3]]);
    },
  );

  it.each([ENDS.target, { connection: 'lake', table: 'made', create: true }])(
    'asks what 12.000 means, for %j',
    async (target) => {
      const { files, lake, sync } = await syncing(LAKE);
      writeSettled(files.path, 'in.csv', 'Country_or_Area;amount\nPeru;12.000\n');
      const spec = (settings = {}) => ({ ...mirror, source: { file: 'in.csv', ...settings }, target, fields: [] });
      expect((await sync(spec())).reason).toContain('decimalSeparator');
      await sync(spec({ decimalSeparator: ',', thousandsSeparator: '.' }));
      expect(lake.rows(`SELECT amount FROM ${target.table}`)).toEqual([[12_000]]);
    },
  );

  it('rejects a row for an error in a cell that it reads, and keeps the old value', async () => {
    const { files, lake, sync } = await syncing({ lake: `${LAKE.lake}; INSERT INTO b VALUES (1, 'Peru', 3)` });
    writeSettled(files.path, 'in.csv', 'Country_or_Area,amount,unused\nPeru,#N/A,1\nChile,4,#N/A\n');
    const fields = [{ source: 'Country_or_Area', key: true }, { source: 'amount' }];
    expect(await sync({ ...mirror, source: { file: 'in.csv' }, fields, continueOnError: true })).toMatchObject({
      status: 'Complete',
      problems: [{ place: 'in.csv line 2', column: 'amount' }],
    });
    expect(lake.rows(rows).join(' ')).toBe('Peru,3 Chile,4');
  });
});

describe('SQL Server and Oracle', () => {
  function diagnosticsFor(engine: string, native: string, declared = native) {
    const spec = fieldsSpec.parse({ ...ENDS, fields: [KEY, { source: 'v' }] });
    const columns = [
      liveColumn({ name: 'k', native: 'varchar', length: 9, primaryKey: true }),
      liveColumn({ name: 'v', native, declared }),
    ];
    const target = databeaconDesign({ name: 'b', engine, server: UNKNOWN_SERVER, existing: { columns } }, ENDS.target);
    return targetDiagnostics(spec, resolveFields(spec, {}, target), target, columns).map(({ message }) => message);
  }

  it.each([
    ['MSSQL', 'decimal', 'decimal(5,2)'],
    ['MSSQL', 'bigint'],
    ['MSSQL', 'float'],
    ['MSSQL', 'nvarchar'],
    ['MSSQL', 'varbinary'],
    ['MSSQL', 'time'],
    ['MSSQL', 'datetime2'],
    ['Oracle', 'date'],
    ['Oracle', 'timestamp(6)'],
    ['Oracle', 'clob'],
  ])('on %s a column of %s is blocked', (engine, native, declared?: string) => {
    expect(diagnosticsFor(engine, native, declared)).toEqual([
      expect.stringContaining(`v is ${native}, and a databeacon sends it`),
    ]);
  });

  it.each([
    ['MSSQL', 'int'],
    ['MSSQL', 'varchar'],
    ['Oracle', 'number'],
    ['Oracle', 'varchar2'],
  ])('on %s a column of %s is not', (engine, native) => {
    expect(diagnosticsFor(engine, native)).toEqual([]);
  });

  const connection = (name: string, type: string) =>
    doc('Connection', name, { beacon: 'lake-databeacon', type, config: { server: 'db' } });

  it('no table is made in Oracle', async () => {
    const { project } = await syncing();
    const { reasons } = await project.plan([
      connection('oracle', 'Oracle'),
      doc('Schema', 's', { connection: 'oracle', tables: [table('T', { v: 'text' })] }),
      mapping({ target: { connection: 'oracle', table: 'made', create: true } }),
    ]);
    expect([reasons['Schema/s'], reasons['Mapping/m']]).toEqual(
      Array(2).fill(expect.stringMatching(/a databeacon cannot make .* in Oracle/)),
    );
  });

  it('two SQL Server connections on one databeacon are blocked', async () => {
    const { project } = await syncing();
    const both = [connection('one', 'MSSQL'), connection('two', 'MSSQL')];
    await project.tryApply(both);
    const { reasons } = await project.plan(both);
    expect([reasons['Connection/one'], reasons['Connection/two']]).toEqual(
      Array(2).fill(expect.stringContaining('a databeacon of its own')),
    );
  });
});
