import pLimit from 'p-limit';
import { z } from 'zod';
import { isRunnable } from '../../kinds/index.ts';
import type { MeshScope } from '../../manifests/resolve.ts';
import { ignoreMissing } from '../../mesh/errors.ts';
import type { Hub } from '../../mesh/hub.ts';
import { graphHash, ledgerHash, type ResourceId } from '../../mesh/names.ts';
import { hasEnded, listRuns } from '../../mesh/runs.ts';
import { readTimeline } from '../../mesh/timeline.ts';
import { latestRunsOf, type LatestRuns, type Unread } from './latest-runs.ts';
import type { RecordedRun } from './recorded-run.ts';
import { hashesOf, KEPT_RUNS, RunIndex, runsIn, type Entry } from './run-index.ts';

export const MOST_PROJECT_RUNS = 30;
/** Runs pile up while their beacon is away, and would hide all that have ended. */
const MOST_GOING_RUNS = 10;

/** How much of the timeline is read for runs from before a restart of the hub. An idle hub adds 17,280 events a day. */
const MOST_EVENTS = { history: 30_000, freshness: 300_000 };
const EVENTS_PER_REQUEST = 8000;
const FIRST_PERIOD_MS = 600_000;
const MOST_GROWTH = 8;

const created = z.object({ CreatedAt: z.string().optional() });

export interface RunOverview {
  /** Of each resource that can be run. */
  latest: ReadonlyMap<ResourceId, LatestRuns>;
  /** Runs that ended before this time may be missing. */
  knownSince: number;
}

export interface FoundRuns {
  /** Newest first. */
  runs: RecordedRun[];
  /** Set when the search stopped at this time, and there may have been earlier runs. */
  searchedBackTo?: string;
}

/** A Project's runs, from the hub's own records. */
export class RunHistory {
  readonly index: RunIndex;
  /** As in `RunOverview`. */
  knownSince = Infinity;
  readonly #hub: Hub;
  readonly #inTurn = pLimit(1);
  #eventsRead = 0;
  #periodMs = FIRST_PERIOD_MS;

  constructor(hub: Hub, project: string) {
    this.#hub = hub;
    this.index = new RunIndex(hub, project);
  }

  /** Reads the hub's whole list of runs. Gives those that have ended, and were not known to. */
  async list(): Promise<Entry[]> {
    const runs = await listRuns(this.#hub);
    // A restart keeps the runs that stopped last, so none is missing that stopped after one of these.
    const stops = runs.map(({ StopTime }) => Date.parse(StopTime ?? '') || Infinity);
    this.knownSince = stops.reduce((a, b) => Math.min(a, b), Math.min(this.knownSince, Date.now()));
    return this.index.add(runs);
  }

  /** `wanted` are the records that would add the counts of more last runs. */
  async overview(scope: MeshScope): Promise<RunOverview & Pick<Unread, 'wanted'>> {
    const resources = [...scope.resources.keys()].filter(isRunnable);
    for (;;) {
      const unread: Unread = { needed: new Set(this.index.moving().filter(isUnread)), wanted: new Set() };
      const latest = new Map(resources.map((id) => [id, latestRunsOf(id, this.index, scope, unread)]));
      if (!unread.needed.size) return { latest, knownSince: this.knownSince, wanted: unread.wanted };
      await this.index.read(hashesOf(unread.needed), scope);
    }
  }

  /** Reads the last runs of a resource, or of the Project, as far as they have not been read. */
  async readRunsOf(resource: ResourceId | undefined, scope: MeshScope, limit?: number): Promise<FoundRuns> {
    const most = limit ?? (resource ? KEPT_RUNS : MOST_PROJECT_RUNS);
    let floor: number | undefined;
    for (;;) {
      const found = this.#find(resource, scope, most);
      if (found.unread.length) await this.index.read(hashesOf(found.unread), scope);
      else if (found.runs.length >= most) return { runs: found.runs };
      else {
        floor ??= await this.#createdAt(resource, scope);
        if (await this.recall(floor, 'history')) continue;
        const searchedBackTo = this.knownSince > floor ? new Date(this.knownSince).toISOString() : undefined;
        return { runs: found.runs, searchedBackTo };
      }
    }
  }

  /** As `readRunsOf`, without asking the hub. */
  knownRunsOf(resource: ResourceId | undefined, scope: MeshScope): RecordedRun[] {
    return this.#find(resource, scope, resource ? KEPT_RUNS : MOST_PROJECT_RUNS).runs;
  }

  /** Looks further back, but not past `floor`, for runs that the hub no longer lists. Gives whether it could. */
  recall(floor: number, purpose: keyof typeof MOST_EVENTS): Promise<boolean> {
    return this.#inTurn(async () => {
      if (this.knownSince <= floor || this.#eventsRead >= MOST_EVENTS[purpose]) return false;
      const from = new Date(Math.max(floor, this.knownSince - this.#periodMs));
      const to = new Date(this.knownSince + 1);
      const { runs, events } = await readTimeline(this.#hub, from.toISOString(), to.toISOString());
      this.index.add(runs);
      this.index.version++;
      this.knownSince = from.getTime();
      this.#eventsRead += events;
      this.#periodMs = Math.ceil(this.#periodMs * Math.min(MOST_GROWTH, EVENTS_PER_REQUEST / events));
      return true;
    });
  }

  #find(resource: ResourceId | undefined, scope: MeshScope, most: number): { runs: RecordedRun[]; unread: Entry[] } {
    const entries = resource ? this.index.entriesFor(resource, scope) : this.index.all();
    const shown = new Set(entries.filter(({ summary }) => !hasEnded(summary)).slice(-MOST_GOING_RUNS));
    const runs: RecordedRun[] = [];
    const unread: Entry[] = [];
    for (const entry of entries) {
      if (runs.length >= most) break;
      if (!hasEnded(entry.summary) && !shown.has(entry)) continue;
      if (isUnread(entry)) unread.push(entry);
      const all = runsIn(entry, scope);
      runs.push(...(resource ? all.filter((run) => run.resource === resource).reverse() : [all[0]]));
    }
    return { runs: runs.slice(0, most), unread };
  }

  /** No run is looked for before its graph was made, or before the Project was first applied. */
  async #createdAt(resource: ResourceId | undefined, { project }: MeshScope): Promise<number> {
    const hash = resource ? graphHash(project, resource) : ledgerHash(project);
    const stored = await this.#hub.call(`GET /Operation/${encodeURIComponent(hash)}`, created).catch(ignoreMissing);
    return Date.parse(stored?.CreatedAt ?? '') || Infinity;
  }
}

function isUnread({ detail }: Entry): boolean {
  return detail === undefined;
}
