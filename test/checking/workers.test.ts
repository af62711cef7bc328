import { join } from 'node:path';
import Database from 'libsql';
import { describe, expect, it } from 'vitest';
import { directory, start } from '../support/cli.ts';
import { doc, yamlOf, type Doc, type Spec } from '../support/manifests.ts';
import { eventually } from '../support/mesh.ts';
import { at, chain, items, project, totals } from './project.ts';
import { rows, run } from './run-test.ts';

const config = { host: 'db.example', password: { secret: 'UNSET' } };
const opened = (name: string, spec: Spec = {}) =>
  doc('Connection', name, { workers: ['near'], type: 'PostgreSQL', config, ...spec });
const copy = (name: string, source: Spec, target: Spec, spec: Spec = {}) =>
  doc('Mapping', name, { source, target: { ...target, create: true }, mode: 'mirror', ...spec });
const withWorkers = (...docs: Doc[]) => [project(), opened('erp'), opened('lake'), ...docs];
const products = (spec?: Spec) => copy('products', at('erp.Product'), at('lake.Product'), spec);
const PASSED = { text: '', outcome: 'passed' };

describe('a Test of Connections with workers', () => {
  it('mirrors a source with no key into a plain table, in which Deleted is data', async () => {
    const all = [
      { Code: 'a', Deleted: 1 },
      { Code: 'a', Deleted: 1 },
      { Code: 'b', Deleted: 0 },
    ];
    const expected = rows('lake.Product', ...all.map(({ Code }) => ({ Code })));
    const { tables, ...result } = await run(
      { given: [rows('erp.Product', ...all)], expect: [expected, rows('lake.Product')] },
      withWorkers(products()),
    );
    expect(result.reason).toBeUndefined();
    expect(tables).toMatchObject([
      { matched: 3, unexpected: [] },
      { columns: [{ name: 'Code' }, { name: 'Deleted' }] },
    ]);
  });

  it("takes the source's primary key for the Mapping's, and needs one for an upsert", async () => {
    const source = rows('erp.Product', { Shop: 1, Code: 'a', Name: 'new' }, { Shop: 2, Code: 'a', Name: 'other' });
    const target = rows('lake.Product', { Shop: 1, Code: 'a', Name: 'old' }, { Shop: 3, Code: 'a', Name: 'kept' });
    const expected = [rows('lake.Product', { Name: 'new' }, { Name: 'other' }, { Name: 'kept' })];
    const docs = withWorkers(products({ mode: 'upsert' }));
    const keyed = { ...source, primaryKey: ['Shop', 'Code'] };
    expect(await run({ given: [keyed, target], expect: expected }, docs)).toMatchObject(PASSED);
    expect((await run({ given: [source], expect: expected }, docs)).text).toContain('needs a field with key: true');
  });

  it("names tables by schema, and follows one Mapping's created table to another, on another worker", async () => {
    const source = { connection: 'erp', schema: 'sales', table: 'order line' };
    const staged = { connection: 'lake', schema: 'staging', table: 'line' };
    const final = { connection: 'mart', schema: 'public', table: 'line' };
    const lines = [{ 'line no': 1, Price: 1.5, On: true, At: '2024-01-02T03:04:05', Data: { a: 1, b: 2 } }];
    const docs = withWorkers(
      opened('mart', { workers: ['far'] }),
      copy('second', staged, final),
      copy('first', source, staged),
    );
    const given = [{ ...source, rows: lines, columns: { At: 'datetime' }, primaryKey: ['line no'] }];
    const result = await run({ given, expect: [staged, final].map((table) => ({ ...table, rows: lines })) }, docs);
    expect(result).toMatchObject({ ...PASSED, ran: ['Mapping/first', 'Mapping/second'] });
    expect(result.tables.map(({ table }) => table)).toEqual(['lake.staging.line', 'mart.public.line']);
  });

  it("gives Meadow's columns to the tables that an Operation uses", async () => {
    const fields = [{ source: 'Code', type: 'string', key: true }];
    const target = { ...at('lake.Made'), create: true };
    const docs = chain(
      opened('erp'),
      opened('lake', { beacon: 'lake-beacon' }),
      items({ target, fields }),
      totals({ source: at('lake.Made') }),
    );
    const given = [rows('erp.Product', { Code: 'a' })];
    const total = [rows('lake.Total', { Items: 1 })];
    expect(await run({ given, expect: total }, docs)).toMatchObject(PASSED);
    expect(await run({ given, expect: [rows('lake.Made', { IDMade: 1, Code: 'a' })] }, docs)).toMatchObject(PASSED);
  });

  it("makes a given target with Meadow's columns when the Mapping asks for them", async () => {
    const target = { ...at('lake.Product'), meadowColumns: true };
    const fields = [{ source: 'Code', key: true }];
    const docs = withWorkers(copy('products', at('erp.Product'), target, { fields, maxDeletePercent: 100 }));
    const given = [rows('erp.Product', { Code: 'a' }), rows('lake.Product', { Code: 'old' })];
    const expected = [
      rows('lake.Product', { Code: 'a' }),
      rows('lake.Product', { Code: 'old', Deleted: 1 }, { Code: 'a', Deleted: 0 }),
    ];
    expect(await run({ given, expect: expected }, docs)).toMatchObject(PASSED);
  });

  it.each<[Spec, RegExp]>([
    [{ primaryKey: ['Cod'] }, /test.yaml:\d+:\d+: spec.given\[0\].primaryKey\[0\]: .*Did you mean "Code"/],
    [{ primaryKey: ['Code'] }, /spec.given\[0\].rows\[1\].Code: UNIQUE constraint failed/],
    [{ schema: 'other' }, /nothing reads or writes erp.other.Product/],
  ])('is an error with %j', async (change, message) => {
    const given = [{ ...rows('erp.Product', { Name: 'A', Code: 'a' }, { Name: 'B', Code: 'a' }), ...change }];
    const { outcome, text } = await run({ given, expect: [rows('lake.Product')] }, withWorkers(products()));
    expect([outcome, text]).toEqual(['error', expect.stringMatching(message)]);
  });
});

it('dev runs Mappings in the order that rows flow, and takes an edit to the workers, also to a new one', async () => {
  const staged = { connection: 'lake', schema: 'staging', table: 'Product' };
  const docs = [copy('a-reader', staged, at('lake.Final')), copy('writer', at('erp.Product'), staged)];
  const files = directory({
    'all.yaml': yamlOf(withWorkers(...docs)),
    'seed/erp.sql': "CREATE TABLE Product (Code TEXT PRIMARY KEY); INSERT INTO Product VALUES ('a'), ('b')",
  });
  const { output } = start(['dev', '--interval', '1s'], { cwd: files.path });
  await eventually(() => expect(output.stdout).toContain('Watching'));
  expect(output.stdout).toMatch(/✓ Mapping\/writer +2 read, 2 inserted.*\n✓ Mapping\/a-reader +2 read, 2 inserted/);

  const dataDir = String(/^Sandbox for shop +\S+ +(.*)/.exec(output.stdout)?.[1]);
  function select(connection: string, sql: string) {
    const database = new Database(join(dataDir, `scratch-${connection}.sqlite`));
    try {
      return database.prepare(sql).raw().all();
    } finally {
      database.close();
    }
  }
  expect(select('lake', 'SELECT * FROM "staging.Product" ORDER BY 1')).toEqual([['a'], ['b']]);

  const schedule = '*/2 * * * * *';
  const fields = [
    { source: 'Code', key: true },
    { target: 'Edited', value: 'yes' },
  ];
  const edited = withWorkers(
    copy('writer', at('erp.Product'), staged, { fields, schedule }),
    opened('mart', { workers: ['far'] }),
    copy('a-reader', staged, at('mart.Final'), { schedule }),
  );
  files.write('all.yaml', yamlOf(edited));
  await eventually(() =>
    expect(select('mart', 'SELECT Code, Edited FROM Final ORDER BY 1')).toEqual([
      ['a', 'yes'],
      ['b', 'yes'],
    ]),
  );
});
