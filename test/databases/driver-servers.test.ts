import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { privateAuthority } from '../network/certificates.ts';
import { MIRROR, NO_WRITES, runIn } from './local-runs.ts';
import { onceAt, relayTo } from './relay.ts';
import { MARIADB_DEFAULTS, startMariadb, startPostgres, type Server } from './servers.ts';
import { ENGINES, OWNER, PASSWORD, openSession } from './sessions.ts';

// These restart their server, so they have one of their own.
describe.each(ENGINES)('%s', (engine) => {
  let server: Server;
  const type = engine === 'postgres' ? 'PostgreSQL' : 'MySQL';
  const database = () => ({
    type,
    config: { host: '127.0.0.1', port: server.port, user: OWNER, password: PASSWORD, database: 'shop' },
  });
  const judge = () => openSession(engine, server.port, 'shop');

  beforeAll(async () => {
    server = await (engine === 'postgres' ? startPostgres() : startMariadb(MARIADB_DEFAULTS));
    const admin = await openSession(engine, server.port);
    const rights = engine === 'postgres' ? ` OWNER ${OWNER}` : `; GRANT ALL ON shop.* TO ${OWNER}`;
    await admin.exec(`CREATE DATABASE shop${rights}`).finally(admin.close);
    const { exec, close } = await judge();
    await exec(`CREATE TABLE a (id int PRIMARY KEY); INSERT INTO a VALUES (1), (2);
      CREATE TABLE b (id int PRIMARY KEY); INSERT INTO b VALUES (9)`).finally(close);
  });
  afterAll(() => server.stop());

  it('loses one run to a restart of the database', async () => {
    const relay = await relayTo(server.port);
    let restarting: Promise<void> | undefined;
    relay.onRequest = onceAt(/FROM STDIN|INSERT INTO/, () => (restarting = server.restart()));
    const report = await runIn(database(), MIRROR, relay);
    await restarting;
    expect(report).toMatchObject({ ...NO_WRITES, failure: expect.stringMatching(/^lake: /) as string });
    const { rows, close } = await judge();
    expect(await rows('SELECT id FROM b').finally(close)).toEqual([['9']]);
    expect(await runIn(database(), MIRROR)).toMatchObject({ inserted: 2, deleted: 1 });
  });

  it('does not go without TLS when the server has none', async () => {
    await server.restart();
    expect((await runIn(database(), {}, { config: { ssl: true } })).failure).toMatch(/does not support (SSL|secure)/);
  });

  it.each([
    { names: 'DNS:localhost', host: 'localhost', otherHost: '127.0.0.1' },
    { names: 'IP:127.0.0.1', host: '127.0.0.1', otherHost: 'localhost' },
  ])('verifies a server that a private authority knows as $names', async ({ names, host, otherHost }) => {
    const [authority, stranger] = [privateAuthority(names), privateAuthority(names)];
    await server.restart(authority.tls);
    const env = {
      MESHOPS_SECRET_CA: readFileSync(authority.caFile, 'utf8'),
      MESHOPS_SECRET_WRONG: 'a wrong password',
    };
    const failureWith = async (config: object) =>
      (await runIn(database(), {}, { env, config: { host, ssl: { ca: { secret: 'CA' } }, ...config } })).failure;

    expect(await failureWith({})).toBeUndefined();
    expect(await failureWith({ host: otherHost })).toMatch(/does not match certificate/);
    const unverified = /unable to verify|self-signed|signature failure/;
    expect(await failureWith({ ssl: { ca: readFileSync(stranger.caFile, 'utf8') } })).toMatch(unverified);
    expect(await failureWith({ ssl: true })).toMatch(unverified);
    const denied = await failureWith({ password: { secret: 'WRONG' } });
    expect(denied).toMatch(/^lake: (password authentication failed|Access denied)/);
    expect(denied).not.toContain(env.MESHOPS_SECRET_WRONG);
  });
});
