import { existsSync } from 'node:fs';
import { cp, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Project } from '../manifests/load.ts';
import type { Origin } from '../manifests/origin.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import { connect } from '../mesh/client.ts';
import type { ManagedMesh } from '../reconcile/pass.ts';
import { startSandbox, type Sandbox } from '../sandbox/index.ts';
import { HeldRevisions } from '../worker/held-revisions.ts';
import { heldRevisionOf } from '../worker/held-work.ts';
import { ScratchModules, type ModuleSettings } from './scratch-modules.ts';
import { beaconsNamedIn, inSandbox, seed } from './scratch-project.ts';
import { scratchWorkers } from './scratch-workers.ts';

/** The one secret that a worker can ask for in the sandbox, where no Connection has any. Modules get their own. */
const SANDBOX_MASK_KEY = 'meshops sandbox';

/** A sandbox that stands in for one Mesh of a Project, with that Mesh's workers on it. */
export interface ScratchMesh {
  sandbox: Sandbox;
  managed: ManagedMesh;
  /** Where the workers keep their files: at first, a copy of the seed directory. */
  filesDir: string;
  modules: ScratchModules;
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
  moduleSettings: ModuleSettings;
}

export async function startScratchMesh(
  declared: Project,
  chosen: MeshScope,
  { port, seedDirectory, noSecrets, moduleSettings }: ScratchSettings,
): Promise<ScratchMesh> {
  const databeacons = beaconsNamedIn(chosen);
  const sandbox = await startSandbox({ port, databeacons });
  const client = connect({ url: sandbox.url, mapper: { url: sandbox.mapperUrl } });
  const filesDir = join(sandbox.dataDir, 'files');
  const scratch = { mesh: chosen.name, url: sandbox.url, dataDir: sandbox.dataDir, databeacons };
  const secrets = (): Promise<string> => Promise.reject(new Error(noSecrets));
  let latest = declared;
  const held = new HeldRevisions({
    name: 'the manifests',
    read: () => Promise.resolve(latest),
    secrets: () => Promise.resolve(SANDBOX_MASK_KEY),
  });
  const modules = new ScratchModules(moduleSettings);
  const holdings = held.on(sandbox.url, heldRevisionOf);
  const workers = scratchWorkers(sandbox.url, { filesDir, modules: modules.loader, holdings });
  async function close(): Promise<void> {
    await Promise.all([workers.stop(), client.http.close()]);
    await sandbox.close();
  }

  try {
    latest = inSandbox({ ...declared, meshes: [chosen] }, scratch);
    const [scope] = latest.meshes;
    if (!scope) throw new Error(`there is no Mesh "${chosen.name}"`);
    await mkdir(filesDir, { recursive: true });
    if (seedDirectory && existsSync(seedDirectory)) await cp(seedDirectory, filesDir, { recursive: true });
    await workers.start(scope);
    return {
      sandbox,
      managed: { project: latest, scope, client, secrets },
      filesDir,
      modules,
      redirect(project) {
        latest = inSandbox(project, scratch);
        // What waits for a new worker is applied by the pass after it has joined.
        for (const edited of latest.meshes) void workers.start(edited);
        return latest;
      },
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
