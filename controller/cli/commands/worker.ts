import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { beaconName } from '../../kinds/fields.ts';
import { addressOf, meshOf } from '../../kinds/mesh.ts';
import { check } from '../../manifests/check.ts';
import { connect, type MeshAddress } from '../../mesh/client.ts';
import type { Origin } from '../../daemon/last-good.ts';
import { secretsFrom } from '../../secrets/store.ts';
import { digest } from '../../support/digest.ts';
import { messageOf } from '../../support/redact.ts';
import { Worker, type WorkerEvent } from '../../worker/worker.ts';
import { namedMesh } from '../named-hub.ts';
import type { MeshOptions } from '../options.ts';
import { accepted, originOf } from '../project.ts';
import { createLog, secretFromEnv } from '../service.ts';
import { stopSignal } from '../terminal.ts';

interface Options extends MeshOptions {
  kubernetes?: boolean;
  name: string;
  filesDir?: string;
  username?: string;
  interval: number;
  logLevel: string;
}

/** By a text that changes when the way to reach the mesh does. */
type Meshes = Map<string, MeshAddress>;

export default async function worker(options: Options): Promise<number> {
  const stopping = new AbortController();
  void stopSignal().then(() => stopping.abort());
  const { url, filesDir } = options;
  const [diagnostic] = check(beaconName, options.name, []).diagnostics ?? [];
  if (diagnostic) throw new Error(`--name ${diagnostic.message}`);
  if (filesDir !== undefined && !(await stat(filesDir).catch(() => undefined))?.isDirectory())
    throw new Error(`--files-dir ${filesDir} is not a directory`);

  const log = createLog(options.logLevel);
  const origin = url === undefined ? await originOf(options) : undefined;
  const serving = new Map<string, () => Promise<void>>();
  try {
    // In a cluster, the Project and its Meshes may come after the worker.
    const notYet = (error: unknown): Meshes => {
      if (!options.kubernetes) throw error;
      log.warn({ reason: messageOf(error) }, 'waiting for a Project');
      return new Map();
    };
    let meshes = origin
      ? await meshesIn(origin, options.name).catch(notYet)
      : new Map([['', await addressFrom(options)]]);
    if (!meshes.size && !options.kubernetes) throw new Error(`no Mesh has "${options.name}" among its workers`);
    while (!stopping.signal.aborted) {
      for (const [key, stop] of serving) if (!meshes.has(key) && serving.delete(key)) await stop();
      for (const [key, address] of meshes) if (!serving.has(key)) serving.set(key, serve(address, options, log));
      const due = await sleep(options.interval, true, { signal: stopping.signal }).catch(() => false);
      if (!origin || !due) continue;
      meshes = await meshesIn(origin, options.name).catch((error: unknown) => {
        log.warn({ reason: messageOf(error) }, 'the source could not be read, so the meshes stay as they were');
        return meshes;
      });
    }
  } finally {
    await Promise.all([...[...serving.values()].map((stop) => stop()), origin?.source.close()]);
  }
  log.info('stopped');
  return 0;
}

async function meshesIn({ source, load, chooses, secrets }: Origin, name: string): Promise<Meshes> {
  const specs = accepted(load(await source.read()))
    .meshes.filter((scope) => scope.resources.has(scope.meshId) && chooses(scope))
    .map((scope) => meshOf(scope).spec)
    .filter(({ workers }) => workers.includes(name));
  return new Map(specs.map((spec) => [digest([spec.url, spec.auth]), addressOf(spec, secrets)]));
}

async function addressFrom(options: Options): Promise<MeshAddress> {
  const address = addressOf(namedMesh(options), secretsFrom({ ...options, env: process.env }));
  // A missing password is said now, and not at each attempt to join.
  await address.credentials?.password();
  return address;
}

/** Gives the function that stops it. */
function serve(address: MeshAddress, { name, filesDir }: Options, log: Logger): () => Promise<void> {
  const { hub, http } = connect(address);
  const emit = logging(log.child({ url: address.url, worker: name }));
  const running = new Worker({ hub, name, filesDir, joinSecret: secretFromEnv('MESHOPS_JOIN_SECRET'), emit });
  return () => running.stop().then(() => http.close());
}

function logging(log: Logger): (event: WorkerEvent) => void {
  let lastReason: string | undefined;
  return (event) => {
    if (event.type === 'joined') log.info('joined the hub');
    if (event.type === 'refused') log.warn(event.reason);
    if (event.type === 'disconnected')
      log[event.reason === lastReason ? 'debug' : 'warn']({ reason: event.reason }, 'not on the hub');
    lastReason = event.type === 'disconnected' ? event.reason : undefined;
    if (event.type !== 'ran') return;
    const { problems, failure, ...counts } = event.report;
    const fields = { mapping: event.mapping, seconds: event.seconds, ...counts, reason: failure };
    log[failure === undefined ? 'info' : 'error'](fields, failure === undefined ? 'run complete' : 'run failed');
  };
}
