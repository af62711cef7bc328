import { describe, expect, it } from 'vitest';
import { boundQuery } from '../../controller/sql/query.ts';
import { literal } from '../../controller/sql/literals.ts';
import { doc } from '../support/manifests.ts';
import { ENDS, KEY, mapping, PAIRS, syncing } from './harness.ts';

const AWKWARD = `x' OR '1'='1' -- \\ :k`;

it('filters a table by values that stay values, and leaves out its deleted rows', async () => {
  const { shop, lake, sync, pairs } = await syncing({
    ...PAIRS,
    shop: 'CREATE TABLE a (k TEXT, v TEXT, n INTEGER, Deleted INTEGER, DeletingIDUser INTEGER)',
  });
  shop.insert('a (k, v, n, Deleted)', [
    ['a', AWKWARD, 9, 0],
    ['b', null, 10, null],
    ['c', 'x', -1, 0],
    ['d', AWKWARD, 9, 1],
  ]);
  const cases = [
    [{ column: 'v', value: AWKWARD }, 'a'],
    [{ column: 'v', op: 'is null' }, 'b'],
    [{ column: 'n', op: '>=', value: 9 }, 'ab'],
    [{ column: 'n', op: 'not in', value: [9, -1] }, 'b'],
    [{ column: 'v', op: 'like', value: 'x%' }, 'ac'],
    [{ column: 'Deleted', value: 1 }, 'd'],
  ] as const;
  for (const [test, keys] of cases) {
    lake.exec('DELETE FROM b');
    await sync({ source: { ...ENDS.source, where: [test] }, batchSize: 1 });
    expect(
      pairs()
        .map(([k]) => k)
        .join(''),
    ).toBe(keys);
  }
});

describe('a query', () => {
  it('takes binds from the Project, then the Mapping, then the run', async () => {
    const { project, run, pairs } = await syncing();
    const query = `WITH t AS (SELECT ':a' AS k, :a || :b || :c AS v) SELECT * FROM t WHERE 2 IN (:list) AND 1-:n = 6; -- :none`;
    const source = { connection: 'shop', query, binds: { b: 'M', c: 'M', list: [1, 2], n: -5 } };
    await project.apply([project.project({ binds: { a: 'P', b: 'P', c: 'P' } }), mapping({ source })]);
    await run();
    expect(pairs()).toEqual([[':a', 'PMM']]);
    await run('Mapping/m', { binds: { c: AWKWARD } });
    expect(pairs()).toEqual([[':a', `PM${AWKWARD}`]]);
  });

  it('is read in pages, in its own order, with big integers whole', async () => {
    const { shop, sync, pairs } = await syncing();
    shop.insert('a (k)', [['a'], ['b'], ['a'], ['c'], ['a']]);
    const query = 'SELECT k, id + 9007199254740992 AS v FROM a ORDER BY id DESC';
    expect(await sync({ source: { connection: 'shop', query }, batchSize: 2 })).toMatchObject({
      read: 5,
      duplicate: 2,
    });
    expect(pairs()).toEqual([
      ['a', '9007199254740997'],
      ['b', '9007199254740994'],
      ['c', '9007199254740996'],
    ]);
  });

  it('is read again when its rows shift between pages, and fails the run if they go on doing so', async () => {
    const { shop, mesh, sync, pairs } = await syncing();
    shop.insert(
      'a (k)',
      Array.from('abcdefgh', (k) => [k]),
    );
    let shifts = 3;
    mesh.intercept = (request, serve) => {
      if (JSON.stringify(request.body ?? '').includes('OFFSET') && shifts-- > 0)
        shop.exec('DELETE FROM a WHERE k = (SELECT min(k) FROM a)');
      return serve();
    };
    const spec = { source: { connection: 'shop', query: 'SELECT k, v FROM a' }, batchSize: 2 };
    expect((await sync(spec)).reason).toContain('the rows changed while they were being read');
    expect(pairs()).toEqual([]);
    shifts = 1;
    expect(await sync(spec)).toMatchObject({ status: 'Complete', read: 4 });
    expect(pairs().map(([k]) => k)).toEqual(['e', 'f', 'g', 'h']);
  });

  it.each([
    ['PostgreSQL', `SELECT a::text, $$ :x $$, E'\\' :x', ":x" /* :x */, :x`],
    ['MySQL', "SELECT 'it\\'s :x', `:x`, @a := 1 # :x\n, :x"],
    ['MSSQL', `SELECT [a]]:x], N':x', :x`],
    ['Oracle', `SELECT q'[it's :x]', :x`],
  ])('has only its real variables filled in on %s', (engine, query) => {
    expect(boundQuery(query, engine, { x: 1 }).sql).toBe(`${query.slice(0, -2)} 1 \n`);
  });
});

it.each([
  ['PostgreSQL', `E'a''\\\\\n'`],
  ['MySQL', `_utf8mb4 X'61275c0a'`],
  ['SQLite', `'a''\\\n'`],
  ['MSSQL', `N'a''\\' + N'\n'`],
  ['Oracle', `'a''\\\n'`],
])('writes a quote and a backslash as %s reads them', (engine, sql) => {
  expect(literal(engine, `a'\\\n`)).toBe(sql);
});

describe('target.create', () => {
  const target = { ...ENDS.target, create: true };
  const columns = `SELECT name, type, "notnull" FROM pragma_table_info('b') WHERE cid > 8`;

  it('makes the table at apply when every field has a type', async () => {
    const { shop, lake, project, run } = await syncing({ shop: PAIRS.shop });
    shop.insert('a (k)', [['a']]);
    await project.apply([
      mapping({
        target,
        fields: [
          { ...KEY, type: 'string', length: 9 },
          { source: 'v', type: 'integer' },
        ],
      }),
    ]);
    expect(lake.rows(columns)).toEqual([
      ['k', 'TEXT', 0],
      ['v', 'INTEGER', 0],
    ]);
    await run();
    expect(lake.rows('SELECT k, v FROM b')).toEqual([['a', null]]);
  });

  it.each([
    { expression: 'v * 2' },
    { source: 'v', type: 'date' },
    { source: 'v', length: 2 },
    { source: 'w', allowNull: false },
  ])('makes none for a run that %j fails', async (bad) => {
    const { lake, files, sync } = await syncing({});
    files.write('in.csv', 'k,v,w\na,1.5,\n');
    const spec = (field: object) => ({
      source: { file: 'in.csv' },
      target,
      fields: [KEY, { target: 'v', ...field }],
    });
    expect((await sync(spec(bad))).reason).toContain('nothing was written');
    expect(lake.rows(columns)).toEqual([]);
    await sync(spec({ expression: 'toDecimal(v) * 2' }));
    expect(lake.rows('SELECT k, v FROM b')).toEqual([['a', 3]]);
  });

  it('makes it from all of the data otherwise, but not in a dry run', async () => {
    const { lake, files, sync, run, writesOfRerun } = await syncing({});
    files.write('in.csv', 'Nº,Zip code,Amount,Huge,Mixed\n1,00123,1,9007199254740993,1\n2,45678,2.5,1,x\n,,,,y\n');
    const spec = { source: { file: 'in.csv' }, target, mode: 'mirror', fields: [] };
    expect(await sync(spec, { show: { what: 'changes', limit: 1 } })).toMatchObject({ inserted: 3 });
    expect(lake.rows(columns)).toEqual([]);
    await run();
    expect(lake.rows('SELECT No, Zip_code, Amount, Huge, Mixed FROM b')).toEqual([
      [1, '00123', 1, '9007199254740993', '1'],
      [2, '45678', 2.5, '1', 'x'],
      [null, null, null, null, 'y'],
    ]);
    expect(await writesOfRerun()).toEqual([]);
    files.write('in.csv', 'Nº,Zip code,Amount,Huge,Mixed\n007,,,,\n');
    expect((await run()).reason).toContain('"007" would lose its beginning in a column of numbers');
  });

  it('follows DataBridge’s naming rules', async () => {
    const { lake, files, sync } = await syncing({});
    files.write('in.csv', 'ID_IND,TERM_GPA,FEE_DEC,BIRTH_DATE\n1,3,10,2001-02-03\n2,3.999,1,\n');
    const fields = [{ source: 'ID_IND', key: true }];
    const spec = { source: { file: 'in.csv' }, target: { ...target, naming: 'databridge' }, fields };
    const { problems } = await sync({ ...spec, copyOtherColumns: true, continueOnError: true });
    expect(problems).toMatchObject([
      { place: 'in.csv line 3', column: 'TERM_GPA', cause: '3.999 has more than 2 decimal places' },
    ]);
    expect(lake.rows(columns)).toEqual([
      ['ID', 'INTEGER', 0],
      ['TERM_GPA', 'REAL', 0],
      ['FEE', 'REAL', 0],
      ['BIRTH_DATE', 'TEXT', 0],
    ]);
    expect(lake.rows('SELECT BIRTH_DATE FROM b')).toEqual([['2001-02-03 00:00:00']]);
    expect(lake.rows(`SELECT sql FROM sqlite_master WHERE name LIKE 'IX_b_%'`)).toEqual([
      [expect.stringContaining('("ID")')],
    ]);
  });
});

it('runs in a Batch with Operations, which stops at the step that fails', async () => {
  const { shop, lake, project, run } = await syncing();
  const load = mapping({
    target: { connection: 'shop', table: 'Book' },
    fields: [
      { source: 'k', target: 'Title', key: true },
      { source: 'v', target: 'Year' },
    ],
  });
  await project.apply([
    load,
    project.operation('copy'),
    doc('Batch', 'all', { steps: ['Mapping/m', 'Operation/copy'] }),
  ]);
  shop.insert('a (k, v)', [['Emma', '1815']]);
  expect(await run('Batch/all')).toMatchObject({ status: 'Complete', steps: [{ inserted: 1 }, { written: 1 }] });
  shop.insert('a (k, v)', [
    ['Persuasion', '1817'],
    ['Sanditon', 'never'],
  ]);
  expect(await run('Batch/all')).toMatchObject({ status: 'Failed', steps: [{ rejected: 1 }] });
  expect(lake.rows('SELECT Title, Year FROM Copy')).toEqual([['Emma', 1815]]);
});
