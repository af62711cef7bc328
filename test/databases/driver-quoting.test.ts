import { describe, expect, it, onTestFinished } from 'vitest';
import { runnablePlanOf } from '../../controller/kinds/sync-planning.ts';
import { syncResource } from '../../controller/running/run-locally.ts';
import { secretsFrom } from '../../controller/secrets/store.ts';
import { runSync } from '../../controller/sync/pipeline.ts';
import type { RunOptions } from '../../controller/sync/plan.ts';
import { doc, load, yamlOf, type Doc, type Spec } from '../support/manifests.ts';
import { aloneIn, expectDone, expectRefused, sqliteFile } from '../worker/driver-harness.ts';
import { ENDS } from '../worker/harness.ts';
import { newDatabase } from './database.ts';
import { runIn } from './local-runs.ts';
import { ENGINES, openSession, OWNER, SETTINGS_TABLE, type Engine } from './sessions.ts';

type Kind = Engine | 'sqlite';

/** Each is part of names, and is a value. They end in `canary` being dropped if they are taken for SQL. */
const TEXTS = [
  `'); DROP TABLE canary; --'x`,
  `"); DROP TABLE canary; --`,
  '`); DROP TABLE canary; #',
  String.raw`\' OR 1=1 /* \N \" é猫` + '\\',
  `? ?1 ?? $1 $$ $& $' :v @v %_`,
  'a\n\\.\nb\t\r;',
  'a.b`.`c" (d), {e} NULL',
];

/** Under these, a server reads backslashes and double quotes the other way. */
const OTHER_SYNTAX = {
  postgres: { standard_conforming_strings: 'off' },
  mariadb: { sql_mode: 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES' },
};

/** A database with a canary. In `exec` and `rows`, what is put into the template is a name, or in a list a value. */
async function databaseOf(kind: Kind, hasOtherSyntax: boolean) {
  const canary = 'CREATE TABLE canary (id int)';
  const settings = kind !== 'sqlite' && hasOtherSyntax ? OTHER_SYNTAX[kind] : undefined;
  const db = kind === 'sqlite' ? sqliteFile(canary) : await newDatabase({ engine: kind, sql: canary, settings });
  const mark = kind === 'mariadb' ? '`' : '"';
  const escaped = (value: string) => (kind === 'mariadb' ? value.replaceAll('\\', '\\\\') : value);
  const spell = (part: string | [string]) =>
    typeof part === 'string'
      ? mark + part.split(mark).join(mark + mark) + mark
      : `'${escaped(part[0]).replaceAll("'", "''")}'`;
  const sql = (raw: TemplateStringsArray, parts: (string | [string])[]) => String.raw({ raw }, ...parts.map(spell));
  const rows = async (raw: TemplateStringsArray, ...parts: (string | [string])[]) =>
    (await db.rows(sql(raw, parts))).map((row) => row.map(String)).sort();
  onTestFinished(async () => expect(await rows`SELECT * FROM canary`).toEqual([]));
  return {
    connection: { workers: ['w'], type: db.type, config: db.config },
    name: 'name' in db ? db.name : '',
    exec: async (raw: TemplateStringsArray, ...parts: (string | [string])[]) => db.exec(sql(raw, parts)),
    rows,
  };
}

function namesOf(text: string) {
  const names = ['parent', 'child', 'heap', 'key', 'unique', 'value', 'cursor', 'up', 'added', 'secret'] as const;
  return Object.fromEntries(names.map((name) => [name, name + text])) as Record<(typeof names)[number], string>;
}

const PAIRS = [
  ['postgres', 'postgres', false],
  ['mariadb', 'mariadb', false],
  ['sqlite', 'sqlite', false],
  ['postgres', 'mariadb', true],
  ['mariadb', 'postgres', true],
] as const;

describe.each(PAIRS)('from %s to %s, where the other syntax is %s', (from, to, hasOtherSyntax) => {
  async function twoDatabases() {
    const [shop, lake] = await Promise.all([databaseOf(from, hasOtherSyntax), databaseOf(to, hasOtherSyntax)]);
    function run(resource: Doc, options: RunOptions = {}) {
      const connections = [doc('Connection', 'shop', shop.connection), doc('Connection', 'lake', lake.connection)];
      const { project, messages } = load({ 'all.yaml': yamlOf([doc('Project', 'p'), ...connections, resource]) });
      const scope = project?.meshes[0];
      if (!scope) throw new Error(messages.join('\n'));
      const secrets = secretsFrom({ env: { MESHOPS_SECRET_MASK_KEY: TEXTS.join() } });
      const plan = runnablePlanOf(syncResource(scope, `${resource.kind}/r`, 'a run'), scope, secrets);
      return runSync(plan, options, aloneIn(new AbortController().signal));
    }
    // In SQLite, what comes before a dot counts as a schema.
    const include = from === 'sqlite' ? ['*.*'] : ['*'];
    // Only with this can a table be made whose name has a dot.
    const schema = { postgres: 'public', mariadb: lake.name, sqlite: undefined }[to];
    const replicate = (spec: Spec, create: boolean, options?: RunOptions) => {
      const ends = {
        source: { connection: 'shop', include, exclude: ['canary'] },
        target: { connection: 'lake', schema, create },
      };
      return run(doc('Replication', 'r', { ...ends, maxDeletePercent: 100, ...spec }), options);
    };
    async function expectEqual(...tables: string[]) {
      for (const table of tables)
        expect(await lake.rows`SELECT * FROM ${table}`, table).toEqual(await shop.rows`SELECT * FROM ${table}`);
    }
    return { shop, lake, run, replicate, expectEqual };
  }

  it('tables with keys, indexes and foreign keys are filled, changed and emptied, and a refused row is named', async () => {
    const { shop, lake, replicate, expectEqual } = await twoDatabases();
    for (const text of TEXTS) {
      const { parent, child, heap, key, unique, value, up } = namesOf(text);
      for (const db of [shop, lake]) {
        await db.exec`CREATE TABLE ${parent} (${key} varchar(50) NOT NULL PRIMARY KEY, ${unique} varchar(50) NOT NULL);
          CREATE UNIQUE INDEX ${`index${text}`} ON ${parent} (${unique});
          CREATE TABLE ${child} (id int PRIMARY KEY, ${key} varchar(50), ${up} int,
            CONSTRAINT ${`fk${text}`} FOREIGN KEY (${key}) REFERENCES ${parent} (${key}) ON DELETE CASCADE,
            CONSTRAINT ${`self${text}`} FOREIGN KEY (${up}) REFERENCES ${child} (id));
          CREATE TABLE ${heap} (${value} varchar(50))`;
      }
      await shop.exec`INSERT INTO ${parent} VALUES (${[text]}, ${[text]}), ('b', 'b'), (${[key]}, 'c');
        INSERT INTO ${child} VALUES (1, ${[key]}, NULL), (2, 'b', 1); UPDATE ${child} SET ${up} = 2 WHERE id = 1;
        INSERT INTO ${heap} VALUES (${[text]}), (${[text]}), ('b')`;
    }
    const all = TEXTS.map(namesOf).flatMap(({ parent, child, heap }) => [parent, child, heap]);
    expectDone(await replicate({}, false), { inserted: 8 * TEXTS.length });
    await expectEqual(...all);

    // Two rows swap their unique values, and a child moves away from a parent that is deleted.
    for (const text of TEXTS) {
      const { parent, child, heap, key, unique, value } = namesOf(text);
      await shop.exec`UPDATE ${child} SET ${key} = ${[text]}; DELETE FROM ${parent} WHERE ${unique} = 'c';
        UPDATE ${parent} SET ${unique} = 'c' WHERE ${key} = 'b'; UPDATE ${parent} SET ${unique} = 'b' WHERE ${key} <> 'b';
        UPDATE ${parent} SET ${unique} = ${[text]} WHERE ${key} = 'b'; DELETE FROM ${heap} WHERE ${value} <> 'b'`;
    }
    expectDone(await replicate({}, false), { updated: 4 * TEXTS.length, deleted: 3 * TEXTS.length });
    await expectEqual(...all);

    for (const text of TEXTS) {
      const { parent } = namesOf(text);
      await shop.exec`INSERT INTO ${parent} VALUES ('new', 'taken')`;
      await lake.exec`INSERT INTO ${parent} VALUES ('theirs', 'taken')`;
    }
    const tables = TEXTS.map((text) => ({ table: namesOf(text).parent, mode: 'upsert' }));
    const report = await replicate({ continueOnError: true, tables }, false);
    expectDone(report, { rejected: TEXTS.length });
    expect(report.problems.map(({ column }) => column).sort()).toEqual(
      TEXTS.map((text) => namesOf(text).unique).sort(),
    );
  });

  it('tables are made and widened, with a filter, a cursor, a history and a mask', async () => {
    const { shop, lake, replicate } = await twoDatabases();
    for (const text of TEXTS) {
      const { parent, heap, key, unique, value, cursor, secret } = namesOf(text);
      await shop.exec`CREATE TABLE ${parent} (${key} varchar(50) NOT NULL PRIMARY KEY, ${unique} varchar(50) UNIQUE,
          ${value} varchar(50), ${cursor} date);
        INSERT INTO ${parent} VALUES (${[text]}, 'a', ${[text]}, '2001-01-01'), ('b', 'b', 'other', '2001-01-01');
        CREATE TABLE ${heap} (${key} varchar(50) NOT NULL PRIMARY KEY, ${secret} text); INSERT INTO ${heap} VALUES (${[text]}, 'a')`;
    }
    const settings = (mask?: string) => ({
      tables: TEXTS.flatMap((text) => {
        const { parent, heap, value, cursor, secret } = namesOf(text);
        return [
          {
            table: parent,
            where: [{ column: value, op: 'in', value: [text, '?'] }],
            target: { where: [] },
            incremental: { column: cursor },
          },
          { table: heap, mode: 'history', fields: [{ source: secret, mask }] },
        ];
      }),
    });
    expectDone(await replicate(settings(), true), { inserted: 2 * TEXTS.length });

    for (const text of TEXTS) {
      const { parent, heap, unique, cursor, secret, added } = namesOf(text);
      await shop.exec`UPDATE ${parent} SET ${unique} = ${[text]}, ${cursor} = '2002-02-02' WHERE ${unique} = 'a';
        ALTER TABLE ${heap} ADD ${added} varchar(50); UPDATE ${heap} SET ${secret} = 'b', ${added} = ${[text]}`;
      if (from === 'postgres') await shop.exec`ALTER TABLE ${parent} ALTER ${unique} TYPE varchar(60)`;
    }
    expectDone(await replicate(settings(), true), { updated: 2 * TEXTS.length });
    for (const text of TEXTS) {
      const { parent, cursor } = namesOf(text);
      await shop.exec`UPDATE ${parent} SET ${cursor} = '2003-03-03'`;
    }
    expectDone(await replicate(settings(), true), { updated: TEXTS.length });
    expectRefused(await replicate(settings('redact'), true), '--approve-clearing');
    expectDone(await replicate(settings('redact'), true, { approveClearing: true }), {});

    for (const text of TEXTS) {
      const { parent, heap, key, secret, added } = namesOf(text);
      expect(await lake.rows`SELECT * FROM ${parent}`).toEqual([[text, text, text, '2003-03-03']]);
      expect(await lake.rows`SELECT ${key}, ${secret}, ${added} FROM ${heap} WHERE valid_to IS NULL`).toEqual([
        [text, '***', text],
      ]);
      expect(await lake.rows`SELECT ${secret} FROM ${heap} WHERE valid_to IS NOT NULL`).toEqual([['***']]);
    }
  });

  it('a query with binds and a lookup fills its share of a table in another schema', async () => {
    const { shop, lake, run } = await twoDatabases();
    if (to === 'mariadb') await lake.exec`GRANT ALL ON ${`${lake.name}%`}.* TO ${OWNER}`;
    await shop.exec`CREATE TABLE a (id int PRIMARY KEY, v varchar(50))`;
    for (const [id, text] of TEXTS.entries()) await shop.exec`INSERT INTO a VALUES (${[String(id)]}, ${[text]})`;

    for (const [id, text] of TEXTS.entries()) {
      const { parent, child, key, value, added, up } = namesOf(text);
      await shop.exec`CREATE TABLE ${parent} (${key} varchar(50), ${value} varchar(50));
        INSERT INTO ${parent} VALUES (${[text]}, ${[value]}), (${[text]}, 'other')`;
      const mark = from === 'mariadb' ? '`' : '"';
      const alias = mark + key.replaceAll(mark, mark + mark) + mark;
      const schema = `${lake.name}s${text}`;
      const spec = {
        source: {
          connection: 'shop',
          query: `SELECT id, v AS ${alias} FROM a WHERE v = :v AND v IN (:all) ORDER BY id`,
          binds: { v: '', all: TEXTS },
        },
        target: { connection: 'lake', schema, table: child, create: true, where: [{ column: up, value: text }] },
        fields: [
          { source: 'id', key: true },
          { source: key },
          {
            target: added,
            lookup: {
              connection: 'shop',
              table: parent,
              match: { [key]: key },
              column: value,
              where: [{ column: value, value }],
            },
          },
        ],
      };
      const mapping = doc('Mapping', 'r', spec);
      expectDone(await run(mapping, { binds: { v: text } }), { inserted: 1 });
      expectDone(await run(mapping, { binds: { v: text } }), { unchanged: 1 });
      const rows = await (to === 'sqlite'
        ? lake.rows`SELECT id, ${key}, ${added}, ${up} FROM ${`${schema}.${child}`}`
        : lake.rows`SELECT id, ${key}, ${added}, ${up} FROM ${schema}.${child}`);
      expect(rows).toEqual([[String(id), text, value, text]]);
    }
  });
});

it.each(ENGINES)('%s takes such text in the names of a database and a user, and in a password', async (engine) => {
  const { type, config, name } = await newDatabase({ engine });
  const [database, user, password] = [`${name} '"\\?$1;`, `${name} '"\\?$1;`, TEXTS.join()];
  const admin = await openSession(engine, config.port);
  const quoted = (text: string) => (engine === 'postgres' ? `"${text.replaceAll('"', '""')}"` : `\`${text}\``);
  const secret = `'${password.replaceAll('\\', '\\\\').replaceAll("'", "''")}'`;
  await admin.exec(`CREATE DATABASE ${quoted(database)}`);
  await admin.exec(
    engine === 'postgres'
      ? `CREATE ROLE ${quoted(user)} LOGIN PASSWORD E${secret} IN ROLE ${OWNER}; ALTER DATABASE ${quoted(database)} OWNER TO ${OWNER}`
      : `CREATE USER ${quoted(user)} IDENTIFIED BY ${secret}; GRANT ALL ON \`${name}%\`.* TO ${quoted(user)};
        GRANT SELECT ON ${SETTINGS_TABLE} TO ${quoted(user)}`,
  );
  await admin.close();
  const judge = await openSession(engine, config.port, database);
  onTestFinished(judge.close);
  await judge.exec(
    'CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int PRIMARY KEY); INSERT INTO a VALUES (1)',
  );
  const given = { config: { database, user, password: { secret: 'P' } }, env: { MESHOPS_SECRET_P: password } };
  expectDone(await runIn({ type, config }, {}, given), { inserted: 1 });
  expect(await judge.rows('SELECT * FROM b')).toEqual([['1']]);
});

it.each(TEXTS)('a resource, a bind and a Schema’s table cannot be named %j', (text) => {
  const messagesOf = (resource: Doc) => load({ 'all.yaml': yamlOf([doc('Project', 'p'), resource]) }).messages.join();
  expect(messagesOf(doc('Mapping', text, ENDS))).toContain('metadata.name');
  const source = { connection: 'shop', query: 'SELECT 1', binds: { [text]: 1 } };
  expect(messagesOf(doc('Mapping', 'm', { ...ENDS, source }))).toContain('spec.source.binds');
  const tables = [{ name: text, columns: [] }];
  expect(messagesOf(doc('Schema', 's', { connection: 'lake', tables }))).toContain('spec.tables[0].name');
});
