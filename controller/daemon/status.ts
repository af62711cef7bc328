import { CronTime } from 'cron';
import { KINDS } from '../kinds/index.ts';
import { meshOf } from '../kinds/mesh.ts';
import type { Project } from '../manifests/load.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import { graphHash, type ResourceId } from '../mesh/names.ts';
import { isType, type MeshObject } from '../mesh/objects/object.ts';
import { schedule, scheduleId } from '../mesh/objects/schedule.ts';
import type { Result } from '../reconcile/apply.ts';
import type { RecordedRun, RunHistory } from './run-history.ts';
import type { Plan } from '../reconcile/plan.ts';
import type { RolloutStatus } from './rollout/waves.ts';
import type { ResourceState } from '../reconcile/states.ts';

export interface Freshness {
  /** Unknown when the hub's records do not reach back far enough to tell. */
  state: 'fresh' | 'stale' | 'unknown';
  /** In words: `1h`, or `two ticks of 0 3 * * *`. */
  limit: string;
  /** When it became stale, or will without another success. */
  staleAt?: string;
}

export interface ResourceStatus extends ResourceState {
  /** The last that has ended; or where none has, the one that is under way. */
  lastRun?: Omit<RecordedRun, 'resource'>;
  running?: Omit<RecordedRun, 'resource'>;
  /** When its last successful run ended. */
  lastSuccessAt?: string;
  /** Of a resource that has `freshness` or runs on a schedule. */
  freshness?: Freshness;
  /** The cron expression of its running schedule. */
  schedule?: string;
  /** Known when the Mesh states the hub's time zone. */
  nextRun?: string;
}

export interface MeshStatus {
  mesh: string;
  url: string;
  /** The revision that the states speak of. */
  revision: string;
  /** The last revision that was applied whole. */
  appliedRevision?: string;
  rollout?: RolloutStatus;
  /** Why the mesh could not be read. The resources are then as they were last seen. */
  error?: string;
  /** With `error`, when this controller first failed to read it. */
  unreachableSince?: string;
  /** The Mesh's own, from the manifests, and so known without the hub. */
  labels?: Record<string, string>;
  resources: ResourceStatus[];
}

/** What lies behind a status. It is not for printing as it is: only its views are known to hold no secret. */
export interface PassDetail {
  project: Project;
  scope: MeshScope;
  results: readonly Result[];
  withheld: Plan['withheld'];
  runs: RunHistory | undefined;
  /** The last runs of a resource, or of the whole Project, newest first. It asks the hub only for what it has not seen. */
  runsOf: (resource?: ResourceId) => Promise<RecordedRun[]>;
}

/** `objects` are those that are on the mesh. */
export function resourceStatuses(
  scope: MeshScope,
  states: readonly ResourceState[],
  objects: ReadonlyMap<string, MeshObject>,
  runs: RunHistory | undefined,
): ResourceStatus[] {
  const { timezone } = meshOf(scope).spec;
  const nextRuns = new Map<string, string | undefined>();
  const rank = ({ resource }: ResourceState): number => KINDS.findIndex(({ name }) => resource.startsWith(`${name}/`));
  return states
    .toSorted((a, b) => rank(a) - rank(b) || a.resource.localeCompare(b.resource))
    .map((state) => {
      const found = objects.get(scheduleId(graphHash(scope.project, state.resource)));
      const cron = isType(found, schedule) && found.spec.active ? found.spec.cron : undefined;
      if (cron && timezone && !nextRuns.has(cron)) nextRuns.set(cron, nextTick(cron, timezone));
      const run = runs?.last.get(state.resource);
      const lastRun = run && {
        id: run.id,
        status: run.status,
        startedAt: run.startedAt,
        reason: run.reason,
        publicReason: run.publicReason,
        rejected: run.rejected,
      };
      return { ...state, lastRun, schedule: cron, nextRun: cron && nextRuns.get(cron) };
    });
}

/** Undefined for an expression that someone put on the hub, and that will never run. */
function nextTick(cron: string, timezone: string): string | undefined {
  try {
    return new CronTime(cron, timezone).sendAt().toJSDate().toISOString();
  } catch {
    return undefined;
  }
}
