import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { request } from 'undici';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { startSandbox, type SandboxOptions, type SandboxRequest } from '../../controller/sandbox/index.ts';
import { openDatabase, tableSpec } from './database.ts';
import { line } from './graph.ts';
import { eventually, LAKE, MAPPER, meshClient, send } from './mesh.ts';

// What a test cannot do to a mesh that it does not own, and what only the sandbox does.

async function start(options?: SandboxOptions) {
  const sandbox = await startSandbox(options);
  onTestFinished(() => sandbox.close());
  return { sandbox, mesh: meshClient(() => sandbox.url) };
}

describe('state', () => {
  test('everything but schedules survives in a data directory', async () => {
    const dataDir = mkdtempSync(join(tmpdir(), 'meshops-test-'));
    onTestFinished(() => rmSync(dataDir, { recursive: true }));
    const first = await start({ dataDir });
    const db = await openDatabase(first.mesh, '/app/data/books.sqlite');
    await db.table('Book', {}, [{ GUIDBook: 'book-1' }]);
    const Hash = await first.mesh.save({ Graph: line() });
    await first.mesh.call('POST', '/Schedule/Operation', { Hash });
    await send(`${first.sandbox.mapperUrl}/mapper/mappings`, 'POST', { Name: 'books' });
    await first.sandbox.close();
    expect(existsSync(join(dataDir, 'books.sqlite'))).toBe(true);

    const { mesh, sandbox } = await start({ dataDir });
    expect(await mesh.list('/Operation')).toMatchObject([{ Hash }]);
    expect(await mesh.list('/Schedule')).toEqual([]);
    const count = { Method: 'GET', Path: `/1.0/${db.name}/Books/Count` };
    expect(await mesh.outputs(LAKE, 'MeadowProxy:Request', count)).toMatchObject({ Body: '{"Count":1}' });
    expect((await send(`${sandbox.mapperUrl}/mapper/mappings`, 'GET')).body).toMatchObject({ Count: 1 });
  });

  test('closing in the middle of a run removes the temporary directory', async () => {
    const { sandbox, mesh } = await start();
    const Records = Array.from({ length: 2000 }, (_, at) => ({ Hash: `h${at}` }));
    const target = { TargetBeaconName: 'configs-databeacon', ConnectionHash: 'platform-configs' };
    const data = { ...target, Entity: 'DashboardConfig', Records, BulkChunkSize: 1 };
    await mesh.begin(line({ hash: 'write', type: 'beacon-datamapperrecords-writerecords', data }));
    await sandbox.close();
    expect(existsSync(sandbox.dataDir)).toBe(false);
  });

  test('a port that is in use is an error', async () => {
    const { sandbox } = await start();
    await expect(startSandbox({ port: Number(new URL(sandbox.url).port) })).rejects.toThrow('EADDRINUSE');
  });
});

describe('outages', () => {
  test("a stopped beacon's table lands in another beacon's database", async () => {
    const { sandbox, mesh } = await start();
    const db = await openDatabase(mesh, 'lake.sqlite');
    sandbox.stopBeacon(LAKE);
    expect(await db.ensure(tableSpec('Stray', {}))).toMatchObject({ TablesCreated: ['Stray'] });
    sandbox.startBeacon(LAKE);
    const stray = { IDBeaconConnection: 1, SQL: "SELECT name FROM sqlite_master WHERE name = 'Stray'" };
    expect(await mesh.outputs('configs-databeacon', 'DataBeaconAccess:QueryTable', stray)).toMatchObject({
      RowCount: 1,
    });
    expect(await db.query(stray.SQL)).toEqual([]);
  });

  test('a run waits for a stopped mapper', async () => {
    const { sandbox, mesh } = await start();
    sandbox.stopBeacon(MAPPER);
    const run = await mesh.begin(line({ hash: 'write', type: 'beacon-datamapperrecords-writerecords' }));
    await eventually(async () => expect(await mesh.manifest(run)).toMatchObject({ Status: 'Waiting' }));
    sandbox.startBeacon(MAPPER);
    await eventually(async () => expect(await mesh.manifest(run)).toMatchObject({ Status: 'Complete' }));
  });

  test('a hub restart cuts off outside beacons and keeps the built-in ones', async () => {
    const { sandbox, mesh } = await start({ databeacons: ['my lake/1'], mapper: 'mapper' });
    const socket = new WebSocket(sandbox.url);
    await once(socket, 'open');
    sandbox.restartHub();
    await once(socket, 'close');
    expect(await mesh.list('/Beacon')).toMatchObject([{ Name: 'my lake/1' }, { Name: 'mapper' }]);
    const { body } = await send(`${sandbox.beaconUrl('my lake/1')}/beacon/ultravisor/status`, 'GET');
    expect(body).toMatchObject({ BeaconName: 'my lake/1' });
  });

  test('intercept can answer for the mesh, or lose its reply', async () => {
    const seen: SandboxRequest[] = [];
    const { mesh } = await start({
      async intercept(request, serve) {
        seen.push(request);
        if (request.path === '/Schedule') return Response.json({}, { status: 502 });
        const response = await serve();
        if (request.method === 'POST') throw new Error('lost');
        return response;
      },
    });
    await expect(mesh.save({ Hash: 'a' })).rejects.toThrow('fetch failed');
    expect(await mesh.call('GET', '/Schedule')).toMatchObject({ status: 502 });
    expect(await mesh.list('/Operation')).toMatchObject([{ Hash: 'a' }]);
    expect(seen[0]).toEqual({ method: 'POST', path: '/Operation', body: { Hash: 'a' } });
  });
});

describe('access', () => {
  test.each([{ origin: 'https://example.com' }, { host: 'example.com' }, { 'sec-fetch-site': 'cross-site' }])(
    'a request or a socket with %j is refused',
    async (headers) => {
      const { sandbox } = await start();
      const { statusCode, body } = await request(`${sandbox.url}/status`, { headers });
      await body.dump();
      expect(statusCode).toBe(403);
      await expect(once(new WebSocket(sandbox.url, { headers }), 'open')).rejects.toThrow();
    },
  );

  test("the mapper's token guards its writes, and the hub's sign-in does not", async () => {
    const { sandbox } = await start({ mapperToken: 'token', users: { ann: 'secret' } });
    const url = `${sandbox.mapperUrl}/mapper/mappings`;
    expect(await send(url, 'POST', {})).toMatchObject({ status: 401 });
    expect(await send(url, 'POST', {}, { authorization: 'Bearer token' })).toMatchObject({ status: 200 });
    expect(await send(url, 'GET')).toMatchObject({ body: { Count: 1 } });
  });
});

describe('limits', () => {
  test.each([{ Solvers: ['X = 1'] }, { Projection: { X: '{~DJ:Record~}' } }])(
    '%j needs a real mesh',
    async (config) => {
      const { mesh } = await start();
      const data = { Records: [{}], OperationConfiguration: config };
      const run = await mesh.run(line({ hash: 'x', type: 'beacon-datamappertransform-extractrecords', data }));
      expect(run.Errors[0]?.Message).toContain('needs a real mesh');
    },
  );

  test('a connection of another type is stored, but needs a real mesh', async () => {
    const { mesh } = await start();
    const connection = { Name: 'pg', Type: 'PostgreSQL', Config: {}, AutoConnect: true };
    expect(await mesh.outputs(LAKE, 'DataBeaconManagement:CreateConnection', connection)).toMatchObject({
      Created: true,
      Connected: false,
      ConnectError: 'A connection of type PostgreSQL needs a real mesh.',
    });
  });

  // A real beacon has this filter on PostgreSQL, but writes broken SQL for it on SQLite.
  test('the filter operator IN means "is null"', async () => {
    const db = await openDatabase((await start()).mesh);
    await db.table('Book', { Notes: 'Text' }, [{ Notes: '' }, { Notes: null }]);
    expect(await db.list('Books/FilteredTo/FBV~Notes~IN~0')).toMatchObject([{ IDBook: 2 }]);
  });
});
