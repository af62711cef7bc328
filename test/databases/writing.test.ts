import { describe, expect, it } from 'vitest';
import { workIn } from '../support/mesh.ts';
import { ENDS, KEY } from '../worker/harness.ts';
import { databases, ENGINES, type Engine } from './harness.ts';

const mirror = { mode: 'mirror' };
const created = { connection: 'lake', table: 'made', create: true };

/** With each `"name"` quoted as the engine does it. */
const on = (engine: Engine, sql: string) => (engine === 'postgres' ? sql : sql.replaceAll('"', '`'));

describe.each(ENGINES)('on %s', (engine) => {
  const serial = engine === 'postgres' ? 'serial' : 'int AUTO_INCREMENT';
  const moment = engine === 'postgres' ? 'timestamp' : 'datetime';
  const both = (shop: string, lake = '') =>
    databases({ shop: { engine, sql: on(engine, shop) }, lake: { engine, sql: on(engine, lake) } });
  /** `a` and `b` with the same columns. `#` stands for the table's own name. */
  const twins = (columns: string, shop: string, lake?: string, more = '') =>
    both(
      `CREATE TABLE a (${columns.replaceAll('#', 'a')}); INSERT INTO a VALUES ${shop}`,
      `CREATE TABLE b (${columns.replaceAll('#', 'b')}); ${lake ? `INSERT INTO b VALUES ${lake};` : ''} ${more}`,
    );
  const expectEqual = async ({ shop, lake, writesOfRerun }: Awaited<ReturnType<typeof both>>) => {
    expect(await lake.rows('SELECT * FROM b ORDER BY 1')).toEqual(await shop.rows('SELECT * FROM a ORDER BY 1'));
    expect(await writesOfRerun()).toEqual([]);
  };

  describe('ids', () => {
    it('that would be numbered anew block the Mapping, until it leaves them out', async () => {
      const { lake, plan, sync } = await twins(`id ${serial} PRIMARY KEY, k varchar(9)`, `(3, 'x')`);
      expect(await plan(mirror)).toMatch(/id is an auto-increment key.*excludeColumns: \[id\]/);
      expect(await plan({ ...mirror, excludeColumns: ['di'] })).toContain('there is no column "di"');
      await sync({ fields: [KEY], copyOtherColumns: true, excludeColumns: ['id'] });
      expect(await lake.rows('SELECT * FROM b')).toEqual([['1', 'x']]);
    });

    it('of a Meadow table are not put beside new ones of the same name', async () => {
      const { lake, plan, sync } = await both(
        `CREATE TABLE a ("IDmade" int PRIMARY KEY, "GUIDmade" varchar(9), "CreateDate" ${moment}); INSERT INTO a VALUES (7, 'guid-7', NULL)`,
      );
      expect(await plan({ target: created })).toContain('IDmade is an auto-increment key');
      await sync({ target: created, fields: [{ source: 'IDmade', target: 'Origin' }], copyOtherColumns: true });
      expect(await lake.rows(on(engine, 'SELECT "Origin", "GUIDmade" FROM made'))).toEqual([['7', 'guid-7']]);
    });

    it('are the key, so that a change is one update and no child is lost', async () => {
      const child =
        'CREATE TABLE child (parent int, FOREIGN KEY (parent) REFERENCES b (id) ON DELETE CASCADE); INSERT INTO child VALUES (1), (3)';
      const world = await twins(
        'id int PRIMARY KEY, name varchar(9)',
        `(1, 'new'), (3, 'same')`,
        `(1, 'old'), (3, 'same')`,
        child,
      );
      expect(await world.sync(mirror)).toMatchObject({ status: 'Complete', inserted: 0, updated: 1, deleted: 0 });
      expect(await world.lake.rows('SELECT count(*) FROM child')).toEqual([['2']]);
      await expectEqual(world);
      const keyless = { ...mirror, fields: [{ source: 'name' }, { source: 'id', ignore: true }] };
      expect(await world.plan(keyless)).toContain('other rows refer to those of b');
    });
  });

  it.each([
    ['has a GUID where an index finds it', 'UNIQUE', true],
    ['has no GUID where a search for it would read the whole table', '', false],
  ])('an insert %s', async (_case, index, hasGuid) => {
    const { lake, sync, writesDuring } = await both(
      `CREATE TABLE a (k varchar(9)); INSERT INTO a VALUES ('x')`,
      `CREATE TABLE b ("IDb" ${serial} PRIMARY KEY, "GUIDb" varchar(36) ${index}, "Deleted" int, k varchar(9))`,
    );
    const writes = await writesDuring(() => sync({ fields: [KEY] }));
    const inserts = writes.filter(({ Settings }) => Settings.Method === 'POST');
    expect(inserts.map(({ Settings }) => JSON.stringify(Settings).includes('GUIDb'))).toEqual([hasGuid]);
    expect(await lake.rows(on(engine, 'SELECT k FROM b WHERE char_length("GUIDb") > 5'))).toEqual([['x']]);
  });

  it('a guard stops a keyless mirror before it adds a column or a row', async () => {
    const { shop, lake, sync, run, writesDuring } = await both(
      `CREATE TABLE a (v int); INSERT INTO a VALUES (1), (2), (3)`,
    );
    await sync({ ...mirror, target: created });
    const before = await lake.rows('SELECT * FROM made');
    await shop.exec('ALTER TABLE a ADD more int DEFAULT 5');
    expect(await writesDuring(async () => expect((await run()).reason).toContain('3 deletes held'))).toEqual([]);
    expect(await lake.rows('SELECT * FROM made')).toEqual(before);
  });

  describe('a created table', () => {
    const source = `CREATE TABLE a (k int PRIMARY KEY, v varchar(9)); INSERT INTO a VALUES (1, 'x'), (2, 'X')`;
    /** As 0.1.0 made them. */
    const old = `CREATE TABLE made ("IDmade" ${serial} PRIMARY KEY, "GUIDmade" varchar(255) UNIQUE, "Deleted" int NOT NULL DEFAULT 0, k int, v text)`;

    it('has a unique index on its key and the fixed columns of its where', async () => {
      const { lake, sync } = await both(source);
      await sync({ target: { ...created, where: [{ column: 'region', value: 'eu' }] } });
      const copy = (region: string) =>
        lake.exec(on(engine, `INSERT INTO made ("GUIDmade", k, region) VALUES ('${region}', 1, '${region}')`));
      await expect(copy('eu')).rejects.toThrow(/duplicate/i);
      await copy('us');
    });

    it('takes keys that differ only in case, and an insert that comes twice only once', async () => {
      const { mesh, lake, sync, run } = await both(source);
      mesh.intercept = async (request, serve) => {
        if (workIn(request)?.Settings.Method !== 'POST') return serve();
        mesh.intercept = undefined;
        await mesh.call('POST', request.path, request.body);
        return serve();
      };
      await sync({ target: created, fields: [{ source: 'v', key: true }] });
      expect(await run()).toMatchObject({ status: 'Complete', unchanged: 2, duplicate: 0 });
      expect(await lake.rows('SELECT count(*) FROM made')).toEqual([['2']]);
    });

    it('from before keeps its rows and ids, and gets the index', async () => {
      const { lake, sync, writesOfRerun } = await both(
        source,
        `${old}; INSERT INTO made VALUES (8, 'a', 0, 2, 'X'), (9, 'b', 0, 1, 'x')`,
      );
      const before = await lake.rows('SELECT * FROM made ORDER BY 1');
      expect(await sync({ ...mirror, target: created })).toMatchObject({ status: 'Complete', unchanged: 2 });
      expect(await lake.rows('SELECT * FROM made ORDER BY 1')).toEqual(before);
      await expect(lake.exec('INSERT INTO made (k) VALUES (1)')).rejects.toThrow(/duplicate/i);
      expect(await writesOfRerun()).toEqual([]);
    });

    it('from before loses no row for the index, and fails while a key is there twice', async () => {
      const { lake, sync } = await both(
        source,
        `${old}; INSERT INTO made VALUES (8, 'a', 0, 1, 'x'), (9, 'b', 0, 1, 'x')`,
      );
      expect(await sync({ target: created })).toMatchObject({
        status: 'Failed',
        reason: expect.stringContaining('the target has 1 key more than once, such as k=1') as string,
        notes: [expect.stringContaining('gets no unique index on k')],
      });
      expect((await lake.rows('SELECT k FROM made ORDER BY k')).flat()).toEqual(['1', '1', '2']);
    });

    it('gives any heading a distinct name, whatever the order of the columns, and says so', async () => {
      const long = 'a very long heading '.repeat(3).trim();
      const names = [
        'order',
        'Group',
        'Change %',
        'Change',
        '東京',
        '大阪',
        'box xmin',
        `${long} (1)`,
        `${long} (2)`,
        'CreateDate',
        'deleted',
      ];
      const select = (all: string[]) => all.map((name) => `'${name}' AS "${name}"`).join(', ');
      const { shop, lake, sync, run } = await both(`CREATE VIEW a AS SELECT 1 AS k, ${select(names)}`);
      const { status, notes } = await sync({ target: created, fields: [KEY], copyOtherColumns: true });
      expect(status).toBe('Complete');
      const [row] = await lake.rows('SELECT * FROM made');
      expect(row?.slice(10)).toEqual(names);
      expect(notes).toContain('the column "CreateDate" goes to CreateDate_');
      expect(await lake.rows(`SELECT ${engine === 'postgres' ? '"Change"' : 'Change_'} FROM made`)).toEqual([
        ['Change'],
      ]);
      await shop.exec(on(engine, `DROP VIEW a; CREATE VIEW a AS SELECT ${select(names.toReversed())}, 1 AS k`));
      expect(await run()).toMatchObject({ status: 'Complete', unchanged: 1 });
    });
  });

  describe('unique values', () => {
    const users = 'id int PRIMARY KEY, email varchar(20) NOT NULL UNIQUE';

    it('pass from a deleted row to a new one', async () => {
      const world = await twins(users, `(2, 'b'), (3, 'a')`, `(1, 'a'), (2, 'b')`);
      expect(await world.sync(mirror)).toMatchObject({ status: 'Complete', inserted: 1, deleted: 1, rejected: 0 });
      await expectEqual(world);
    });

    it('pass on from a row that is soft-deleted, now or earlier', async () => {
      const { lake, sync, writesOfRerun } = await both(
        `CREATE TABLE a (${users}); INSERT INTO a VALUES (3, 'a'), (4, 'b'), (5, 'c')`,
        `CREATE TABLE b (${users}, "Deleted" int NOT NULL DEFAULT 0); INSERT INTO b VALUES (1, 'a', 0), (2, 'b', 1), (5, 'c', 0)`,
      );
      expect(await sync(mirror)).toMatchObject({ status: 'Complete', inserted: 2, updated: 0, deleted: 1 });
      expect((await lake.rows(on(engine, 'SELECT id, "Deleted" FROM b ORDER BY id'))).join(' ')).toBe(
        '1,1 2,1 3,0 4,0 5,0',
      );
      expect(await writesOfRerun()).toEqual([]);
    });

    it.each(['varchar(20) NOT NULL', 'int NOT NULL', 'int'])('change places in a column of %s', async (type) => {
      const rows = (values: number[]) => values.map((value, index) => `(${index + 1}, '${value}')`).join();
      const world = await twins(
        `id int PRIMARY KEY, v ${type} UNIQUE`,
        rows([2, 1, 4, 5, 3, 7, 8, 9]),
        rows([1, 2, 3, 4, 5, 6, 7, 8]),
      );
      expect(await world.sync()).toMatchObject({ status: 'Complete', updated: 8, rejected: 0 });
      await expectEqual(world);
    });

    it('that a row keeps are refused, with nothing deleted and no value left changed', async () => {
      const rows = `(1, 'a'), (2, 'b'), (3, 'c'), (4, 'd')`;
      const { lake, sync } = await both(
        `CREATE TABLE a (id int PRIMARY KEY, email text); INSERT INTO a VALUES (1, 'b'), (2, 'c'), (3, 'c')`,
        `CREATE TABLE b (${users}); INSERT INTO b VALUES ${rows}`,
      );
      expect((await sync(mirror)).reason).toContain('another row has the same value in a unique column');
      expect((await lake.rows('SELECT email FROM b ORDER BY id')).join()).toBe('a,b,c,d');
    });
  });

  describe('foreign keys', () => {
    const child = `CREATE TABLE child (id int, code varchar(40), FOREIGN KEY (code) REFERENCES b (code) ON UPDATE CASCADE);
      INSERT INTO child VALUES (1, 'a'), (2, 'b')`;
    const tree = (action: string) =>
      `id int PRIMARY KEY, name varchar(9) UNIQUE, parent int, FOREIGN KEY (parent) REFERENCES # (id) ${action}`;

    it('follow a value that changes places, and never through null', async () => {
      const columns = 'id int PRIMARY KEY, code varchar(40) UNIQUE';
      const world = await twins(columns, `(1, 'b'), (2, 'a')`, `(1, 'a'), (2, 'b')`, child);
      expect(await world.sync(mirror)).toMatchObject({ status: 'Complete', updated: 2 });
      expect(await world.lake.rows('SELECT code FROM child ORDER BY id')).toEqual([['b'], ['a']]);
      await expectEqual(world);
    });

    it('are given no made-up value', async () => {
      const table = (name: string, rows: string) =>
        `CREATE TABLE users (id int PRIMARY KEY); INSERT INTO users VALUES (1), (2), (3);
        CREATE TABLE ${name} (id int PRIMARY KEY, u int NOT NULL UNIQUE, FOREIGN KEY (u) REFERENCES users (id));
        INSERT INTO ${name} VALUES ${rows}`;
      const { lake, sync } = await both(table('a', '(1, 2), (2, 1)'), table('b', '(1, 1), (2, 2)'));
      expect((await sync(mirror)).reason).toContain('change or delete it first');
      expect(await lake.rows('SELECT u FROM b ORDER BY id')).toEqual([['1'], ['2']]);
    });

    it.each(['', 'ON DELETE CASCADE'])('let a subtree move to the row that replaces its parent: %s', async (action) => {
      const world = await twins(
        tree(action),
        `(1, 'r', NULL), (7, 'a', 1), (3, 'b', 7), (4, 'c', 3)`,
        `(1, 'r', NULL), (2, 'a', 1), (3, 'b', 2), (4, 'c', 3)`,
      );
      expect(await world.sync(mirror)).toMatchObject({ status: 'Complete', inserted: 1, updated: 1, deleted: 1 });
      await expectEqual(world);
    });

    it.each(['CASCADE', 'SET NULL'])('keep the children of a row that gets another id: %s', async (action) => {
      const world = await twins(
        `id int PRIMARY KEY, code varchar(9) UNIQUE, parent varchar(9), FOREIGN KEY (parent) REFERENCES # (code) ON DELETE ${action}`,
        `(4, 'a', NULL), (2, 'b', 'a'), (3, 'c', 'a')`,
        `(1, 'a', NULL), (2, 'b', 'a'), (3, 'c', 'a')`,
      );
      expect(await world.sync(mirror)).toMatchObject({ status: 'Complete', inserted: 1, deleted: 1, unchanged: 2 });
      await expectEqual(world);
    });

    it('hold the delete of a row whose child is to stay', async () => {
      const rows = `(1, 'r', NULL), (2, 'a', 1), (3, 'b', 2)`;
      const { lake, sync } = await twins(tree('ON DELETE CASCADE'), rows, rows);
      const source = { ...ENDS.source, where: [{ column: 'id', op: '!=', value: 2 }] };
      expect((await sync({ ...mirror, source, target: { ...ENDS.target, where: [] } })).reason).toContain(
        'row id 3 is to stay',
      );
      expect(await lake.rows('SELECT id FROM b ORDER BY id')).toEqual([['1'], ['2'], ['3']]);
    });

    it('that lead back through another table fail the run that they take a row from', async () => {
      const { sync } = await both(
        'CREATE TABLE a (id int PRIMARY KEY, team int); INSERT INTO a VALUES (2, 1), (3, NULL)',
        `CREATE TABLE b (id int PRIMARY KEY, team int); INSERT INTO b VALUES (1, NULL), (2, 1), (3, NULL);
        CREATE TABLE teams (id int PRIMARY KEY, boss int, FOREIGN KEY (boss) REFERENCES b (id) ON DELETE CASCADE);
        INSERT INTO teams VALUES (1, 1); ALTER TABLE b ADD FOREIGN KEY (team) REFERENCES teams (id) ON DELETE SET NULL`,
      );
      expect((await sync(mirror)).reason).toContain('1 row of b changed or went meanwhile');
    });
  });

  it('a spare value that a check refuses leaves the rows as they were', async () => {
    const { lake, sync } = await twins(
      `id int PRIMARY KEY, email varchar(40) NOT NULL UNIQUE CHECK (email LIKE '%@%')`,
      `(1, 'b@x'), (2, 'a@x')`,
      `(1, 'a@x'), (2, 'b@x')`,
    );
    expect((await sync(mirror)).reason).toContain('another row has the same value');
    expect(await lake.rows('SELECT email FROM b ORDER BY id')).toEqual([['a@x'], ['b@x']]);
  });

  it('a column whose name begins with a digit arrives in a created table', async () => {
    const { lake, sync, writesOfRerun } = await both(
      'CREATE TABLE a (k int PRIMARY KEY, "2fa" int); INSERT INTO a VALUES (1, 5)',
    );
    await sync({ target: created });
    expect(await lake.rows(`SELECT ${engine === 'postgres' ? '' : 'column'}_2fa FROM made`)).toEqual([['5']]);
    expect(await writesOfRerun()).toEqual([]);
  });

  it('a heading keeps its created column when a like one moves, goes or comes', async () => {
    const { shop, lake, sync, run } = await both(
      'CREATE TABLE a (k int PRIMARY KEY, "cost ($)" int, "cost (%)" int, "first name" int); INSERT INTO a VALUES (1, 10, 9, 1)',
    );
    await sync({ target: created });
    const before = await lake.rows('SELECT * FROM made');
    await shop.exec(on(engine, 'ALTER TABLE a DROP "cost ($)"'));
    expect(await run()).toMatchObject({ status: 'Complete', unchanged: 1 });
    await shop.exec('ALTER TABLE a ADD first_name int DEFAULT 2');
    expect((await run()).reason).toContain('two columns would be written to first_name');
    expect(await lake.rows('SELECT * FROM made')).toEqual(before);
  });

  describe('a column named Deleted', () => {
    const counts = `CREATE TABLE a (k int PRIMARY KEY, "Deleted" int); INSERT INTO a VALUES (1, 0), (2, 1), (3, 40)`;

    it('is data in an ordinary source', async () => {
      const { lake, sync } = await both(counts);
      expect(await sync({ target: created })).toMatchObject({ status: 'Complete', inserted: 3 });
      expect(
        (await lake.rows(on(engine, 'SELECT "Deleted_" FROM made WHERE "Deleted" = 0 ORDER BY k'))).flat(),
      ).toEqual(['0', '1', '40']);
    });

    it('blocks a Mapping that neither copies it nor says which rows it wants', async () => {
      const { plan, sync } = await both(counts, 'CREATE TABLE b (k int PRIMARY KEY)');
      const spec = (where?: object[]) => ({ ...mirror, source: { ...ENDS.source, where }, fields: [KEY] });
      expect(await plan(spec())).toContain('Say which rows are wanted');
      expect(await sync(spec([{ column: 'Deleted', value: 0 }]))).toMatchObject({ status: 'Complete', read: 1 });
      expect(await sync(spec([]))).toMatchObject({ status: 'Complete', read: 3 });
    });

    it.each([moment, 'char(1)', ...(engine === 'postgres' ? ['boolean'] : [])])(
      'of %s blocks a target',
      async (type) => {
        const { plan } = await both(
          'CREATE TABLE a (k int PRIMARY KEY)',
          `CREATE TABLE b (k int PRIMARY KEY, "Deleted" ${type})`,
        );
        expect(await plan(mirror)).toContain('a databeacon sets any column of that name to 0 or 1');
      },
    );

    it('that counts something in a target fails the run before any write', async () => {
      const { lake, sync } = await both(
        'CREATE TABLE a (k int PRIMARY KEY); INSERT INTO a VALUES (2), (3)',
        counts.replaceAll(' a ', ' b '),
      );
      expect((await sync()).reason).toContain('b.Deleted holds 40');
      expect((await lake.rows('SELECT * FROM b ORDER BY k')).join(' ')).toBe('1,0 2,1 3,40');
    });

    it('keeps a row deleted under insertOnly', async () => {
      const { lake, sync } = await both(
        `CREATE TABLE a (k int PRIMARY KEY, v text); INSERT INTO a VALUES (1, 'private')`,
        `CREATE TABLE b (k int PRIMARY KEY, v text, "Deleted" int); INSERT INTO b VALUES (1, NULL, 1)`,
      );
      expect(await sync({ mode: 'insertOnly' })).toMatchObject({ status: 'Complete', unchanged: 1 });
      expect(await lake.rows('SELECT * FROM b')).toEqual([['1', null, '1']]);
    });
  });

  it('a CreateDate that the databeacon would replace blocks the Mapping', async () => {
    const { plan } = await twins(`k int PRIMARY KEY, "CreateDate" ${moment}`, `(1, '2001-01-01')`);
    expect(await plan()).toMatch(/CreateDate is set by the databeacon itself.*excludeColumns: \[CreateDate\]/);
  });

  it('rows that refer to each other come and go in any order, cycles too', async () => {
    const world = await twins(
      'id int PRIMARY KEY, boss int, FOREIGN KEY (boss) REFERENCES # (id)',
      '(900, NULL), (901, NULL)',
    );
    const { shop, sync, run } = world;
    const chain = Array.from({ length: 300 }, (_, n) => `(${300 - n}, ${n ? 301 - n : 'NULL'})`).join();
    await shop.exec(`INSERT INTO a VALUES ${chain}, (401, NULL), (402, 401), (403, NULL);
      UPDATE a SET boss = 402 WHERE id = 401; UPDATE a SET boss = 403 WHERE id = 403`);
    expect(await sync({ ...mirror, maxDeletePercent: 100 })).toMatchObject({
      status: 'Complete',
      inserted: 305,
      updated: 0,
    });
    await expectEqual(world);
    await shop.exec(
      'UPDATE a SET boss = NULL; DELETE FROM a WHERE id < 900; INSERT INTO a VALUES (950, NULL); UPDATE a SET boss = 950 WHERE id = 900',
    );
    expect(await run()).toMatchObject({ status: 'Complete', inserted: 1, updated: 1, deleted: 303 });
    await expectEqual(world);
  });

  it('a key that follows a column of another type is no refusal', async () => {
    const world = await twins('name text, id uuid PRIMARY KEY', `('Ann', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11')`);
    expect(await world.sync()).toMatchObject({ status: 'Complete', inserted: 1, rejected: 0 });
    await expectEqual(world);
  });

  it('a view is blocked as a target', async () => {
    const { plan } = await both(
      'CREATE TABLE a (k int PRIMARY KEY)',
      'CREATE TABLE t (k int PRIMARY KEY); CREATE VIEW b AS SELECT * FROM t',
    );
    expect(await plan()).toMatch(/no table "b"|is a view/);
  });
});

it.each(['mirror', 'upsert'])('a key that MariaDB takes as equal is the same row, in %s', async (mode) => {
  const table = (name: string, rows: string) =>
    `CREATE TABLE ${name} (k varchar(9) PRIMARY KEY, v int); INSERT INTO ${name} VALUES ${rows}`;
  const child = `CREATE TABLE child (k varchar(9), FOREIGN KEY (k) REFERENCES b (k) ON DELETE CASCADE ON UPDATE CASCADE); INSERT INTO child VALUES ('abc')`;
  const { lake, sync, writesOfRerun } = await databases({
    shop: { engine: 'mariadb', sql: table('a', `('ABC', 1), ('José', 3)`) },
    lake: { engine: 'mariadb', sql: `${table('b', `('abc', 1), ('Jose', 2)`)}; ${child}` },
  });
  expect(await sync({ mode })).toMatchObject({ status: 'Complete', inserted: 0, updated: 2, deleted: 0 });
  expect((await lake.rows('SELECT * FROM b ORDER BY k')).join(' ')).toBe('ABC,1 José,3');
  expect(await lake.rows('SELECT k FROM child')).toEqual([['ABC']]);
  expect(await writesOfRerun()).toEqual([]);
});

it('a reserved word of MariaDB blocks an existing table, and a new one of that name', async () => {
  const { plan } = await databases({
    shop: { engine: 'mariadb', sql: 'CREATE TABLE a (k int PRIMARY KEY)' },
    lake: {
      engine: 'mariadb',
      sql: 'CREATE TABLE b (k int PRIMARY KEY, `order` int); CREATE TABLE c (k int PRIMARY KEY, `rank` int)',
    },
  });
  expect(await plan()).toContain('a column named "order", which is a reserved word');
  expect(await plan({ target: { ...created, table: 'order' } })).toContain('order is a reserved word');
  expect(await plan({ target: { ...ENDS.target, table: 'c' } })).toBeUndefined();
});

it('a lax MariaDB is sent nothing that it would change', async () => {
  const columns = `k int PRIMARY KEY, e enum('a','b'), l varchar(9) CHARACTER SET latin1, t tinytext, u decimal(3,1) unsigned`;
  const { lake, sync } = await databases({
    shop: {
      engine: 'postgres',
      sql: `CREATE TABLE a (k int PRIMARY KEY, e text, l text, t text, u text);
        INSERT INTO a VALUES (1, 'c', NULL, NULL, NULL), (2, NULL, 'Łódź', NULL, NULL), (3, NULL, NULL, repeat('é', 128), NULL), (4, NULL, NULL, NULL, '-1'), (5, 'b', '€é', 'x', '1')`,
    },
    lake: { engine: 'mariadb', unusual: true, sql: `CREATE TABLE b (${columns}) CHARACTER SET utf8mb4` },
  });
  const { problems } = await sync({ continueOnError: true, maxRejectPercent: 80 });
  expect(problems?.map(({ column }) => column)).toEqual(['e', 'l', 't', 'u']);
  expect(await lake.rows('SELECT * FROM b')).toEqual([['5', 'b', '€é', 'x', '1.0']]);
});

it('an update leaves a column as it is that MariaDB would set by itself', async () => {
  const table = (name: string, v: number) =>
    `CREATE TABLE ${name} (k int PRIMARY KEY, v int, at timestamp DEFAULT now() ON UPDATE now()); INSERT INTO ${name} VALUES (1, ${v}, '2006-02-15')`;
  const { lake, sync } = await databases({
    shop: { engine: 'mariadb', sql: table('a', 2) },
    lake: { engine: 'mariadb', sql: table('b', 1) },
  });
  expect(await sync()).toMatchObject({ status: 'Complete', updated: 1 });
  expect(await lake.rows('SELECT * FROM b')).toEqual([['1', '2', '2006-02-15 00:00:00']]);
});

it('a trigger that changes another of the compared columns fails the run', async () => {
  const table = (name: string, v: number) =>
    `CREATE TABLE ${name} (k int PRIMARY KEY, v int, edits int); INSERT INTO ${name} VALUES (1, ${v}, 0);`;
  const trigger = `CREATE FUNCTION tally() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN new.edits = old.edits + 1; RETURN new; END';
    CREATE TRIGGER tally BEFORE UPDATE ON b FOR EACH ROW EXECUTE FUNCTION tally()`;
  const { sync } = await databases({
    shop: { engine: 'postgres', sql: table('a', 2) },
    lake: { engine: 'postgres', sql: table('b', 1) + trigger },
  });
  expect((await sync()).reason).toContain('column edits: "0" was stored as 1');
});

it.each([
  ['postgres', 'timestamptz', { unusual: true }, 'extract(epoch FROM now() - at)'],
  ['mariadb', 'timestamp', { unusual: true }, 'timestampdiff(SECOND, at, now())'],
  ['mariadb', 'timestamp', { settings: { time_zone: '+05:30' } }, 'timestampdiff(SECOND, at, now())'],
] as const)('a default of now() on %s, in a %s with %j, is now', async (engine, type, options, age) => {
  const { lake, sync } = await databases({
    shop: { engine, sql: 'CREATE TABLE a (k int PRIMARY KEY); INSERT INTO a VALUES (1)' },
    lake: { engine, ...options, sql: `CREATE TABLE b (k int PRIMARY KEY, at ${type} DEFAULT now())` },
  });
  await sync();
  expect(await lake.rows(`SELECT k FROM b WHERE abs(${age}) < 1800`)).toEqual([['1']]);
});
