import { Binary, Decimal128, Double, Long, ObjectId, UUID } from 'mongodb';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { runSync } from '../../../controller/sync/pipeline.ts';
import { directory, meshops } from '../../support/cli.ts';
import { doc, yamlOf } from '../../support/manifests.ts';
import { connectorSuite } from '../../worker/connector-suite.ts';
import { aloneIn, directly, directPlan, expectDone, expectRefused } from '../../worker/driver-harness.ts';
import { openedBy, withOwnSource } from '../../worker/own-source.ts';
import { newDatabase } from '../database.ts';
import { START_LIMIT_MS } from '../servers.ts';
import { ENGINES } from '../sessions.ts';
import { COPY, FROM, mongoDatabase, numbered, TO, twoCollections, watchedRun } from './harness.ts';
import { startMongod, type Mongod } from './server.ts';
import { DOCUMENTS, OID, VALUES } from './values.ts';

let server: Mongod;
beforeAll(async () => void (server = await startMongod()), 2 * START_LIMIT_MS);
afterAll(() => server.stop());

const step = (transformer: string, config: object) => ({ transformer, config });
const TABLE = { connection: 'lake', table: 'b' };

describe('the connector', () =>
  connectorSuite(() => {
    const made = { connection: 'lake', collection: 'made' };
    const spec = { source: made, target: { ...made, create: true }, batchSize: 2 };
    const plan = directPlan({ lake: mongoDatabase(server) }, spec);
    return Promise.resolve({ plan, context: aloneIn(new AbortController().signal) });
  }));

describe('from collection to collection', () => {
  it('keeps every byte of every value, on insert and on update', async () => {
    const { fill, bytes, sync, run, expectSynced, b } = twoCollections(server);
    await fill('a', DOCUMENTS);
    await expectSynced(sync(COPY), { inserted: DOCUMENTS.length });
    expect(await bytes('b')).toEqual(await bytes('a'));

    await b.updateMany({}, { $set: { v: 'old' } });
    await expectSynced(run(), { updated: DOCUMENTS.length });
    expect(await bytes('b')).toEqual(await bytes('a'));
  });

  it('sees a change of type, of order, and between missing and null', async () => {
    const { fill, bytes, sync, expectSynced } = twoCollections(server);
    const pairs = [
      [5, Long.fromInt(5)],
      [new Double(5), 5],
      [new Double(-0), new Double(0)],
      [Decimal128.fromString('1.50'), Decimal128.fromString('1.5')],
      [OID, OID.toHexString()],
      [
        { x: 1, y: 2 },
        { y: 2, x: 1 },
      ],
      [{ x: null }, {}],
      [null, undefined],
      [undefined, null],
    ];
    const side = (n: number) => pairs.map((pair, _id) => (pair[n] === undefined ? { _id } : { _id, v: pair[n] }));
    await Promise.all([fill('a', side(0)), fill('b', side(1))]);
    await expectSynced(sync(COPY), { updated: pairs.length });
    expect(await bytes('b')).toEqual(await bytes('a'));
  });

  it('takes odd names for names, and no value for an operator', async () => {
    const { fill, bytes, sync, run, expectSynced, a } = twoCollections(server);
    const odd = (_id: unknown, v: unknown) =>
      new Map<string, unknown>().set('_id', _id).set('a.b', v).set('$c', v).set('__proto__', v).set('d', v);
    await fill('a', [odd({ x: '$v' }, { $gt: '' }), odd('$_id', '$$ROOT'), odd(null, 1), { _id: 7 }]);
    await fill('b', [odd({ x: '$v' }, 0), odd('$_id', 0), odd(null, 0), odd(7, 0), odd('gone', 0)]);
    await expectSynced(sync(COPY), { updated: 4, deleted: 1 });
    expect(await bytes('b')).toEqual(await bytes('a'));
    await a.deleteOne({ _id: '$_id' });
    await expectSynced(run(), { deleted: 1 });
    expect(await bytes('b')).toEqual(await bytes('a'));
  });

  it('leaves alone the fields that it does not name, and the documents outside its filter', async () => {
    const { fill, all, sync, expectSynced } = twoCollections(server);
    await fill('a', [
      { _id: 1, sku: 'x', price: 2, cost: 1, at: new Date('2024-05-01') },
      { _id: 2, sku: 'y', price: 3, cost: 1, at: new Date('2024-05-01') },
      { _id: 3, sku: 'z', price: 4, cost: 1, at: new Date('2020-05-01') },
    ]);
    const theirs = { _id: 'theirs', site: 'south', sku: 'x', price: 9 };
    await fill('b', [
      { _id: 'ours', site: 'north', sku: 'x', note: Long.fromInt(1) },
      theirs,
      { site: 'north', sku: 'q' },
    ]);
    const spec = {
      ...COPY,
      source: {
        ...FROM,
        filter: { at: { $gte: { $date: '2024-01-01T00:00:00Z' } }, sku: { $ne: null } },
        projection: { cost: 0 },
      },
      target: { ...TO, filter: { site: 'north' }, projection: { note: 0 } },
      fields: [{ source: 'sku', key: true }, { source: 'price' }],
    };
    await expectSynced(sync(spec), { inserted: 1, updated: 1, deleted: 1 });
    expect(await all('b')).toEqual([
      { _id: 'ours', site: 'north', sku: 'x', note: 1, price: 2 },
      theirs,
      { _id: expect.any(ObjectId) as unknown, site: 'north', sku: 'y', price: 3 },
    ]);
  });

  it('refuses a write that would take a document out of its filter', async () => {
    const { fill, all, sync } = twoCollections(server);
    await fill('a', [
      { _id: 1, n: 1 },
      { _id: 2, n: 50 },
      { _id: 3, n: 60 },
      { _id: 4, n: 2 },
    ]);
    await fill('b', [{ _id: 2, n: 3 }]);
    const spec = { ...COPY, target: { ...TO, filter: { n: { $lt: 10 } } } };
    expectRefused(await sync(spec), 'key _id=2: it would be outside target.filter');
    expectDone(await sync({ ...spec, continueOnError: true }), { inserted: 2, rejected: 2 });
    expect(await all('b')).toEqual([
      { _id: 1, n: 1 },
      { _id: 2, n: 3 },
      { _id: 4, n: 2 },
    ]);
  });

  it('keeps the types of values that transformers only move', async () => {
    const { fill, bytes, sync, expectSynced } = twoCollections(server);
    const at = new Date(5);
    await fill('a', [
      { _id: OID, n: Long.fromInt(1), inner: { at }, list: [{ id: OID }] },
      { _id: 2, name: 'X' },
    ]);
    await fill('wanted', [
      { _id: OID, count: Long.fromInt(1), at, id: OID, more: 2 },
      { _id: 2, name: 'x', count: 0, at: '', id: '', more: 1 },
    ]);
    const sourceTransformers = [
      step('frames.rename_columns', { columns: { n: 'count' } }),
      step('strings.set_default', { inField: 'count', defaultValue: 0 }),
      step('strings.lowercase', { inField: 'name' }),
      step('structs.jsonpath', { inField: 'inner', jsonPath: '$.at', outField: 'at' }),
      step('structs.jsonpath', { inField: 'list', jsonPath: '$[0].id', outField: 'id' }),
    ];
    const moved = ['name', 'count', 'at', 'id'].map((source) => ({ source }));
    const fields = [{ source: '_id', key: true }, ...moved, { target: 'more', expression: 'count + 1' }];
    await expectSynced(sync({ ...COPY, sourceTransformers, fields }), { inserted: 2 });
    expect(await bytes('b')).toEqual(await bytes('wanted'));
  });

  it('compares by order, masks, and matches a number in a key whatever its type', async () => {
    const { fill, all, sync, expectSynced } = twoCollections(server);
    await fill(
      'a',
      [1, 2].map((n) => ({ _id: Long.fromInt(n), at: new Date(5), mail: 'a@b' })),
    );
    await fill('b', [
      { _id: 1, at: new Date(9), mail: '***' },
      { _id: new Double(2), at: new Date(1) },
    ]);
    const fields = [{ source: '_id' }, { source: 'at', compare: 'targetLessThan' }, { source: 'mail', mask: 'redact' }];
    await expectSynced(sync({ ...COPY, fields }), { updated: 1 });
    expect(await all('b')).toEqual([9, 5].map((ms, n) => ({ _id: n + 1, at: new Date(ms), mail: '***' })));
  });

  it('tells a field that no document has from a mistake', async () => {
    const { fill, all, sync } = twoCollections(server);
    await fill('a', [{ _id: 1, email: 'e', address: { city: 'Oslo' } }]);
    await fill('b', [{ _id: 1, nickname: 'old', own: 1 }]);
    const naming = (source: string) => sync({ ...COPY, fields: [{ source: '_id' }, { source }] });
    expectRefused(await naming('emial'), 'Did you mean "email"?');
    expectRefused(await naming('address.city'), 'use the transformer structs.jsonpath');
    expectDone(await naming('nickname'), { updated: 1 });
    expect((await sync(COPY)).notes).toEqual([expect.stringContaining('fields own are not copied')]);
    expect(await all('b')).toEqual([{ _id: 1, own: 1, email: 'e', address: { city: 'Oslo' } }]);
  });

  it('refuses a collection that is not there, a view, a capped one and a transaction', async () => {
    const { db, fill, sync } = twoCollections(server);
    const into = (more: object) => sync({ ...COPY, target: { ...TO, ...more } });
    expectRefused(await sync(COPY), 'there is no collection "a" in shop');
    await fill('a', numbered(1));
    await db.createCollection('seen', { viewOn: 'a', pipeline: [] });
    await db.createCollection('ring', { capped: true, size: 4096 });
    expectRefused(await into({ create: false }), 'Set target.create');
    expectRefused(await into({ collection: 'seen' }), 'seen is a view');
    expectRefused(await into({ collection: 'ring' }), 'ring is capped');
    expectRefused(await into({ transaction: true }), 'a standalone server has none');
    expectDone(
      await sync({ ...COPY, source: { ...FROM, collection: 'seen' }, fields: [{ source: '_id', key: true }] }),
      { inserted: 1 },
    );
  });
});

describe('a field that the last document loses', () => {
  const PROMOTED = [
    { _id: 1, v: 'x', promo: 'old' },
    { _id: 2, v: null },
  ];
  const UNSET = { $unset: { promo: 1 } } as const;

  it('is removed from a collection, whose own fields stay', async () => {
    const { fill, all, a, sync, run, expectSynced } = twoCollections(server);
    await Promise.all([fill('a', PROMOTED), fill('b', [{ _id: 1, own: 1 }])]);
    await expectSynced(sync(COPY), { inserted: 1, updated: 1 });
    await a.updateMany({}, UNSET);
    await expectSynced(run(), { updated: 1 });
    expect(await all('b')).toEqual([
      { _id: 1, v: 'x', own: 1 },
      { _id: 2, v: null },
    ]);
  });

  it('is removed only with approval where the manifest has dropped it', async () => {
    const { fill, all, sync, run } = twoCollections(server);
    await fill('a', PROMOTED);
    expectDone(await sync(COPY), { inserted: 2 });
    expectRefused(await sync({ ...COPY, excludeColumns: ['promo'] }), /no longer gives promo.*--approve-clearing/);
    expectDone(await run({ target: { ...TO, projection: { promo: 0 } } }), {});
    expect(await all('b')).toEqual(PROMOTED);
    expectDone(await run({}, { approveClearing: true }), { updated: 1 });
    expect(await all('b')).toEqual([
      { _id: 1, v: 'x' },
      { _id: 2, v: null },
    ]);
  });

  it.each(['b.csv', 'b.jsonl', 'b.parquet', 'b.xlsx'])('never goes stale in %s', async (file) => {
    const mongo = mongoDatabase(server);
    await mongo.fill('a', PROMOTED);
    const context = { ...aloneIn(new AbortController().signal), filesDir: directory().path };
    const sync = (spec: object, options = {}) =>
      runSync(directPlan({ shop: mongo }, { ...COPY, target: { file }, ...spec }), options, context);
    expectDone(await sync({}), { inserted: 2 });
    await mongo.a.updateMany({}, UNSET);
    expectRefused(await sync({}), /no longer gives promo.*--approve-clearing/);
    expectDone(await sync({ excludeColumns: ['promo'] }), {});
    expectDone(await sync({}, { approveClearing: true }), { updated: 1 });
    const fields = [{ source: '_id', key: true, type: 'integer' }, { source: 'promo' }];
    expectDone(await sync({ source: { file }, target: { ...FROM, collection: 'b', create: true }, fields }), {
      inserted: 2,
    });
    expect(await mongo.all('b')).toEqual([1, 2].map((_id) => ({ _id, promo: null })));
  });

  it.each(ENGINES.flatMap((engine) => [true, false].map((create) => ({ engine, create }))))(
    'never goes stale in a table: %j',
    async ({ engine, create }) => {
      const mongo = mongoDatabase(server);
      const sql = await newDatabase({ engine, sql: 'CREATE TABLE b (_id integer PRIMARY KEY, v text, promo text)' });
      await mongo.fill('a', PROMOTED);
      const { sync, run, expectSynced } = directly({ shop: mongo, lake: sql });
      expectDone(await sync({ ...COPY, target: { ...TABLE, create } }), { inserted: 2 });
      await mongo.a.updateMany({}, UNSET);
      expectRefused(await run(), /no longer gives promo.*--approve-clearing/);
      const insertionTransformers = [step('strings.lowercase', { inField: 'v' })];
      expectRefused(await run({ target: TABLE, insertionTransformers }), 'no longer gives promo');
      expectDone(await run({ target: { ...TABLE, create, keepColumns: ['promo'] } }), {});
      await expectSynced(run({}, { approveClearing: true }), { updated: 1 });
      expect(await sql.rows('SELECT v, promo FROM b ORDER BY _id')).toEqual([
        ['x', null],
        [null, null],
      ]);
      await mongo.a.deleteMany({});
      expectDone(await run({}, { approveDeletes: true }), { deleted: 2 });
    },
  );
});

describe('the key', () => {
  it('is the _id of the target behind source transformers', async () => {
    const { fill, all, sync, expectSynced } = twoCollections(server);
    await fill('a', [{ _id: OID, v: 'x' }]);
    const sourceTransformers = [step('strings.uppercase', { inField: 'v' })];
    await expectSynced(sync({ ...COPY, sourceTransformers }), { inserted: 1 });
    expect(await all('b')).toEqual([{ _id: OID, v: 'X' }]);
  });

  it('loses no document whose _id only looks like another', async () => {
    const [mongo, sql] = [mongoDatabase(server), await newDatabase({ engine: 'postgres' })];
    await mongo.fill('a', [{ _id: OID }, { _id: OID.toHexString() }]);
    const spec = { source: FROM, target: { ...TABLE, create: true }, fields: [{ source: '_id', key: true }] };
    expectRefused(await directly({ shop: mongo, lake: sql }).sync(spec), 'an earlier row has the same primary key');
  });
});

describe('with SQL', () => {
  it.each(ENGINES)('takes every value to %s and back as Extended JSON', async (engine) => {
    const mongo = mongoDatabase(server);
    const sql = await newDatabase({ engine });
    await mongo.fill('a', DOCUMENTS);
    const out = directly({ shop: mongo, lake: sql });
    const fields = [
      { source: '_id', key: true },
      { source: 'v', type: 'text' },
    ];
    const sourceTransformers = [step('structs.to_extended_json', { inField: 'v' })];
    const there = { source: FROM, target: { ...TABLE, create: true }, fields, sourceTransformers };
    await out.expectSynced(out.sync(there), { inserted: DOCUMENTS.length });
    expect(await sql.rows(`SELECT v FROM b WHERE _id = ${VALUES.indexOf(OID)}`)).toEqual([
      [`{"$oid":"${OID.toHexString()}"}`],
    ]);

    const back = directly({ shop: mongo, lake: sql });
    const restoring = {
      source: TABLE,
      target: { ...FROM, collection: 'b', create: true },
      fields: [{ source: '_id', key: true }, { source: 'v' }],
      sourceTransformers: [step('structs.from_extended_json', { inField: 'v' })],
    };
    await back.expectSynced(back.sync(restoring), { inserted: DOCUMENTS.length });
    expect(await mongo.bytes('b')).toEqual(await mongo.bytes('a'));
  });

  it('makes a column of each field’s own type, from which the same BSON comes back', async () => {
    const mongo = mongoDatabase(server);
    const sql = await newDatabase({ engine: 'postgres' });
    const usual = {
      _id: OID,
      int: 1,
      long: Long.fromInt(1),
      double: new Double(1),
      decimal: Decimal128.fromString('1.50'),
      at: new Date('2024-01-31T12:00:00.123Z'),
      bytes: new Binary(Buffer.from([0, 255])),
      uuid: new UUID('123e4567-e89b-12d3-a456-426614174000'),
      flag: true,
      text: '2024-01-31',
      nested: { z: [1, 'x', null], a: { $gt: new Double(1.5) } },
    };
    const extreme = (n: number, double: number, ms: number) => ({
      ...usual,
      _id: new ObjectId(String(n).repeat(24)),
      long: Long.MAX_VALUE,
      double: new Double(double),
      decimal: Decimal128.fromString(n === 7 ? 'NaN' : `0.${'1'.repeat(34)}`),
      at: new Date(ms),
      text: null,
    });
    await mongo.fill('a', [
      usual,
      extreme(7, NaN, 253_402_300_800_001),
      extreme(8, -0, -63_517_780_800_000),
      extreme(9, 5e-324, -1),
    ]);
    const { sync, expectSynced } = directly({ shop: mongo, lake: sql });
    await expectSynced(sync({ source: FROM, target: { ...TABLE, create: true } }), { inserted: 4 });
    const types = `SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'b'::regclass AND attnum > 0 ORDER BY attnum`;
    expect((await sql.rows(types)).flat().join('; ')).toBe(
      'character varying(24); integer; bigint; double precision; numeric; timestamp(3) with time zone; bytea; uuid; boolean; text; json',
    );
    expect((await sql.rows('SELECT at::text FROM b ORDER BY _id')).flat()).toEqual([
      '2024-01-31 12:00:00.123+00',
      '10000-01-01 00:00:00.001+00',
      '0044-03-15 12:00:00+00 BC',
      '1969-12-31 23:59:59.999+00',
    ]);

    const insertionTransformers = [step('strings.to_object_id', { inField: '_id' })];
    const back = { source: TABLE, target: { ...FROM, collection: 'b', create: true }, insertionTransformers };
    await expectSynced(sync(back), { inserted: 4 });
    expect(await mongo.bytes('b')).toEqual(await mongo.bytes('a'));
  });

  it.each(ENGINES)('follows a field whose numbers change their type, on %s', async (engine) => {
    const [mongo, sql] = [mongoDatabase(server), await newDatabase({ engine })];
    await mongo.fill('a', [{ _id: 1, v: 10, rank: 0.5 }]);
    const { sync, run, expectSynced } = directly({ shop: mongo, lake: sql });
    await expectSynced(sync({ source: FROM, target: { ...TABLE, create: true } }), { inserted: 1 });
    await mongo.a.updateOne({ _id: 1 }, { $set: { v: 10.25, rank: 2 } });
    await expectSynced(run(), { updated: 1 });
    expect((await sql.rows('SELECT * FROM b')).flat().map(Number)).toEqual([1, 10.25, 2]);
  });

  it('rejects what BSON would round, until a transformer cuts it', async () => {
    const sql = await newDatabase({
      engine: 'postgres',
      sql: `CREATE TABLE b (id int PRIMARY KEY, at timestamp, n numeric);
        INSERT INTO b VALUES (1, '2024-01-01 00:00:00.0005', 1), (2, 'infinity', 1), (3, NULL, 1.${'1'.repeat(34)})`,
    });
    const mongo = mongoDatabase(server);
    const { sync } = directly({ shop: mongo, lake: sql });
    const report = await sync({ source: TABLE, target: { ...FROM, create: true } });
    expectRefused(report, '3 rows could not be converted');
    expect(report.problems.map(({ cause }) => cause).join('\n')).toMatch(
      /3 digits of a second.*type: text.*\n.*infinity.*\n.*34 digits/,
    );

    const cut = {
      source: { ...TABLE, where: [{ column: 'id', value: 1 }] },
      target: { ...FROM, create: true },
      sourceTransformers: [step('regex.replace', { inField: 'at', query: '(\\.\\d{3})\\d+', replace: '$1' })],
      fields: [
        { source: 'id', target: '_id', key: true },
        { source: 'at', type: 'datetime' },
      ],
    };
    expectDone(await sync(cut), { inserted: 1 });
    expect(await mongo.all('a')).toEqual([{ _id: 1, at: new Date('2024-01-01T00:00:00Z') }]);
  });
});

describe('the examples of Beetl', () => {
  it('flattens addresses into MySQL', async () => {
    const mongo = mongoDatabase(server);
    const lake = await newDatabase({ engine: 'mariadb', sql: 'CREATE TABLE b (city text, street text, zip text)' });
    await mongo.fill('a', [
      { address: { city: 'Oslo', street: 'Storgata 1', zip: '0155' } },
      { address: { city: 'Å', zip: 8392 } },
      {},
    ]);
    const sourceTransformers: unknown = parse(`
      - { transformer: structs.jsonpath, config: { inField: address, jsonPath: $.city, outField: city } }
      - { transformer: structs.jsonpath, config: { inField: address, jsonPath: $.street, outField: street } }
      - { transformer: structs.jsonpath, config: { inField: address, jsonPath: $.zip, outField: zip } }
      - { transformer: frames.project_columns, config: { columns: ["city", "street", "zip"] } }`);
    const { sync, expectSynced } = directly({ shop: mongo, lake });
    await expectSynced(sync({ ...COPY, target: TABLE, sourceTransformers }), { inserted: 3 });
    expect(await lake.rows('SELECT * FROM b ORDER BY zip')).toEqual([
      ['', '', ''],
      ['Oslo', 'Storgata 1', '0155'],
      ['Å', '', '8392'],
    ]);
  });

  it.each([
    [[]],
    [
      [
        { source: '_id', key: true, type: 'text' },
        { source: 'name', type: 'text' },
      ],
    ],
  ])('syncs two collections with to_object_id: %j', async (fields) => {
    const { fill, bytes, sync, expectSynced } = twoCollections(server);
    const person = (n: number, name: string) => ({ _id: new ObjectId(String(n).repeat(24)), name });
    await fill('a', [person(1, 'John'), person(2, 'Jane'), person(3, 'Jim')]);
    await fill('b', [person(1, 'John'), person(2, 'old'), person(4, 'July')]);
    const list = [step('strings.to_object_id', { inField: '_id' })];
    const spec = { ...COPY, fields, insertionTransformers: list, deletionTransformers: list };
    await expectSynced(sync(spec), { inserted: 1, updated: 1, deleted: 1 });
    expect(await bytes('b')).toEqual(await bytes('a'));
  });
});

describe('with no transactions', () => {
  it('completes a run that was cut off, with no document twice', async () => {
    const database = twoCollections(server);
    await database.fill('a', numbered(30));
    const spec = { ...COPY, batchSize: 10, fields: [{ source: 'v', key: true }] };
    const cut = await watchedRun(database, spec, (message, stop) => message === 'wrote 10 documents' && stop());
    expect(cut).toMatchObject({ failure: 'stopped', inserted: 10 });
    await database.expectSynced(database.sync(spec), { inserted: 20 });
    expect(await database.b.countDocuments()).toBe(30);
  });

  it('keeps two runs apart, and takes over a lock that has lapsed', async () => {
    const { db, fill, sync, b } = twoCollections(server);
    await fill('a', numbered(200));
    await fill('meshops_locks', [{ _id: 'b', session: { id: new UUID() }, until: new Date(Date.now() + 500) }]);
    const spec = { ...COPY, fields: [{ source: 'v', key: true }] };
    const reports = await Promise.all([sync(spec), sync(spec)]);
    expect(reports.map(({ inserted, failure }) => failure ?? inserted).sort()).toEqual([0, 200]);
    expect(await b.countDocuments()).toBe(200);
    expect(await db.collection('meshops_locks').countDocuments()).toBe(0);
  });

  it('names a refused document, and can go on past it', async () => {
    const { fill, b, all, sync } = twoCollections(server);
    await fill(
      'a',
      ['x', 'x', 'y'].map((v, _id) => ({ _id, v })),
    );
    await b.createIndex({ v: 1 }, { unique: true });
    expect(await sync(COPY)).toMatchObject({
      inserted: 1,
      failure: expect.stringContaining('key _id=1: E11000') as unknown,
    });
    expectDone(await sync({ ...COPY, continueOnError: true }), { inserted: 1, rejected: 1 });
    expect((await all('b')).map(({ _id }) => _id)).toEqual([0, 2]);
  });

  it('moves unique values along, and names documents that swap them', async () => {
    const { fill, a, b, all, sync, run, expectSynced } = twoCollections(server);
    const ranked = (from: number) => numbered(20).map(({ _id }) => ({ _id, rank: from + _id }));
    await Promise.all([fill('a', ranked(1)), fill('b', ranked(0)), b.createIndex({ rank: 1 }, { unique: true })]);
    await expectSynced(sync({ ...COPY, batchSize: 7 }), { updated: 20 });
    expect(await all('b')).toEqual(ranked(1));
    await Promise.all([0, 1].map((_id) => a.updateOne({ _id }, { $set: { rank: 2 - _id } })));
    expectRefused(await run(), 'E11000');
    expect(await all('b')).toEqual(ranked(1));
  });

  it('neither misses nor repeats a document that is changed while it is read', async () => {
    const database = twoCollections(server);
    const { a, fill, all } = database;
    const documents = numbered(7000).map((one) => ({ ...one, rank: one._id }));
    await Promise.all([fill('a', documents), fill('b', documents), a.createIndex({ rank: 1 })]);
    const spec = { ...COPY, source: { ...FROM, filter: { rank: { $gte: -9 } } }, target: { ...TO, filter: {} } };
    let meddling: Promise<unknown> | undefined;
    const report = await watchedRun(database, spec, (message) => {
      if (!message.startsWith('read')) return;
      meddling ??= a.bulkWrite([
        { updateOne: { filter: { _id: 6999 }, update: { $set: { rank: -1 } } } },
        { deleteOne: { filter: { _id: 0 } } },
        { insertOne: { document: { _id: 0, v: 'value 0', rank: 0 } } },
      ]);
    });
    await meddling;
    expectDone(report, { read: 7000, updated: report.updated });
    expect(await all('b')).toHaveLength(7000);
  });
});

describe('on a mesh', () => {
  it('plans, runs and verifies with the source at another worker', async () => {
    const [shop, lake] = [mongoDatabase(server), mongoDatabase(server)];
    await shop.fill('a', DOCUMENTS);
    const mapping = doc('Mapping', 'm', { ...COPY, fields: [{ source: '_id' }, { source: 'v' }] });
    const sites = await withOwnSource({ shop: openedBy('far', shop), lake: openedBy('near', lake) }, [mapping]);
    await Promise.all([sites.startWorker('far'), sites.startWorker('near')]);
    await sites.project.apply([mapping]);
    expect(await sites.meshops('verify', 'Mapping/m')).toMatchObject({ code: 2 });
    expect(await sites.run()).toMatchObject({ status: 'Complete', inserted: DOCUMENTS.length });
    expect(await lake.bytes('b')).toEqual(await shop.bytes('a'));
    expect(await sites.meshops('verify', 'Mapping/m', '--local')).toMatchObject({ code: 0 });
  });

  it('previews with no hub', async () => {
    const mongo = mongoDatabase(server);
    await mongo.fill('a', [{ _id: OID }]);
    const connections = ['shop', 'lake'].map((name) => doc('Connection', name, openedBy('w', mongo)));
    const { path } = directory({
      'all.yaml': yamlOf([doc('Project', 'p'), ...connections, doc('Mapping', 'm', COPY)]),
    });
    expect((await meshops(['preview', 'Mapping/m'], { cwd: path })).stdout).toContain(OID.toHexString());
    expect(
      await mongo.db
        .listCollections()
        .map(({ name }) => name)
        .toArray(),
    ).toEqual(['a']);
  });
});
