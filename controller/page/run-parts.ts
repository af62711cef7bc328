import type { RunView } from './api.ts';
import { h, type Child, type Markup } from './dom.ts';
import { changesIn, duration } from './format.ts';
import type { Tone } from './parts.ts';
import { linkTo, type Route } from './route.ts';

type Run = Omit<RunView, 'resource'>;

const STATUS_TONES: Record<string, Tone | undefined> = {
  Complete: 'good',
  Failed: 'bad',
  Stalled: 'bad',
  Error: 'bad',
  Abandoned: 'idle',
  Skipped: 'idle',
  'Not run': 'idle',
  'Not yet': 'idle',
  Earlier: 'idle',
};

/** The hub has several words for a run that is under way. */
export function toneOf({ status, rejected }: Pick<Run, 'status' | 'rejected'>): Tone {
  const tone = STATUS_TONES[status] ?? 'busy';
  return tone === 'good' && rejected ? 'warn' : tone;
}

export function isUnderWay(run: Pick<Run, 'status'>): boolean {
  return toneOf(run) === 'busy';
}

export function runStatus(run: Pick<Run, 'status' | 'rejected'>): Markup {
  return h('span.mark.status', { 'data-tone': toneOf(run) }, isUnderWay(run) ? 'Running' : run.status);
}

export function linkToRun({ mesh }: Route, resource: string, run?: string): string {
  return linkTo({ mesh, tab: 'runs', chosen: resource, run });
}

/** Of a run that is under way, the time so far. */
export function timeTaken(run: Pick<Run, 'status' | 'seconds' | 'startedAt'>): string | undefined {
  const seconds = isUnderWay(run) ? (Date.now() - Date.parse(run.startedAt ?? '')) / 1000 : run.seconds;
  return seconds !== undefined && seconds >= 0 ? duration(seconds) : undefined;
}

/** Such as `1.2 s · 3 inserted`. */
export function outcomeLine(run: Pick<Run, 'status' | 'seconds' | 'startedAt' | 'counts'>): string {
  return [timeTaken(run), changesIn(run.counts).join(', ')].filter(Boolean).join(' · ');
}

export function progressBar({ progress = {} }: Run): Child {
  const { message, done, total, step } = progress;
  const share = done !== undefined && total ? Math.min(done / total, 1) : undefined;
  const words = [step, message, share !== undefined && `${Math.floor(share * 100)}%`].filter(Boolean).join(' · ');
  return h('div.progress', {}, h('progress', { value: share, 'aria-label': 'Progress' }), h('span.muted', {}, words));
}
