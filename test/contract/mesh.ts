import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, vi } from 'vitest';
import { z } from 'zod';
import { startSandbox, type Sandbox } from '../../controller/sandbox/index.ts';

export const Row = z.record(z.string(), z.unknown());
export type Row = z.infer<typeof Row>;
export const Rows = z.array(Row);

export const LAKE = 'lake-databeacon';
export const MAPPER = 'retold-data-mapper';

/** Names never repeat, so the suite can run again on a mesh that it has used. */
export const unique = (prefix: string) => `${prefix}${randomUUID().slice(0, 8)}`;
export const eventually = <T>(check: () => Promise<T> | T) => vi.waitFor(check, { timeout: 20_000, interval: 50 });

export async function send(url: string, method: string, body?: unknown, headers: Record<string, string> = {}) {
  const json = body === undefined ? undefined : JSON.stringify(body);
  const response = await fetch(url, {
    method,
    body: json,
    headers: { 'content-type': 'application/json', ...headers },
  });
  return { status: response.status, headers: response.headers, body: await response.json() };
}

const Run = z.looseObject({
  Status: z.string(),
  TaskOutputs: z.record(z.string(), Row),
  Errors: z.array(z.object({ NodeHash: z.string(), Message: z.string() })),
});

/** Calls on one mesh. `url` is read at each call, since the mesh starts after the tests are declared. */
export function meshClient(url: () => string, user?: [name: string, password: string]) {
  const graphs = new Set<string>();

  async function call(method: string, path: string, body?: unknown) {
    const session = user && (await send(`${url()}/1.0/Authenticate`, 'POST', { UserName: user[0], Password: user[1] }));
    const [cookie] = session?.headers.get('set-cookie')?.split(';') ?? [];
    return send(url() + path, method, body, cookie ? { cookie } : {});
  }

  function dispatch(AffinityKey: string, name: string, Settings: Row = {}, TimeoutMs = 20_000) {
    const [Capability, Action] = name.split(':');
    const work = { Capability, Action, Settings, AffinityKey, RequireAffinityMatch: true, TimeoutMs };
    return call('POST', '/Beacon/Work/Dispatch', work);
  }

  async function outputs(beacon: string, name: string, settings?: Row) {
    const { body } = await dispatch(beacon, name, settings);
    expect(body).toMatchObject({ Success: true });
    return z.object({ Outputs: Row }).parse(body).Outputs;
  }

  async function save(operation: Row) {
    const Hash = z.string().default(unique('contract-')).parse(operation.Hash);
    graphs.add(Hash);
    await call('POST', '/Operation', { ...operation, Hash });
    return Hash;
  }

  async function run(Graph: Row, Parameters: Row = {}) {
    return Run.parse((await call('POST', `/Operation/${await save({ Graph })}/Trigger`, { Parameters })).body);
  }

  async function begin(Graph: Row) {
    const { body } = await call('POST', `/Operation/${await save({ Graph })}/Trigger`, { Async: true });
    return z.object({ RunHash: z.string() }).parse(body).RunHash;
  }

  const list = async (path: string) => Rows.parse((await call('GET', path)).body);
  const manifest = async (hash: string) => Run.parse((await call('GET', `/Manifest/${hash}`)).body);

  async function cleanUp() {
    for (const { GUID, TargetHash } of await list('/Schedule'))
      if (graphs.has(String(TargetHash))) await call('DELETE', `/Schedule/${String(GUID)}`);
    for (const hash of graphs) await call('DELETE', `/Operation/${hash}`);
  }

  return { url, call, list, dispatch, outputs, save, run, begin, manifest, cleanUp };
}
export type Mesh = ReturnType<typeof meshClient>;

/** The mesh that MESH_URL names, or else a sandbox that lives as long as the test file. */
export function useMesh() {
  const { MESH_URL, MAPPER_URL, LAKE_URL } = process.env;
  let sandbox: Sandbox | undefined;
  const mesh = meshClient(() => MESH_URL ?? sandbox?.url ?? '');
  beforeAll(async () => {
    if (!MESH_URL) sandbox = await startSandbox();
  });
  afterAll(async () => {
    await mesh.cleanUp();
    await sandbox?.close();
  });
  return {
    ...mesh,
    mapperUrl: () => sandbox?.mapperUrl ?? MAPPER_URL ?? '',
    lakeUrl: () => sandbox?.beaconUrl(LAKE) ?? LAKE_URL ?? '',
  };
}

/** Whether a real mesh is under test and this address of it was not given. */
export const lacks = (name: 'MAPPER_URL' | 'LAKE_URL') => Boolean(process.env.MESH_URL) && !process.env[name];
