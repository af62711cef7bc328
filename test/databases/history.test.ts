import { describe, expect, it } from 'vitest';
import { expectDone, expectRefused } from '../worker/driver-harness.ts';
import type { Database } from './database.ts';
import { linesOf, replicas } from './replicas.ts';
import { ENGINES } from './sessions.ts';

const PEOPLE = `CREATE TABLE a (id int PRIMARY KEY, city varchar(9), mail varchar(9) UNIQUE, changed date);
  INSERT INTO a VALUES (1, 'Paris', 'm', '2020-01-01'), (2, 'Rome', 'n', '2020-01-10'), (3, 'Oslo', 'o', '2019-01-01')`;

/** Each city of a row, oldest first, and how its time ends. */
async function versionsOf(lake: Database, id: number) {
  const rows = await lake.rows(`SELECT city, valid_from, valid_to FROM a WHERE id = ${id} ORDER BY valid_from`);
  return rows.map(([city, , to], index) => {
    if (to === null) return `${String(city)} holds`;
    return `${String(city)} ${to === rows[index + 1]?.[1] ? 'changed' : 'gone'}`;
  });
}

describe.each(ENGINES)('a history on %s', (engine) => {
  it.each([
    ['whole', undefined],
    ['incremental', { column: 'changed' }],
  ])('keeps each version of a row in %s runs', async (_, incremental) => {
    const world = await replicas(engine, PEOPLE);
    expectDone(await world.sync({ mode: 'history', tables: [{ table: 'a', incremental }] }), { inserted: 3 });
    for (const city of ['Berlin', 'Paris'])
      await world.expectAfter(`UPDATE a SET city = '${city}', changed = '2020-02-01' WHERE id = 1`, { updated: 1 });
    expectDone(await world.run(), {});
    expect(await versionsOf(world.lake, 1)).toEqual(['Paris changed', 'Berlin changed', 'Paris holds']);

    await world.shop.exec('DELETE FROM a WHERE id = 2');
    expectDone(await world.run({ full: true }), { deleted: 1 });
    expectDone(await world.run({ full: true }), {});
    expect(await versionsOf(world.lake, 2)).toEqual(['Rome gone']);

    await world.expectAfter(`INSERT INTO a VALUES (2, 'Rome', 'n', '2020-02-01')`, { inserted: 1 });
    expect(await versionsOf(world.lake, 2)).toEqual(['Rome gone', 'Rome holds']);
    const current = await linesOf(world.lake, 'a WHERE valid_to IS NULL', 'id, city, mail, changed');
    expect(current).toEqual(await linesOf(world.shop, 'a'));
  });

  it('leaves a new column empty in old versions, and closes none whose successor is refused', async () => {
    const world = await replicas(engine, PEOPLE);
    expectDone(await world.sync({ mode: 'history', continueOnError: true }), { inserted: 3 });
    await world.expectAfter('ALTER TABLE a ADD n int; UPDATE a SET n = 5 WHERE id = 1', { updated: 1 });
    expect(await linesOf(world.lake, 'a WHERE id = 1', 'n')).toEqual(['5', 'null']);

    await world.lake.exec('ALTER TABLE a ADD CHECK (n < 9)');
    await world.shop.exec('UPDATE a SET n = 9 WHERE id = 2');
    expectRefused(await world.run(), 'refused');
    expect(await versionsOf(world.lake, 2)).toEqual(['Rome holds']);
  });

  it('needs a key, and a table that can hold versions', async () => {
    const world = await replicas(engine, `${PEOPLE}; CREATE TABLE loose (v int)`);
    expectRefused(await world.sync({ mode: 'history' }), /loose.*key/);
    expectDone(await world.sync(), { inserted: 3 });
    expectRefused(await world.sync({ tables: [{ table: 'a', mode: 'history' }] }), 'cannot keep a history');
  });
});
