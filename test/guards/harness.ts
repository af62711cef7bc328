import { expect } from 'vitest';
import type { ManifestSource, Revision } from '../../controller/sources/source.ts';
import { directory, meshops } from '../support/cli.ts';
import { doc, type Doc, type Spec } from '../support/manifests.ts';
import { eventually, workIn, type sandboxMesh } from '../support/mesh.ts';
import type { Shop } from '../support/shop.ts';
import { databases, mapping, startWorker } from '../worker/harness.ts';

type Mesh = Awaited<ReturnType<typeof sandboxMesh>>;

/** Never comes round in a test, which calls `tick` in its place. */
export const schedule = '0 2 1 1 *';
export const STALE = [['stale', 'x']];
export const MIRRORED = [['a', 'new']];

export const pairsTable = (name: string) => `CREATE TABLE ${name} (id INTEGER PRIMARY KEY, k TEXT, v TEXT);`;

export const mirror = (spec: Spec = {}, name = 'm') =>
  mapping({ mode: 'mirror', maxDeletePercent: 100, ...spec }, name);

/** Into `lake.c`, so that it is in nobody's way. */
export const other = (spec: Spec = {}, name = 'other') =>
  mapping({ target: { connection: 'lake', table: 'c' }, ...spec }, name);

export const batch = (steps: string[], spec: Spec = {}) => doc('Batch', 'all', { steps, schedule, ...spec });

/** Starts what the hub would at the time of the Project's schedules. */
export async function tick(mesh: Mesh, project: Shop) {
  for (const { Active, TargetHash } of await project.scheduleEntries())
    if (Active) await mesh.call('POST', `/Operation/${String(TargetHash)}/Trigger`, { Async: true });
}

/** Waits until the hub has no run going, and no work in anyone's hands. */
export function quiet(mesh: Mesh) {
  return eventually(async () => {
    expect((await mesh.list('/Manifest')).filter(({ Live }) => Live)).toEqual([]);
    expect(await mesh.list('/Beacon/Work')).toEqual([]);
  });
}

/** Keeps the next request of a run to a databeacon from the hub, until `release`. */
export function holdNext(mesh: Mesh, isMeant = (action: string): boolean => action === 'ListConnections') {
  const gate = { held: false, release: (): void => undefined };
  mesh.intercept = async (request, serve) => {
    if (gate.held || !isMeant(workIn(request)?.Action ?? '')) return serve();
    gate.held = true;
    await new Promise<void>((resolve) => (gate.release = resolve));
    return serve();
  };
  return { reached: () => eventually(() => expect(gate.held).toBe(true)), release: () => gate.release() };
}

/** A source with history, as a git repository is. */
export function commits(project: Shop) {
  const revisions: Revision[] = [];
  const source: ManifestSource = {
    name: 'commits',
    read: () => Promise.resolve(revisions.at(-1) as Revision),
    close: () => Promise.resolve(),
    history: {
      async *earlier() {
        yield* await Promise.resolve(revisions.slice(0, -1).reverse());
      },
      recall: (id) => Promise.resolve(revisions[Number(id)] as Revision),
    },
  };
  function commit(docs: readonly Doc[] | string) {
    const id = String(revisions.length);
    const text = typeof docs === 'string' ? docs : project.yaml(docs);
    revisions.push({ id, files: [{ path: 'all.yaml', bytes: Buffer.from(text) }] });
    return id;
  }
  return { source, commit };
}

/** `shop.a` holds one row and `lake.b` another, so a mirror leaves its mark. The worker can be stopped and started. */
export async function guarded(more: { shop?: string; lake?: string } = {}) {
  const base = await databases({
    shop: `${pairsTable('a')} INSERT INTO a (k, v) VALUES ('a', 'new'); ${more.shop ?? ''}`,
    lake: `${pairsTable('b')} ${pairsTable('c')} INSERT INTO b (k, v) VALUES ('stale', 'x'); ${more.lake ?? ''}`,
  });
  const { mesh, project } = base;
  let worker = startWorker({ url: mesh.url });
  await worker.joined;
  await project.apply([]);
  return {
    ...base,
    worker: () => worker,
    async killWorker() {
      await worker.kill();
      await eventually(async () => expect(JSON.stringify(await mesh.list('/Beacon'))).not.toContain('meshops-worker'));
    },
    startWorker: () => (worker = startWorker({ url: mesh.url })).joined,
    tick: () => tick(mesh, project),
    quiet: () => quiet(mesh),
    tickAndWait: () => tick(mesh, project).then(() => quiet(mesh)),
    cli: (docs: readonly Doc[], ...args: string[]) =>
      meshops(args, { cwd: directory({ 'all.yaml': project.yaml(docs) }).path }),
  };
}
