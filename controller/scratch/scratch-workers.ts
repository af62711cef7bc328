import { workersOn } from '../kinds/mesh.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import { connect } from '../mesh/client.ts';
import { Worker, type WorkerOptions } from '../worker/worker.ts';

export interface ScratchWorkers {
  /** Starts those that the scope names and that are not running. Resolves when all have joined the hub. */
  start: (scope: MeshScope) => Promise<void>;
  stop: () => Promise<void>;
}

/** The workers of a sandbox, which all run in this process. */
export function scratchWorkers(
  url: string,
  settings: Pick<WorkerOptions, 'filesDir' | 'modules' | 'holdings'>,
): ScratchWorkers {
  const { hub, http } = connect({ url });
  const workers = new Map<string, Worker>();
  return {
    async start(scope) {
      for (const name of workersOn(scope))
        if (!workers.has(name)) workers.set(name, new Worker({ hub, name, ...settings }));
      await Promise.all([...workers.values()].map(({ joined }) => joined));
    },
    async stop() {
      await Promise.all([...workers.values()].map((worker) => worker.stop()));
      await http.close();
    },
  };
}
