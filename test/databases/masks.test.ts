import { createHmac } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { expectDone, expectRefused } from '../worker/driver-harness.ts';
import { linesOf, MASK_KEY, replicas } from './replicas.ts';
import { ENGINES } from './sessions.ts';
import { directDatabases } from './types/direct.ts';

const hash = (text: string, key = MASK_KEY) => createHmac('sha256', key).update(text).digest('hex');

const PEOPLE = `CREATE TABLE a (id int PRIMARY KEY, mail varchar(20) UNIQUE, note text, pass varchar(20) NOT NULL);
  INSERT INTO a VALUES (1, 'private-é', 'private', 'private'), (2, NULL, NULL, 'private'), (3, '', '', 'private')`;
const HIDDEN = {
  table: 'a',
  excludeColumns: ['pass'],
  fields: [
    { source: 'mail', mask: 'hash' },
    { source: 'note', mask: 'redact' },
  ],
};
const MASKED = [`1 ${hash('private-é')} ***`, '2 null null', `3 ${hash('')} ***`];
const SHOWN = ['source', 'target', 'changes', 'differences'] as const;

describe.each(ENGINES)('personal data on %s', (engine) => {
  it('is masked or left out, in the target and in all that a run shows', async () => {
    const world = await replicas(engine, PEOPLE);
    expectDone(await world.sync({ tables: [HIDDEN] }), { inserted: 3 });
    expectDone(await world.run(), {});
    expect(await linesOf(world.lake, 'a', 'id, mail, note')).toEqual(MASKED);
    await expect(world.lake.rows('SELECT pass FROM a')).rejects.toThrow(/column/);

    await world.shop.exec(`UPDATE a SET mail = 'private-2', note = 'private' WHERE id = 2`);
    for (const what of SHOWN) {
      const report = await world.run({ show: { what, limit: 9 } });
      expect(report.failure).toBeUndefined();
      expect(JSON.stringify(report)).not.toContain('private');
      if (report.changes) expect(JSON.stringify(report.changes)).toContain(hash('private-2'));
    }
    expectDone(await world.run({}, 'another key'), { updated: 3 });
    expect(await linesOf(world.lake, 'a WHERE id = 2', 'mail')).toEqual([hash('private-2', 'another key')]);
  });

  it('in a key still joins, and is found again by an incremental run', async () => {
    const world = await replicas(
      engine,
      `CREATE TABLE a (id int PRIMARY KEY, v int, changed date); CREATE TABLE b (id int PRIMARY KEY, a bigint);
      INSERT INTO a VALUES (7, 1, '2020-01-01'), (8, 2, '2020-02-01'); INSERT INTO b VALUES (1, 8)`,
    );
    const tables = [
      { table: 'a', fields: [{ source: 'id', mask: 'hash' }], incremental: { column: 'changed' } },
      { table: 'b', fields: [{ source: 'a', mask: 'hash' }] },
    ];
    expectDone(await world.sync({ tables }), { inserted: 3 });
    await world.expectAfter('UPDATE a SET v = 3 WHERE id = 8', { read: 2, updated: 1 });
    expect(await linesOf(world.lake, 'a JOIN b ON b.a = a.id', 'a.id, v')).toEqual([`${hash('8')} 3`]);
  });

  it.each(['mirror', 'history'])('that a %s already holds is cleared once that is approved', async (mode) => {
    const world = await replicas(engine, PEOPLE);
    expectDone(await world.sync({ mode }), { inserted: 3 });
    await world.expectAfter(`UPDATE a SET note = 'private too' WHERE id = 1; DELETE FROM a WHERE id = 3`, {
      updated: 1,
      deleted: 1,
    });
    const before = await linesOf(world.lake, 'a');
    await world.shop.exec(`INSERT INTO a VALUES (4, NULL, NULL, 'private')`);
    expectRefused(await world.sync({ mode, tables: [HIDDEN] }), /mail, note, pass in \d rows.*--approve-clearing/);
    for (const what of SHOWN) {
      const report = await world.run({ show: { what, limit: 9 }, approveClearing: true });
      expect(JSON.stringify(report)).not.toContain('private');
    }
    expect(await linesOf(world.lake, 'a')).toEqual(before);

    const notes = [`a: cleared mail, note, pass in ${before.length} rows`];
    expectDone(await world.run({ approveClearing: true }), { inserted: 1, notes });
    const [first, second, third] = MASKED;
    const kept = mode === 'history' ? [first, first, second, third] : [first, second];
    expect(await linesOf(world.lake, 'a', 'id, mail, note')).toEqual([...kept, '4 null null']);
    expect(await linesOf(world.lake, 'a', 'DISTINCT pass')).toEqual(['null']);
    expectDone(await world.run({ approveClearing: true }), { notes: undefined });
  });

  it.each(['history', 'insertOnly'])('that looks like a hash is cleared from a %s too', async (mode) => {
    const [old, token] = ['ab'.repeat(32), 'cd'.repeat(32)];
    const world = await replicas(
      engine,
      `CREATE TABLE a (id int PRIMARY KEY, v text); INSERT INTO a VALUES (1, '${old}'), (2, '${token}')`,
    );
    expectDone(await world.sync({ mode }), { inserted: 2 });
    await world.shop.exec('DELETE FROM a WHERE id = 1');
    const tables = [{ table: 'a', fields: [{ source: 'v', mask: 'hash' }] }];
    expectRefused(await world.sync({ mode, tables }), /v in 2 rows.*--approve-clearing/);
    expect((await world.run({ approveClearing: true })).failure).toBeUndefined();
    expectDone(await world.run({ approveClearing: true }), { notes: undefined });
    expect(await linesOf(world.lake, 'a', 'id, v')).toEqual([`1 ${hash(old)}`, `2 ${hash(token)}`]);
  });

  it('is cleared from the columns that other fields made of it', async () => {
    const world = await replicas(engine, PEOPLE);
    const tables = (mask?: string) => [
      {
        table: 'a',
        copyOtherColumns: false,
        fields: [
          { source: 'id' },
          { source: 'pass', mask },
          { target: 'loud', expression: 'pass + "!"' },
          { target: 'other', expression: '"compass"' },
        ],
      },
    ];
    expectDone(await world.sync({ mode: 'history', tables: tables() }), { inserted: 3 });
    expectRefused(await world.sync({ mode: 'history', tables: tables('redact') }), /pass, loud in 3 rows/);
    expectDone(await world.run({ approveClearing: true }), { updated: 3 });
    expect(await linesOf(world.lake, 'a', 'DISTINCT pass, loud, other')).toEqual([
      '*** ***! compass',
      '*** null compass',
    ]);
  });

  it('is cleared from a key, with no row lost', async () => {
    const world = await replicas(
      engine,
      `CREATE TABLE a (mail varchar(9) PRIMARY KEY, v int); INSERT INTO a VALUES ('x', 1), ('y', 2)`,
    );
    expectDone(await world.sync({ mode: 'upsert' }), { inserted: 2 });
    await world.shop.exec('DELETE FROM a WHERE v = 2');
    const tables = [{ table: 'a', fields: [{ source: 'mail', mask: 'hash' }] }];
    expectDone(await world.sync({ mode: 'upsert', tables }, { approveClearing: true }), {});
    expect(await linesOf(world.lake, 'a', 'v, mail')).toEqual([`1 ${hash('x')}`, `2 ${hash('y')}`]);
  });

  it('in an excluded column with a constant default is set to that', async () => {
    const ddl = `CREATE TABLE a (id int PRIMARY KEY, pay decimal(9,2) NOT NULL DEFAULT 0, rank_ int DEFAULT -1,
      ill boolean DEFAULT false, born date DEFAULT '1900-01-01', pass varchar(9) DEFAULT 'it''s')`;
    const world = await replicas(engine, `INSERT INTO a VALUES (1, 5000, 3, true, '1980-02-03', 'private')`, { ddl });
    expectDone(await world.sync(), { inserted: 1 });
    const tables = [{ table: 'a', excludeColumns: ['pay', 'rank_', 'ill', 'born', 'pass'] }];
    expectRefused(await world.sync({ tables }), 'pay, rank_, ill, born, pass in 1 row');
    expectDone(await world.run({ approveClearing: true }), {});
    await world.expectAfter('INSERT INTO a (id) VALUES (2)', { inserted: 1 });
    expectDone(await world.run(), {});
    const columns = 'pay, rank_, ill, born, pass';
    expect(await linesOf(world.lake, 'a WHERE id = 1', columns)).toEqual(
      await linesOf(world.shop, 'a WHERE id = 2', columns),
    );
  });

  it('that a column cannot give up stops the run with the step to take', async () => {
    const world = await replicas(
      engine,
      `CREATE TABLE a (id int PRIMARY KEY, born date); INSERT INTO a VALUES (1, '1980-02-03')`,
    );
    expectDone(await world.sync(), { inserted: 1 });
    expectRefused(await world.sync({ tables: [{ table: 'a', excludeColumns: ['id'] }] }), 'excluded, drop it there');
    const tables = [{ table: 'a', fields: [{ source: 'born', mask: 'hash' }] }];
    expectRefused(await world.sync({ tables }), 'born cannot hold a mask. Change the column to text');
    await world.lake.exec(`ALTER TABLE a ${engine === 'postgres' ? 'ALTER born TYPE' : 'MODIFY born'} text`);
    expectDone(await world.run({ approveClearing: true }), {});
    expect(await linesOf(world.lake, 'a')).toEqual([`1 ${hash('1980-02-03')}`]);
  });

  it('is not copied for a slip in the name of its column', async () => {
    const world = await replicas(engine, PEOPLE);
    expectRefused(await world.sync({ tables: [{ table: 'a', excludeColumns: ['Pass'] }] }), 'Pass');
    expectRefused(await world.sync({ tables: [{ table: 'a', fields: [{ source: 'Mail', mask: 'hash' }] }] }), 'Mail');
  });

  it('is cleared from the rows that a Mapping has soft-deleted', async () => {
    const world = await directDatabases(
      { engine, sql: PEOPLE },
      {
        engine,
        sql: `CREATE TABLE b (id int PRIMARY KEY, mail text, note text, pass text,
          ${engine === 'postgres' ? '"Deleted"' : 'Deleted'} int NOT NULL DEFAULT 0)`,
      },
    );
    expectDone(await world.sync({ mode: 'mirror' }), { inserted: 3 });
    await world.shop.exec('DELETE FROM a WHERE id = 1');
    expectDone(await world.run(), { deleted: 1 });
    const fields = ['mail', 'note'].map((source) => ({ source, mask: 'redact' }));
    const hidden = { fields, copyOtherColumns: true, excludeColumns: ['pass'] };
    expectRefused(await world.run(hidden), '--approve-clearing');
    expectDone(await world.run(hidden, { approveClearing: true }), {});
    expect(await linesOf(world.lake, 'b')).toEqual(['1 *** *** null 1', '2 null null null 0', '3 *** *** null 0']);
  });
});
