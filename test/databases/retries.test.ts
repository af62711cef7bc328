import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { eventually } from '../support/mesh.ts';
import { localRuns, MIRROR, NO_WRITES } from './local-runs.ts';
import { onceAt, relayTo } from './relay.ts';
import { ENGINES } from './sessions.ts';

const FILLING_B = `INSERT INTO b VALUES (1, 'same'), (2, 'old'), (3, 'gone')`;
const FILLED = `CREATE TABLE a (id int PRIMARY KEY, v varchar(20)); CREATE TABLE b (id int PRIMARY KEY, v varchar(20));
  INSERT INTO a VALUES (1, 'same'), (2, 'new'), (4, 'added'); ${FILLING_B}`;
const BEFORE = ['1 same', '2 old', '3 gone'];
const AFTER = ['1 same', '2 new', '4 added'];
const DONE = { inserted: 1, updated: 1, deleted: 1, unchanged: 1 };
const RETRYING = { ...MIRROR, retries: undefined };
const INSERTING = /FROM STDIN|INSERT INTO/;
const COMMITTING = /COMMIT(?!TED)\0?$/;

describe.each(ENGINES)('%s', (engine) => {
  it('is tried again after a deadlock', async () => {
    const db = await localRuns(engine, `${FILLED}; CREATE TABLE ballast (n int)`);
    const [other, watcher] = [await db.otherSession(), await db.otherSession()];
    // PostgreSQL ends the session that looks first, and InnoDB the one that has done less.
    if (engine === 'postgres') {
      await other.exec(`SET ROLE postgres; SET deadlock_timeout = '1min'`);
      await other.exec(`ALTER DATABASE "${db.name}" SET deadlock_timeout = '3s'`);
    }
    await other.exec(
      `BEGIN; INSERT INTO ballast VALUES ${'(1), '.repeat(500)} (1); UPDATE b SET v = 'held' WHERE id = 2`,
    );
    const waits =
      engine === 'postgres'
        ? 'pg_stat_activity WHERE datname = current_database() AND cardinality(pg_blocking_pids(pid)) > 0'
        : `information_schema.INNODB_TRX JOIN information_schema.PROCESSLIST ON id = trx_mysql_thread_id
           WHERE db = DATABASE() AND trx_state = 'LOCK WAIT'`;

    const running = db.run(RETRYING);
    await eventually(async () => {
      // InnoDB renews its list only when it has not been read for 100 ms.
      await sleep(150);
      expect(await watcher.rows(`SELECT 1 FROM ${waits}`)).not.toEqual([]);
    });
    await other.exec(`${engine === 'postgres' ? 'LOCK TABLE b' : `UPDATE b SET v = 'held'`}; ROLLBACK`);
    const report = await running;
    expect(report).toMatchObject({ ...DONE, retries: [expect.stringMatching(/^lake: deadlock/i)] });
    expect(await db.lines('b')).toEqual(AFTER);
  });

  describe.each(['cut off', 'ended by the database'])('a run that is %s', (how) => {
    async function struckRuns() {
      const db = await localRuns(engine, FILLED);
      const relay = await relayTo(db.config.port);
      const strike: () => unknown = how === 'cut off' ? relay.cut : db.endSessions;
      return { db, relay, strike };
    }

    it('is tried again, at any point before its commit', async () => {
      const { db, relay, strike } = await struckRuns();
      let retried = 0;
      let hasCommitted = false as boolean;
      for (let point = 0; !hasCommitted; point++) {
        // So that the test need not sit out the pause.
        const stopping = new AbortController();
        const onProgress = (message: string) => message.startsWith('retry 1 of 3') && stopping.abort();
        let striking: unknown;
        let requests = 0;
        // The source's last requests and the commit come in either order, so the commit has no fixed number.
        relay.onRequest = (bytes) => {
          hasCommitted ||= striking === undefined && COMMITTING.test(bytes.toString('latin1'));
          if (!hasCommitted && requests++ === point) striking = Promise.resolve(strike());
          return striking;
        };
        const { failure } = await db.run(RETRYING, { config: relay.config, signal: stopping.signal, onProgress });
        await striking;
        await eventually(async () => expect(await db.statements()).toEqual([]));
        if (stopping.signal.aborted) {
          retried++;
          expect(await db.lines('b')).toEqual(BEFORE);
        } else {
          // A session that has not signed in yet cannot be ended, and the commit may pass the source's last request.
          if (failure === undefined) expect(await db.lines('b')).toEqual(AFTER);
          else expect(failure).toMatch(/^the commit got no answer/);
          await db.exec(`DELETE FROM b; ${FILLING_B}`);
        }
      }
      expect(retried).toBeGreaterThan(15);
    });

    it('is not tried again at its commit', async () => {
      const { db, relay, strike } = await struckRuns();
      relay.onRequest = onceAt(COMMITTING, strike);
      const report = await db.run(RETRYING, relay);
      expect([report.failure, report.retries]).toEqual([expect.stringMatching(/^the commit got no answer/), undefined]);
    });
  });

  it('keeps one version of each row of a history whose sessions were ended', async () => {
    const db = await localRuns(engine, `${FILLED}; DROP TABLE b`);
    const history = { mode: 'history', retries: undefined, target: { connection: 'lake', table: 'b', create: true } };
    await db.run(history);
    await db.exec(`UPDATE a SET v = 'newer' WHERE id = 2`);
    const relay = await relayTo(db.config.port);
    relay.onRequest = onceAt(INSERTING, db.endSessions);
    const report = await db.run(history, relay);
    expect([report.failure, report.retries?.length]).toEqual([undefined, 1]);
    expect((await db.rows('SELECT v FROM b ORDER BY id, v')).flat()).toEqual(['same', 'new', 'newer', 'added']);
  });

  it('is not tried again when the answer to its commit is lost', async () => {
    const db = await localRuns(engine, FILLED);
    const relay = await relayTo(db.config.port);
    relay.onRequest = onceAt(COMMITTING, () => {
      relay.onReply = async () => {
        await eventually(async () => expect(await db.lines('b')).toEqual(AFTER));
        relay.cut();
      };
    });
    const report = await db.run(RETRYING, relay);
    expect([report.failure, report.retries]).toEqual([expect.stringMatching(/^the commit got no answer/), undefined]);
  });

  it('does not carry an approval over to another attempt', async () => {
    const db = await localRuns(engine, FILLED);
    const relay = await relayTo(db.config.port);
    relay.onRequest = onceAt(INSERTING, relay.cut);
    const report = await db.run(RETRYING, { config: relay.config, options: { approveDeletes: true } });
    expect(report).toMatchObject({ ...NO_WRITES, failure: expect.stringMatching(/for one attempt$/) as string });
    expect(await db.lines('b')).toEqual(BEFORE);
  });

  it('gives up after as many retries as the manifest says', async () => {
    const db = await localRuns(engine, FILLED);
    const relay = await relayTo(db.config.port);
    relay.onRequest = relay.cut;
    const { failure, retries } = await db.run({ retries: 1 }, relay);
    expect([failure, retries]).toEqual([expect.stringMatching(/^lake: /), [expect.stringMatching(/^lake: /)]]);
  });

  it.each([
    ['a row that the target refuses', `ALTER TABLE b ADD CHECK (v <> 'added')`, {}, {}],
    ['a query that is wrong', 'SELECT 1', { source: { connection: 'shop', query: 'SELECT nothing FROM a' } }, {}],
    ['a database that does not exist', 'SELECT 1', {}, { database: 'nowhere' }],
  ])('is not tried again for %s', async (_name, sql, spec, config) => {
    const db = await localRuns(engine, `${FILLED}; ${sql}`);
    const { failure, retries } = await db.run({ ...RETRYING, ...spec }, { config });
    expect([typeof failure, retries]).toEqual(['string', undefined]);
  });
});
