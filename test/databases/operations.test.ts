import { describe, expect, it } from 'vitest';
import { doc, of, table, type Spec } from '../support/manifests.ts';
import { databases, ENGINES, type DatabaseOptions, type Engine } from './harness.ts';
import { READER } from './sessions.ts';

const GUIDTemplate = `row-${of('id')}`;
const ENDS = { source: { connection: 'shop', table: 'a' }, target: { connection: 'lake', table: 'b' } };
const PAIRS = ENGINES.flatMap((from) => ENGINES.map((to) => [from, to] as const));

const copies = (...columns: string[]) => Object.fromEntries(columns.map((column) => [column, of(column)]));
const extraction = (...columns: string[]) => ({
  type: 'Extraction',
  config: { GUIDTemplate, Projection: copies(...columns) },
});
const clone = (config?: Spec) => ({ type: 'PassthroughClone', config: { GUIDTemplate, ...config } });
const total = (Function: string, Source: string, As: string) => ({ Function, Source, As });
const grouped = (...Aggregates: Spec[]) => ({ GUIDTemplate: `group-${of('k')}`, GroupBy: ['k'], Aggregates });

const quoted = (engine: Engine, sql: string) => (engine === 'postgres' ? sql : sql.replaceAll('"', '`'));

/** The source as `sql` makes it, and a target `b` with Meadow's id and GUID and the given columns. */
async function tables(source: DatabaseOptions, target: Engine | DatabaseOptions, columns: string) {
  const options = typeof target === 'string' ? { engine: target } : target;
  const id = options.engine === 'postgres' ? 'serial' : 'int AUTO_INCREMENT';
  const sql = quoted(options.engine, `CREATE TABLE b ("IDb" ${id} PRIMARY KEY, "GUIDb" varchar(99), ${columns})`);
  const all = await databases({ shop: { readOnly: true, ...source }, lake: { ...options, sql } });
  const operation = (spec: Spec) =>
    doc('Operation', 'o', { ...ENDS, scope: all.project.name, allowBlankColumns: true, ...spec });
  const again = () => all.run('Operation/o');
  return {
    ...all,
    again,
    operate: async (spec: Spec) => {
      await all.project.apply([operation(spec)]);
      return again();
    },
    blocked: async (spec: Spec) => (await all.project.plan([operation(spec)])).reasons['Operation/o'],
    written: (list: string) => all.lake.rows(quoted(options.engine, `SELECT ${list} FROM b ORDER BY "GUIDb"`)),
  };
}

const complete = { status: 'Complete', reason: undefined };
const failed = (reason: RegExp) => ({ status: 'Failed', reason: expect.stringMatching(reason) as unknown });

const OF_TYPE: Record<Engine, Record<string, string[]>> = {
  postgres: {
    smallint: ['-32768'],
    bigint: ['9223372036854775807', '-9223372036854775808'],
    numeric: ['123456789012345678901234567890.000000000000000000001', 'NaN'],
    'numeric(10,2)': ['9.90'],
    money: ['-1234.56'],
    real: ['1234567', '51.507351', '3.4028235e38', 'NaN'],
    float8: ['0.30000000000000004', '5e-324', '-Infinity'],
    boolean: ['true', 'false'],
    date: ['2024-01-02', '0044-03-15 BC', 'infinity'],
    timestamp: ['2024-03-31 02:30:00.123456', '2024-01-02 03:04:05', '-infinity'],
    timestamptz: ['2024-10-27 00:30:00.000001+00', '2024-10-27 01:30:00+00'],
    time: ['24:00:00', '09:05:00.000001'],
    timetz: ['09:05:00+05:30'],
    interval: ['-1 year 2 days -03:04:05.6', '-1 day -02:00:00'],
    text: [String.raw`O''Brien \ "?" :x $& {~D:a~} 猫🐈 `, '', 'undefined', '007'],
    'char(5)': ['a'],
    uuid: ['a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'],
    bytea: [String.raw`\x89ff10`, String.raw`\x`],
    json: ['{"b": 12345678901234567891,  "a": [1.0]}', '"text"', 'null'],
    jsonb: ['[1e30, {"a": null}]'],
    'float8[]': ['{0.30000000000000004,NULL}'],
    daterange: ['[2024-01-02,2024-03-04)'],
    'bit(3)': ['101'],
    point: ['(0.30000000000000004,2)'],
    inet: ['10.0.0.1/8'],
  },
  mariadb: {
    tinyint: ['-128'],
    'bigint unsigned': ['18446744073709551615'],
    'decimal(65,30)': ['12345678901234567890123456789012345.000000000000000000000000000001'],
    float: ['1234567', '51.507351', '9.99', '3e38'],
    double: ['0.30000000000000004', '1.7976931348623157e308', '5e-324'],
    date: ['2024-01-02', '0000-00-00', '9999-12-31'],
    'datetime(6)': ['2024-03-31 02:30:00.123456', '0000-00-00 00:00:00'],
    'timestamp(6) NULL': ['2024-10-27 00:30:00.000001', '2024-10-27 01:30:00', '0000-00-00 00:00:00'],
    'time(6)': ['-838:59:59', '37:30:00.000001'],
    year: ['2155'],
    text: [String.raw`O''Brien \\ "?" :x $& {~D:a~} 猫🐈 `, '', 'undefined', '007'],
    'char(5)': ['a'],
    'varchar(9) CHARSET latin1': ['é '],
    "enum('b', 'a')": ['a'],
    "set('a', 'b')": ['a,b', ''],
    json: ['{"b": 12345678901234567891,  "a": [1.0]}'],
    uuid: ['a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'],
    'bit(8)': ['A'],
  },
};

describe.each(ENGINES)('on %s', (engine) => {
  const types = Object.entries(OF_TYPE[engine]);
  const names = types.map((_, n) => `c${n}`);
  const columns = types.map(([type], n) => `c${n} ${type}`).join(', ');
  const values = [0, 1, 2, 3, 4].map(
    (id) => `(${id}, ${types.map(([, all]) => (all[id] === undefined ? 'NULL' : `'${all[id]}'`)).join(', ')})`,
  );
  const sql = `CREATE TABLE a (id int PRIMARY KEY, ${columns}); INSERT INTO a VALUES ${values.join(', ')}`;
  // MariaDB shows only six digits of a FLOAT.
  const shown = names.map((name, n) => (types[n]?.[0] === 'float' ? `CAST(${name} AS DOUBLE)` : name)).join(', ');
  const selfJoin = { RelatedEntity: 'a', JoinOn: { SourceField: 'id', RelatedField: 'id' } };
  const Projection = copies('id', ...names);

  it.each<Spec>([
    extraction('id', ...names),
    clone({ BatchSize: 2 }),
    { type: 'SQLJoin', config: { ...selfJoin, GUIDTemplate, OrderBy: 'id', BatchSize: 2, Projection } },
    { type: 'Intersection', config: { ...selfJoin, GUIDTemplate, Projection } },
    { type: 'Aggregation', config: { GUIDTemplate, GroupBy: names, Aggregates: [total('Max', 'id', 'id')] } },
  ])('a $type carries every type into its own, whatever the settings of the source', async (spec) => {
    const { shop, operate, again, written } = await tables(
      { engine, sql, unusual: true },
      engine,
      `id int, ${columns}`,
    );
    expect(await operate(spec)).toMatchObject(complete);
    const original = await shop.rows(`SELECT ${shown} FROM a ORDER BY id`);
    expect(await written(shown)).toEqual(original);
    expect(await again()).toMatchObject(complete);
    expect(await written(shown)).toEqual(original);
  });

  const SALES = `CREATE TABLE a (id int PRIMARY KEY, k varchar(9), price decimal(22,2), list text);
    INSERT INTO a VALUES (1, 'north', 9.99, '[1]'), (2, 'south', 0.01, '[2]'), (3, 'north', 12345678901234567890.10, '[3]')`;
  const sales = (columns = 'k varchar(20), price decimal(22,2)') => tables({ engine, sql: SALES }, engine, columns);
  const sums = grouped(total('Sum', 'price', 'price'));
  const EACH_TYPE: Spec[] = [
    extraction('price'),
    { ...extraction('price'), nulls: 'emptyText' },
    clone({ Projection: copies('price') }),
    { type: 'Unnest', config: { GUIDTemplate, ArrayPath: 'list', ElementProjection: copies('price') } },
    { type: 'Aggregation', config: sums },
    { type: 'SQLAggregate', config: sums },
    {
      type: 'Histogram',
      config: { ...sums, GroupBy: [], BucketColumn: 'id', BucketKind: 'NumericRange', BucketSize: 1, BucketAs: 'k' },
    },
    { type: 'Intersection', config: { ...selfJoin, GUIDTemplate, Projection: copies('price') } },
    {
      type: 'SQLJoin',
      config: {
        ...selfJoin,
        OrderBy: 'id',
        GUIDTemplate: `row-${of('k')}`,
        Projection: { k: of('id'), price: of('price') },
      },
    },
  ];

  it.each(EACH_TYPE)('a $type can Replace, and writes nothing once a column is renamed', async (spec) => {
    const { shop, lake, operate, again, written } = await sales();
    expect(await operate({ ...spec, resetMode: 'Replace' })).toMatchObject(complete);
    await shop.exec('DELETE FROM a WHERE id > 1');
    expect(await again()).toMatchObject(complete);
    expect(await written('price')).toEqual([['9.99']]);

    await shop.exec('UPDATE a SET price = 1; ALTER TABLE a RENAME COLUMN price TO cost');
    expect(await again()).toMatchObject(failed(/^read-source: .*price/));
    await shop.exec('ALTER TABLE a RENAME COLUMN cost TO price');
    await lake.exec('ALTER TABLE b RENAME COLUMN price TO cost');
    expect(await again()).toMatchObject(failed(/^check: .*price/));
    expect(await written('cost')).toEqual([['9.99']]);
  });

  it.each(['Aggregation', 'SQLAggregate'])(
    'a %s is exact, and fails on a vanished group unless it appends',
    async (type) => {
      const { shop, operate, again, written } = await sales(
        'k varchar(9), price decimal(22,2), mean decimal(26,6), n int',
      );
      const spec = {
        type,
        config: grouped(total('Sum', 'price', 'price'), total('Mean', 'price', 'mean'), total('Count', '*', 'n')),
      };
      expect(await operate(spec)).toMatchObject(complete);
      await shop.exec('UPDATE a SET price = 0.5 WHERE id = 3');
      expect(await written('k, price, n')).toEqual([
        ['north', '12345678901234567900.09', '2'],
        ['south', '0.01', '1'],
      ]);
      await shop.exec("UPDATE a SET k = 'north', price = id % 2");
      expect(await again()).toMatchObject(failed(/groups that the source no longer has/));
      expect(await operate({ ...spec, resetMode: 'Append' })).toMatchObject(complete);
      expect(await written('k, mean')).toEqual([
        ['north', '0.666667'],
        ['south', '0.010000'],
      ]);
    },
  );

  it('an Aggregation keeps text apart, and takes the extremes of dates', async () => {
    const source = `CREATE TABLE a (id int PRIMARY KEY, k varchar(9), v varchar(9), day date);
      INSERT INTO a VALUES (1, 'x', '007', '2024-01-02'), (2, 'x', '7', '2023-12-31'), (3, 'x', '7', NULL), (4, NULL, NULL, NULL)`;
    const { operate, written } = await tables({ engine, sql: source }, engine, 'k varchar(9), v text, n int, day date');
    const config = grouped(
      total('CollectDistinct', 'v', 'v'),
      total('CountDistinct', 'v', 'n'),
      total('Min', 'day', 'day'),
    );
    expect(await operate({ type: 'Aggregation', config })).toMatchObject(complete);
    expect(await written('k, v, n, day')).toEqual([
      [null, '', '0', null],
      ['x', '007,7', '2', '2023-12-31'],
    ]);
  });

  it('a Histogram buckets an instant in UTC, and a number below zero', async () => {
    const instant = engine === 'postgres' ? 'timestamptz' : 'timestamp NULL';
    const source = `CREATE TABLE a (id int PRIMARY KEY, at ${instant}, v decimal(30,20));
      INSERT INTO a VALUES (1, '2023-12-31 23:30:00', -0.5), (2, '2024-01-01 00:30:00', 9.99999999999999999), (3, NULL, 10)`;
    const { operate, written } = await tables({ engine, sql: source, unusual: true }, engine, 'k varchar(20), n int');
    const histogram = (config: Spec) => ({
      type: 'Histogram',
      resetMode: 'Replace',
      config: { GUIDTemplate: `group-${of('k')}`, BucketAs: 'k', Aggregates: [total('Count', '*', 'n')], ...config },
    });
    expect(await operate(histogram({ BucketColumn: 'at', BucketKind: 'DateYear' }))).toMatchObject(complete);
    expect((await written('k, n')).join(' ')).toBe('2023,1 2024,1');
    const ranges = histogram({ BucketColumn: 'v', BucketKind: 'NumericRange', BucketSize: 10 });
    expect(await operate(ranges)).toMatchObject(complete);
    expect((await written('k, n')).sort().join(' ')).toBe('-10--1,1 0-9,1 10-19,1');
  });

  it('an Intersection orders and matches as the database does', async () => {
    const source = `CREATE TABLE a (id int PRIMARY KEY, code varchar(9), n decimal(4,2));
      CREATE TABLE r (id int PRIMARY KEY, code varchar(9), n int, price decimal(6,2));
      INSERT INTO a VALUES (1, 'de', 10), (2, NULL, NULL);
      INSERT INTO r VALUES (1, 'DE', 10, 9.99), (2, 'DE', 10, 10.00), (3, NULL, NULL, 1)`;
    const { shop, operate, written } = await tables({ engine, sql: source }, engine, 'price decimal(6,2)');
    for (const field of ['code', 'n']) {
      const config = {
        ...{ GUIDTemplate, RelatedEntity: 'r', JoinOn: { SourceField: field, RelatedField: field } },
        ...{ JoinMode: 'LeftOuter', OrderBy: [{ Field: 'price', Direction: 'DESC' }], Limit: 1 },
        Projection: { price: of('price', 'Related') },
      };
      expect(await operate({ type: 'Intersection', config })).toMatchObject(complete);
      expect(await written('price')).toEqual(
        await shop.rows(`SELECT MAX(price) FROM a LEFT JOIN r USING (${field}) GROUP BY a.id ORDER BY a.id`),
      );
    }
  });

  it('an Unnest follows a path into JSON', async () => {
    const source = `CREATE TABLE a (id int PRIMARY KEY, doc json);
      INSERT INTO a VALUES (1, '{"tags": ["x", null, ""]}'), (2, '{"tags": null}'), (3, '{}'), (4, NULL)`;
    const { shop, operate, again, written } = await tables({ engine, sql: source }, engine, 'v text');
    const config = {
      GUIDTemplate: `${GUIDTemplate}-${of('ElementIndex')}`,
      ArrayPath: 'doc.tags',
      ElementProjection: { v: of('Element') },
    };
    expect(await operate({ type: 'Unnest', config })).toMatchObject({ ...complete, skipped: 3 });
    expect(await written('v')).toEqual([['x'], [null], ['']]);
    await shop.exec(`UPDATE a SET doc = '{"tags": 5}' WHERE id = 2`);
    expect(await again()).toMatchObject(failed(/neither a JSON array nor null/));
  });

  it('filters are SQL, and the whole row can be written as JSON', async () => {
    const source = String.raw`CREATE TABLE a (id int PRIMARY KEY, v varchar(20), day ${engine === 'postgres' ? 'timestamp' : 'datetime'});
      INSERT INTO a VALUES (1, 'it''s :x?', '2024-01-02 10:00:00'), (2, 'b', '2024-01-03 00:00:00'), (3, NULL, NULL)`;
    const { operate, written } = await tables({ engine, sql: source }, engine, 'v text');
    const FilterExpression = "FBV~v~EQ~it's :x?~FBD~day~EQ~2024-01-02~FOPOR~0~(~0~FBV~v~IN~0~FBL~id~INN~2,3~FCP~0~)~0";
    const config = { GUIDTemplate, FilterExpression, Projection: { v: '{~DJ:Record~}' } };
    expect(await operate({ type: 'Extraction', config })).toMatchObject(complete);
    expect((await written('v')).map(([json]) => JSON.parse(String(json)) as unknown)).toEqual([
      { id: 1, v: "it's :x?", day: '2024-01-02T10:00:00.000Z' },
      { id: 3, v: null, day: null },
    ]);
  });

  it.each(
    engine === 'postgres'
      ? [
          ['int', '-2147483648', '0', '7'],
          ['bigint', '-1', '9223372036854775807'],
        ]
      : [
          ['int', '-2147483648', '0', '7'],
          ['int(5) zerofill', '0', '42'],
          ['bigint unsigned', '18446744073709551615'],
        ],
  )('a key of %s gives the same GUIDs with and without a column to render', async (type, ...keys) => {
    const source = `CREATE TABLE a (id ${type} PRIMARY KEY, v int); INSERT INTO a VALUES ${keys.map((key) => `(${key}, 1)`).join()}`;
    const { operate, written } = await tables({ engine, sql: source }, engine, 'v varchar(9)');
    for (const [v, expected] of [
      [of('v'), '1'],
      [`v${of('v')}`, 'v1'],
    ]) {
      const config = { GUIDTemplate: `row ${of('id')}.x`, Projection: { v } };
      expect(await operate({ type: 'Extraction', config })).toMatchObject(complete);
      expect((await written('"GUIDb", v')).sort()).toEqual(keys.map((key) => [`row ${key}.x`, expected]).sort());
    }
  });

  it('reads each row of a table with no key once, and sends GUIDs of any text to the target', async () => {
    const odd = [String.raw`it''s \\ "?" :x $& 猫`, `a''); --`, '{~D:a~}', '$1'];
    const rows = [...odd, ...Array.from({ length: 600 }, (_, n) => n)].map((v) => `('${v}', 1)`);
    const source = `CREATE TABLE a (v varchar(40), n int); INSERT INTO a VALUES ${rows.join()}`;
    const { shop, operate, again, written } = await tables({ engine, sql: source }, engine, 'v varchar(40), n int');
    expect(await operate(clone({ GUIDTemplate: `text-${of('v')}`, SortField: 'n' }))).toMatchObject(complete);
    expect(await again()).toMatchObject(complete);
    expect((await written('v')).sort()).toEqual((await shop.rows('SELECT v FROM a')).sort());
  });

  it.each([
    ['decimal(9,3)', '9.995', 'decimal(9,2)'],
    ['decimal(9,3)', '0.5', 'int'],
    ['bigint', '9007199254740993', 'double precision'],
    ['double precision', '51.507351', engine === 'postgres' ? 'real' : 'float'],
    ['text', '2024-01-02 03:04:05.123456', engine === 'postgres' ? 'timestamp(3)' : 'datetime(3)'],
    ['text', '2024-01-02 03:04:05', 'date'],
    ['text', '2024-01-02 03:04:05+02:00', engine === 'postgres' ? 'timestamp' : 'datetime'],
    ['text', 'abc  ', 'varchar(4)'],
  ])('writes nothing rather than let %s %s be changed by %s', async (from, value, to) => {
    const source = `CREATE TABLE a (id int PRIMARY KEY, v ${from}); INSERT INTO a VALUES (1, NULL), (2, '${value}')`;
    const { operate, written } = await tables({ engine, sql: source }, engine, `v ${to}`);
    expect(await operate(extraction('v'))).toMatchObject(failed(/^v: a value would be rounded or changed/));
    expect(await written('v')).toEqual([]);
  });

  it('writes nothing once a column of the target is narrowed', async () => {
    const { lake, operate, again, written } = await sales();
    expect(await operate(extraction('price'))).toMatchObject(complete);
    const alter = engine === 'postgres' ? 'ALTER price TYPE' : 'MODIFY price';
    await lake.exec(`DELETE FROM b; ALTER TABLE b ${alter} decimal(22,1)`);
    expect(await again()).toMatchObject(failed(/keeps fewer places/));
    expect(await written('price')).toEqual([]);
  });

  it.each([`row-${of('id')} `, `row-${of('k')}`])(
    'writes no GUID %j whose last space would be cut off',
    async (text) => {
      const sql = `CREATE TABLE a (id int PRIMARY KEY, k text); INSERT INTO a VALUES (1, '1 ')`;
      const { lake, operate, written } = await tables({ engine: 'postgres', sql }, engine, 'k text');
      const narrow = engine === 'postgres' ? 'ALTER "GUIDb" TYPE varchar(5)' : 'MODIFY GUIDb varchar(5)';
      await lake.exec(`ALTER TABLE b ${narrow}`);
      expect(await operate(clone({ GUIDTemplate: text, Projection: copies('k') }))).toMatchObject(
        failed(/drops a space/),
      );
      expect(await written('k')).toEqual([]);
      expect(await operate(clone({ Projection: copies('k') }))).toMatchObject(complete);
      expect(await written('"GUIDb"')).toEqual([['row-1']]);
    },
  );

  it('a GUID that the target holds twice is not green', async () => {
    const { lake, operate, again } = await sales();
    await operate(extraction('price'));
    await lake.exec(quoted(engine, `INSERT INTO b ("GUIDb") VALUES ('row-1')`));
    expect(await again()).toMatchObject(failed(/holds a GUID twice/));
  });

  it('takes an ordinary Deleted or CreateDate for data', async () => {
    const source = quoted(
      engine,
      `CREATE TABLE a (id int PRIMARY KEY, "Deleted" int, "CreateDate" date);
       INSERT INTO a VALUES (1, 0, '2001-01-01'), (2, 5, '2002-02-02')`,
    );
    const columns = 'id int, n int, day date, "Deleted" int DEFAULT 0, "CreateDate" date';
    const { operate, blocked, written } = await tables({ engine, sql: source }, engine, columns);
    expect(await blocked(extraction('id'))).toContain('its column Deleted may be data or a flag');
    expect(await blocked(clone())).toContain('keeps its own values in a column called');
    expect(await operate(clone({ Projection: { n: 'Deleted', day: 'CreateDate' } }))).toMatchObject(complete);
    expect((await written('n, day')).join(' ')).toBe('0,2001-01-01 5,2002-02-02');
  });

  it('does not write 0 or empty text in place of a default', async () => {
    const sql = 'CREATE TABLE a (id int PRIMARY KEY, state varchar(9))';
    const columns = `id int, state varchar(9) DEFAULT 'new', n decimal(4, 2) DEFAULT 0, note varchar(9) DEFAULT ''`;
    const { blocked } = await tables({ engine, sql }, engine, columns);
    expect(await blocked(extraction('id'))).toContain('b.state in place of its default');
    expect(await blocked(extraction('id', 'state'))).toBeUndefined();
    expect(await blocked(clone())).toBeUndefined();
  });

  it('nor in place of null, unless the manifest allows it', async () => {
    const sql = 'CREATE TABLE a (id int PRIMARY KEY); INSERT INTO a VALUES (1)';
    const { blocked, operate, written } = await tables({ engine, sql }, engine, 'id int, n int, note text, day date');
    expect(await blocked({ ...extraction('id'), allowBlankColumns: undefined })).toContain(
      'to b.n, b.note in place of null',
    );
    expect(await operate(extraction('id'))).toMatchObject(complete);
    expect(await written('n, note, day')).toEqual([['0', '', null]]);
  });

  it('a graph is the same before and after a Schema has made its tables', async () => {
    const { project, run } = await databases({ shop: engine, lake: engine });
    const declared = {
      ...{ s: 'string', t: 'text', i: 'integer', l: 'bigint', d: 'decimal', o: 'boolean', m: 'datetime', j: 'json' },
      short: { type: 'string', size: 9 },
      cents: { type: 'decimal', precision: 9, scale: 2 },
    };
    const docs = [
      doc('Schema', 'shop', { connection: 'shop', tables: [table('a', declared)] }),
      doc('Schema', 'lake', { connection: 'lake', tables: [table('b', declared)] }),
      doc('Operation', 'o', { ...ENDS, scope: project.name, ...clone({ GUIDTemplate: `row-${of('s')}` }) }),
    ];
    await project.apply(docs);
    expect((await project.plan(docs)).changes).toEqual([]);
    expect(await run('Operation/o')).toMatchObject(complete);
  });
});

it.each(PAIRS)('a template Mapping carries values from %s to %s', async (from, to) => {
  const columns = (engine: Engine, instant: string) =>
    `big bigint, amount decimal(30,8), ok boolean, day date, f double precision, ` +
    (engine === 'postgres' ? 'at timestamp, z timestamptz' : `at datetime(6), z ${instant}`);
  const sql = `CREATE TABLE a (id int PRIMARY KEY, ${columns(from, 'timestamp(6) NULL')});
    INSERT INTO a VALUES (1, 9223372036854775807, 12345678901234567890.12345678, true, '1969-12-31', 0.30000000000000004,
      '2024-03-31 02:30:00.123456', '2024-10-27 01:30:00.000001')`;
  const { sync, project, written } = await tables({ engine: from, sql, unusual: true }, to, columns(to, 'datetime(6)'));
  const Mappings = copies('big', 'amount', 'ok', 'day', 'f', 'at', 'z');
  expect(await sync({ scope: project.name, mappingConfiguration: { GUIDTemplate, Mappings } })).toMatchObject(complete);
  const [yes, zone] = to === 'postgres' ? ['t', '+00'] : ['1', ''];
  expect(await written('big, amount, ok, day, f, at, z')).toEqual([
    [
      ...['9223372036854775807', '12345678901234567890.12345678', yes, '1969-12-31', '0.30000000000000004'],
      ...['2024-03-31 02:30:00.123456', `2024-10-27 01:30:00.000001${zone}`],
    ],
  ]);
});

it("a time that a Schema's column on MariaDB would cut short arrives once the column is altered", async () => {
  const sql = `CREATE TABLE a (id int PRIMARY KEY, at timestamp); INSERT INTO a VALUES (1, '2024-01-02 03:04:05.123456')`;
  const { lake, project, run } = await databases({ shop: { engine: 'postgres', sql }, lake: 'mariadb' });
  const docs = [
    doc('Schema', 'lake', { connection: 'lake', tables: [table('b', { at: 'datetime' })] }),
    doc('Operation', 'o', { ...ENDS, scope: project.name, ...extraction('at') }),
  ];
  await project.apply(docs);
  expect(await run('Operation/o')).toMatchObject(failed(/^at: a value would be rounded/));
  await lake.exec('ALTER TABLE b MODIFY at datetime(6)');
  await project.apply(docs);
  expect(await run('Operation/o')).toMatchObject(complete);
  expect(await lake.rows('SELECT at FROM b')).toEqual([['2024-01-02 03:04:05.123456']]);
});

describe('into MariaDB', () => {
  const sql = `CREATE TABLE a (id int PRIMARY KEY, k text, at timestamptz, bytes bytea);
    INSERT INTO a VALUES (1, 'Paris', '2024-07-01', 'a'), (2, 'PARIS', NULL, NULL), (3, 'Rome', NULL, NULL)`;
  const cities = (target: Partial<DatabaseOptions> = {}, columns = 'k text, n int, at timestamp NULL, bytes blob') =>
    tables({ engine: 'postgres', sql }, { engine: 'mariadb', ...target }, columns);

  it.each<Spec>([
    { type: 'Aggregation', config: grouped(total('Count', '*', 'n')) },
    { type: 'SQLAggregate', config: grouped(total('Count', '*', 'n')) },
    clone({ GUIDTemplate: `city-${of('k')}`, Projection: copies('k') }),
  ])('a $type writes nothing if the collation would merge its GUIDs', async (spec) => {
    const { lake, operate, written } = await cities();
    expect(await operate(spec)).toMatchObject(failed(/got the same GUID/));
    expect(await written('k')).toEqual([]);
    await lake.exec('ALTER TABLE b MODIFY GUIDb varchar(99) COLLATE utf8mb4_bin');
    expect(await operate(spec)).toMatchObject(complete);
    expect(await written('k')).toEqual([['PARIS'], ['Paris'], ['Rome']]);
  });

  it.each([
    [{ sql_mode: '' }, /sql_mode/],
    [{ sql_mode: 'STRICT_ALL_TABLES,NO_BACKSLASH_ESCAPES' }, /sql_mode/],
    [{ time_zone: '+02:00' }, /time_zone is not UTC/],
  ])('nothing is written under %j', async (settings, reason) => {
    const { operate, written } = await cities({ settings });
    expect(await operate(extraction('at'))).toMatchObject(failed(reason));
    expect(await written('at')).toEqual([]);
  });

  it.each([
    ['bytes blob', 'bytes', 'can copy bytes only'],
    ['k text, "Deleted" datetime', 'k', 'writes 0 and 1 to b.Deleted'],
    ['k text, n int AS (length(k))', 'k', 'n is generated'],
    ['k text, "order" int', 'k', '"order" is a reserved word'],
  ])('a target with %s is blocked', async (columns, column, reason) => {
    expect(await (await cities({}, columns)).blocked(extraction(column))).toContain(reason);
  });
});

it("MariaDB's bytes arrive in a bytea, and its JSON can be filtered on", async () => {
  const sql = `CREATE TABLE a (id int PRIMARY KEY, v varbinary(9), doc json);
    INSERT INTO a VALUES (1, x'89ff10', '{"n": 10}'), (2, NULL, '{"n": 11}'), (3, x'00', '{"n": 9}')`;
  const { operate, written } = await tables({ engine: 'mariadb', sql }, 'postgres', 'v bytea');
  expect(await operate(clone({ FilterExpression: 'FBJV~doc.n~GT~9', Projection: copies('v') }))).toMatchObject(
    complete,
  );
  expect(await written('v')).toEqual([[String.raw`\x89ff10`], [null]]);
});

describe('from PostgreSQL', () => {
  it('a view can be the source', async () => {
    const sql = `CREATE VIEW a AS SELECT n AS id, n / 4.0 AS v FROM generate_series(1, 2) n`;
    const { operate, written } = await tables({ engine: 'postgres', sql }, 'postgres', 'v numeric(3,2)');
    expect(await operate(extraction('v'))).toMatchObject(complete);
    expect(await written('v')).toEqual([['0.25'], ['0.50']]);
  });

  it('a time stays right when its column gains a zone', async () => {
    const sql = `CREATE TABLE a (id int PRIMARY KEY, at timestamp); INSERT INTO a VALUES (1, '2024-07-01 12:00')`;
    const { shop, operate, again, written } = await tables(
      { engine: 'postgres', sql, unusual: true },
      'postgres',
      'at timestamptz',
    );
    await operate(extraction('at'));
    await shop.exec('ALTER TABLE a ALTER at TYPE timestamptz');
    expect(await again()).toMatchObject(complete);
    expect(await written('at')).toEqual([['2024-07-01 12:00:00+00']]);
  });

  it('a source too large for the hub is refused, unless a clone can take it in pages', async () => {
    const sql = `CREATE TABLE a (id int PRIMARY KEY, v text, n int);
      INSERT INTO a SELECT n, repeat('x', 1000000), 1 FROM generate_series(1, 101) n`;
    const { shop, operate, again, written } = await tables({ engine: 'postgres', sql }, 'postgres', 'v text, n int');
    expect(await operate(extraction('v'))).toMatchObject(failed(/over 250,000 rows or 100 MB/));
    await shop.exec('DELETE FROM a WHERE id > 10');
    expect(await operate(clone({ Projection: copies('v') }))).toMatchObject({ ...complete, read: 10, written: 10 });
    expect(await written('length(v)')).toEqual(Array(10).fill(['1000000']));
    await operate(extraction('n'));
    await shop.exec('INSERT INTO a (id) SELECT generate_series(11, 250001)');
    expect(await again()).toMatchObject(failed(/over 250,000 rows/));
  });

  it('a table of the same name in another schema changes nothing', async () => {
    const sql = `CREATE TABLE a (id int, line int); INSERT INTO a SELECT n / 7, n FROM generate_series(1, 700) n;
      CREATE SCHEMA old; CREATE TABLE old.a (id int PRIMARY KEY)`;
    const { operate, lake } = await tables({ engine: 'postgres', sql }, 'postgres', 'id int, line int');
    expect(await operate(clone({ GUIDTemplate: `line-${of('line')}` }))).toMatchObject(complete);
    expect(await lake.rows('SELECT count(DISTINCT line) FROM b')).toEqual([['700']]);
  });

  it('a source that changes while a Replace runs loses no row that stayed', async () => {
    const sql = 'CREATE TABLE a (id int PRIMARY KEY); INSERT INTO a SELECT generate_series(1, 200)';
    const { shop, operate, again, lake } = await tables({ engine: 'postgres', sql }, 'postgres', 'id int');
    await operate({
      type: 'Extraction',
      resetMode: 'Replace',
      config: { GUIDTemplate, BatchSize: 5, Projection: copies('id') },
    });
    const run = { hasEnded: false };
    const running = again().finally(() => (run.hasEnded = true));
    for (let id = 1; !run.hasEnded; id = (id % 50) + 1) {
      await shop.exec(`DELETE FROM a WHERE id = ${id}`);
      await shop.exec(`INSERT INTO a VALUES (${id})`);
    }
    expect(await running).toMatchObject(complete);
    expect(await lake.rows('SELECT count(*) FROM b WHERE id > 50')).toEqual([['150']]);
  });
});

describe('an Operation from MariaDB', () => {
  const engine = 'mariadb';

  it('does not clone a table of which its user may read only some columns', async () => {
    const sql = `CREATE TABLE a (id int PRIMARY KEY, v int, hidden int); INSERT INTO a VALUES (1, 2, 3);
      REVOKE SELECT ON * FROM ${READER}; GRANT SELECT (id, v) ON a TO ${READER}`;
    const { operate, written } = await tables({ engine, sql }, engine, 'id int, v int');
    expect(await operate(clone())).toMatchObject(failed(/SELECT command denied/));
    expect(await written('v')).toEqual([]);
    expect(await operate(clone({ Projection: copies('id', 'v') }))).toMatchObject(complete);
  });

  it.each([extraction('v'), clone(), { type: 'SQLAggregate', config: grouped(total('Max', 'v', 'v')) }])(
    'does not write "?" for a code that Unicode lacks: $type',
    async (spec) => {
      const sql = `CREATE TABLE a (id int PRIMARY KEY, k int, v varchar(5) CHARSET sjis); INSERT INTO a VALUES (1, 1, '猫?')`;
      const { shop, operate, again, written } = await tables({ engine, sql }, engine, 'id int, k int, v text');
      expect(await operate(spec)).toMatchObject(complete);
      await shop.exec(`UPDATE a SET v = x'8540'`);
      expect(await again()).toMatchObject(failed(/a code that Unicode lacks/));
      expect(await written('v')).toEqual([['猫?']]);
    },
  );
});
