import { expect } from 'vitest';
import type { Cell, Databases } from '../harness.ts';
import { expectRejected } from './checks.ts';
import type { ColumnType } from './column-type.ts';
import { columnFor, columnsIn, isLive, literal, newEnds, readings } from './tables.ts';

/**
 * A source with the key `k` and a column for each type, and its target. `into` gives the type of each column there;
 * without it, the target is left to `create`.
 */
export async function packedTable(world: Databases, types: ColumnType[], into?: (type: ColumnType) => ColumnType) {
  const { shop, lake } = world;
  const { source, target } = newEnds();
  const definition = (typeFor: (type: ColumnType) => ColumnType) =>
    `(k int PRIMARY KEY, ${types.map((type) => `${columnFor(type)} ${typeFor(type).type} NULL`).join(', ')})`;
  await shop.exec(`CREATE TABLE ${source.table} ${definition((type) => type)}`);
  if (into) await lake.exec(`CREATE TABLE ${target.table} ${definition(into)}`);
  let lastKey = 0;

  async function insert(rows: ((type: ColumnType) => Cell | undefined)[]) {
    const tuples = rows.map((row) => [++lastKey, ...types.map((type) => literal(shop.engine, type, row(type)))]);
    await shop.exec(`INSERT INTO ${source.table} VALUES ${tuples.map((tuple) => `(${tuple.join(', ')})`).join(', ')}`);
    return rows.length;
  }

  /** Adds each type's values side by side, with null where they run out. Gives the number of rows. */
  function add(valuesFor: (type: ColumnType) => Cell[]) {
    const length = Math.max(...types.map((type) => valuesFor(type).length));
    return insert(Array.from({ length }, (_, at) => (type) => valuesFor(type)[at]));
  }

  async function expectEqual() {
    const pairs = types.map((type) => readings(shop.engine, type, lake.engine, into?.(type)));
    const side = (at: 0 | 1) => [{ name: 'k', sql: 'k + 0' }, ...pairs.map((pair) => pair[at])];
    const found = await columnsIn(lake, into ? target.table : `${target.table} WHERE ${isLive(lake)}`, side(1));
    expect(found, 'the target').toEqual(await columnsIn(shop, source.table, side(0)));
  }

  /** Gives each value a row of its own, after a good row that must not be written either. Then takes them away. */
  async function expectEachRejected(valuesFor: (type: ColumnType) => string[]) {
    const bad = types.flatMap((owner) =>
      valuesFor(owner).map((value) => (type: ColumnType) => (type === owner ? value : null)),
    );
    if (bad.length === 0) return;
    const kept = lastKey;
    await insert([(type) => type.values[0], ...bad]);
    await expectRejected(world, bad.length);
    await shop.exec(`DELETE FROM ${source.table} WHERE k > ${kept}`);
    await expectEqual();
  }

  const spec = { source, target: into ? target : { ...target, create: true }, mode: 'mirror' };
  return { spec, add, expectEqual, expectEachRejected };
}
