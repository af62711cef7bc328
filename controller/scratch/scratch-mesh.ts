import { existsSync } from 'node:fs';
import { cp, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { workersOn } from '../kinds/mesh.ts';
import type { Project } from '../manifests/load.ts';
import type { Origin } from '../manifests/origin.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import { connect } from '../mesh/client.ts';
import type { ManagedMesh } from '../reconcile/pass.ts';
import { startSandbox, type Sandbox } from '../sandbox/index.ts';
import { HeldRevisions, type Holdings } from '../worker/held-revisions.ts';
import { heldRevisionOf } from '../worker/held-work.ts';
import { Worker } from '../worker/worker.ts';
import { beaconsNamedIn, inSandbox, seed } from './scratch-project.ts';

/** A sandbox that stands in for one Mesh of a Project, with that Mesh's workers on it. */
export interface ScratchMesh {
  sandbox: Sandbox;
  managed: ManagedMesh;
  /** Where the workers keep their files. */
  filesDir: string;
  /** Points a later revision of the Project at the sandbox, and gives it to the workers there. */
  redirect: (project: Project) => Project;
  /** Runs the seed directory's SQL files. */
  seed: () => Promise<void>;
  close: () => Promise<void>;
}

export interface ScratchSettings {
  port?: number;
  seedDirectory: string | undefined;
  /** What is said to anything that asks for a secret. */
  noSecrets: string;
}

export async function startScratchMesh(
  declared: Project,
  chosen: MeshScope,
  { port, seedDirectory, noSecrets }: ScratchSettings,
): Promise<ScratchMesh> {
  const databeacons = beaconsNamedIn(chosen);
  const sandbox = await startSandbox({ port, databeacons });
  const client = connect({ url: sandbox.url, mapper: { url: sandbox.mapperUrl } });
  let stopWorkers: (() => Promise<void>) | undefined;
  async function close(): Promise<void> {
    await Promise.all([stopWorkers?.(), client.http.close()]);
    await sandbox.close();
  }

  try {
    let latest = declared;
    const redirect = (project: Project): Project =>
      (latest = inSandbox(project, { mesh: chosen.name, url: sandbox.url, dataDir: sandbox.dataDir, databeacons }));
    const project = redirect({ ...declared, meshes: [chosen] });
    const [scope] = project.meshes;
    if (!scope) throw new Error(`there is no Mesh "${chosen.name}"`);
    const secrets = (): Promise<string> => Promise.reject(new Error(noSecrets));
    const held = new HeldRevisions({ name: 'the manifests', read: () => Promise.resolve(latest), secrets });
    stopWorkers = await startWorkers(scope, sandbox, seedDirectory, held.on(sandbox.url, heldRevisionOf));
    return {
      sandbox,
      managed: { project, scope, client, secrets },
      filesDir: filesDirOf(sandbox),
      redirect,
      async seed() {
        if (seedDirectory) await seed(scope, sandbox.dataDir, seedDirectory);
      },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** The source as a controller of the scratch mesh is to see it. */
export function scratchOrigin(
  { managed, redirect }: ScratchMesh,
  { source, load }: Pick<Origin, 'source' | 'load'>,
): Origin {
  return {
    source,
    chooses: () => true,
    secrets: managed.secrets,
    load(revision) {
      const loaded = load(revision);
      return { ...loaded, project: loaded.project && redirect(loaded.project) };
    },
  };
}

/** Starts the Mesh's workers on the sandbox, with a scratch copy of `directory` for their files. Gives their `stop`. */
async function startWorkers(
  scope: MeshScope,
  sandbox: Sandbox,
  directory: string | undefined,
  holdings: Holdings,
): Promise<() => Promise<void>> {
  const filesDir = filesDirOf(sandbox);
  await mkdir(filesDir, { recursive: true });
  if (directory && existsSync(directory)) await cp(directory, filesDir, { recursive: true });
  const { hub, http } = connect({ url: sandbox.url });
  const workers = workersOn(scope).map((name) => new Worker({ hub, name, filesDir, holdings }));
  await Promise.all(workers.map(({ joined }) => joined));
  return async () => {
    await Promise.all(workers.map((worker) => worker.stop()));
    await http.close();
  };
}

function filesDirOf({ dataDir }: Sandbox): string {
  return join(dataDir, 'files');
}
