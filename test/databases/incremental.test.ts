import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { expectDone, expectRefused } from '../worker/driver-harness.ts';
import { linesOf, replicas } from './replicas.ts';
import { ENGINES, openSession } from './sessions.ts';

const incremental = { column: 'changed' };
const TABLES = [{ table: 'a', incremental }];
const at = (time: string) => `'2020-01-01 ${time}:00'`;

/** Moves the worker's clock on. */
function wait(minutes: number) {
  vi.setSystemTime(Date.now() + minutes * 60_000);
  onTestFinished(() => void vi.useRealTimers());
}

describe.each(ENGINES)('an incremental run on %s', (engine) => {
  const changed = `changed ${engine === 'postgres' ? 'timestamp' : 'datetime'}`;
  const TABLE = `CREATE TABLE a (id int PRIMARY KEY, v int, ${changed})`;
  const ROWS = `INSERT INTO a VALUES (1, 0, ${at('08:00')}), (2, 0, ${at('09:00')}), (3, 0, ${at('12:00')})`;

  async function loaded(more = {}) {
    const world = await replicas(engine, `${TABLE}; ${ROWS}`);
    expectDone(await world.sync({ tables: TABLES, ...more }), { inserted: 3 });
    return world;
  }

  it('finds an equal cursor and a late commit at once, and the rest by the daily comparison', async () => {
    const world = await loaded();
    const slow = await openSession(engine, world.shop.config.port, world.shop.name);
    onTestFinished(slow.close);
    await slow.exec(`BEGIN; INSERT INTO a VALUES (4, 0, ${at('11:58')})`);
    await world.expectAfter(`INSERT INTO a VALUES (5, 0, ${at('12:00')})`, { read: 2, inserted: 1 });
    await slow.exec('COMMIT');
    expectDone(await world.run(), { read: 3, inserted: 1 });

    await world.expectAfter(
      'INSERT INTO a VALUES (6, 0, NULL); DELETE FROM a WHERE id = 1; UPDATE a SET v = 1 WHERE id = 2',
      { read: 3 },
    );
    wait(6);
    expectDone(await world.run(), {});
    expectDone(await world.run(), { read: 0 });
    wait(24 * 60);
    expectDone(await world.run(), { read: 5, inserted: 1, updated: 1, deleted: 1 });
    await world.expectEqual('a');
  });

  it('deletes a row that has left its where, and is not slowed by those that were never in it', async () => {
    const world = await replicas(engine, `${TABLE}; ${ROWS}`);
    const tables = [{ table: 'a', incremental, where: [{ column: 'v', value: 0 }], target: { where: [] } }];
    expectDone(await world.sync({ tables }), { inserted: 3 });
    await world.expectAfter(`INSERT INTO a VALUES (4, 1, ${at('12:01')})`, { read: 1 });
    await world.expectAfter(`UPDATE a SET v = 1, changed = ${at('12:02')} WHERE id = 1`, { deleted: 1 });
    expect(await linesOf(world.lake, 'a', 'id')).toEqual(['2', '3']);
  });

  it('compares all rows when asked, and when the target, its cursors or the columns have changed', async () => {
    const world = await loaded();
    await world.shop.exec('DELETE FROM a WHERE id = 1');
    expectDone(await world.run({ full: true }), { read: 2, deleted: 1 });
    await world.lake.exec('DELETE FROM a');
    expectDone(await world.run(), { inserted: 2 });
    await world.lake.exec('DROP TABLE meshops_cursors');
    expectDone(await world.run(), { read: 2 });
    await world.expectAfter('ALTER TABLE a ADD n int DEFAULT 1', { updated: 2 });
    expectDone(await world.run(), { read: 1 });
    await world.expectEqual('a');
  });

  it('is not led on by a cursor in the future', async () => {
    const world = await loaded();
    await world.expectAfter(`INSERT INTO a VALUES (4, 0, '2999-01-01')`, { inserted: 1 });
    await world.expectAfter(`UPDATE a SET v = 1, changed = ${at('13:00')} WHERE id = 1`, { updated: 1 });
    await world.expectAfter('UPDATE a SET v = 1 WHERE id = 4', { read: 2, updated: 1 });
    await world.expectEqual('a');
  });

  it('keeps its place when it fails, is a dry run or skips a row', async () => {
    const world = await loaded();
    const cursors = await linesOf(world.lake, 'meshops_cursors');
    await world.lake.exec('ALTER TABLE a ADD CONSTRAINT small CHECK (v < 9)');
    await world.shop.exec(`INSERT INTO a VALUES (4, 9, ${at('13:00')}), (5, 0, ${at('14:00')})`);
    expectRefused(await world.run(), 'refused to insert');
    expectDone(await world.run({ show: { what: 'changes', limit: 9 } }), { inserted: 2 });
    expect(await linesOf(world.lake, 'meshops_cursors')).toEqual(cursors);

    expectDone(await world.sync({ tables: TABLES, continueOnError: true }), { inserted: 1, rejected: 1 });
    await world.lake.exec('ALTER TABLE a DROP CONSTRAINT small');
    expectDone(await world.run(), { inserted: 1 });
    await world.expectEqual('a');
  });

  it.each([false, true])('finds the deleted row whose unique value is taken (continueOnError: %s)', async (skips) => {
    const world = await loaded({ continueOnError: skips });
    await world.lake.exec('CREATE UNIQUE INDEX one ON a (v, changed); UPDATE a SET v = 7 WHERE id = 3');
    await world.expectAfter(
      `DELETE FROM a WHERE id = 3; INSERT INTO a VALUES (4, 7, ${at('12:00')}), (5, 8, ${at('12:00')})`,
      {
        inserted: 2,
        deleted: 1,
      },
    );
    await world.expectEqual('a');
  });

  it.each(['their own DDL', 'created tables'])('compares the children of a deleted parent, in %s', async (kind) => {
    const ddl = `CREATE TABLE parent (id int PRIMARY KEY); ${TABLE};
      ALTER TABLE a ADD FOREIGN KEY (v) REFERENCES parent (id)`;
    const rows = `INSERT INTO parent VALUES (0), (1); ${ROWS}; UPDATE a SET v = 1 WHERE id = 1`;
    const world = await (kind === 'created tables'
      ? replicas(engine, `${ddl}; ${rows}`)
      : replicas(engine, rows, { ddl }));
    expectDone(await world.sync({ tables: TABLES }), { inserted: 5 });
    await world.expectAfter('DELETE FROM a WHERE v = 1; DELETE FROM parent WHERE id = 1', { deleted: 2 });
    await world.expectEqual('parent', 'a');
  });

  it.each(['id', 'name', 'name, id'])('reads only the changed rows of both sides, by the key (%s)', async (key) => {
    const world = await replicas(
      engine,
      `CREATE TABLE a (id int, name varchar(9), v int, ${changed}, PRIMARY KEY (${key}));
      INSERT INTO a VALUES (1, 'it''s', 0, ${at('08:00')}), (2, 'é,%', 0, ${at('08:00')}), (3, '', 0, ${at('09:00')})`,
    );
    expectDone(await world.sync({ tables: TABLES }), { inserted: 3 });
    await world.shop.exec(`UPDATE a SET v = 1, changed = ${at('10:00')} WHERE id < 3`);
    expectDone(await world.run(), { read: 3, updated: 2 });
    // A run that read these copies of one key would fail.
    const primary = engine === 'postgres' ? 'CONSTRAINT a_pkey' : 'PRIMARY KEY';
    await world.lake.exec(`ALTER TABLE a DROP ${primary}; INSERT INTO a SELECT * FROM a WHERE id = 3`);
    await world.expectAfter('UPDATE a SET v = 2 WHERE id = 1', { read: 2, updated: 1 });
    expect(await linesOf(world.lake, 'a', 'id, v')).toEqual(['1 2', '2 1', '3 0', '3 0']);
    expectDone(await world.run({ full: true }), { deleted: 1 });
  });

  it('with a number for a cursor is a full one until the overlap has passed', async () => {
    const world = await replicas(engine, `${TABLE}; ${ROWS}`);
    expectDone(await world.sync({ tables: [{ table: 'a', incremental: { column: 'id' } }] }), { inserted: 3 });
    wait(6);
    await world.expectAfter('INSERT INTO a VALUES (0, 0, NULL)', { read: 4, inserted: 1 });
    await world.expectAfter('INSERT INTO a VALUES (10, 0, NULL)', { read: 1, inserted: 1 });
  });

  it('is refused for a table with no key', async () => {
    const world = await replicas(engine, `${TABLE.replace('PRIMARY KEY', '')}; ${ROWS}`);
    expectRefused(await world.sync({ tables: TABLES }), 'needs a field with key: true');
  });
});

it('does not take a new key for an old one that the target holds equal', async () => {
  const table = 'CREATE TABLE a (id varchar(9) PRIMARY KEY, changed date)';
  const world = await replicas('postgres', `${table}; INSERT INTO a VALUES ('a', '2020-01-01'), ('b', '2021-01-01')`, {
    to: 'mariadb',
  });
  await world.lake.exec(`${table} COLLATE utf8mb4_general_ci`);
  expectDone(await world.sync({ tables: TABLES }), { inserted: 2 });
  await world.shop.exec(`INSERT INTO a VALUES ('A', '2022-01-01')`);
  expectRefused(await world.run(), /Duplicate entry 'A'/);
  expect(await linesOf(world.lake, 'a', 'id')).toEqual(['a', 'b']);
  await world.expectAfter(`DELETE FROM a WHERE id = 'a'`, { updated: 1 });
});
