import { stepsOf } from '../../kinds/batch.ts';
import type { MeshScope } from '../../manifests/resolve.ts';
import type { Hub } from '../../mesh/hub.ts';
import { parseGraphHash, type ResourceId } from '../../mesh/names.ts';
import { hasEnded, readRuns, type RunSummary } from '../../mesh/runs.ts';
import { chunks, groupBy } from '../../support/collections.ts';
import { oncePerObject } from '../../support/once-per-object.ts';
import { describeRun, detailOf, type RunDetail } from './describe-run.ts';
import type { RecordedRun } from './recorded-run.ts';

/** The ended runs that are kept of each graph. */
export const KEPT_RUNS = 100;
const RECORDS_PER_REQUEST = 10;

/** A run of one graph. */
export interface Entry {
  resource: ResourceId;
  summary: RunSummary;
  startedAt: number;
  /** Undefined until its record has been asked for. */
  detail?: RunDetail | 'lost';
  described?: { scope: MeshScope; runs: [RecordedRun, ...RecordedRun[]] };
}

/** By resource, the Batches that it is a step of. */
export const batchesIn = oncePerObject(({ resources }: MeshScope): ReadonlyMap<ResourceId, ResourceId[]> => {
  const pairs = [...resources.values()].flatMap((batch) =>
    [...new Set(stepsOf(batch))].map((step) => ({ step, batch: batch.id })),
  );
  const byStep = groupBy(pairs, ({ step }) => step);
  return new Map([...byStep].map(([step, found]) => [step, found.map(({ batch }) => batch)]));
});

/** What has been read of a Project's runs on one hub. It is only a cache: a new one finds the same there. */
export class RunIndex {
  /** Goes up whenever what is known changes. */
  version = 0;
  readonly #hub: Hub;
  readonly #project: string;
  readonly #byHash = new Map<string, Entry>();
  /** Newest first. */
  readonly #byResource = new Map<ResourceId, Entry[]>();

  constructor(hub: Hub, project: string) {
    this.#hub = hub;
    this.#project = project;
  }

  /** Takes those that are the Project's. Gives the ones that have ended, and were not known to. */
  add(summaries: readonly RunSummary[]): Entry[] {
    const changed: Entry[] = [];
    for (const [graph, runs] of groupBy(summaries, ({ OperationHash }) => OperationHash)) {
      const named = parseGraphHash(graph);
      if (named?.project !== this.#project) continue;
      const { resource } = named;
      const kept = worthKeeping(runs);
      for (const run of runs) {
        const { Hash, OperationHash, Status, StartTime, StopTime } = run;
        const known = this.#byHash.get(Hash);
        if (known ? known.summary.Status === Status : !kept.has(run)) continue;
        const summary = { Hash, OperationHash, Status, StartTime, StopTime };
        const entry = known ?? { resource, summary, startedAt: Date.parse(StartTime ?? '') || 0 };
        Object.assign(entry, { summary, detail: undefined, described: undefined });
        if (!known) this.#insert(entry);
        changed.push(entry);
      }
      this.#trim(resource);
    }
    if (changed.length) this.version++;
    return changed.filter(({ summary }) => hasEnded(summary) && this.#byHash.has(summary.Hash));
  }

  /** Reads these runs' records afresh. Gives what `add` does. */
  async read(hashes: Iterable<string>, scope: MeshScope): Promise<Entry[]> {
    const ended: Entry[] = [];
    for (const some of chunks([...new Set(hashes)], RECORDS_PER_REQUEST)) {
      const records = await readRuns(this.#hub, some);
      ended.push(...this.add(records));
      const found = new Map(records.map((record) => [record.Hash, record]));
      for (const entry of some.flatMap((hash) => this.#byHash.get(hash) ?? [])) {
        const record = found.get(entry.summary.Hash);
        entry.described = undefined;
        if (record) entry.detail = detailOf(record, stepsOf(scope.resources.get(entry.resource)));
        else if (hasEnded(entry.summary)) entry.detail ??= 'lost';
        else this.#remove(entry.resource, new Set([entry]));
      }
      this.version++;
    }
    return ended;
  }

  /** The runs that may hold one of this resource: its own and those of its Batches. Newest first. */
  entriesFor(resource: ResourceId, scope: MeshScope): readonly Entry[] {
    const own = this.#byResource.get(resource) ?? [];
    const batches = batchesIn(scope).get(resource);
    if (!batches) return own;
    const ofBatches = batches.flatMap((batch) => this.#byResource.get(batch) ?? []);
    const starts = new Map(ofBatches.map((entry) => [entry, stepStart(entry, resource, scope)]));
    const startOf = (entry: Entry): number => starts.get(entry) ?? entry.startedAt;
    return [...own, ...ofBatches].sort((a, b) => startOf(b) - startOf(a));
  }

  /** Newest first. */
  all(): Entry[] {
    return [...this.#byHash.values()].sort(newestFirst);
  }

  /** Of each graph, the oldest run that has not ended, which later ones wait for; and any that is between two tasks. */
  moving(): Entry[] {
    return [...this.#byResource.values()].flatMap((entries) => {
      const going = entries.filter(({ summary }) => !hasEnded(summary));
      return going.filter(({ summary }, index) => index === going.length - 1 || summary.Status !== 'Waiting');
    });
  }

  #insert(entry: Entry): void {
    const entries = this.#byResource.get(entry.resource) ?? [];
    entries.push(entry);
    this.#byResource.set(entry.resource, entries);
    this.#byHash.set(entry.summary.Hash, entry);
  }

  #trim(resource: ResourceId): void {
    const entries = this.#byResource.get(resource)?.sort(newestFirst) ?? [];
    const kept = worthKeeping(entries.map(({ summary }) => summary));
    this.#remove(resource, new Set(entries.filter(({ summary }) => !kept.has(summary))));
  }

  #remove(resource: ResourceId, gone: ReadonlySet<Entry>): void {
    for (const { summary } of gone) this.#byHash.delete(summary.Hash);
    this.#byResource.set(resource, this.#byResource.get(resource)?.filter((entry) => !gone.has(entry)) ?? []);
  }
}

/** Of one graph's runs: those under way, the last that have ended, and the last success, however many have failed since. */
function worthKeeping(runs: readonly RunSummary[]): Set<RunSummary> {
  const ended = runs.filter(hasEnded).sort(byStartTime);
  const success = ended.findLast(({ Status }) => Status === 'Complete');
  return new Set([...runs.filter((run) => !hasEnded(run)), ...ended.slice(-KEPT_RUNS), ...(success ? [success] : [])]);
}

/** The hub's times are all in UTC and of one length, so they sort as text. */
function byStartTime(a: RunSummary, b: RunSummary): number {
  const [first, second] = [a.StartTime ?? '', b.StartTime ?? ''];
  return Number(first > second) - Number(first < second);
}

/** As `describeRun`. Lines move between revisions, so a description holds for one scope. */
export function runsIn(entry: Entry, scope: MeshScope): [RecordedRun, ...RecordedRun[]] {
  if (entry.described?.scope !== scope)
    entry.described = { scope, runs: describeRun(entry.resource, entry.summary, entry.detail, scope) };
  return entry.described.runs;
}

export function hashesOf(entries: Iterable<Entry>): string[] {
  return [...entries].map(({ summary }) => summary.Hash);
}

/** Until the Batch's record has been read, the latest that it can be. */
function stepStart(entry: Entry, step: ResourceId, scope: MeshScope): number {
  const run = entry.detail && runsIn(entry, scope).findLast(({ resource }) => resource === step);
  return Date.parse(run?.startedAt ?? entry.summary.StopTime ?? '') || entry.startedAt;
}

function newestFirst(a: Entry, b: Entry): number {
  return b.startedAt - a.startedAt;
}
