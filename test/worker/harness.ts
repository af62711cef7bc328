import { join } from 'node:path';
import Database from 'libsql';
import { onTestFinished } from 'vitest';
import { outcomeOf } from '../../controller/graphs/outcome.ts';
import type { RunOptions } from '../../controller/sync/plan.ts';
import { connect, type MeshAddress } from '../../controller/mesh/client.ts';
import { runGraph } from '../../controller/mesh/runs.ts';
import type { SandboxOptions, SandboxRequest } from '../../controller/sandbox/index.ts';
import { Worker, type WorkerEvent } from '../../controller/worker/worker.ts';
import { directory } from '../support/cli.ts';
import { doc, type Spec } from '../support/manifests.ts';
import { sandboxMesh, workIn } from '../support/mesh.ts';
import { shopOn } from '../support/shop.ts';

export const ENDS = { source: { connection: 'shop', table: 'a' }, target: { connection: 'lake', table: 'b' } };
export const KEY = { source: 'k', key: true };
export const PAIRS = {
  shop: 'CREATE TABLE a (id INTEGER PRIMARY KEY, k TEXT, v TEXT);',
  lake: 'CREATE TABLE b (id INTEGER PRIMARY KEY, k TEXT, v TEXT);',
};

/** By default from `shop.a` to `lake.b`, with the key `k` and the value `v`. */
export const mapping = (spec: Spec = {}, name = 'm') =>
  doc('Mapping', name, { ...ENDS, fields: [KEY, { source: 'v' }], ...spec });

export const methodOf = (request: SandboxRequest) => workIn(request)?.Settings.Method;

export function startWorker(address: MeshAddress, name = 'meshops-worker', filesDir?: string) {
  const { hub, http } = connect(address);
  const events: WorkerEvent[] = [];
  const worker = new Worker({ hub, name, filesDir, emit: (event) => events.push(event) });
  const stop = () => worker.stop().then(() => http.close());
  onTestFinished(stop);
  const kill = () => Promise.all([worker.stop(0), http.close()]);
  return { joined: worker.joined, events, stop, kill, runs: () => events.filter((event) => event.type === 'ran') };
}

export async function runOn(url: string, hash: string, options?: RunOptions) {
  const { hub, http } = connect({ url });
  const run = await runGraph(hub, hash, () => undefined, options && { options }).finally(() => http.close());
  const { status, reason, rows } = outcomeOf(run);
  return { status, reason, steps: rows, ...rows[0] };
}

/** A sandbox whose two databases start from the given SQL, and which the test reads and edits directly. No worker yet. */
export async function databases(sql: { shop?: string; lake?: string } = PAIRS, options?: SandboxOptions) {
  const mesh = await sandboxMesh(options);
  const project = shopOn(mesh);
  const [shop, lake] = (['shop', 'lake'] as const).map((side) => {
    const db = new Database(join(mesh.sandbox.dataDir, `${project.slug(side)}.sqlite`));
    onTestFinished(() => void db.close());
    db.exec(`PRAGMA synchronous = OFF; ${sql[side] ?? ''}`);
    return {
      exec: (script: string) => void db.exec(script),
      insert(into: string, rows: readonly (readonly (string | number | null)[])[]) {
        for (const row of rows) db.prepare(`INSERT INTO ${into} VALUES (${row.map(() => '?').join()})`).run([...row]);
      },
      rows: (query: string) => db.prepare(query).raw().all() as unknown[][],
    };
  });
  if (!shop || !lake) throw new Error('there are two sides');
  return {
    ...{ mesh, project, shop, lake },
    pairs: () => lake.rows('SELECT k, v FROM b ORDER BY k, v'),
    run: (id = 'Mapping/m', given?: RunOptions) => runOn(mesh.url, project.hash(id), given),
  };
}

/** As `databases`, with a worker and a directory for its files. */
export async function syncing(sql?: Parameters<typeof databases>[0]) {
  const base = await databases(sql);
  const files = directory();
  const worker = startWorker({ url: base.mesh.url }, undefined, files.path);
  await worker.joined;
  await base.project.apply([]);
  return {
    ...{ ...base, files, worker },
    /** Applies the Mapping `m`, and runs it. */
    sync: async (spec?: Spec, given?: RunOptions) => {
      const { faults } = await base.project.tryApply([mapping(spec)]);
      if (Object.keys(faults).length) throw new Error(JSON.stringify(faults));
      return base.run('Mapping/m', given);
    },
    /** The requests that a further run sends to tables' endpoints. */
    writesOfRerun: async () => {
      const writes = await base.mesh.writesDuring(() => base.run());
      return writes.filter((request) => workIn(request));
    },
  };
}
