import { lineageOf } from '../../manifests/lineage.ts';
import type { Project } from '../../manifests/load.ts';
import type { MeshView, PendingChange } from '../../page/api.ts';
import type { Change } from '../../reconcile/change.ts';
import type { PassDetail } from '../../reconcile/status.ts';
import { viewOfChange, type ChangeView } from '../../reconcile/view.ts';
import { redact } from '../../support/redact.ts';
import type { Entry } from '../board.ts';
import { some } from './some.ts';
import { summaryOf, worstFirst } from './summary.ts';
import { upcomingChanges } from './upcoming.ts';

const MOST_CHANGES = 50;
const MOST_RUNS = 30;
const MOST_FIELDS = { ofMesh: 12, ofResource: 200 };
const LONGEST_VALUE = 400;
const LEAD_IN = 40;

/** With `chosen`, the pending changes and the runs are those of that resource alone. */
export async function meshView(entry: Entry, newest: Project | undefined, chosen?: string): Promise<MeshView> {
  const { status, detail } = entry;
  const isShown = ({ resource }: { resource: string }): boolean => resource === (chosen ?? resource);
  const declared = detail?.scope.resources.get(chosen ?? '');
  const fields = chosen === undefined ? MOST_FIELDS.ofMesh : MOST_FIELDS.ofResource;
  const changes = [...(detail ? unmade(detail) : []), ...(await upcomingChanges(entry, newest))];
  return {
    summary: summaryOf(entry),
    resources: worstFirst(status.resources),
    chosen:
      chosen === undefined
        ? undefined
        : { resource: chosen, ...(declared ? lineageOf(declared) : { reads: [], writes: [] }) },
    pending: some(changes.filter(isShown), MOST_CHANGES, (change) => pending(change, fields)),
    runs: some(detail?.runs?.ended.filter(isShown).reverse() ?? [], MOST_RUNS, (run) => run),
  };
}

function unmade({ results, withheld }: PassDetail): (Change & { reason: string })[] {
  return [
    ...results.flatMap((one) => (one.outcome === 'done' ? [] : { ...one.change, reason: one.reason })),
    ...withheld,
  ];
}

function pending(change: (Change | ChangeView) & { reason: string }, mostFields: number): PendingChange {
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
