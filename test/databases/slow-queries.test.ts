import { expect, it } from 'vitest';
import { eventually } from '../support/mesh.ts';
import { KEY } from '../worker/harness.ts';
import { databases, mapping } from './harness.ts';

const TARGET = 'CREATE TABLE b (k int PRIMARY KEY)';
const slow = (query: string) => ({ source: { connection: 'shop', query }, fields: [KEY], queryTimeoutSeconds: 2 });

it('ends queries that pass their deadline in PostgreSQL, also when there are more than a databeacon takes', async () => {
  const { shop, project, run } = await databases({ shop: 'postgres', lake: { engine: 'postgres', sql: TARGET } });
  const names = ['a', 'b', 'c', 'd'];
  await project.apply(names.map((name) => mapping(slow('SELECT 1 AS k FROM pg_sleep(600)'), name)));
  for (const { reason } of await Promise.all(names.map((name) => run(`Mapping/${name}`))))
    expect(reason).toMatch(/got no answer in 2 s\. It was ended in the database/);
  const sleeping = `SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'`;
  await eventually(async () => expect(await shop.rows(sleeping)).toEqual([]));
});

it('names one in MariaDB, and starts no second while it runs', async () => {
  const { shop, lake, sync, run } = await databases({
    shop: { engine: 'mariadb', sql: 'CREATE TABLE a (k int PRIMARY KEY, pause int); INSERT INTO a VALUES (1, 600)' },
    lake: { engine: 'postgres', sql: TARGET },
  });
  const { reason = '' } = await sync(slow('SELECT k FROM a WHERE NOT sleep(pause)'));
  const [step = ''] = /KILL QUERY \d+/.exec(reason) ?? [];
  expect((await run()).reason).toContain(`a query of an earlier run on ${shop.name} has not ended`);
  const sleeping = `SELECT concat('KILL QUERY ', id) FROM information_schema.processlist WHERE db = database() AND state = 'User sleep'`;
  expect(await shop.rows(sleeping)).toEqual([[step]]);
  await shop.exec(`${step}; UPDATE a SET pause = 0`);
  expect(await run()).toMatchObject({ status: 'Complete' });
  expect(await lake.rows('SELECT k FROM b')).toEqual([['1']]);
});
