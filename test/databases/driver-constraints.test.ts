import { describe, expect, it } from 'vitest';
import { localRuns, MIRROR, NO_WRITES, numbers, trigger } from './local-runs.ts';
import { ENGINES, READER } from './sessions.ts';

const PAIRS = `CREATE TABLE a (id int PRIMARY KEY, v varchar(20)); CREATE TABLE b (id int PRIMARY KEY, v varchar(20))`;
const SKIPPING = { ...MIRROR, continueOnError: true, maxRejectPercent: 100 };
const saying = (text: string) => expect.stringContaining(text) as string;

describe.each(ENGINES)('%s', (engine) => {
  const isPostgres = engine === 'postgres';
  const setting = (value: string) => `${isPostgres ? '' : 'SET '}NEW.v = ${value}`;
  const raising = (state: string) =>
    isPostgres ? `RAISE 'no' USING ERRCODE = '${state}'` : `SIGNAL SQLSTATE '${state}' SET MESSAGE_TEXT = 'no'`;
  const refusing = (state: string) =>
    ['BEFORE INSERT', 'BEFORE UPDATE']
      .map((when) => trigger(engine, when, `IF NEW.v = 'bad' THEN ${raising(state)}; END IF`))
      .join('; ');
  const parents = `CREATE TABLE parent (v varchar(20) PRIMARY KEY); INSERT INTO parent SELECT v FROM a;
    INSERT INTO parent SELECT CONCAT(v, '+') FROM a; ALTER TABLE b ADD FOREIGN KEY (v) REFERENCES parent (v)`;
  const notNull = isPostgres ? 'ALTER v SET NOT NULL' : 'MODIFY v varchar(20) NOT NULL';
  const narrow = isPostgres ? 'ALTER v TYPE varchar(6)' : 'MODIFY v varchar(20) CHARSET latin1';

  it.each([
    ['a check', `ALTER TABLE b ADD CONSTRAINT good CHECK (v <> 'bad')`, `'bad'`, 'v'],
    ['not null', `ALTER TABLE b ${notNull}`, 'NULL', 'v'],
    ['a unique index', `CREATE UNIQUE INDEX one ON b (v)`, `'v1'`, 'v'],
    ['a foreign key', parents, `'bad'`, 'v'],
    ['its type', `ALTER TABLE b ${narrow}`, `'猫猫猫猫猫猫猫'`, 'v'],
    ['a trigger', refusing(isPostgres ? 'P0001' : '45000'), `'bad'`, undefined],
    ['a trigger with a code of its own', refusing('U0001'), `'bad'`, undefined],
  ])('names the row that %s refuses, and can skip just that', async (_what, constraint, bad, column) => {
    const db = await localRuns(
      engine,
      `${PAIRS}; INSERT INTO a SELECT n, CONCAT('v', n) FROM ${numbers(engine, 200)}; ${constraint}`,
    );
    async function refusesOnly(id: number, written: object) {
      const before = await db.lines('b');
      await db.exec(`UPDATE a SET v = ${bad} WHERE id = ${id}`);
      const named = saying(`key id=${id}${column ? `, column ${column}` : ''}: `);
      expect(await db.run(MIRROR)).toMatchObject({ ...NO_WRITES, failure: named });
      expect(await db.lines('b')).toEqual(before);

      const report = await db.run(SKIPPING);
      expect(report).toMatchObject({ ...written, rejected: 1, problems: [{ key: `id=${id}` }] });
      expect(report.failure).toBeUndefined();
      const isIt = (line: string) => line.startsWith(`${id} `);
      const wanted = [...(await db.lines('a')).filter((line) => !isIt(line)), ...before.filter(isIt)];
      expect((await db.lines('b')).sort()).toEqual(wanted.sort());
    }
    await refusesOnly(137, { inserted: 199 });
    await db.exec(`DELETE FROM a WHERE id = 137; UPDATE a SET v = CONCAT(v, '+') WHERE id > 1`);
    await refusesOnly(60, { updated: 197 });
  });

  it('fails when a trigger changes a value, unless the field is ignored', async () => {
    const changing = ['BEFORE INSERT', 'BEFORE UPDATE'].map((when) => trigger(engine, when, setting('UPPER(NEW.v)')));
    const db = await localRuns(engine, `${PAIRS}; INSERT INTO a VALUES (1, 'A'), (2, 'b'); ${changing.join('; ')}`);
    const failed = { ...NO_WRITES, failure: saying('key id=2, column v: b stored "B" in place of "b"') };
    expect(await db.run()).toMatchObject(failed);
    if (!isPostgres) {
      await db.exec(`GRANT INSERT, UPDATE, DELETE ON ${db.name}.* TO ${READER}`);
      expect(await db.run({}, { config: { user: READER } })).toMatchObject(failed);
    }
    expect(await db.lines('b')).toEqual([]);

    const fields = [
      { source: 'id', key: true },
      { source: 'v', ignore: true },
    ];
    expect(await db.run({ fields })).toMatchObject({ inserted: 2 });
    expect(await db.run()).toMatchObject(failed);
    expect(await db.lines('b')).toEqual(['1 A', '2 B']);
  });

  it.each([
    ['int', ['1', '2', '3', '4', '5']],
    ['varchar(40)', ['a', 'b', 'c', 'd', 'e']],
    ['char(1)', Array.from({ length: 16 }, (_, n) => n.toString(16))],
    ['decimal(4,1)', ['1.5', '2.5', '3.5', '4.5', '5.5']],
    ['date', ['2020-01-01', '2020-01-02', '2020-01-03']],
    ['timestamp', ['2020-01-01 10:00:00', '2020-01-01 10:00:01', '2020-01-01 10:00:02']],
    ['uuid', ['1', '2', '3'].map((digit) => `00000000-0000-4000-8000-00000000000${digit}`)],
  ])('swaps and shifts unique values of %s', async (type, values) => {
    const db = await localRuns(
      engine,
      `CREATE TABLE a (id int PRIMARY KEY, v ${type}); CREATE TABLE b (id int PRIMARY KEY, v ${type} NOT NULL UNIQUE)`,
    );
    const rows = (order: string[], first = 0) => order.map((value, at) => `(${first + at}, '${value}')`).join();
    const rotated = [...values.slice(1), ...values.slice(0, 1)];
    for (const given of [rows(values), rows(values.toReversed()), rows(rotated), rows(rotated, 1), rows(values)]) {
      await db.exec(`DELETE FROM a; INSERT INTO a VALUES ${given}`);
      expect((await db.run(MIRROR)).failure).toBeUndefined();
      expect(await db.lines('b')).toEqual(await db.lines('a'));
    }
  });

  it('leaves no spare value in a row that is refused amid a swap', async () => {
    const db = await localRuns(
      engine,
      `CREATE TABLE a (id int PRIMARY KEY, v int, w int); CREATE TABLE b (id int PRIMARY KEY, v int NOT NULL UNIQUE, w int CHECK (w > 0));
      INSERT INTO b VALUES (1, 1, 1), (2, 2, 1), (3, 3, 1), (4, 4, 1); INSERT INTO a VALUES (1, 2, 2), (2, 1, 2), (3, 4, 2), (4, 3, 0)`,
    );
    expect(await db.run(SKIPPING)).toMatchObject({ updated: 2, rejected: 2 });
    expect(await db.lines('b')).toEqual(['1 2 2', '2 1 2', '3 3 1', '4 4 1']);
  });

  const tree = (action = '') =>
    `CREATE TABLE a (id int PRIMARY KEY, up int); CREATE TABLE b (id int PRIMARY KEY, up int, FOREIGN KEY (up) REFERENCES b (id) ${action})`;

  it.each(['', 'ON DELETE CASCADE', 'ON DELETE SET NULL'])(
    'mirrors rows that refer to each other %s',
    async (action) => {
      const db = await localRuns(engine, tree(action));
      for (const rows of [
        'VALUES (1, 2), (2, 3), (3, NULL), (4, 5), (5, 4), (6, 6), (7, 4)',
        'VALUES (1, 9), (3, 1), (7, 8), (8, 9), (9, 8)',
        `SELECT n, NULLIF(n - 1, 0) FROM ${numbers(engine, 40)}`,
        'VALUES (40, NULL)',
      ]) {
        await db.exec(`DELETE FROM a; INSERT INTO a ${rows}`);
        expect((await db.run(MIRROR)).failure).toBeUndefined();
        expect(await db.lines('b')).toEqual(await db.lines('a'));
      }
    },
  );

  it('blames only the row without a parent, and not the cycles beside it', async () => {
    const db = await localRuns(
      engine,
      `${tree()}; INSERT INTO a VALUES (1, 2), (2, 1), (3, 1), (4, 99), (5, 6), (6, 5)`,
    );
    expect((await db.run()).failure).toContain('key id=4, column up');
    expect(await db.run(SKIPPING)).toMatchObject({ inserted: 5, rejected: 1 });

    await db.exec(`CREATE TABLE c (id int, FOREIGN KEY (id) REFERENCES b (id)); INSERT INTO c VALUES (3);
      DELETE FROM a; INSERT INTO a VALUES (1, 2), (2, 1)`);
    expect(await db.run(SKIPPING)).toMatchObject({ deleted: 2, rejected: 1 });
    expect(await db.lines('b')).toEqual(['1 2', '2 1', '3 1']);
  });

  it('does not let the action of a foreign key delete a row that the source has', async () => {
    const db = await localRuns(
      engine,
      `${tree('ON DELETE CASCADE')}; INSERT INTO b VALUES (1, NULL), (2, 1); INSERT INTO a VALUES (2, 1)`,
    );
    expect(await db.run(MIRROR)).toMatchObject({ ...NO_WRITES, failure: saying('key id=2') });
    expect(await db.lines('b')).toEqual(['1 null', '2 1']);
  });
});

// A trigger in MariaDB can neither skip a row nor write to its own table.
it.each([
  ['BEFORE INSERT', 'RETURN NULL', 'key id=3: b should have this row'],
  ['BEFORE UPDATE', 'RETURN NULL', 'key id=1, column v: b stored "old"'],
  ['BEFORE DELETE', 'RETURN NULL', 'key id=2: b has this row, and should not'],
  ['AFTER UPDATE', `INSERT INTO b VALUES (9, 'extra')`, 'key id=9: b has this row, and should not'],
])('fails when a trigger %s does %s', async (when, body, message) => {
  const db = await localRuns(
    'postgres',
    `${PAIRS}; INSERT INTO a VALUES (1, 'new'), (3, 'added'); INSERT INTO b VALUES (1, 'old'), (2, 'gone');
    ${trigger('postgres', when, body)}`,
  );
  expect(await db.run(SKIPPING)).toMatchObject({ ...NO_WRITES, failure: saying(message) });
  expect(await db.lines('b')).toEqual(['1 old', '2 gone']);
});
