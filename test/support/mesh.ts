import { onTestFinished, vi } from 'vitest';
import { z } from 'zod';
import { CALL, workerCall } from '../../controller/mesh/worker-calls.ts';
import { startSandbox, type SandboxOptions, type SandboxRequest } from '../../controller/sandbox/index.ts';
import { meshClient, Rows, type Row } from '../contract/mesh.ts';

export type Intercept = NonNullable<SandboxOptions['intercept']>;

export const eventually = <T>(check: () => Promise<T> | T) => vi.waitFor(check, { timeout: 30_000, interval: 50 });

const Work = z.object({ Action: z.string(), AffinityKey: z.string(), Settings: z.record(z.string(), z.unknown()) });

/** The beacon action in a request, if it is a dispatch. */
export const workIn = ({ body }: SandboxRequest) => Work.safeParse(body).data;

export function isWrite(request: SandboxRequest) {
  const work = workIn(request);
  if (!work)
    return request.method === 'GET' ? /\/(Start|Stop)\//.test(request.path) : request.path !== '/1.0/Authenticate';
  if (work.Action === 'Request')
    return work.Settings.Method !== 'GET' || String(work.Settings.Path).includes('/Undelete/');
  if (work.Action === CALL.name) return workerCall.parse(work.Settings.Call).asks === 'table';
  return !/^(List|Introspect|QueryTable)/.test(work.Action);
}

/** Looks at and edits a mesh by its own protocol, as another client would. */
function observer(url: string, mapperUrl: string, users: Record<string, string> = {}) {
  const client = meshClient(() => url, Object.entries(users)[0]);

  async function sql(beacon: string, connection: string, SQL: string) {
    const { Connections } = await client.outputs(beacon, 'DataBeaconAccess:ListConnections');
    const { IDBeaconConnection } = Rows.parse(Connections).find(({ Name }) => Name === connection) ?? {};
    return Rows.parse((await client.outputs(beacon, 'DataBeaconAccess:QueryTable', { IDBeaconConnection, SQL })).Rows);
  }

  async function rest(beacon: string, Method: string, Path: string, body?: unknown) {
    const reply = await client.outputs(beacon, 'MeadowProxy:Request', { Method, Path, Body: JSON.stringify(body) });
    if (reply.Status !== 200) throw new Error(`${Method} ${Path}: ${String(reply.Body)}`);
    return JSON.parse(String(reply.Body)) as unknown;
  }

  const configs = (method: string, path: string, body?: Row) =>
    rest('configs-databeacon', method, `/1.0/platform-configs/${path}`, body);
  return { ...client, url, mapperUrl, sql, rest, configs };
}

export type TestMesh = ReturnType<typeof observer> & { beaconUrl: (name: string) => string | undefined };

/** A fresh sandbox that records its requests. Set `intercept` to stand between meshops and it. */
export async function sandboxMesh(options: SandboxOptions = {}) {
  const requests: SandboxRequest[] = [];
  const hook: { intercept?: Intercept } = {};
  const sandbox = await startSandbox({
    ...options,
    intercept(request, serve) {
      requests.push(request);
      return hook.intercept ? hook.intercept(request, serve) : serve();
    },
  });
  onTestFinished(() => sandbox.close());
  return Object.assign(hook, observer(sandbox.url, sandbox.mapperUrl, options.users), {
    sandbox,
    requests,
    beaconUrl: (name: string) => sandbox.beaconUrl(name),
    /** The writes that `work` sends. */
    async writesDuring(work: () => Promise<unknown>) {
      const before = requests.length;
      await work();
      return requests.slice(before).filter(isWrite);
    },
  });
}

/** The real mesh that `MESH_URL` names, and otherwise a fresh sandbox. */
export async function anyMesh(): Promise<TestMesh> {
  const { MESH_URL, MAPPER_URL = '', LAKE_URL } = process.env;
  if (!MESH_URL) return sandboxMesh();
  const mesh = observer(MESH_URL, MAPPER_URL);
  onTestFinished(mesh.cleanUp);
  return { ...mesh, beaconUrl: (name) => (name === 'lake-databeacon' ? LAKE_URL : undefined) };
}
