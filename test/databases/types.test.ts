import { describe, expect, it } from 'vitest';
import { KEY } from '../worker/harness.ts';
import { databases, ENGINES, type Databases, type Engine } from './harness.ts';
import { eachAlone, expectBlocked, expectComplete, expectSettled, together } from './types/checks.ts';
import { valuesOf, type ColumnType } from './types/column-type.ts';
import { packedTable } from './types/packed-table.ts';
import { columnFor, isBlocked, literal, otherThan, typeOn, TYPES, withTypes } from './types/tables.ts';

// One side at a time is unusual, so that a fault in reading cannot be undone by its twin in writing.
const SERVERS = {
  'with default settings': { source: {}, target: {} },
  'from an unusual server, by a role that can only SELECT': {
    source: { unusual: true, readOnly: true },
    target: {},
  },
  'to an unusual server': { source: {}, target: { unusual: true } },
};

const same = (type: ColumnType) => type;
const everyValue = (type: ColumnType) => [...valuesOf(type), null];
const allBut = (beyond: (type: ColumnType) => string[]) => (type: ColumnType) =>
  everyValue(type).filter((value) => value === null || !beyond(type).includes(value));

async function expectColumnBlocked(world: Databases, type: ColumnType, into: typeof same, cause = columnFor(type)) {
  const { spec, add } = await packedTable(world, [type], into);
  await add(everyValue);
  await expectBlocked(world, spec, cause);
  expect(await world.lake.rows(`SELECT k FROM ${spec.target.table}`)).toEqual([]);
}

async function expectSameTypes(world: Databases, types: ColumnType[]) {
  const table = await packedTable(world, types, same);
  const inserted = await table.add(everyValue);
  expectComplete(await world.sync(table.spec), { inserted });
  await table.expectEqual();
  await expectSettled(world);

  await table.rotate();
  expectComplete(await world.run(), { updated: expect.any(Number) as number });
  await table.expectEqual();
  await expectSettled(world);
}

describe.each(ENGINES)('every type of %s', (engine) => {
  const types = TYPES[engine];
  const other = otherThan(engine);
  const nearest = (type: ColumnType) => typeOn(other, type.nearest);

  describe.each(Object.entries(SERVERS))('%s', (_title, { source, target }) => {
    const open = (to: Engine) =>
      databases({ shop: withTypes({ engine, ...source }), lake: withTypes({ engine: to, ...target }) });
    const blocked = (into: typeof same) => types.filter((type) => isBlocked(into(type), target));
    const allowed = (into: typeof same) => types.filter((type) => !isBlocked(into(type), target));

    it('arrives in the same type', async () => {
      const world = await open(engine);
      await together(allowed(same), (some) => expectSameTypes(world, some));
    });

    it(`arrives in the nearest type of ${other}, or is rejected`, async () => {
      const world = await open(other);
      const beyond = (type: ColumnType) => type.beyondNearest ?? [];
      await together(allowed(nearest), async (some) => {
        const table = await packedTable(world, some, nearest);
        const inserted = await table.add(allBut(beyond));
        expectComplete(await world.sync(table.spec), { inserted });
        await table.expectEqual();
        await table.expectEachRejected(beyond);
        await expectSettled(world);
      });
    });

    it('is blocked where the mesh cannot write the column', async () => {
      const world = await open('mariadb');
      const into = engine === 'mariadb' ? same : nearest;
      await eachAlone(blocked(into), (type) => expectColumnBlocked(world, type, into));
    });

    it.each(ENGINES)('arrives in a table created on %s before the extreme values came, or is rejected', async (to) => {
      const world = await open(to);
      const beyond = (type: ColumnType) => type.beyondCreated?.[to] ?? [];
      await together(types, async (some) => {
        const table = await packedTable(world, some);
        await table.add(({ values }) => values.slice(0, 1));
        expectComplete(await world.sync(table.spec), { inserted: 1 });
        const inserted = await table.add(allBut(beyond));
        expectComplete(await world.run(), { inserted });
        await table.expectEqual();
        await table.expectEachRejected(beyond);
        await expectSettled(world);
      });
    });

    it('arrives from a query, in the same type or else as text', async () => {
      const world = await open(engine);
      const into = (type: ColumnType) => (isBlocked(type, target) ? typeOn('mariadb', 'longtext') : type);
      await together(types, async (some) => {
        const table = await packedTable(world, some, into);
        const inserted = await table.add(everyValue);
        const query = `SELECT k, ${some.map(columnFor).join(', ')} FROM ${table.spec.source.table}`;
        const fromQuery = { source: { connection: 'shop', query }, fields: [KEY], copyOtherColumns: true };
        expectComplete(await world.sync({ target: table.spec.target, ...fromQuery }), { inserted });
        await table.expectEqual();
        await expectSettled(world);
      });
    });
  });
});

describe.each([false, true])('in a text column, with unusual: %s', (unusual) => {
  it.each([
    ['postgres', 'timestamptz', '2024-10-27 03:30:00.5+02', /^2024-10-27[ T]01:30:00\.5Z$/],
    ['postgres', 'money', '-1234.5', /^-1234\.50$/],
    ['postgres', 'numeric', '1.500', /^1\.500$/],
    ['postgres', 'double precision', '1e23', /^9\.999999999999999e\+22$/],
    ['mariadb', 'varbinary(16)', '89ff10', /^89FF10$/],
    ['mariadb', 'bit(8)', '65', /^65$/],
    ['mariadb', 'float', '51.507351', /^51\.50735$/],
    ['mariadb', 'float', '1234567', /^1234567$/],
  ] as const)('the %s %s %s is %s', async (engine, type, value, text) => {
    const row = `(1, ${literal(engine, typeOn(engine, type), value)})`;
    const world = await databases({
      shop: { engine, unusual, sql: `CREATE TABLE a (k int PRIMARY KEY, v ${type}); INSERT INTO a VALUES ${row}` },
      lake: { engine: 'postgres', sql: 'CREATE TABLE b (k int PRIMARY KEY, v text)' },
    });
    expectComplete(await world.sync({ mode: 'mirror' }), { inserted: 1 });
    expect(await world.lake.rows('SELECT v FROM b')).toEqual([[expect.stringMatching(text)]]);
    await expectSettled(world);
  });
});

describe('a target', () => {
  it('on MariaDB takes a TIMESTAMP in a zone that is a fixed offset', async () => {
    const world = await databases({ shop: 'mariadb', lake: { engine: 'mariadb', settings: { time_zone: '+05:30' } } });
    const instants = TYPES.mariadb.filter(({ type }) => type.startsWith('timestamp'));
    await together(instants, (some) => expectSameTypes(world, some));
  });

  it.each(['NO_BACKSLASH_ESCAPES', 'EMPTY_STRING_IS_NULL'])('with text is blocked under %s', async (sql_mode) => {
    const world = await databases({ shop: 'mariadb', lake: { engine: 'mariadb', settings: { sql_mode } } });
    const texts = TYPES.mariadb.filter(({ type }) => /^\w*(char|text)\b/.test(type));
    await eachAlone(texts, (type) => expectColumnBlocked(world, type, same, sql_mode));
  });

  it.each([
    ['postgres', 'counter serial PRIMARY KEY, n int', 'counter'],
    ['postgres', 'counter bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY, n int', 'counter'],
    ['mariadb', 'counter int AUTO_INCREMENT PRIMARY KEY, n int', 'counter'],
    ['postgres', 'counter int PRIMARY KEY, n int, twice int GENERATED ALWAYS AS (n * 2) STORED', 'twice'],
    ['mariadb', 'counter int PRIMARY KEY, n int, twice int AS (n * 2) VIRTUAL', 'twice'],
    ['mariadb', 'counter int PRIMARY KEY, n int, twice int AS (n * 2) STORED', 'twice'],
    ['postgres', 'counter int, n int, PRIMARY KEY (counter, n)', 'primary key'],
    ['mariadb', 'counter int, n int, PRIMARY KEY (counter, n)', 'primary key'],
  ] as const)('on %s with (%s) is blocked, and a created one takes its rows', async (engine, columns, cause) => {
    const world = await databases({
      shop: { engine, sql: `CREATE TABLE a (${columns}); INSERT INTO a (counter, n) VALUES (3, 1), (7, 1)` },
      lake: { engine, sql: `CREATE TABLE b (${columns})` },
    });
    await expectBlocked(world, { mode: 'mirror' }, cause);
    expect(await world.lake.rows('SELECT * FROM b')).toEqual([]);

    const target = { connection: 'lake', table: 'made', create: true };
    expectComplete(await world.sync({ mode: 'mirror', target }), { inserted: 2 });
    const select = `SELECT counter, n${cause === 'twice' ? ', twice' : ''} FROM`;
    expect(await world.lake.rows(`${select} made ORDER BY 1`)).toEqual(await world.shop.rows(`${select} a ORDER BY 1`));
    await expectSettled(world);
  });
});
