import { z } from 'zod';
import { asFile, connectionOf, usesModule } from '../connectors/specs.ts';
import { countsIn } from '../graphs/outcome.ts';
import { withWorkers } from '../kinds/direct.ts';
import { connectionsUsed, jobOf, runnablePlanOf, type SyncResource } from '../kinds/sync-planning.ts';
import { requireHub } from '../manifests/load.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import { absenceOf, dispatch } from '../mesh/dispatch.ts';
import type { Hub } from '../mesh/hub.ts';
import type { ResourceId } from '../mesh/names.ts';
import { askWorker, LONG_TIMEOUT_MS, WORKER_CAPABILITY } from '../mesh/worker-calls.ts';
import type { ManagedMesh } from '../reconcile/pass.ts';
import { suggest } from '../support/suggest.ts';
import { RUN, type RunnablePlan, type RunOptions, type SyncPlan } from '../sync/plan.ts';
import { syncReport, type SyncReport } from '../sync/report.ts';
import { locatedReason, timed, type OnProgress, type RunReport } from './run-report.ts';

const WORKER_CHECK_MS = 1000;

/** `purpose` names what needs it to be run by a worker. */
export function syncResource(scope: MeshScope, id: ResourceId, purpose: string): SyncResource {
  const resource = scope.resources.get(id);
  if (!resource) throw new Error(`there is no ${id}.${suggest(id, scope.resources.keys())}`);
  const job = jobOf(resource);
  if (!job) throw new Error(`${purpose} is for a Mapping with fields or a Replication, and ${id} is neither`);
  const fault = scope.faulty.get(id);
  if (fault) throw new Error(`${id} is blocked: ${fault}`);
  return job;
}

/**
 * Whether every Connection that it uses has workers, and so can be opened here with no mesh. From file to file, a hub is
 * needed only to ask about the worker, which a project with no hub cannot have.
 */
export function needsNoHub(resource: SyncResource, { scope, project }: ManagedMesh): boolean {
  const used = connectionsUsed(resource.spec);
  if (!used.length) return usesModule(resource.spec) || !project.hasHub;
  return used.every(({ name }) => withWorkers(scope, name));
}

export interface LocalSettings {
  filesDir?: string | undefined;
  modulesDir?: string | undefined;
  /** Whether this process opens the Connections with workers itself, and does not ask one for a dry run. */
  opensDatabases: boolean;
}

/** Runs a Mapping as the manifests have it, and not through its graph. */
export async function runLocally(
  managed: ManagedMesh,
  resource: SyncResource,
  options: RunOptions,
  { filesDir, modulesDir, opensDatabases }: LocalSettings,
  onProgress: OnProgress,
): Promise<RunReport> {
  const { scope, client, secrets } = managed;
  const { id } = resource;
  const plan = runnablePlanOf(resource, scope, secrets);
  const hasFiles = Boolean(asFile(plan.spec.source) ?? asFile(plan.spec.target));
  const asksWorker = options.show && (plan.direct ? !opensDatabases : hasFiles && filesDir === undefined);
  const isAlone = needsNoHub(resource, managed) && !asksWorker;
  if (!isAlone) requireHub(managed.project);
  // Loaded here, as a run on the mesh has no use for them.
  const { runSync } = await import('../sync/pipeline.ts');
  const { modulesIn } = await import('../connectors/modules/directory.ts');
  const run = (signal = new AbortController().signal): Promise<SyncReport> =>
    runSync(plan, options, {
      hub: client.hub,
      filesDir,
      modules: modulesIn(modulesDir),
      signal,
      mayHaveWritesInFlight: true,
      onProgress: (message, amount) => onProgress({ resource: id, message, amount }),
    });
  // A database that a worker opens has a lock of its own.
  const isLocked = withWorkers(scope, connectionOf(plan.spec.target)) !== undefined;
  const [report, seconds] = await timed(() => {
    if (asksWorker) return dryRunOnWorker(client.hub, plan, options);
    return options.show || isAlone || isLocked ? run() : whileWorkerIsAway(client.hub, plan, run);
  });
  return {
    mesh: scope.name,
    resource: id,
    dryRun: options.show && true,
    seconds,
    status: report.failure === undefined ? 'Complete' : 'Failed',
    reason: locatedReason(scope, id, { reason: report.failure, rows: report }),
    steps: [{ resource: id, ...countsIn(report) }],
  };
}

async function dryRunOnWorker(hub: Hub, { direct, ...plan }: RunnablePlan, options: RunOptions): Promise<SyncReport> {
  const { worker } = plan;
  if (absenceOf(worker, await hub.beacons())) {
    const held = usesModule(plan.spec)
      ? (['modules', '--local and --modules-dir'] as const)
      : (['databases', '--local'] as const);
    const [needed, flag] = direct ? held : ['files', '--files-dir'];
    throw new Error(`its ${needed} are with worker "${worker}", which is not connected. Start it, or give ${flag}`);
  }
  if (direct) {
    const { resource, revision } = direct;
    return askWorker(hub, worker, { asks: 'dry-run', resource, revision, options }, syncReport, LONG_TIMEOUT_MS);
  }
  const work = {
    beacon: worker,
    action: `${WORKER_CAPABILITY}:${RUN.name}`,
    settings: { Plan: plan, Options: options },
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
