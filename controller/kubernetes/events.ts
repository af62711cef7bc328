import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import type { ResourceId } from '../mesh/names.ts';
import { labelOf } from '../mesh/objects/object.ts';
import type { Result } from '../reconcile/apply.ts';
import { groupBy } from '../support/collections.ts';
import type { Api } from './api.ts';
import { conditionOf, printable, readyOf } from './conditions.ts';
import type { Stored } from './resources.ts';
import type { Status } from './status-schema.ts';

/** What an Event says. */
export interface Note {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

/** One note for each resource that a pass changed. Failures repeat, and so are told by `transitionNotes`. */
export function changeNotes(mesh: string, results: readonly Result[]): [ResourceId, Note][] {
  const made = results.filter(({ outcome }) => outcome === 'done').map(({ change }) => change);
  return [...groupBy(made, ({ resource }) => resource)].map(([resource, changes]) => {
    const reason = changes.every(({ cause }) => cause === 'drift') ? 'DriftCorrected' : 'Applied';
    const done = changes.map(({ action, object }) => `${action}d ${labelOf(object)}`).join(', ');
    return [resource, { type: 'Normal', reason, message: `on ${mesh}: ${done}` }];
  });
}

/** A note when Ready has a new verdict, or the same one for a new spec; and when the resource goes stale or recovers. */
export function transitionNotes(before: Status, after: Status): Note[] {
  const ready = { was: readyOf(before), is: readyOf(after) };
  const fresh = { was: conditionOf(before, 'Fresh'), is: conditionOf(after, 'Fresh') };
  const isReadyNews =
    ready.is?.reason !== 'Pending' &&
    (ready.was?.reason !== ready.is?.reason || ready.was?.observedGeneration !== ready.is?.observedGeneration);
  const isFreshNews = fresh.was?.status === 'False' ? fresh.is?.status === 'True' : fresh.is?.status === 'False';
  return [isReadyNews && ready.is, isFreshNews && fresh.is].flatMap((news): Note[] =>
    news ? [{ type: news.status === 'False' ? 'Warning' : 'Normal', reason: news.reason, message: news.message }] : [],
  );
}

export async function postEvent(api: Api, about: Stored, note: Note, signal: AbortSignal): Promise<void> {
  const { namespace } = api;
  const { apiVersion, kind, metadata } = about;
  const now = new Date().toISOString();
  const body = {
    metadata: { name: `${metadata.name.slice(0, 200).replace(/\W+$/, '')}.${randomBytes(8).toString('hex')}` },
    involvedObject: { apiVersion, kind, namespace, name: metadata.name, uid: metadata.uid },
    ...note,
    message: printable(note.message),
    source: { component: 'meshops' },
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  };
  await api.json({ method: 'POST', path: `/api/v1/namespaces/${namespace}/events`, body, signal }, z.unknown());
}
