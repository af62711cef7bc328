import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { expectDone, expectRefused } from '../worker/driver-harness.ts';
import { databases } from './harness.ts';
import { localRuns } from './local-runs.ts';
import { linesOf, replicas } from './replicas.ts';
import { ENGINES, OWNER, PASSWORD, READER, SETTINGS_TABLE } from './sessions.ts';

describe.each(ENGINES)('a Replication on %s', (engine) => {
  const quoted = (name: string) => (engine === 'postgres' ? `"${name}"` : `\`${name}\``);
  const filled = (table: string) => `CREATE TABLE ${table} (id int PRIMARY KEY); INSERT INTO ${table} VALUES (1)`;

  it('copies or excludes a table under its own name, whatever that holds', async () => {
    const names = ['v1.2', 'sqlite_import', 'secret.keys'].map(quoted);
    const { sync, run, lake, expectEqual } = await replicas(engine, names.map(filled).join(';'));
    expectDone(await sync({ source: { exclude: ['secret.keys'] } }), { inserted: 2 });
    expectDone(await run(), { unchanged: 2 });
    await expectEqual(...names.slice(0, 2));
    await expect(lake.rows(`SELECT * FROM ${quoted('secret.keys')}`)).rejects.toThrow(/exist/);
    expectRefused(await sync({ source: { include: ['v1.2', 'v1.3'] } }), 'sees no table "v1.3"');
  });

  it('copies a column that is generated from a withheld one only if a field names it', async () => {
    const { sync, lake } = await replicas(
      engine,
      `CREATE TABLE a (id int PRIMARY KEY, mail varchar(20), mails int,
        folded varchar(20) GENERATED ALWAYS AS (lower(mail)) STORED, twice int GENERATED ALWAYS AS (mails * 2) STORED);
      INSERT INTO a (id, mail, mails) VALUES (1, 'Private', 2)`,
    );
    const masked = { source: 'mail', mask: 'redact' };
    for (const settings of [{ fields: [masked] }, { excludeColumns: ['mail'] }])
      expectRefused(await sync({ tables: [{ table: 'a', ...settings }] }), 'generates folded, from mail');
    const fields = [masked, { source: 'folded', mask: 'redact' }];
    expectDone(await sync({ tables: [{ table: 'a', fields }] }), { inserted: 1 });
    expect(await linesOf(lake, 'a')).toEqual(['1 *** 2 *** 4']);
  });

  it('does not take an excluded column for the target’s own because of its default', async () => {
    const token = engine === 'postgres' ? 'md5(random()::text)' : 'md5(rand())';
    const ddl = `CREATE TABLE a (id int PRIMARY KEY, token varchar(32) DEFAULT (${token}))`;
    const { sync } = await replicas(engine, `INSERT INTO a VALUES (1, 'private')`, { ddl });
    expectDone(await sync(), { inserted: 1 });
    const table = { table: 'a', excludeColumns: ['token'] };
    expectRefused(await sync({ tables: [table] }), /token is excluded.*Reset.*keepColumns/);
    expectDone(await sync({ tables: [{ ...table, target: { keepColumns: ['token'] } }] }), { unchanged: 1 });
  });
});

describe('a Replication on PostgreSQL', () => {
  it('finds schemas of any name, and leaves out only the server’s own', async () => {
    const schemas = ['"eu.shop"', 'sys', 'main'];
    const sql = schemas.map((name) => `CREATE SCHEMA ${name}; CREATE TABLE ${name}.a AS SELECT 1 AS id`);
    const { sync, expectEqual } = await replicas('postgres', sql.join(';'));
    expectDone(await sync({ source: { include: ['main.*', 'eu.shop.*'] } }), { inserted: 2 });
    expectDone(await sync({ source: { include: ['*.*'] } }), { inserted: 1, unchanged: 2 });
    await expectEqual(...schemas.map((name) => `${name}.a`));
  });

  it('does not take a name with a dot for a table in another schema', async () => {
    const { sync, shop, lake } = await replicas('postgres', 'CREATE TABLE "a.b" AS SELECT 1 AS id');
    await lake.exec('CREATE SCHEMA a; CREATE TABLE a.b AS SELECT 2 AS id');
    expectRefused(await sync({ maxDeletePercent: 100 }), 'has a dot. Give the schema in target.schema');
    expectDone(await sync({ target: { schema: 'public' } }), { inserted: 1 });
    expect(await linesOf(lake, 'a.b')).toEqual(['2']);

    await shop.exec('CREATE SCHEMA a; CREATE TABLE a.b (id int)');
    expectRefused(await sync({ source: { include: ['*.*'] } }), 'a.b names two tables');
  });

  it('refuses a foreign table beside others', async () => {
    const { sync } = await replicas(
      'postgres',
      `CREATE TABLE a (id int); SET ROLE postgres; CREATE FOREIGN DATA WRAPPER w; CREATE SERVER s FOREIGN DATA WRAPPER w;
      CREATE FOREIGN TABLE far (id int) SERVER s`,
    );
    expectRefused(await sync(), 'far is a foreign table');
  });
});

describe('the tables and columns that a MariaDB user has no grant for', () => {
  const sql = `CREATE TABLE a (id int PRIMARY KEY, v int, hidden int); INSERT INTO a VALUES (1, 2, 3);
    CREATE TABLE b (id int PRIMARY KEY, v int, hidden int)`;
  const narrowed = `${sql}; REVOKE SELECT ON * FROM ${READER}; GRANT SELECT (id, v) ON a TO ${READER}; GRANT SELECT ON b TO ${READER}`;
  const fields = [{ source: 'id' }, { source: 'v' }];

  it('are not left out by a worker unless the manifest says so', async () => {
    const { sync, lake, sourceConfig } = await replicas('mariadb', narrowed);
    sourceConfig.user = READER;
    expectRefused(await sync(), 'sees only the tables of');
    const source = { include: ['a', 'b'] };
    expectRefused(await sync({ source }), /^a: source: its user may read only some of its columns/);
    expectDone(await sync({ source, tables: [{ table: 'a', fields, copyOtherColumns: false }] }), { inserted: 1 });
    expect(await linesOf(lake, 'a')).toEqual(['1 2']);
  });

  it('nor where the grants are those of a role', async () => {
    const { sync, shop, sourceConfig } = await replicas('mariadb', sql);
    const user = `user_${shop.name}`;
    const role = `role_${shop.name}`;
    await shop.exec(`CREATE USER ${user} IDENTIFIED BY '${PASSWORD}'; CREATE ROLE ${role}; GRANT ${role} TO ${user};
      SET DEFAULT ROLE ${role} FOR ${user}; GRANT SELECT ON ${SETTINGS_TABLE} TO ${user};
      GRANT SELECT (id, v) ON a TO ${role}`);
    sourceConfig.user = user;
    expectRefused(await sync({ source: { include: ['a'] } }), 'may read only some of its columns');
    await shop.exec(`GRANT SELECT ON a TO ${role}`);
    expectRefused(await sync(), 'sees only the tables of');
    await shop.exec(`GRANT SELECT ON ${shop.name}.* TO ${role}; GRANT SELECT ON a TO ${user}`);
    expectDone(await sync(), { inserted: 1 });
  });

  it('are not left out through a databeacon either', async () => {
    const { sync } = await databases({
      shop: { engine: 'mariadb', readOnly: true, sql: narrowed },
      lake: { engine: 'mariadb', sql },
    });
    expect((await sync()).reason).toMatch('may read only some of its columns');
    expect(await sync({ fields })).toMatchObject({ status: 'Complete', inserted: 1 });
  });
});

it('an excluded column that a target behind a databeacon still holds fails the run', async () => {
  const table = (name: string) => `CREATE TABLE ${name} (id int PRIMARY KEY, pass text)`;
  const { sync, lake } = await databases({
    shop: { engine: 'postgres', sql: `${table('a')}; INSERT INTO a VALUES (1, 'private')` },
    lake: { engine: 'postgres', sql: table('b') },
  });
  expect(await sync()).toMatchObject({ status: 'Complete', inserted: 1 });
  expect((await sync({ excludeColumns: ['pass'] })).reason).toMatch(/pass in 1 row.*Clear them there/);
  await lake.exec('UPDATE b SET pass = NULL');
  expect(await sync({ excludeColumns: ['pass'] })).toMatchObject({ status: 'Complete', unchanged: 1 });
});

it('PostgreSQL’s environment variables do not change what a run reaches', async () => {
  const tables = (schema: string, id: number) =>
    `CREATE TABLE ${schema}.a AS SELECT ${id} AS id; CREATE TABLE ${schema}.b (id int PRIMARY KEY)`;
  const db = await localRuns('postgres', `${tables('public', 1)}; CREATE SCHEMA other; ${tables('other', 2)}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('PGOPTIONS', '-c search_path=other');
  vi.stubEnv('PGDATABASE', db.name);
  vi.stubEnv('PGUSER', OWNER);
  const without = (key: string) => ({ config: { [key]: undefined } });
  expectRefused(await db.run({}, without('database')), `database "${OWNER}" does not exist`);
  expectRefused(await db.run({}, without('user')), 'its config has no user');
  expectDone(await db.run(), { inserted: 1 });
  expect(await db.lines('public.b')).toEqual(['1']);
});
