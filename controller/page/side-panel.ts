import { badges, factsOf, NO_SUCH_RESOURCE, stateReason } from './about.ts';
import type { ChosenResource, MeshView, PendingChange, RunView } from './api.ts';
import { h, type Child, type Markup } from './dom.ts';
import { clockTime, number } from './format.ts';
import { card, empty, fact, leftOut, moment, resourceName } from './parts.ts';
import { linkTo, type Route } from './route.ts';
import { isUnderWay, linkToRun, outcomeLine, progressBar, runStatus } from './run-parts.ts';
import { noRuns } from './runs.ts';

const SIGNS = { create: ['+', 'good'], update: ['~', 'warn'], delete: ['−', 'bad'] } as const;

/** The pending changes and recent runs of the mesh, or of the resource that is chosen. */
export function sidePanel(view: MeshView, route: Route): Markup {
  const { summary, chosen, pending, runs } = view;
  const noChanges = summary.error ? 'Unknown until the mesh can be read.' : 'Nothing is waiting to be applied.';
  const link = (resource: string): Child =>
    !chosen && h('a', { href: linkTo({ ...route, chosen: resource }) }, resourceName(resource));
  const more = (text: string | false): Child => text && h('p.more', {}, text);
  return h(
    'aside',
    { key: chosen?.resource ?? '', id: chosen && 'details', 'aria-label': 'Details' },
    chosen && about(chosen, route),
    card(
      'Pending changes',
      pending.total > 0 && h('span.muted', {}, number(pending.total)),
      pending.items.map((change, index, all) => {
        const before = all[index - 1];
        const isFirst = before?.resource !== change.resource || before.reason !== change.reason;
        return [
          isFirst && h('div.pending', {}, link(change.resource), h('p.reason', {}, `Not applied: ${change.reason}`)),
          // A graph follows from the row beside it, which says the same in the manifest's own words.
          diff(change, change.type !== 'graph' || change.cause === 'drift'),
        ];
      }),
      pending.total ? more(leftOut(pending)) : empty(noChanges),
    ),
    card(
      'Recent runs',
      h(
        'a.button',
        { href: linkTo({ mesh: route.mesh, tab: 'runs', chosen: route.chosen }) },
        chosen ? 'History' : 'All',
      ),
      runs.total
        ? h(
            'ol.runs',
            {},
            runs.items.map((run) => runLine(run, route)),
          )
        : noRuns(summary),
      more(leftOut(runs)),
    ),
  );
}

function about(chosen: ChosenResource, route: Route): Markup {
  const { resource, row } = chosen;
  const reason = row && stateReason(row);
  return card(
    resource,
    h('a.button', { href: linkTo({ ...route, chosen: undefined }) }, 'Close'),
    row
      ? h('dl.about', {}, fact('State', badges(row)), reason && fact('Reason', reason), factsOf(row, chosen, route))
      : empty(NO_SUCH_RESOURCE),
  );
}

function diff({ resource, action, cause, type, name, differences }: PendingChange, isOpen: boolean): Markup {
  const [sign, tone] = SIGNS[action];
  const key = `${resource} ${type} ${name}`;
  const title = [
    h('b', { 'data-tone': tone }, `${sign} ${action}`),
    ` ${type} `,
    h('span.muted', {}, name),
    cause === 'drift' && h('span.label', {}, 'drift'),
  ];
  if (!differences.total) return h('p.change', { key }, title);
  const fields = differences.items.map(({ field, from, to }) =>
    h('div', { key: field }, h('dt', {}, field), h('dd', {}, from && h('del', {}, from), to && h('ins', {}, to))),
  );
  return h(
    'details.change',
    { key, open: isOpen && action === 'update' ? '' : undefined },
    h('summary', {}, title),
    h('dl.diff', {}, fields),
    leftOut(differences) && h('p.muted', {}, leftOut(differences)),
  );
}

function runLine(run: RunView, route: Route): Markup {
  const { id, resource, startedAt, reason, position } = run;
  const outcome = outcomeLine(run);
  return h(
    'li',
    { key: `${resource} ${id}` },
    runStatus(run),
    h('a', { href: linkToRun(route, resource, id) }, route.chosen ? clockTime(startedAt) : resourceName(resource)),
    h('span.muted.when', {}, moment(startedAt)),
    isUnderWay(run) ? progressBar(run) : outcome && h('span.muted.brief', {}, outcome),
    reason && h('p.reason', {}, position && [h('code', {}, position), ': '], reason),
  );
}
