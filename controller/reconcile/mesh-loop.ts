import { isDeepStrictEqual } from 'node:util';
import { addressOf, meshOf } from '../kinds/mesh.ts';
import type { Project } from '../manifests/load.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import { connect, type MeshClient } from '../mesh/client.ts';
import { retryPause } from '../mesh/errors.ts';
import type { Beacon } from '../mesh/hub.ts';
import type { ResourceId } from '../mesh/names.ts';
import type { Secrets } from '../secrets/store.ts';
import { backoff } from '../support/backoff.ts';
import { messageOf } from '../support/redact.ts';
import type { Emit } from './events.ts';
import { readRunHistory, type RunHistory } from './last-runs.ts';
import { applyPlan, planMesh, type Applied } from './pass.ts';
import { repeat, type Repeater } from './repeat.ts';
import { Setbacks } from './setbacks.ts';
import { resourceStatuses, type MeshStatus } from './status.ts';

const WATCH_MS = 2000;
/** The run history has no pages. It is read at most once an interval, and for at most this share of the time. */
const RUN_HISTORY_SHARE = 1 / 200;

export interface LoopSettings {
  intervalMs: number;
  secrets: Secrets;
  emit: Emit;
}

/** What a mesh is to be held to. */
export interface Assignment {
  project: Project;
  scope: MeshScope;
  /** When the source was last seen to be this revision. Undefined while it cannot be read, or holds a bad one. */
  seenAt: number | undefined;
  /** Whether a resource can be missing by accident, as while files are being copied. */
  mayFlicker: boolean;
}

/** Keeps one mesh equal to its assignment, whatever becomes of the others. */
export class MeshLoop {
  status: MeshStatus | undefined;
  readonly #settings: LoopSettings;
  readonly #client: MeshClient;
  readonly #setbacks: Setbacks;
  readonly #passes: Repeater;
  readonly #watch: Repeater;
  #assignment: Assignment;
  #absentSince = new Map<ResourceId, number>();
  #failures = 0;
  /** How the hub looked when the last pass ended. */
  #lastSeen: { beacons: string[]; schedules: number } | undefined;
  #runs: { history?: RunHistory; nextReadAt: number } = { nextReadAt: 0 };

  constructor(assignment: Assignment, settings: LoopSettings) {
    const { name: mesh } = assignment.scope;
    this.#assignment = assignment;
    this.#settings = settings;
    this.#setbacks = new Setbacks(settings.intervalMs);
    this.#client = connect(addressOf(meshOf(assignment.scope).spec, settings.secrets), (method, status, seconds) =>
      settings.emit({ type: 'request', mesh, method, status, seconds }),
    );
    this.#passes = repeat(() => this.#pass());
    this.#watch = repeat(() => this.#watchHub());
  }

  /** Whether this loop can take the assignment. If not, it needs a new one, with another client and no memories. */
  suits({ project, scope }: Assignment): boolean {
    const address = (of: MeshScope): unknown => ({ ...meshOf(of).spec, vars: undefined });
    return (
      project.name === this.#assignment.project.name &&
      isDeepStrictEqual(address(scope), address(this.#assignment.scope))
    );
  }

  assign(assignment: Assignment): void {
    const isNew = assignment.project !== this.#assignment.project;
    this.#assignment = assignment;
    if (assignment.seenAt === undefined) this.#absentSince.clear();
    if (isNew) this.#setbacks.forget('failure');
    if (isNew || !this.#failures) this.#passes.wake();
  }

  /** Lets the pass that is going finish, for a while. One that is cut off is mended by the next controller's first. */
  async stop(graceMs: number): Promise<void> {
    const cutOff = setTimeout(() => void this.#client.http.close(), graceMs);
    const watching = this.#watch.stop();
    await this.#passes.stop();
    clearTimeout(cutOff);
    await Promise.all([this.#client.http.close(), watching]);
  }

  async #pass(): Promise<number> {
    const { intervalMs, secrets, emit } = this.#settings;
    const assignment = this.#assignment;
    const { project, scope } = assignment;
    const target = { project, scope, secrets, client: this.#client };
    const identity = { mesh: scope.name, url: this.#client.hub.url, revision: project.revision };
    const started = performance.now();
    try {
      const pass = await planMesh(target, {
        hold: (change) => this.#setbacks.holdOn(change, Date.now()),
        deferPrune: (resource) => this.#whyNotYet(resource, assignment),
      });
      const since = (id: ResourceId): number => this.#absentSince.get(id) ?? Date.now();
      this.#absentSince = new Map(
        assignment.seenAt === undefined ? [] : pass.plan.removed.map((id) => [id, since(id)]),
      );
      const applied = await applyPlan(target, pass);
      this.#setbacks.record(applied.results, Date.now());
      this.#failures = 0;
      await this.#observe(project.name, applied);
      const resources = resourceStatuses(scope, applied.states, applied.objects, this.#runs.history);
      this.status = { ...identity, appliedRevision: applied.ledger.revision, resources };
      emit({
        type: 'pass',
        status: this.status,
        results: applied.results,
        seconds: (performance.now() - started) / 1000,
      });
      // The source's poll wakes this loop once an interval. Twice that is for when the poll hangs.
      return Math.min(2 * intervalMs, this.#setbacks.nextRetry(Date.now()) - Date.now());
    } catch (error) {
      this.status = { resources: [], ...this.status, ...identity, error: messageOf(error) };
      emit({ type: 'pass', status: this.status, results: [], seconds: (performance.now() - started) / 1000 });
      return retryPause(error, this.#failures++);
    }
  }

  #whyNotYet(resource: ResourceId, { seenAt, mayFlicker }: Assignment): string | undefined {
    if (seenAt === undefined) return 'nothing is pruned while the source is unreadable or invalid';
    const absentMs = seenAt - (this.#absentSince.get(resource) ?? seenAt);
    return mayFlicker && absentMs < this.#settings.intervalMs
      ? 'it is pruned once it has stayed absent for a full interval'
      : undefined;
  }

  /** Neither the look at the hub nor its run history is worth failing a pass for. */
  async #observe(project: string, { pass }: Applied): Promise<void> {
    const { hub } = this.#client;
    const { ScheduleEntries } = await hub.status().catch(() => ({ ScheduleEntries: -1 }));
    this.#lastSeen = { beacons: idsOf(pass.live.beacons), schedules: ScheduleEntries };

    const started = Date.now();
    if (started < this.#runs.nextReadAt) return;
    const before = this.#runs.history;
    const history = await readRunHistory(hub, project, before).catch(() => before);
    const pauseMs = Math.max(this.#settings.intervalMs, (Date.now() - started) / RUN_HISTORY_SHARE);
    this.#runs = { history, nextReadAt: started + pauseMs };
    const counted = new Set((before ?? history)?.ended.map(({ id }) => id));
    for (const run of history?.ended.filter(({ id }) => !counted.has(id)) ?? []) {
      this.#settings.emit({ type: 'run', mesh: this.#assignment.scope.name, run });
    }
  }

  /** A restart shows as beacons with new ids, and fewer schedules. Either wakes the loop, whatever the interval. */
  async #watchHub(): Promise<number> {
    const { hub } = this.#client;
    const before = this.#lastSeen;
    try {
      const { ScheduleEntries: schedules } = await hub.status();
      // While passes fail, sign-in may be the cause, and it is not tried more often than they are.
      const beacons = this.#failures ? (before?.beacons ?? []) : idsOf(await hub.beacons());
      const seen = { beacons, schedules };
      if (before !== this.#lastSeen || isDeepStrictEqual(seen, before)) return WATCH_MS;
      if (!isDeepStrictEqual(beacons, before?.beacons)) this.#setbacks.forget();
      this.#lastSeen = seen;
      if (this.status) this.#passes.wake();
      return WATCH_MS;
    } catch {
      // When the hub answers again, that is a change.
      if (before?.schedules !== -1 && !this.#failures) this.#passes.wake();
      this.#lastSeen = { beacons: before?.beacons ?? [], schedules: -1 };
      return backoff(1, WATCH_MS, 2 * WATCH_MS);
    }
  }
}

function idsOf(beacons: readonly Beacon[]): string[] {
  return beacons.map(({ BeaconID }) => BeaconID).sort();
}
