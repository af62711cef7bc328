import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { SaxesParser } from 'saxes';
import { describe, expect, it } from 'vitest';
import { diffRows, differingRows } from '../../controller/testing/row-diff.ts';
import { scratch } from '../sources/scratch.ts';
import { meshops, ROOT } from '../support/cli.ts';
import { annotated, doc, yamlOf, type Spec } from '../support/manifests.ts';
import { sandboxMesh } from '../support/mesh.ts';
import { at, chain, connection, items, schema } from './project.ts';
import { rows, run } from './run-test.ts';

const given = [rows('erp.Product', { Code: 'a' })];
const copying = (...columns: { name: string; type: string }[]) =>
  chain(
    schema(...columns),
    items({ fields: [{ source: 'Code', key: true }, ...columns.map(({ name }) => ({ source: name }))] }),
  );

describe('a Test', () => {
  it('mirrors a given table into one of the same name, though its stand-in has an id of its own', async () => {
    const mirror = items({ target: { ...at('lake.Product'), create: true }, mode: 'mirror', fields: [] });
    const spec = { given, expect: [rows('lake.Product', { Code: 'a' })] };
    expect(await run(spec, chain(mirror))).toMatchObject({ outcome: 'passed' });
  });

  it('runs all that leads to the expected table, and nothing before a given one', async () => {
    const paused = chain(annotated(items({ schedule: '* * * * * *' }), { reconcile: 'paused' }));
    const expected = [rows('lake.Total', { Items: 1 })];
    expect(await run({ given, expect: expected }, paused)).toMatchObject({
      outcome: 'passed',
      ran: ['Mapping/items', 'Operation/totals'],
    });
    expect(await run({ given: [rows('lake.Item', { Code: 'a' })], expect: expected })).toMatchObject({
      outcome: 'passed',
      ran: ['Operation/totals'],
    });
  });

  it('compares values by what they mean', async () => {
    const types = { Big: 'bigint', Price: 'decimal', On: 'boolean', At: 'datetime', Data: 'json' };
    const docs = copying(...Object.entries(types).map(([name, type]) => ({ name, type })));
    const row = { Code: '007', Big: '900719925474099', Price: 1.5, On: true, At: '2024-01-02', Data: { a: 1, b: 2 } };
    const same = { ...row, Price: '1.50', On: 'yes', At: '2024-01-02T00:00:00', Data: { b: 2, a: 1 } };
    const expected = [rows('lake.Item', same), rows('lake.Item', { ...same, Big: '900719925474098' })];
    const { tables, reason } = await run({ given: [rows('erp.Product', row)], expect: expected }, docs);
    expect(reason).toBeUndefined();
    expect(tables).toMatchObject([{ matched: 1 }, { matched: 0, changed: [{ columns: ['Big'] }] }]);
  });

  it('reads a spreadsheet export, in which an empty number is null', async () => {
    const spec = {
      given: [{ ...at('erp.Product'), rowsFrom: { file: 'in.csv', headerRow: 2 } }],
      expect: [rows('lake.Item', { Code: '01', Price: 7.5 }, { Code: '02', Price: null })],
    };
    const files = { 'in.csv': 'Products\r\n"Code";"Price"\r\n"01";"7.50"\r\n"02";""\r\n' };
    expect(await run(spec, copying({ name: 'Price', type: 'decimal' }), files)).toMatchObject({ outcome: 'passed' });
  });

  it('shows what differs, and tells null from empty text', async () => {
    const source = rows('erp.Product', { Code: 'a', Name: null }, { Code: 'b', Name: 'B' }, { Code: 'c', Name: 'C' });
    const wanted = rows('lake.Item', { Code: 'b', Name: 'B' }, { Code: 'a', Name: '' }, { Code: 'd', Name: 'D' });
    const { outcome, text } = await run({ given: [source], expect: [wanted] }, copying({ name: 'Name', type: 'text' }));
    expect([outcome, ...text.split('\n')]).toEqual([
      'failed',
      'lake.Item: 1 changed, 1 missing, 1 unexpected, 1 as expected (- expected, + actual)',
      '   Code  Name',
      '-  "a"   ""',
      '+  "a"   null',
      '         ^^^^',
      '-  "d"   "D"',
      '+  "c"   "C"',
    ]);
  });

  it('starts from the rows of a target, and leaves out those that are deleted', async () => {
    const mirror = chain(items({ mode: 'mirror', maxDeletePercent: 100 }));
    const spec = { given: [...given, rows('lake.Item', { Code: 'old' })], expect: [rows('lake.Item', { Code: 'a' })] };
    expect([(await run(spec, mirror)).outcome, (await run(spec)).outcome]).toEqual(['passed', 'failed']);
  });

  it('gives and expects files, with binds and a seed', async () => {
    const query = { connection: 'erp', query: 'SELECT Code FROM Product WHERE Code > :least' };
    const docs = chain(
      doc('Mapping', 'out', { ...items().spec, source: query, target: { file: 'out/codes.csv' } }),
      items({ source: { file: 'in/codes.csv' } }),
    );
    const spec = {
      seed: true,
      binds: { least: 'a' },
      given: [{ file: 'in/codes.csv', copyOf: 'b.csv' }],
      expect: [
        { file: 'out/codes.csv', rows: [{ Code: 'b' }] },
        { ...at('lake.Item'), rowsFrom: 'b.csv' },
      ],
    };
    const seed = "CREATE TABLE Product (Code TEXT PRIMARY KEY); INSERT INTO Product VALUES ('a'), ('b');";
    const result = await run(spec, docs, { 'b.csv': '\uFEFFCode\r\nb\r\n', 'seed/erp.sql': seed });
    expect(result).toMatchObject({ text: '', outcome: 'passed', tables: [{ matched: 1 }, { matched: 1 }] });
  });

  it('fails with a run, unless it asks for that failure', async () => {
    const spec = { given: [rows('erp.Product', { Code: 'x'.repeat(17) })], expect: [rows('lake.Item')] };
    const docs = chain(items({ fields: [{ source: 'Code', key: true, length: 16 }] }));
    const failed = await run(spec, docs);
    expect(failed.outcome).toBe('failed');
    expect(failed.text).toMatch(/Mapping\/items failed[\s\S]*column Code/);
    expect((await run({ ...spec, fails: 'column Code' }, docs)).outcome).toBe('passed');
    expect((await run({ ...spec, fails: 'column Code' })).text).toMatch(/was to fail/);
  });

  it.each<[Spec, RegExp]>([
    [{ expect: [rows('lake.Item', { Cod: null })] }, /test.yaml:15:\d+: .*no column "Cod"\. Did you mean "Code"/],
    [{ expect: [rows('lake.Itme')] }, /nothing writes lake.Itme\. Did you mean "lake.Item"/],
    [{ run: ['Operation/totals'] }, /nothing in run writes lake.Item/],
    [{ run: ['Mapping/item'] }, /Did you mean "Mapping\/items"/],
    [{ given: [rows('erp.Products')] }, /nothing reads or writes erp.Products/],
    [{ given: [] }, /no table "Product"[\s\S]*belongs under given/],
    [{ given: [{ ...at('lake.Total'), rowsFrom: 'bad.csv' }] }, /bad.csv line 3, column Items: "1,5" is not a number/],
    [{ given: [{ ...at('lake.Total'), rowsFrom: 'link.csv' }] }, /outside the directory/],
    [{ vars: { typo: 1 } }, /spec.vars.typo: no manifest/],
    [{ mesh: 'prod' }, /there is no Mesh "prod"/],
  ])('is an error with %j', async (spec, message) => {
    const link = join(scratch({ 'other.csv': 'Items\n1\n' }), 'other.csv');
    const files = { 'bad.csv': 'Items\n1\n"1,5"\n', 'link.csv': { link } };
    const { outcome, text } = await run({ given, expect: [rows('lake.Item')], ...spec }, chain(), files);
    expect(text).toMatch(message);
    expect(outcome).toBe('error');
  });
});

it('finds a difference just when the rows are not the same rows, as often', () => {
  const table = fc.array(fc.tuple(fc.constantFrom(null, '', 'null'), fc.constantFrom(null, 'a')), { maxLength: 5 });
  const columns = ['A', 'B'].map((name) => ({ name, type: 'text' as const }));
  const sorted = (all: unknown[]) => all.map((row) => JSON.stringify(row)).sort();
  fc.assert(
    fc.property(table, table, (expected, actual) => {
      const { matched, changed, missing, unexpected } = diffRows(columns, expected, actual);
      expect(matched + changed.length + missing.length).toBe(expected.length);
      expect(matched + changed.length + unexpected.length).toBe(actual.length);
      expect(matched === expected.length && matched === actual.length).toBe(
        sorted(expected).join() === sorted(actual).join(),
      );
      expect(differingRows(diffRows(columns, actual, actual.toReversed()))).toBe(0);
    }),
  );
});

describe('meshops test', () => {
  it('passes the example', async () => {
    const { code, stdout } = await meshops(['test', '-f', 'manifests', '-o', 'json'], { cwd: ROOT });
    expect(JSON.parse(stdout)).toMatchObject({ passed: true, tests: [{ outcome: 'passed' }, { outcome: 'passed' }] });
    expect(code).toBe(0);
  });

  it('writes JUnit, and touches neither the Mesh nor a secret', async () => {
    const mesh = await sandboxMesh();
    const config = { host: 'db.example', password: { secret: 'UNSET' } };
    const tests = Object.entries({ good: 'a', bad: '<&"]]>\uFFFF' }).map(([name, Code]) =>
      doc('Test', name, { given, expect: [rows('lake.Item', { Code })] }),
    );
    const docs = chain(
      doc('Mesh', 'prod', { url: mesh.url }),
      connection('erp', { type: 'PostgreSQL', beaconUrl: mesh.url, config }),
      ...tests,
      doc('Test', 'broken', { expect: [rows('lake.None')] }),
    );
    const cwd = scratch({ 'all.yaml': yamlOf(docs) });
    const { code, stdout } = await meshops(['test', '--junit', 'out/report.xml'], { cwd });
    expect(stdout).toContain('3 tests: 1 passed, 1 failed, 1 could not run.');
    expect([code, mesh.requests]).toEqual([1, []]);

    const [tags, texts] = [[] as unknown[], [] as string[]];
    const parser = new SaxesParser();
    parser.on('opentag', ({ name, attributes }) => tags.push({ tag: name, ...attributes }));
    parser.on('text', (text) => texts.push(text));
    parser.write(readFileSync(join(cwd, 'out/report.xml'), 'utf8')).close();
    expect(tags).toMatchObject([
      { tag: 'testsuites', tests: '3' },
      { tag: 'testsuite', name: 'shop', failures: '1', errors: '1' },
      { tag: 'testcase', name: 'good', file: 'all.yaml' },
      { tag: 'testcase', name: 'bad' },
      { tag: 'failure' },
      { tag: 'testcase', name: 'broken' },
      { tag: 'error' },
    ]);
    expect(texts.join()).toContain('<&\\"]]>');
  });

  it.each([
    [[], [], 'has no tests'],
    [['t'], ['u'], 'there is no Test "u"'],
    [['t'], ['--junit', 'all.yaml'], 'is not a report'],
  ])('fails with the tests %j and the arguments %j', async (names, args, message) => {
    const tests = names.map((name) => doc('Test', name, { given, expect: [rows('lake.Item')] }));
    const { code, stderr } = await meshops(['test', ...args], {
      cwd: scratch({ 'all.yaml': yamlOf(chain(...tests)) }),
    });
    expect(stderr).toContain(message);
    expect(code).toBe(1);
  });
});
