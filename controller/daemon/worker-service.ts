import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { modulesIn } from '../connectors/modules/directory.ts';
import { addressOf, meshOf, workersOn } from '../kinds/mesh.ts';
import type { Project } from '../manifests/load.ts';
import type { Origin } from '../manifests/origin.ts';
import { connect, type MeshAddress } from '../mesh/client.ts';
import { digest } from '../support/digest.ts';
import { messageOf } from '../support/redact.ts';
import { HeldRevisions, projectSource, type Holdings } from '../worker/held-revisions.ts';
import { heldRevisionOf } from '../worker/held-work.ts';
import { Worker, type WorkerEvent } from '../worker/worker.ts';

export interface WorkerServiceSettings {
  name: string;
  filesDir: string | undefined;
  modulesDir?: string | undefined;
  joinSecret: string | undefined;
  /** How often the source is read again. */
  intervalMs: number;
  /** In a cluster, the Project and its Meshes may come after the worker. */
  awaitsProject: boolean;
  /** For a project that declares no Mesh: the hub, with the way to sign in to it. */
  namedHub?: MeshAddress | undefined;
  log: Logger;
  observer?: WorkerObserver | undefined;
}

export interface WorkerObserver {
  /** The URLs of all the hubs that the worker is to be on, each time that its source has been read. */
  onMeshes: (urls: readonly string[]) => void;
  onEvent: (url: string, event: WorkerEvent) => void;
}

/** By a text that changes when the way to reach the mesh does. */
type Meshes = Map<string, MeshAddress>;

/** Keeps a worker on one hub, or on each Mesh of a source that names it, until `signal` aborts. It closes the source. */
export async function serveMeshes(
  from: Origin | MeshAddress,
  settings: WorkerServiceSettings,
  signal: AbortSignal,
): Promise<void> {
  const { name, intervalMs, awaitsProject, log } = settings;
  const origin = 'source' in from ? from : undefined;
  const held = origin && new HeldRevisions(projectSource(origin));
  const meshesNow = async (how: 'read' | 'newest'): Promise<Meshes> =>
    held ? meshesIn(await held[how](), origin, settings) : new Map('source' in from ? [] : [['', from]]);
  const serving = new Map<string, () => Promise<void>>();
  const notYet = (error: unknown): Meshes => {
    if (!awaitsProject) throw error;
    log.warn({ reason: messageOf(error) }, 'waiting for a Project');
    return new Map();
  };
  try {
    // A mesh stays at the last valid revision, whose runs need their worker.
    let meshes = await meshesNow('newest').catch(notYet);
    if (!meshes.size && !awaitsProject) throw new Error(`no Mesh or Connection has "${name}" among its workers`);
    while (!signal.aborted) {
      for (const [key, stop] of serving) {
        if (meshes.has(key)) continue;
        serving.delete(key);
        await stop();
      }
      settings.observer?.onMeshes([...meshes.values()].map(({ url }) => url));
      for (const [key, address] of meshes)
        if (!serving.has(key)) serving.set(key, serve(address, settings, held?.on(address.url, heldRevisionOf)));
      const due = await sleep(intervalMs, true, { signal }).catch(() => false);
      if (!origin || !due) continue;
      meshes = await meshesNow('read').catch((error: unknown) => {
        log.warn({ reason: messageOf(error) }, 'the source could not be read, so the meshes stay as they were');
        return meshes;
      });
    }
  } finally {
    await Promise.all([...[...serving.values()].map((stop) => stop()), origin?.source.close()]);
  }
}

function meshesIn(project: Project, { chooses, secrets }: Origin, { name, namedHub }: WorkerServiceSettings): Meshes {
  if (namedHub) return new Map([['', namedHub]]);
  const specs = project.meshes
    .filter((scope) => scope.resources.has(scope.meshId) && chooses(scope) && workersOn(scope).includes(name))
    .map((scope) => meshOf(scope).spec);
  return new Map(specs.map((spec) => [digest([spec.url, spec.auth]), addressOf(spec, secrets)]));
}

/** Gives the function that stops it. */
function serve(
  address: MeshAddress,
  { name, filesDir, modulesDir, joinSecret, log, observer }: WorkerServiceSettings,
  holdings: Holdings | undefined,
): () => Promise<void> {
  const { hub, http } = connect(address);
  const logEvent = logging(log.child({ url: address.url, worker: name }));
  const emit = (event: WorkerEvent): void => {
    logEvent(event);
    observer?.onEvent(address.url, event);
  };
  const modules = modulesIn(modulesDir, (module, line) => log.info({ worker: name, module }, line));
  const running = new Worker({ hub, name, filesDir, modules, joinSecret, holdings, emit });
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
