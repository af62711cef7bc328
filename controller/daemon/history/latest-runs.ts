import { stepsOf } from '../../kinds/batch.ts';
import { jobOf } from '../../kinds/sync-planning.ts';
import type { MeshScope } from '../../manifests/resolve.ts';
import type { ResourceId } from '../../mesh/names.ts';
import { hasEnded } from '../../mesh/runs.ts';
import { hasResult, type RecordedRun } from './recorded-run.ts';
import { runsIn, type Entry, type RunIndex } from './run-index.ts';

/** Where a resource stands with its runs. */
export interface LatestRuns {
  /** The last that succeeded or failed. */
  last?: RecordedRun;
  success?: RecordedRun;
  /** When a later Batch failed whose record is lost. This step of it may have succeeded. */
  unknownAt?: number;
  /** The oldest that is under way. */
  running?: RecordedRun;
}

/** The runs whose records are still to be read. */
export interface Unread {
  /** Without them, the answer may be wrong. */
  needed: Set<Entry>;
  /** They would add only counts. */
  wanted: Set<Entry>;
}

/** Goes back through a resource's runs as far as its last success, or as the first record that it cannot do without. */
export function latestRunsOf(resource: ResourceId, index: RunIndex, scope: MeshScope, unread: Unread): LatestRuns {
  const latest: LatestRuns = {};
  const entries = index.entriesFor(resource, scope);
  for (const entry of entries) {
    const isOwn = entry.resource === resource;
    const { Status } = entry.summary;
    const isLast = !latest.last && Status !== 'Abandoned';
    if (!entry.detail && hasEnded(entry.summary) && (isLast || !isOwn)) {
      if (isOwn && Status === 'Complete' && recordHoldsRows(resource, scope)) unread.wanted.add(entry);
      else {
        unread.needed.add(entry);
        break;
      }
    }
    const run = runsIn(entry, scope).findLast((one) => one.resource === resource && hasResult(one));
    if (!run && entry.detail === 'lost') latest.unknownAt ??= Date.parse(entry.summary.StopTime ?? '') || undefined;
    if (!run) continue;
    latest.last ??= run;
    if (run.status !== 'Complete') continue;
    latest.success = run;
    break;
  }
  latest.running = entries
    .filter(({ summary }) => !hasEnded(summary))
    .flatMap((entry) => runsIn(entry, scope))
    .findLast((run) => run.resource === resource && !run.endedAt);
  return latest;
}

/** That of the Data Mapper's work, which succeeds only when it has rejected no row. */
function recordHoldsRows(resource: ResourceId, { resources }: MeshScope): boolean {
  const declared = resources.get(resource);
  return !jobOf(declared) && !stepsOf(declared).length;
}
