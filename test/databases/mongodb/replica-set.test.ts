import { readFileSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { privateAuthority } from '../../network/certificates.ts';
import { directly, expectDone, expectRefused } from '../../worker/driver-harness.ts';
import { COPY, mongoDatabase, numbered, TO, twoCollections, watchedRun } from './harness.ts';
import { startMongod, USER, type Mongod } from './server.ts';

// One test, as a certificate lasts only for its test, and the server takes long to start.
it('a replica set with TLS and passwords', async () => {
  const { caFile, tls } = privateAuthority();
  const server = await startMongod({ ca: readFileSync(caFile, 'utf8'), tls });
  onTestFinished(server.stop);
  await Promise.all([signsIn(server), undoesARunThatIsCutOff(server), skipsRefusedDocuments(server)]);
  await swapsUniqueValues(server);
  await endsADeadWorkersTransaction(server);
  await saysWhatToDoAboutALongTransaction(server);
});

async function signsIn(server: Mongod) {
  const database = mongoDatabase(server);
  await database.fill('a', numbered(1));
  const { ssl, host, port, database: name } = database.config;
  const opening = (config: object) => {
    const both = { type: 'MongoDB', config: { ...config } };
    return directly({ shop: both, lake: both }).sync(COPY);
  };
  const urlWith = (password: string, more = '') =>
    `mongodb://${USER.username}:${password}@${host}:${port}/${name}?replicaSet=one&authSource=admin${more}`;
  const encoded = encodeURIComponent(USER.password);
  expectDone(await opening({ url: urlWith(encoded), ssl }), { inserted: 1 });

  const refusals: [object, string | RegExp][] = [
    [{ ...database.config, password: 'w0rd-that-is-wrong' }, 'Authentication failed'],
    [{ ...database.config, ssl: true }, /certificate/],
    [{ url: urlWith(USER.password), ssl }, 'Percent-encode'],
    [{ url: urlWith(encoded, '&tlsInsecure=true') }, "check of the server's certificate"],
    [{ url: urlWith(encoded, '&nonsense=1') }, 'nonsense'],
  ];
  await Promise.all(
    refusals.map(async ([config, cause]) => {
      const report = await opening(config);
      expectRefused(report, cause);
      expect(JSON.stringify(report)).not.toContain('w0rd');
    }),
  );
}

async function undoesARunThatIsCutOff(server: Mongod) {
  const database = twoCollections(server);
  await database.fill('a', numbered(30));
  await database.fill('b', [{ _id: 'old' }]);
  const spec = { ...COPY, batchSize: 10 };
  const cut = (more: object) =>
    watchedRun(database, { ...spec, ...more }, (message, stop) => message === 'wrote 11 documents' && stop());
  expectRefused(await cut({}), 'stopped');
  expect(await database.all('b')).toEqual([{ _id: 'old' }]);
  expect(await cut({ target: { ...TO, transaction: false } })).toMatchObject({ inserted: 10, deleted: 1 });
  await database.expectSynced(database.sync(spec), { inserted: 20 });
  expect(await database.all('b')).toEqual(numbered(30));
}

async function skipsRefusedDocuments(server: Mongod) {
  const { db, fill, all, sync } = twoCollections(server);
  await fill('a', numbered(5));
  await db.createCollection('b', { validator: { _id: { $nin: [1, 3] } } });
  expectRefused(await sync(COPY), 'so nothing was written. key _id=1: Document failed validation');
  expect(await all('b')).toEqual([]);
  expectDone(await sync({ ...COPY, continueOnError: true }), { inserted: 3, rejected: 2 });
  expect((await all('b')).map(({ _id }) => _id)).toEqual([0, 2, 4]);
}

async function swapsUniqueValues(server: Mongod) {
  const { db, fill, all, a, b, sync, run, expectSynced } = twoCollections(server);
  const ranked = (ranks: number[]) => ranks.map((rank, _id) => ({ _id, rank, v: { code: `c${rank}` } }));
  await Promise.all([fill('a', ranked([2, 3, 1])), fill('b', ranked([1, 2, 3]))]);
  for (const path of ['rank', 'v.code']) await b.createIndex(path, { unique: true });
  await expectSynced(sync({ ...COPY, target: { ...TO, filter: { rank: { $gt: 0 } } } }), { updated: 3 });
  expect(await all('b')).toEqual(ranked([2, 3, 1]));

  await a.updateOne({ _id: 0 }, { $set: { rank: 3 } });
  expectDone(await run({ continueOnError: true }), { rejected: 1 });
  await a.updateOne({ _id: 1 }, { $set: { rank: 2 } });
  await db.command({ collMod: 'b', validator: { rank: { $type: 'int' } } });
  expectRefused(await run(), 'E11000');
  expect(await all('b')).toEqual(ranked([2, 3, 1]));
}

async function endsADeadWorkersTransaction(server: Mongod) {
  const { fill, all, b, sync, expectSynced } = twoCollections(server);
  await Promise.all([fill('a', numbered(2)), fill('b', numbered(1))]);
  const session = server.judge.startSession();
  session.startTransaction();
  await b.insertOne({ _id: 1, v: 'never committed' }, { session });
  await fill('meshops_locks', [{ _id: 'b', session: session.id, until: new Date(0) }]);
  await expectSynced(sync(COPY), { inserted: 1 });
  expect(await all('b')).toEqual(numbered(2));
}

async function saysWhatToDoAboutALongTransaction(server: Mongod) {
  const database = twoCollections(server);
  await database.fill('a', numbered(20));
  await server.judge.db('admin').command({ setParameter: 1, transactionLifetimeLimitSeconds: 1 });
  const stall = (message: string) =>
    message.startsWith('wrote') && Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500);
  expectRefused(await watchedRun(database, { ...COPY, batchSize: 1 }, stall), 'set target.transaction to false');
  expect(await database.all('b')).toEqual([]);
}
