import { describe, expect, it } from 'vitest';
import { databases, ENGINES, type Databases } from './harness.ts';
import { eachAlone, expectBlocked, expectComplete, expectRejected, expectSettled } from './types/checks.ts';
import { valuesOf, type ColumnType } from './types/column-type.ts';
import * as tables from './types/tables.ts';

const { columnFor, columnsIn, isBlocked, isLive, keyedTable, literal, newEnds, readings, textOf } = tables;

const SERVERS = {
  'with default settings, a row to a page': { unusual: false, batchSize: 1 },
  'on unusual servers, by a role that can only SELECT, two rows to a page': { unusual: true, batchSize: 2 },
};

/** An index takes no more. */
const LONGEST_KEY = 2000;

/** A source whose primary key has the type. The judge knows a row by its number `k`, and changes its `v`. */
async function keyedSource(world: Databases, type: ColumnType, target: 'same' | 'created', batchSize: number) {
  const { shop, lake } = world;
  const { engine } = shop;
  const ends = newEnds();
  const { table } = ends.source;
  const keys = valuesOf(type).filter((value) => value.length <= LONGEST_KEY);
  const tuples = keys.map((key, at) => `(${literal(engine, type, key)}, ${at}, 0)`);
  // Of values that the database takes for one key, such as 0 and -0, the first stays.
  const keepFirst = engine === 'postgres' ? 'ON CONFLICT DO NOTHING' : 'ON DUPLICATE KEY UPDATE v = 0';
  await shop.exec(`${keyedTable(table, type)}; INSERT INTO ${table} VALUES ${tuples.join(', ')} ${keepFirst}`);
  if (target === 'same') await lake.exec(keyedTable(ends.target.table, type));

  async function expectEqual() {
    const [original, copy] = readings(engine, type, engine, target === 'same' ? type : undefined);
    const rest = ['k', 'v'].map((name) => ({ name, sql: `${name} + 0` }));
    const from = target === 'same' ? ends.target.table : `${ends.target.table} WHERE ${isLive(lake)}`;
    const found = await columnsIn(lake, from, [copy, ...rest]);
    expect(found, 'the target').toEqual(await columnsIn(shop, table, [original, ...rest]));
  }

  const stored = await shop.rows(`SELECT k, ${textOf(engine, type, columnFor(type))} FROM ${table} ORDER BY k`);
  const rows = stored.map(([k, key]) => ({ k: Number(k), isBelowOne: Number(key) < 1 }));
  const among = (some: typeof rows) => `k IN (${some.map(({ k }) => k).join(', ')})`;
  const spec = { ...ends, target: { ...ends.target, create: target === 'created' }, mode: 'mirror', batchSize };
  const change = (some: typeof rows, by = 1) => shop.exec(`UPDATE ${table} SET v = v + ${by} WHERE ${among(some)}`);

  async function expectLoaded() {
    expectComplete(await world.sync(spec), { read: rows.length, inserted: rows.length });
    await expectEqual();
  }

  /** Changes these rows, so that each key is used to find its row, and deletes the last of them. */
  async function expectEdited(some: typeof rows) {
    if (some.length === 0) return;
    await change(some);
    await shop.exec(`DELETE FROM ${table} WHERE ${among(some.slice(-1))}`);
    expectComplete(await world.run(), { updated: some.length - 1, deleted: 1 });
    await expectEqual();
  }

  return { spec, rows, change, expectEqual, expectLoaded, expectEdited };
}

describe.each(ENGINES)('every type of %s as the primary key', (engine) => {
  const types = tables.TYPES[engine].filter(({ key }) => key !== 'impossible');

  describe.each(Object.entries(SERVERS))('%s', (_title, { unusual, batchSize }) => {
    const open = () =>
      databases({
        shop: tables.withTypes({ engine, unusual, readOnly: unusual }),
        lake: tables.withTypes({ engine, unusual }),
      });

    it('is mirrored into a created table', async () => {
      const world = await open();
      await eachAlone(types, async (type) => {
        const source = await keyedSource(world, type, 'created', batchSize);
        await source.expectLoaded();
        await source.expectEdited(source.rows);
        await expectSettled(world);
      });
    });

    it('is mirrored into the same DDL, or blocked; a change to a key below 1 is rejected', async () => {
      const world = await open();
      await eachAlone(types, async (type) => {
        const source = await keyedSource(world, type, 'same', batchSize);
        if (type.key === 'blocked' || isBlocked(type, { unusual })) {
          await expectBlocked(world, source.spec, columnFor(type));
          return;
        }
        await source.expectLoaded();
        await source.expectEdited(source.rows.filter(({ isBelowOne }) => !isBelowOne));

        const belowOne = source.rows.filter(({ isBelowOne }) => isBelowOne);
        if (belowOne.length > 0) {
          await source.change(belowOne);
          await expectRejected(world, belowOne.length);
          await source.change(belowOne, -1);
          await source.expectEqual();
        }
        await expectSettled(world);
      });
    });
  });
});
