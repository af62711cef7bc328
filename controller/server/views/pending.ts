import { settingChanges } from '../../review/setting-changes.ts';
import type { Project } from '../../manifests/load.ts';
import type { PendingChange, Some } from '../../page/api.ts';
import type { Change } from '../../reconcile/change.ts';
import type { PassDetail } from '../../daemon/status.ts';
import { viewOfChange, type ChangeView } from '../../reconcile/plan-view.ts';
import { redact } from '../../support/redact.ts';
import type { Entry } from '../status-cache.ts';
import { some } from './some.ts';

const MOST_CHANGES = 50;
const MOST_FIELDS = { ofMesh: 12, ofResource: 200 };
const LONGEST_VALUE = 400;
const LEAD_IN = 40;

type Unmade = (Change | ChangeView) & { reason: string };

/** What the last pass did not apply, and then what a revision that the mesh has not been given would change. */
export function pendingOf(entry: Entry, newest: Project | undefined, chosen: string | undefined): Some<PendingChange> {
  const all = [...(entry.detail ? leftBy(entry.detail) : []), ...upcoming(entry, newest)];
  const mostFields = chosen === undefined ? MOST_FIELDS.ofMesh : MOST_FIELDS.ofResource;
  return some(
    all.filter(({ resource }) => resource === (chosen ?? resource)),
    MOST_CHANGES,
    (change) => {
      const { resource, action, cause, type, name, differences } = 'object' in change ? viewOfChange(change) : change;
      return {
        resource,
        action,
        cause,
        type,
        name,
        reason: change.reason,
        differences: some(differences, mostFields, asText),
      };
    },
  );
}

function leftBy({ results, withheld }: PassDetail): Unmade[] {
  return [
    ...results.flatMap((one) => (one.outcome === 'done' ? [] : { ...one.change, reason: one.reason })),
    ...withheld,
  ];
}

/** No pass plans a revision that a rollout holds back. Doing so here would stall the loops, so manifests are compared. */
function upcoming({ status: { mesh, rollout }, detail }: Entry, newest: Project | undefined): Unmade[] {
  if (!detail || !newest || rollout?.revision !== newest.revision || detail.project.revision === newest.revision)
    return [];
  const scope = newest.meshes.find(({ name }) => name === mesh);
  const reason = `revision ${newest.revision.slice(0, 12)} is ${rollout.phase}`;
  return scope ? settingChanges(detail, { project: newest, scope }, new Set()).map((one) => ({ ...one, reason })) : [];
}

/** Long values are cut so that the place where they part shows. */
function asText({ field, from, to }: ChangeView['differences'][number]): PendingChange['differences']['items'][number] {
  // Text is quoted only where it could be taken for the other side's value, as "1" for 1.
  const isPlain = [from, to].every((value) => value === undefined || (typeof value === 'string' && value !== ''));
  const [before, after] = [from, to].map((value) =>
    value === undefined ? undefined : redact(isPlain && typeof value === 'string' ? value : JSON.stringify(value)),
  );
  let same = 0;
  while (before?.[same] !== undefined && before[same] === after?.[same]) same++;
  const start = same > LONGEST_VALUE - LEAD_IN ? same - LEAD_IN : 0;
  const cut = (text: string | undefined): string | undefined =>
    text &&
    `${start ? '…' : ''}${text.slice(start, start + LONGEST_VALUE)}${text.length > start + LONGEST_VALUE ? '…' : ''}`;
  return { field, from: cut(before), to: cut(after) };
}
