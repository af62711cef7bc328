import { expect, it } from 'vitest';
import { KEY, mapping, PAIRS, syncing } from './harness.ts';

it('converts to each field’s type without loss', async () => {
  const values = [
    ['boolean', 'Yes', 'INTEGER', 1],
    ['boolean', ' no ', 'BOOLEAN', 0],
    ['string', '00123', 'TEXT', '00123'],
    ['string', '', 'TEXT', ''],
    ['integer', '', 'INTEGER', null],
    ['integer', '0042', 'INTEGER', 42],
    ['bigint', '-9223372036854775807', 'TEXT', '-9223372036854775807'],
    ['decimal', '12345678901234567890.123456789', 'TEXT', '12345678901234567890.123456789'],
    ['decimal', '0.30000000000000004', 'REAL', 0.30000000000000004],
    ['datetime', '2024-03-31T02:30:00.123456', 'DATETIME', '2024-03-31 02:30:00.123456'],
    ['datetime', '2024-01-01T01:00:00.000001+05:30', 'TEXT', '2023-12-31 19:30:00.000001Z'],
    ['date', '2024-02-29T00:00:00+09:00', 'DATE', '2024-02-29'],
    ['time', '09:05', 'TEXT', '09:05:00'],
    ['json', '{"b": 9007199254740993, "a": 1}', 'JSON', '{"b": 9007199254740993, "a": 1}'],
  ] as const;
  const { shop, lake, sync, writesOfRerun } = await syncing({
    shop: `CREATE TABLE a (k TEXT, ${values.map((_value, n) => `c${n} TEXT`).join()})`,
    lake: `CREATE TABLE b (id INTEGER PRIMARY KEY, k TEXT, ${values.map(([, , type], n) => `c${n} ${type}`).join()})`,
  });
  shop.insert('a', [['key', ...values.map(([, text]) => text)]]);
  const fields = [KEY, ...values.map(([type], n) => ({ source: `c${n}`, type }))];
  expect(await sync({ fields })).toMatchObject({ status: 'Complete', inserted: 1 });
  expect(lake.rows('SELECT * FROM b')).toEqual([[1, 'key', ...values.map(([, , , stored]) => stored)]]);
  lake.exec(`UPDATE b SET c13 = '{"a":1.0,"b":9007199254740993}', c9 = '2024-03-31T02:30:00.1234560'`);
  expect(await writesOfRerun()).toEqual([]);
});

it('carries CJK text and emoji whole, in amounts that the table endpoints would damage', async () => {
  const { shop, sync, pairs, writesOfRerun } = await syncing();
  const rows = Array.from({ length: 600 }, (_, n) => [String(1000 + n), '吾輩は猫である😀'.repeat(40)]);
  shop.insert('a (k, v)', rows);
  expect(await sync()).toMatchObject({ status: 'Complete', inserted: 600 });
  expect(pairs()).toEqual(rows);
  expect(await writesOfRerun()).toEqual([]);
});

it('fails on a bad row before anything is written, or skips it, and names its key, column and cause', async () => {
  const { shop, sync, pairs } = await syncing();
  const cases = [
    [{ type: 'integer' }, '1.5', '1', '"1.5" is not a whole number'],
    [{ type: 'boolean' }, 'maybe', 'false', '"maybe" is not true or false'],
    [{ type: 'decimal', scale: 2 }, '1.005', '1.01', 'has more than 2 decimal places'],
    [{ type: 'date' }, '2023-02-29', '2024-02-29', 'is not in the calendar'],
    [{ type: 'date' }, '01/02/2024', '2024-02-01', 'or set format'],
    [{ type: 'date' }, '2024-01-02 03:04', '2024-01-02', 'has a time of day'],
    [{ length: 2 }, 'abc', '😀😀', '"abc" is longer than 2 characters'],
    [{ allowNull: false }, null, '', 'is null, and allowNull is false'],
  ] as const;
  for (const [field, bad, good, cause] of cases) {
    const before = pairs();
    shop.exec('DELETE FROM a');
    shop.insert('a (k, v)', [
      ['good', good],
      ['bad', bad],
    ]);
    const fields = [KEY, { source: 'v', ...field }];
    const failed = await sync({ fields });
    expect(failed).toMatchObject({
      status: 'Failed',
      read: 2,
      rejected: 1,
      problems: [{ key: 'k="bad"', column: 'v' }],
    });
    expect(failed.reason).toContain(cause);
    expect(pairs()).toEqual(before);
    expect(await sync({ fields, continueOnError: true })).toMatchObject({ status: 'Complete', rejected: 1 });
    expect(pairs()).toEqual([['good', good]]);
  }
});

it('rejects what the target’s column would round', async () => {
  const { shop, sync } = await syncing({
    ...PAIRS,
    lake: 'CREATE TABLE b (id INTEGER PRIMARY KEY, k INTEGER, v REAL)',
  });
  shop.insert('a (k, v)', [
    ['1', '0.1234567890123456789'],
    ['9007199254740993', '1'],
    ['2', '1e21'],
    ['3', '-0.05'],
  ]);
  const { problems, inserted } = await sync({ continueOnError: true });
  expect(problems?.map(({ cause }) => cause)).toEqual([
    expect.stringContaining('more digits than a floating-point'),
    expect.stringContaining('beyond 2^53'),
  ]);
  expect(inserted).toBe(2);
});

it('compares by each of the six modes', async () => {
  const { shop, lake, sync, pairs } = await syncing();
  const rows = { a: [9, 10], b: [10, 9], c: [5, 5], d: [5, null], e: [null, 5] };
  const taken = {
    targetNotEqual: 'abde',
    targetLessThan: 'bd',
    targetGreaterThan: 'ad',
    targetIsNullOrEmpty: 'd',
    sourceIsNotNullOrEmpty: 'abd',
  };
  const text = (value: number | null | undefined) => value?.toString() ?? null;
  const reset = () => {
    lake.exec('DELETE FROM b');
    lake.insert(
      'b (k, v)',
      Object.entries(rows).map(([k, [, v]]) => [k, text(v)]),
    );
  };
  shop.insert(
    'a (k, v)',
    Object.entries(rows).map(([k, [v]]) => [k, text(v)]),
  );
  for (const [compare, keys] of Object.entries(taken)) {
    reset();
    await sync({ fields: [KEY, { source: 'v', type: 'integer', compare }] });
    expect(pairs()).toEqual(
      Object.entries(rows).map(([k, [ours, theirs]]) => [k, text(keys.includes(k) ? ours : theirs)]),
    );
  }

  reset();
  lake.exec('ALTER TABLE b ADD COLUMN mark TEXT');
  await sync({
    fields: [KEY, { source: 'v', compare: 'targetEqual' }, { target: 'mark', value: 'same', ignore: true }],
  });
  expect(lake.rows(`SELECT k FROM b WHERE mark = 'same'`)).toEqual([['c']]);
});

it('sends an ignored column only along with a change, and never a read-only one', async () => {
  const columns = '(id INTEGER PRIMARY KEY, k TEXT, v TEXT, seen TEXT, own TEXT)';
  const { lake, sync } = await syncing({
    shop: `CREATE TABLE a ${columns}; INSERT INTO a VALUES (7, 'a', 'new', 'now', 'x'), (8, 'b', 'same', 'now', 'x'), (9, 'c', 'new', 'now', 'x')`,
    lake: `CREATE TABLE b ${columns}; INSERT INTO b VALUES (1, 'a', 'old', 'then', 'mine'), (2, 'b', 'same', 'then', 'mine')`,
  });
  const readOnly = ['own', 'id'].map((source) => ({ source, readOnly: true }));
  await sync({ fields: [KEY, { source: 'v' }, { source: 'seen', ignore: true }, ...readOnly] });
  expect(lake.rows('SELECT * FROM b')).toEqual([
    [1, 'a', 'new', 'now', 'mine'],
    [2, 'b', 'same', 'then', 'mine'],
    [3, 'c', 'new', 'now', null],
  ]);
});

it('settles a two-way sync in one round, with the later edit winning', async () => {
  const columns = '(id INTEGER PRIMARY KEY, k TEXT, v TEXT, modified DATETIME)';
  const { shop, lake, project, run } = await syncing({
    shop: `CREATE TABLE a ${columns}; INSERT INTO a (k, v, modified) VALUES ('1', 'a wins', '2024-01-01 00:00:00.000002'), ('2', 'stale', '2024-01-01'), ('3', 'only a', '2024-01-01')`,
    lake: `CREATE TABLE b ${columns}; INSERT INTO b (k, v, modified) VALUES ('1', 'stale', '2024-01-01 00:00:00.000001'), ('2', 'b wins', '2024-06-01'), ('4', 'only b', '2024-01-01')`,
  });
  const fields = [KEY, { source: 'v', triggerUpdate: false }, { source: 'modified', compare: 'targetLessThan' }];
  const reversed = { source: { connection: 'lake', table: 'b' }, target: { connection: 'shop', table: 'a' } };
  await project.apply([mapping({ fields }, 'there'), mapping({ fields, ...reversed }, 'back')]);
  const round = async () => [await run('Mapping/there'), await run('Mapping/back')];

  expect(await round()).toMatchObject(Array(2).fill({ inserted: 1, updated: 1 }));
  const settled = [['a wins'], ['b wins'], ['only a'], ['only b']];
  expect([shop.rows('SELECT v FROM a ORDER BY k'), lake.rows('SELECT v FROM b ORDER BY k')]).toEqual([
    settled,
    settled,
  ]);
  expect(await round()).toMatchObject(Array(2).fill({ inserted: 0, updated: 0, unchanged: 4 }));
});

it('fills columns from lookups, constants and expressions', async () => {
  const { lake, sync } = await syncing({
    shop: `CREATE TABLE a (k TEXT, country TEXT, price DECIMAL, n INTEGER, "First Name" TEXT);
           INSERT INTO a VALUES ('a', '07', 0.1, 3, 'Ann'), ('b', '99', 5, 2, NULL), ('c', NULL, NULL, 1, 'Cy')`,
    lake: `CREATE TABLE b (id INTEGER PRIMARY KEY, k TEXT, country TEXT, origin TEXT, total TEXT, greeting TEXT);
           CREATE TABLE countries (id INTEGER PRIMARY KEY, code INTEGER, name TEXT, Deleted INTEGER DEFAULT 0, DeletingIDUser INTEGER);
           INSERT INTO countries (code, name, Deleted) VALUES (7, 'gone', 1), (7, 'Česko', 0), (7, 'second', 0), (NULL, 'none', 0)`,
  });
  const fields = [
    KEY,
    {
      target: 'country',
      lookup: { connection: 'lake', table: 'countries', match: { code: 'country' }, column: 'name', pick: 'first' },
    },
    { target: 'origin', value: '{~D:Record.k~}' },
    { target: 'total', expression: 'price == null ? null : price * n / 4' },
    { target: 'greeting', expression: 'row["First Name"] == null ? "Hello" : "Hello " + row["First Name"]' },
  ];
  expect(await sync({ fields })).toMatchObject({ status: 'Complete' });
  expect(lake.rows('SELECT country, origin, total, greeting FROM b ORDER BY k')).toEqual([
    ['Česko', '{~D:Record.k~}', '0.075', 'Hello Ann'],
    [null, '{~D:Record.k~}', '2.5', 'Hello'],
    [null, '{~D:Record.k~}', null, 'Hello Cy'],
  ]);
});
