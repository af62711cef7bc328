import type { MeshView, PendingChange, RunView } from './api.ts';
import { h, type Child, type Markup } from './dom.ts';
import { badge, card, empty, fact, leftOut, moment, number, resourceName, runBadge } from './parts.ts';
import { linkTo, type Route } from './route.ts';

const SIGNS = { create: ['+', 'good'], update: ['~', 'warn'], delete: ['−', 'bad'] } as const;

/** The pending changes and recent runs of the mesh, or of the resource that is chosen. */
export function sidePanel(view: MeshView, route: Route): Markup {
  const { chosen, pending, runs } = view;
  const link = (resource: string): Child =>
    !chosen && h('a', { href: linkTo({ ...route, chosen: resource }) }, resourceName(resource));
  const more = (text: string | false): Child => text && h('p.more', {}, text);
  return h(
    'aside',
    { key: chosen?.resource ?? '', id: chosen && 'details', 'aria-label': 'Details' },
    chosen && about(chosen, view, route),
    card(
      'Pending changes',
      h('span.muted', {}, number(pending.total)),
      pending.items.map((change, index, all) => {
        const before = all[index - 1];
        const isFirst = before?.resource !== change.resource || before.reason !== change.reason;
        return [
          isFirst && h('div.pending', {}, link(change.resource), h('p.reason', {}, `Not applied: ${change.reason}`)),
          // A graph follows from the row beside it, which says the same in the manifest's own words.
          diff(change, change.type !== 'graph' || change.cause === 'drift'),
        ];
      }),
      pending.total ? more(leftOut(pending)) : empty('Nothing is waiting to be applied.'),
    ),
    card(
      'Recent runs',
      h('span.muted', {}, number(runs.total)),
      runs.total
        ? h(
            'ol.runs',
            {},
            runs.items.map((run) => runLine(run, link(run.resource))),
          )
        : empty('The hub remembers no run that has ended.'),
      more(leftOut(runs)),
    ),
  );
}

function about({ resource, reads, writes }: NonNullable<MeshView['chosen']>, view: MeshView, route: Route): Markup {
  const row = view.resources.find((one) => one.resource === resource);
  const traced = (id: string): string => linkTo({ mesh: route.mesh, tab: 'lineage', chosen: id });
  const tables = (name: string, ids: readonly string[]): Child =>
    ids.length > 0 &&
    fact(
      name,
      ids.map((id) => h('a.label', { href: traced(id) }, id)),
    );
  return card(
    resource,
    h('a.button', { href: linkTo({ ...route, chosen: undefined }) }, 'Close'),
    row
      ? h(
          'dl.about',
          {},
          fact('State', badge(row.state)),
          row.reason && fact('Reason', row.reason),
          row.schedule && fact('Schedule', h('code', {}, row.schedule), ' ', moment(row.nextRun)),
          tables('Reads', reads),
          tables('Writes', writes),
        )
      : empty('The revision that this mesh is held to has no such resource.'),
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

function runLine({ id, status, startedAt, reason }: RunView, link: Child): Markup {
  return h(
    'li',
    { key: id },
    runBadge(status),
    link || h('span.muted', { title: id }, startedAt ? new Date(startedAt).toLocaleString() : id),
    h('span.muted', {}, moment(startedAt)),
    reason && h('p.reason', {}, reason),
  );
}
