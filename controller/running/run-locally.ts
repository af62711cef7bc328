import { z } from 'zod';
import { countsIn } from '../graphs/outcome.ts';
import { isSync, planOf, type SyncResource } from '../kinds/sync-planning.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import { absenceOf, dispatch } from '../mesh/dispatch.ts';
import type { Hub } from '../mesh/hub.ts';
import type { ResourceId } from '../mesh/names.ts';
import type { ManagedMesh } from '../reconcile/pass.ts';
import { suggest } from '../support/suggest.ts';
import { runSync } from '../sync/pipeline.ts';
import { SYNC, type RunOptions, type SyncPlan } from '../sync/plan.ts';
import { syncReport, type SyncReport } from '../sync/report.ts';
import { timed, type OnProgress, type RunReport } from './run-report.ts';

const WORKER_CHECK_MS = 1000;

/** `purpose` names what needs it to be a Mapping with fields. */
export function syncResource(scope: MeshScope, id: ResourceId, purpose: string): SyncResource {
  const resource = scope.resources.get(id);
  if (!resource) throw new Error(`there is no ${id}.${suggest(id, scope.resources.keys())}`);
  if (!isSync(resource)) throw new Error(`${purpose} is for a Mapping with fields, and ${id} is not one`);
  const fault = scope.faulty.get(id);
  if (fault) throw new Error(`${id} is blocked: ${fault}`);
  return resource;
}

/** Runs a Mapping as the manifests have it, and not through its graph. */
export async function runLocally(
  { scope, client }: ManagedMesh,
  resource: SyncResource,
  options: RunOptions,
  filesDir: string | undefined,
  onProgress: OnProgress,
): Promise<RunReport> {
  const { id } = resource;
  const plan = planOf(resource, scope);
  const [report, seconds] = await timed(() => {
    const context = {
      hub: client.hub,
      filesDir,
      onProgress: (message: string) => onProgress({ resource: id, message }),
    };
    if (!options.show)
      return whileWorkerIsAway(client.hub, plan, (signal) =>
        runSync(plan, options, { ...context, signal, mayHaveWritesInFlight: true }),
      );
    const hasFiles = 'file' in plan.spec.source || 'file' in plan.spec.target;
    if (hasFiles && filesDir === undefined) return askWorker(client.hub, plan, options);
    return runSync(plan, options, { ...context, signal: new AbortController().signal });
  });
  return {
    mesh: scope.name,
    resource: id,
    dryRun: options.show && true,
    seconds,
    status: report.failure === undefined ? 'Complete' : 'Failed',
    reason: report.failure,
    steps: [{ resource: id, ...countsIn(report) }],
  };
}

async function askWorker(hub: Hub, Plan: SyncPlan, Options: RunOptions): Promise<SyncReport> {
  if (absenceOf(Plan.worker, await hub.beacons()))
    throw new Error(
      `its files are with worker "${Plan.worker}", which is not connected. Start it, or give --files-dir`,
    );
  const work = {
    beacon: Plan.worker,
    action: `${SYNC.capability}:${SYNC.action}`,
    settings: { Plan, Options },
  } as const;
  return (await dispatch(hub, work, z.object({ Report: syncReport }))).Report;
}

/** Only the worker can keep runs of a Mapping apart, so a run here gives way to it. */
async function whileWorkerIsAway<T>(
  hub: Hub,
  { worker }: SyncPlan,
  run: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const stopping = new AbortController();
  const check = async (): Promise<void> => {
    if (!absenceOf(worker, await hub.beacons()))
      stopping.abort(
        new Error(`worker "${worker}" is connected, and could run it at the same time. Leave out --local`),
      );
  };
  await check();
  stopping.signal.throwIfAborted();
  // A hub that cannot be reached fails the run by itself.
  const timer = setInterval(() => void check().catch(() => undefined), WORKER_CHECK_MS);
  return run(stopping.signal).finally(() => clearInterval(timer));
}
