import { formatDiagnostic } from '../manifests/located-diagnostic.ts';
import type { ControllerEvent, Emit, SourceStatus } from '../daemon/events.ts';
import { hasFailed } from '../daemon/run-history.ts';
import { publicSource, publicStatus } from '../daemon/public-status.ts';
import { needsAttention } from '../reconcile/states.ts';
import type { MeshStatus } from '../daemon/status.ts';
import { count } from '../support/collections.ts';

const MOST_DETAILS = 20;

/** A change of state, worth telling a person. */
export interface Notice {
  subject: 'source' | 'mesh' | 'runs';
  mesh?: string;
  state: SourceStatus['state'] | 'in-sync' | 'degraded' | 'halted' | 'unreachable' | 'failing' | 'passing';
  healthy: boolean;
  revision: string | undefined;
  summary: string;
  details: string[];
  /** Whether all was already well when the controller started, so that this is no news. */
  initial: boolean;
}

type State = Omit<Notice, 'initial'> & { identity: unknown[] };

/** As `noticing`, for notices that leave the controller. They hold no value of a row. */
export function publicNoticing(tell: (notice: Notice) => void): Emit {
  const observe = noticing(tell);
  return (event) => {
    if (event.type === 'source') observe({ ...event, status: publicSource(event.status) });
    if (event.type === 'pass') observe({ ...event, status: publicStatus(event.status) });
  };
}

/**
 * Turns the stream of events, which repeats itself at every pass, into one notice for each change of state. Its details
 * are whole, and may quote rows.
 */
export function noticing(tell: (notice: Notice) => void): Emit {
  const told = new Map<string, string>();
  return (event) => {
    for (const { identity, details, ...state } of statesIn(event)) {
      const key = `${state.subject} ${state.mesh ?? ''}`;
      const before = told.get(key);
      const now = JSON.stringify([state.state, identity]);
      if (before === now) continue;
      told.set(key, now);
      const changedSomething = event.type === 'pass' && state.subject === 'mesh' && event.results.length > 0;
      tell({
        ...state,
        details: details.slice(0, MOST_DETAILS),
        initial: !before && state.healthy && !changedSomething,
      });
    }
  };
}

function statesIn(event: ControllerEvent): State[] {
  if (event.type === 'source') return [sourceState(event.status)];
  return event.type === 'pass' ? [...meshState(event.status), ...runsState(event.status)] : [];
}

function sourceState({ name, state, revision, enforcedRevision, problems }: SourceStatus): State {
  const fallback = enforcedRevision ? `${short(enforcedRevision)} stays enforced` : 'nothing is enforced';
  const summary = {
    ready: `${name} is readable and valid`,
    invalid: `revision ${short(revision)} of ${name} is invalid; ${fallback}`,
    unreadable: `${name} cannot be read; ${fallback}`,
  }[state];
  const healthy = state === 'ready';
  const identity = state === 'invalid' ? [revision] : [];
  return {
    subject: 'source',
    state,
    healthy,
    revision,
    summary,
    details: healthy ? [] : problems.map(formatDiagnostic),
    identity,
  };
}

function meshState({ mesh, revision, error, rollout, resources }: MeshStatus): State[] {
  const base = { subject: 'mesh', mesh, revision, healthy: false } as const;
  if (error)
    return [
      { ...base, state: 'unreachable', summary: `${mesh} cannot be read`, details: [error], identity: [revision] },
    ];
  if (rollout?.phase === 'halted') {
    const summary = `the rollout of ${short(rollout.revision)} has halted, and ${mesh} is taken back`;
    return [
      {
        ...base,
        revision: rollout.revision,
        state: 'halted',
        summary,
        details: [String(rollout.reason)],
        identity: [rollout.revision],
      },
    ];
  }
  const waiting = resources.filter(needsAttention);
  const unhealthy = waiting.filter(({ state }) => state !== 'out-of-sync');
  if (unhealthy.length) {
    const summary = `${mesh} has ${count(unhealthy.length, 'resource')} to attend to at ${short(revision)}`;
    const details = unhealthy.map(({ resource, state, reason }) => `${resource} ${state}: ${String(reason)}`);
    return [
      {
        ...base,
        state: 'degraded',
        summary,
        details,
        identity: [revision, unhealthy.map(({ resource }) => resource).sort()],
      },
    ];
  }
  const summary = `${mesh} is in sync at ${short(revision)}`;
  return waiting.length || rollout?.phase === 'trial'
    ? []
    : [{ ...base, state: 'in-sync', healthy: true, summary, details: [], identity: [revision] }];
}

function runsState({ mesh, revision, error, resources }: MeshStatus): State[] {
  const failing = resources.filter(({ lastRun }) => hasFailed(lastRun));
  const healthy = !failing.length;
  const summary = healthy
    ? `no last run on ${mesh} has failed`
    : `the last run of ${count(failing.length, 'resource')} on ${mesh} failed`;
  const details = failing.map(({ resource, lastRun }) => `${resource}: ${String(lastRun?.reason)}`);
  const identity = failing.map(({ resource }) => resource).sort();
  return error
    ? []
    : [
        {
          subject: 'runs',
          mesh,
          revision,
          state: healthy ? 'passing' : 'failing',
          healthy,
          summary,
          details,
          identity,
        },
      ];
}

export function short(revision: string | undefined): string {
  return revision?.slice(0, 12) ?? 'none';
}
