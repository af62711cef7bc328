import { z } from 'zod';
import { isSuspended, type Resource } from '../kinds/kind.ts';
import { meshOf } from '../kinds/mesh.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import type { ResourceId } from '../mesh/names.ts';
import { milliseconds } from '../support/duration.ts';
import { formatTime } from '../support/format-time.ts';
import { oncePerObject } from '../support/once-per-object.ts';
import type { RecordedRun } from './history/recorded-run.ts';
import { batchesIn } from './history/run-index.ts';
import { secondTick } from './ticks.ts';

/** The second tick is not missed until its run has had this long to end, or twice as long as the last success took. */
const LEAST_ALLOWANCE_MS = 30_000;

export interface Freshness {
  /** Unknown when the hub cannot be read, or its records do not reach back far enough to tell. */
  state: 'fresh' | 'stale' | 'unknown';
  /** In words: `1h`, or `two ticks of 0 3 * * *`. */
  limit: string;
  /** When it became stale, or will without another success. */
  staleAt?: string;
}

export interface Evidence {
  success: RecordedRun | undefined;
  /** When its graph was put on the mesh. A resource that has never run is counted from then. */
  createdAt: number;
  /** A success before this time may have been missed. */
  knownSince: number;
}

interface Limit {
  words: string;
  /** When data goes stale that a run left at `endedAt`, after it took `tookMs`. */
  staleAt(endedAt: number, tookMs: number): number;
}

const timing = z.object({ freshness: z.string().optional(), schedule: z.string().optional() });

/** Undefined for a resource of which no runs are expected. */
export function freshnessOf(
  resource: ResourceId,
  scope: MeshScope,
  { success, createdAt, knownSince }: Evidence,
  now: number,
): Freshness | undefined {
  const limit = limitsIn(scope).get(resource);
  if (!limit) return undefined;
  const tookMs = (success?.seconds ?? 0) * 1000;
  const since = success ? Date.parse(success.endedAt ?? '') : createdAt;
  const isKnown = since >= knownSince;
  if (isKnown || success) {
    const staleAt = limit.staleAt(since, tookMs);
    const state = now < staleAt ? 'fresh' : 'stale';
    if (isKnown || state === 'fresh') return { state, limit: limit.words, staleAt: new Date(staleAt).toISOString() };
  }
  // At best it succeeded just before the records begin.
  return { state: now < limit.staleAt(knownSince, tookMs) ? 'unknown' : 'stale', limit: limit.words };
}

export function isStale({ freshness }: { freshness?: Freshness }): boolean {
  return freshness?.state === 'stale';
}

export function whyStale({
  freshness,
  lastSuccessAt,
}: {
  freshness?: { limit: string };
  lastSuccessAt?: string;
}): string {
  const last = lastSuccessAt
    ? `it last succeeded at ${formatTime(lastSuccessAt)}`
    : 'the hub has no record of a success';
  return `${last}, and its limit is ${String(freshness?.limit)}`;
}

const limitsIn = oncePerObject(
  (scope: MeshScope) => new Map([...scope.resources.values()].map((one) => [one.id, limitOf(one, scope)])),
);

function limitOf(resource: Resource, scope: MeshScope): Limit | undefined {
  if (!resource.kind.runnable) return undefined;
  const { freshness } = timing.parse(resource.spec);
  if (freshness === 'off') return undefined;
  if (freshness) return { words: freshness, staleAt: (endedAt) => endedAt + milliseconds(freshness) };

  const batches = (batchesIn(scope).get(resource.id) ?? []).flatMap((id) => scope.resources.get(id) ?? []);
  const crons = [...new Set([resource, ...batches].flatMap(runningSchedule))];
  if (!crons.length) return undefined;
  const { timezone } = meshOf(scope).spec;
  return {
    words: `two ticks of ${crons.join(' or ')}`,
    staleAt(endedAt, tookMs) {
      const tick = Math.min(...crons.map((cron) => secondTick(cron, timezone, endedAt)));
      return tick + Math.max(LEAST_ALLOWANCE_MS, 2 * tookMs);
    },
  };
}

function runningSchedule(resource: Resource): string[] {
  const { schedule } = timing.parse(resource.spec);
  return schedule && !isSuspended(resource) ? [schedule] : [];
}
