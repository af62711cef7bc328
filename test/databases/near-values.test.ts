import { describe, expect, it } from 'vitest';
import { expectDone, expectRefused } from '../worker/driver-harness.ts';
import { localRuns } from './local-runs.ts';
import { ENGINES } from './sessions.ts';

const ICU = `CREATE COLLATION ci (provider = icu, locale = 'und-u-ks-level2', deterministic = false);`;
const lookup = { connection: 'shop', table: 'l', match: { k: 'v' }, column: 'name' };
const LOOKING_UP = { fields: [{ source: 'id' }, { target: 'v', lookup }] };

function tables(type: string, held: string, sought: string) {
  return `CREATE TABLE l (k ${type}, name text); INSERT INTO l VALUES ('${held}', 'found');
    CREATE TABLE a (id int PRIMARY KEY, v ${type}); INSERT INTO a VALUES (1, '${held}'), (2, '${sought}'), (3, 'other');
    CREATE TABLE b (id int PRIMARY KEY, v text)`;
}

describe('a lookup', () => {
  it.each([
    ['postgres', ICU, 'text COLLATE ci', 'ann', 'Ann'],
    ['postgres', ICU, 'text COLLATE ci', 'Ann', 'ANN'],
    ['mariadb', '', 'varchar(9) COLLATE utf8mb4_unicode_ci', 'straße', 'STRASSE'],
    ['mariadb', '', 'varchar(9) COLLATE latin1_swedish_ci', 'José', 'Jose'],
  ] as const)('on %s rejects what only the server can match: %s %s %s', async (engine, setup, type, held, sought) => {
    const db = await localRuns(engine, setup + tables(type, held, sought));
    expect(await db.rows('SELECT a.id FROM a JOIN l ON k = v')).toHaveLength(2);
    expectRefused(await db.run(LOOKING_UP), `l has "${sought}" in another spelling`);
    await db.exec('DELETE FROM a WHERE id = 2');
    expectDone(await db.run(LOOKING_UP), { inserted: 2, unmatched: 1 });
  });

  it.each(['IŞIK', 'ışık'])('finds %s under a Turkish collation', async (sought) => {
    const db = await localRuns('mariadb', tables('varchar(9) COLLATE utf8mb4_turkish_ci', 'Işık', sought));
    expectDone(await db.run(LOOKING_UP), { inserted: 3 });
    expect(await db.lines('b')).toEqual(['1 found', '2 found', '3 null']);
  });
});

describe.each(ENGINES)('on %s, a large whole number', (engine) => {
  const single = engine === 'postgres' ? 'real' : 'float';
  const pair = (from: string, to: string, value: string) =>
    localRuns(
      engine,
      `CREATE TABLE a (id int PRIMARY KEY, v ${from}); INSERT INTO a VALUES (1, ${value});
      CREATE TABLE b (id int PRIMARY KEY, v ${to})`,
    );

  it.each([
    [single, '123456792'],
    ['double precision', '1152921504606846976'],
  ])('leaves a %s with its exact value', async (type, value) => {
    const db = await pair(type, 'bigint', value);
    expectDone(await db.run(), { inserted: 1 });
    expect(await db.lines('b')).toEqual([`1 ${value}`]);
    expectDone(await db.run(), { unchanged: 1 });
  });

  it.each([
    [single, '123456790', '123456792'],
    ['double precision', '1700000000123456800', '1700000000123456768'],
  ])('is rejected by a %s that would hold another', async (type, value, stored) => {
    const db = await pair('bigint', type, value);
    expectRefused(await db.run(), `would hold ${value} as ${stored}`);
    await db.exec('UPDATE a SET v = 123456792');
    expectDone(await db.run(), { inserted: 1 });
    expectDone(await db.run(), { unchanged: 1 });
  });
});

it.each(['varchar(9)', 'longtext'])('a MariaDB %s with a code that Unicode lacks fails the run', async (type) => {
  const table = (name: string) => `CREATE TABLE ${name} (id int PRIMARY KEY, v ${type} CHARSET cp1250);`;
  const db = await localRuns('mariadb', `${table('a')} ${table('b')} INSERT INTO a VALUES (1, X'6181')`);
  expectRefused(await db.run(), "Cannot convert 'cp1250' character 0x81");
  await db.exec(`UPDATE a SET v = X'619A'`);
  expectDone(await db.run(), { inserted: 1 });
  expect(await db.rows('SELECT HEX(v) FROM b')).toEqual([['619A']]);
});

it.each(ENGINES)('a UUID arrives on %s however it is spelled', async (engine) => {
  const uuid = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11';
  const spellings = [uuid.toUpperCase(), uuid.replaceAll('-', ''), `{${uuid}}`];
  const db = await localRuns(
    engine,
    `CREATE TABLE a (id int PRIMARY KEY, v varchar(40)); CREATE TABLE b (id int PRIMARY KEY, v uuid);
    INSERT INTO a VALUES ${spellings.map((text, id) => `(${id}, '${text}')`).join()}`,
  );
  expectDone(await db.run(), { inserted: 3 });
  expectDone(await db.run(), { unchanged: 3 });
  expect(await db.lines('b')).toEqual(spellings.map((_text, id) => `${id} ${uuid}`));
});
