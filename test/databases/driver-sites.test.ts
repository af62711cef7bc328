import { randomUUID } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished } from 'vitest';
import { connect } from '../../controller/mesh/client.ts';
import { callWorker, workerCall, type WorkerCall } from '../../controller/mesh/worker-calls.ts';
import type { SandboxRequest } from '../../controller/sandbox/index.ts';
import { directory } from '../support/cli.ts';
import { doc } from '../support/manifests.ts';
import { eventually, workIn } from '../support/mesh.ts';
import { ENDS } from '../worker/harness.ts';
import { openedBy, withOwnSource } from '../worker/own-source.ts';
import { newDatabase } from './database.ts';
import { localRuns, NO_WRITES, numbers } from './local-runs.ts';
import { ENGINES, SETTINGS_TABLE, type Engine } from './sessions.ts';

const ROWS = 3000;
const EXCLUDED = 'stays at home';
const MAPPING = doc('Mapping', 'm', {
  ...ENDS,
  retries: 0,
  copyOtherColumns: true,
  excludeColumns: ['private'],
  fields: [
    { source: 'id', key: true },
    { target: 'city', lookup: { connection: 'shop', table: 'city', match: { id: 'id' }, column: 'name' } },
  ],
});

const callIn = (request: SandboxRequest) => workerCall.safeParse(workIn(request)?.Settings.Call).data;
const isPage = (call: WorkerCall | undefined, page: number) => call?.asks === 'rows' && call.page === page;

/** The source has four pages of rows, and is at the far worker. */
async function twoSites(engine: Engine, mapping = MAPPING) {
  const shop = await localRuns(
    engine,
    `CREATE TABLE a (id int PRIMARY KEY, v text, private text); CREATE TABLE city (id int PRIMARY KEY, name text);
    INSERT INTO a SELECT n, repeat('é${'x'.repeat(9)}', 500), '${EXCLUDED}' FROM ${numbers(engine, ROWS)};
    INSERT INTO city VALUES (${ROWS}, 'Oslo')`,
  );
  const lake = await newDatabase({ engine: 'postgres', sql: 'CREATE TABLE b (id int PRIMARY KEY, v text, city text)' });
  const sites = await withOwnSource({ shop: openedBy('far', shop), lake: openedBy('near', lake) }, [mapping]);
  const [far] = await Promise.all([sites.startWorker('far'), sites.startWorker('near')]);
  await sites.project.apply([mapping]);
  const summary = async () => (await lake.rows('SELECT count(*), min(length(v)), min(city) FROM b'))[0];
  return { ...sites, shop, far, summary };
}

describe.each(ENGINES)('%s', (engine) => {
  it('sends the rows and a lookup from one snapshot, in pages, and no excluded column', async () => {
    const { mesh, shop, run, summary } = await twoSites(engine);
    const pages: string[] = [];
    mesh.intercept = async (request, serve) => {
      if (callIn(request)?.asks !== 'rows') return serve();
      const reply = await serve();
      const frames = Buffer.from(await reply.clone().arrayBuffer());
      if (!pages.length)
        await shop.exec(`UPDATE a SET v = 'later' WHERE id > ${ROWS - 9}; UPDATE city SET name = 'later'`);
      pages.push(gunzipSync(frames.subarray(5, 5 + frames.readUInt32BE(1))).toString());
      return reply;
    };
    expect(await run()).toMatchObject({ status: 'Complete', inserted: ROWS });
    expect(await summary()).toEqual([String(ROWS), '5000', 'Oslo']);
    expect(pages.filter((page) => page.includes('éxxx'))).toHaveLength(4);
    expect(pages.some((page) => page.includes(EXCLUDED))).toBe(false);
    await eventually(async () => expect(await shop.statements()).toEqual([]));
    expect(await run()).toMatchObject({ status: 'Complete', inserted: 0, updated: 9 });

    mesh.intercept = undefined;
    const { hub, http } = connect({ url: mesh.url });
    onTestFinished(() => http.close());
    const opening = mesh.requests.map(callIn).find((call) => call?.asks === 'open');
    if (!opening) throw new Error('the run opened no snapshot');
    const session = randomUUID();
    await callWorker(hub, 'far', { ...opening, session });
    const columns = [{ name: 'private' }];
    await expect(
      callWorker(hub, 'far', { asks: 'rows', session, part: opening.part, read: 1, page: 0, columns }),
    ).rejects.toThrow('the resource does not read private');
    await expect(callWorker(hub, 'near', { ...opening, session })).rejects.toThrow(
      'not among the workers of Connection/shop',
    );
  });
});

it('writes nothing when a page is damaged or repeated, or the far worker dies', async () => {
  const { mesh, shop, far, run, summary, startWorker } = await twoSites('postgres');
  let previous = new ArrayBuffer(0);
  async function failsWith(reason: RegExp, atThirdPage: (serve: () => Promise<Response>) => Promise<Response>) {
    mesh.intercept = async (request, serve) => {
      if (isPage(callIn(request), 2)) return atThirdPage(serve);
      const reply = await serve();
      if (isPage(callIn(request), 1)) previous = await reply.clone().arrayBuffer();
      return reply;
    };
    const outcome = await run();
    expect(outcome).toMatchObject({ status: 'Failed', ...NO_WRITES });
    expect(outcome.reason).toMatch(reason);
    expect(await summary()).toEqual(['0', null, null]);
    await eventually(async () => expect(await shop.statements()).toEqual([]));
  }

  await failsWith(/lost or repeated/, () => Promise.resolve(new Response(previous)));
  await failsWith(
    /damaged on its way/,
    async (serve) => new Response(Buffer.from(await (await serve()).arrayBuffer()).fill(7, 500, 510)),
  );
  await failsWith(/worker "far"/, (serve) => {
    far.signal('SIGKILL');
    return far.ended.then(serve);
  });
  mesh.intercept = undefined;
  await startWorker('far');
  expect(await run()).toMatchObject({ status: 'Complete', inserted: ROWS });
});

it('is tried again when the far worker restarts, or its session is ended', async () => {
  const retrying = doc('Mapping', 'm', { ...MAPPING.spec, retries: 3 });
  const { mesh, shop, far, run, summary, startWorker } = await twoSites('postgres', retrying);
  const strikes = [shop.endSessions, () => far.stop().then(() => startWorker('far'))];
  mesh.intercept = async (request, serve) => {
    if (isPage(callIn(request), 0)) await strikes.shift()?.();
    return serve();
  };
  const { status, retries } = await run();
  expect([status, retries]).toEqual([
    'Complete',
    [expect.stringMatching(/^worker "far": shop: /), expect.stringMatching(/snapshot/)],
  ]);
  expect(await summary()).toEqual([String(ROWS), '5000', 'Oslo']);
});

it('follows a secret that is rotated, in its file or in a later revision of the Connection', async () => {
  const db = await newDatabase({
    engine: 'mariadb',
    sql: 'CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int PRIMARY KEY); INSERT INTO a VALUES (1)',
  });
  const user = db.name;
  const rotate = (password: string) => db.exec(`ALTER USER ${user} IDENTIFIED BY '${password}'`);
  await db.exec(`CREATE USER ${user} IDENTIFIED BY 'first-password'; GRANT ALL ON ${db.name}.* TO ${user};
    GRANT SELECT ON ${SETTINGS_TABLE} TO ${user}`);
  const secrets = directory({ OLD: 'first-password\n', NEW: 'third-password' });
  const connection = openedBy('w', { ...db, config: { ...db.config, user, password: { secret: 'OLD' } } });
  const copying = doc('Mapping', 'm', ENDS);
  const { mesh, project, source, run, startWorker } = await withOwnSource({ shop: connection, lake: connection }, [
    copying,
  ]);
  const worker = await startWorker('w', ['-f', source.path, '--secrets-dir', secrets.path, '--interval', '1s']);
  await project.apply([copying]);
  expect(await run()).toMatchObject({ status: 'Complete', inserted: 1 });

  await rotate('second-password');
  expect((await run()).reason).toContain('Access denied');
  secrets.write('OLD', 'second-password');
  expect(await run()).toMatchObject({ status: 'Complete' });

  // The mesh stays at the older Mapping.
  await rotate('third-password');
  source.write('all.yaml', project.yaml([doc('Mapping', 'm', { ...ENDS, mode: 'mirror' })]).replaceAll('OLD', 'NEW'));
  await eventually(async () => expect(await run()).toMatchObject({ status: 'Complete' }));
  expect(JSON.stringify([mesh.requests, await mesh.list('/Manifest'), worker.output])).not.toContain('-password');
});
