import { workersOn } from '../kinds/mesh.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import { connect } from '../mesh/client.ts';
import type { Holdings } from '../worker/held-revisions.ts';
import { Worker } from '../worker/worker.ts';

export interface ScratchWorkers {
  /** Starts those that the scope names and that are not running. Resolves when all have joined the hub. */
  start: (scope: MeshScope) => Promise<void>;
  stop: () => Promise<void>;
}

/** The workers of a sandbox, which all run in this process. */
export function scratchWorkers(url: string, filesDir: string, holdings: Holdings): ScratchWorkers {
  const { hub, http } = connect({ url });
  const workers = new Map<string, Worker>();
  return {
    async start(scope) {
      for (const name of workersOn(scope))
        if (!workers.has(name)) workers.set(name, new Worker({ hub, name, filesDir, holdings }));
      await Promise.all([...workers.values()].map(({ joined }) => joined));
    },
    async stop() {
      await Promise.all([...workers.values()].map((worker) => worker.stop()));
      await http.close();
    },
  };
}
