import type { RunOptions } from '../../controller/sync/plan.ts';
import { unique } from '../contract/mesh.ts';
import { doc, type Spec } from '../support/manifests.ts';
import { workIn } from '../support/mesh.ts';
import { ENDS, runOn, startWorker } from '../worker/harness.ts';
import { newDatabase, type Database, type DatabaseOptions } from './database.ts';
import { BEACONS, databaseMesh } from './mesh.ts';
import { projectOn } from './project.ts';
import type { Engine } from './sessions.ts';

export type { Database, DatabaseOptions } from './database.ts';
export { ENGINES, type Cell, type Engine } from './sessions.ts';

type Wanted = Engine | DatabaseOptions;

/** By default from `shop.a` to `lake.b`, with no fields. */
export const mapping = (spec: Spec = {}, name = 'm') => doc('Mapping', name, { ...ENDS, ...spec });

/**
 * New databases, each with a Connection of its name, on a mesh with a worker. `shop` is on one databeacon, and `lake`
 * and any others are on another. `project` plans and applies any other manifests.
 *
 *     const { lake, sync, writesOfRerun } = await databases({
 *       shop: { engine: 'mariadb', unusual: true, readOnly: true, sql: 'CREATE TABLE a …' },
 *       lake: 'postgres',
 *     });
 */
export async function databases<Name extends string>(
  wanted: Record<Name | 'shop' | 'lake', Wanted>,
  { filesDir }: { filesDir?: string } = {},
) {
  // What starts last ends first: the databeacons let go of a database before it is dropped.
  const made = await Promise.all(
    Object.entries<Wanted>(wanted).map(
      async ([name, one]) => [name, await newDatabase(typeof one === 'string' ? { engine: one } : one)] as const,
    ),
  );
  const mesh = await databaseMesh();
  const workerName = unique('worker-');
  const worker = startWorker({ url: mesh.url }, workerName, filesDir);
  await worker.joined;
  const project = projectOn(mesh, [
    doc('Mesh', 'main', { url: mesh.url, workers: [workerName] }),
    ...made.map(([side, { name, type, config }]) => {
      const beacon = side === 'shop' ? BEACONS.shop : BEACONS.lake;
      return doc('Connection', side, { name, beacon, type, config, sendSecretsViaHub: true });
    }),
  ]);
  await project.apply([]);
  const run = (id = 'Mapping/m', given?: RunOptions) => runOn(mesh.url, project.hash(id), given);

  /** The requests that `work` sends to change a table or its rows. */
  async function writesDuring(work: () => Promise<unknown>) {
    const writes = await mesh.writesDuring(work);
    return writes.flatMap((request) => workIn(request) ?? []).filter(({ Action }) => !Action.endsWith('Endpoint'));
  }

  return {
    ...(Object.fromEntries(made) as Record<Name | 'shop' | 'lake', Database>),
    ...{ mesh, project, worker, run, writesDuring },
    /** Why the Mapping `m` is blocked, if it is. */
    plan: async (spec?: Spec): Promise<string | undefined> =>
      (await project.plan([mapping(spec)])).reasons['Mapping/m'],
    /** Applies the Mapping `m`, and runs it. */
    sync: async (spec?: Spec, given?: RunOptions) => {
      await project.apply([mapping(spec)]);
      return run('Mapping/m', given);
    },
    /** The writes of a further run, which must complete. */
    writesOfRerun: (id?: string) =>
      writesDuring(async () => {
        const { status, reason } = await run(id);
        if (status !== 'Complete') throw new Error(`The rerun ended ${status}: ${String(reason)}`);
      }),
  };
}

export type Databases = Awaited<ReturnType<typeof databases<never>>>;
