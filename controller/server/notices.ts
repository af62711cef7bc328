import { formatDiagnostic } from '../manifests/located-diagnostic.ts';
import type { ControllerEvent, Emit, SourceStatus } from '../daemon/events.ts';
import { publicSource, publicStatus } from '../daemon/public-status.ts';
import { needsAttention } from '../reconcile/states.ts';
import type { MeshStatus } from '../daemon/status.ts';
import { count } from '../support/collections.ts';
import { formatTime } from '../support/format-time.ts';
import { pageLink } from './failures.ts';
import type { Notice, State } from './notice.ts';
import { runStates } from './run-notices.ts';

const MOST_DETAILS = 20;

/** As `noticing`, for notices that leave the controller. They hold no value of a row. */
export function publicNoticing(tell: (notice: Notice) => void, pageUrl?: string): Emit {
  const observe = noticing(tell, pageUrl);
  return (event) => {
    if (event.type === 'source') observe({ ...event, status: publicSource(event.status) });
    if (event.type === 'pass' || event.type === 'status') observe({ ...event, status: publicStatus(event.status) });
  };
}

/**
 * Turns the stream of events, which repeats itself at every pass, into one notice for each change of state. Its details
 * are whole, and may quote rows.
 */
export function noticing(tell: (notice: Notice) => void, pageUrl?: string): Emit {
  const told = new Map<string, string>();
  return (event) => {
    for (const { identity, details, resources, ...state } of statesIn(event, pageUrl)) {
      const key = `${state.subject} ${state.mesh ?? ''}`;
      const before = told.get(key);
      const now = JSON.stringify([state.state, identity]);
      if (before === now) continue;
      told.set(key, now);
      const changedSomething = event.type === 'pass' && state.subject === 'mesh' && event.results.length > 0;
      tell({
        ...state,
        details: details.slice(0, MOST_DETAILS),
        resources: resources?.slice(0, MOST_DETAILS),
        initial: !before && state.healthy && !changedSomething,
      });
    }
  };
}

function statesIn(event: ControllerEvent, pageUrl: string | undefined): State[] {
  if (event.type === 'source') return [{ ...sourceState(event.status), link: pageUrl }];
  if (event.type === 'status') return runStates(event.status, pageUrl);
  if (event.type !== 'pass') return [];
  const link = pageLink(pageUrl, { mesh: event.status.mesh });
  return [...meshState(event.status).map((state) => ({ ...state, link })), ...runStates(event.status, pageUrl)];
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

function meshState({ mesh, revision, error, unreachableSince, rollout, resources }: MeshStatus): State[] {
  const base = { subject: 'mesh', mesh, revision, healthy: false } as const;
  if (error) {
    const summary = `${mesh} cannot be read, since ${formatTime(unreachableSince)}`;
    return [{ ...base, state: 'unreachable', summary, details: [error], identity: [revision] }];
  }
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

export function short(revision: string | undefined): string {
  return revision?.slice(0, 12) ?? 'none';
}
