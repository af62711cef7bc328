import { readdirSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { startSandbox, type Sandbox } from '../../controller/sandbox/index.ts';
import { LAKE, meshClient, send } from '../contract/mesh.ts';
import { comparable, shapeOf } from './comparable.ts';
import { dispatchOf, isMadeByMeshops, readRecording, type Exchange } from './exchange.ts';
import { LEFT_OUT, SCENARIOS } from './scenarios.ts';

const folder = process.env.MESH_RECORDINGS ?? '';

const MadeUp = z.object({ GUID: z.string(), RunHash: z.string(), WorkItemHash: z.string() }).partial().catch({});

/** SQLite stands in for PostgreSQL, in requests and in replies. */
const onSqlite = (value: unknown): unknown =>
  JSON.parse(
    JSON.stringify(value ?? null)
      .replaceAll('PostgreSQL', 'SQLite')
      .replace(/(\\*")host\\*":/g, '$1SQLiteFilePath$1:$1:memory:$1,$&'),
  );

/** Sends recorded requests, carrying over the cookie and the ids that the sandbox makes up. */
function player(sandbox: Sandbox) {
  const ids = new Map<string, string>();
  let cookie = '';

  async function toHub({ server, request: { method, path, body }, response }: Exchange) {
    const url =
      (server === 'ultravisor' ? sandbox.url : sandbox.mapperUrl) + path.replace(/[^/]+/g, (id) => ids.get(id) ?? id);
    const text = typeof body === 'string' ? body : JSON.stringify(onSqlite(body));
    const reply = await fetch(url, { method, body: body ? text : undefined, headers: { cookie } });
    cookie = reply.headers.get('set-cookie')?.split(';')[0] ?? cookie;
    const answer: unknown = await reply.json();
    const ours: Record<string, string> = MadeUp.parse(answer);
    for (const [key, theirs] of Object.entries(MadeUp.parse(response.body))) ids.set(theirs, ours[key] ?? '');
    return { status: reply.status, body: answer };
  }

  return async (exchange: Exchange) => {
    const { AffinityKey = '', Settings } = dispatchOf(exchange) ?? {};
    if (!Settings?.Path.startsWith('/beacon/') || exchange.response.status !== 200) return toHub(exchange);
    // The beacon's own API was recorded through its proxy. meshops calls it directly.
    const sent = Settings.Body ? onSqlite(JSON.parse(Settings.Body)) : undefined;
    const { status, body } = await send(sandbox.beaconUrl(AffinityKey) + Settings.Path, Settings.Method, sent);
    const Outputs = { Status: status, Headers: {}, Body: body };
    return { status: 200, body: { ...z.looseObject({}).parse(exchange.response.body), Outputs } };
  };
}

/** Both recorded databeacons had a first connection. */
async function connect(sandbox: Sandbox, beacon: string, Name: string) {
  const api = `${sandbox.beaconUrl(beacon)}/beacon/connection`;
  await send(api, 'POST', { Name, Type: 'SQLite', Config: { SQLiteFilePath: `${Name}.sqlite` }, AutoConnect: true });
  sandbox.stopBeacon(beacon);
  sandbox.startBeacon(beacon);
}

describe.skipIf(!folder)('the sandbox answers as the recorded mesh did', () => {
  test.for(Object.entries(SCENARIOS))('%s', async ([name, scenario]) => {
    const { options, before = {}, skip = {}, byShape = [], ignore = [] } = scenario;
    const sandbox = await startSandbox(options);
    onTestFinished(() => sandbox.close());
    await connect(sandbox, 'source-beacon', 'bookstore');
    await connect(sandbox, LAKE, 'lake-main');
    const mesh = meshClient(() => sandbox.url);
    const play = player(sandbox);
    expect.hasAssertions();

    for (const [at, exchange] of readRecording(folder, name).entries()) {
      await before[at]?.(mesh, sandbox);
      if (at in skip || !isMadeByMeshops(exchange)) continue;
      const view = ({ status, body }: Exchange['response']) => {
        const plain = comparable(onSqlite(body), ignore);
        return { status, body: byShape.includes(at) ? shapeOf(plain) : plain };
      };
      expect.soft(view(await play(exchange)), `${at}: ${exchange.note}`).toEqual(view(exchange.response));
    }
  });

  test('every recording of a call that meshops makes is accounted for', () => {
    const names = readdirSync(folder).flatMap((file) => /^(.*)\.json$/.exec(file)?.[1] ?? []);
    const relevant = names.filter((name) => readRecording(folder, name).some(isMadeByMeshops));
    expect(relevant.sort()).toEqual(Object.keys({ ...SCENARIOS, ...LEFT_OUT }).sort());
  });
});
