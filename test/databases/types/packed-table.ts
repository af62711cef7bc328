import { expect } from 'vitest';
import type { Cell, Database, Databases } from '../harness.ts';
import { expectRejected } from './checks.ts';
import type { ColumnType } from './column-type.ts';
import { columnFor, columnsIn, isLive, literal, newEnds, readings, type Into } from './tables.ts';

/**
 * A source with the key `k` and a column for each type, and its target. `into` gives the type of each column there;
 * without it, the target is left to `create`.
 */
export async function packedPair(
  { shop, lake }: Record<'shop' | 'lake', Database>,
  types: ColumnType[],
  into?: (type: ColumnType) => ColumnType,
) {
  const { source, target } = newEnds();
  const definition = (typeFor: (type: ColumnType) => ColumnType) =>
    `(k int PRIMARY KEY, ${types.map((type) => `${columnFor(type)} ${typeFor(type).type} NULL`).join(', ')})`;
  await shop.exec(`CREATE TABLE ${source.table} ${definition((type) => type)}`);
  if (into) await lake.exec(`CREATE TABLE ${target.table} ${definition(into)}`);
  let lastKey = 0;

  async function insert(rows: ((type: ColumnType) => Cell | undefined)[]) {
    const tuples = rows.map((row) => [++lastKey, ...types.map((type) => literal(shop.engine, type, row(type)))]);
    const into = `${source.table} (k, ${types.map(columnFor).join(', ')})`;
    await shop.exec(`INSERT INTO ${into} VALUES ${tuples.map((tuple) => `(${tuple.join(', ')})`).join(', ')}`);
    return rows.length;
  }

  /** Adds each type's values side by side, with null where they run out. Gives the number of rows. */
  function add(valuesFor: (type: ColumnType) => Cell[]) {
    const length = Math.max(...types.map((type) => valuesFor(type).length));
    return insert(Array.from({ length }, (_, at) => (type) => valuesFor(type)[at]));
  }

  /** `live` is the condition on the target's rows, and `created` what its columns are without `into`. */
  async function expectEqual({ live = 'true', created }: { live?: string; created?: Into } = {}) {
    const pairs = types.map((type) => readings(shop.engine, type, lake.engine, into?.(type) ?? created));
    const side = (at: 0 | 1) => [{ name: 'k', sql: 'k + 0' }, ...pairs.map((pair) => pair[at])];
    const found = await columnsIn(lake, `${target.table} WHERE ${live}`, side(1));
    expect(found, 'the target').toEqual(await columnsIn(shop, source.table, side(0)));
  }

  /** Gives each value a row of its own, after one good row. Takes them all away once `check` has their number. */
  async function withEachAlone(valuesFor: (type: ColumnType) => string[], check: (rows: number) => Promise<void>) {
    const bad = types.flatMap((owner) =>
      valuesFor(owner).map((value) => (type: ColumnType) => (type === owner ? value : null)),
    );
    if (bad.length === 0) return;
    const kept = lastKey;
    await insert([(type) => type.values[0], ...bad]);
    await check(bad.length);
    await shop.exec(`DELETE FROM ${source.table} WHERE k > ${kept}`);
  }

  /** Each row gets the values of the next, so that they are also written by an update. */
  const rotate = () =>
    shop.exec(`UPDATE ${source.table} SET k = -k; UPDATE ${source.table} SET k = -k % ${lastKey} + 1`);

  const spec = { source, target: into ? target : { ...target, create: true }, mode: 'mirror' };
  return { spec, add, rotate, expectEqual, withEachAlone };
}

/** The same through databeacons, whose `create` makes a table with soft deletes. */
export async function packedTable(world: Databases, types: ColumnType[], into?: (type: ColumnType) => ColumnType) {
  const pair = await packedPair(world, types, into);
  const expectEqual = () => pair.expectEqual(into ? {} : { live: isLive(world.lake) });

  /** The good row must not be written either. */
  async function expectEachRejected(valuesFor: (type: ColumnType) => string[]) {
    await pair.withEachAlone(valuesFor, (rows) => expectRejected(world, rows));
    await expectEqual();
  }

  return { ...pair, expectEqual, expectEachRejected };
}
