import type { MeshSummary } from './api.ts';
import { h, type Child, type Markup } from './dom.ts';
import { clockTime } from './format.ts';
import { badge, fact, labelsOf, moment, notice, revision, TONES } from './parts.ts';
import { linkTo, onTab, type Route } from './route.ts';

/** What all tabs of a mesh begin with. */
export function meshHeading(summary: MeshSummary, route: Route): Child {
  const { mesh, url, health, rollout, error, appliedRevision, checkedAt, beaconsReadAt } = summary;
  const tab = (title: string, name?: string): Markup =>
    h(
      'a',
      {
        href: linkTo(route.tab === name ? route : onTab(route, name)),
        'aria-current': route.tab === name ? 'page' : undefined,
      },
      title,
    );
  return [
    h(
      'div.heading',
      {},
      h('h1', { tabindex: -1 }, mesh),
      badge(health),
      labelsOf(summary).map((label) => h('span.label', {}, label)),
      h(
        'dl.facts',
        {},
        fact('Hub', url),
        fact('Revision', revision(summary.revision)),
        appliedRevision !== summary.revision &&
          (appliedRevision ?? !error) &&
          fact('Last applied whole', revision(appliedRevision)),
        rollout?.wave !== undefined &&
          fact(`Wave ${rollout.wave}`, h('span.mark', { 'data-tone': TONES[rollout.phase] }, rollout.phase)),
        !error && fact('Checked', moment(checkedAt)),
        !error && beaconsReadAt && fact('Beacons read', moment(beaconsReadAt)),
      ),
    ),
    error && notice('bad', unreachableSince(summary), error),
    rollout?.reason &&
      notice(TONES[rollout.phase], ['Revision ', revision(rollout.revision), ` is ${rollout.phase}`], rollout.reason),
    h(
      'nav.tabs',
      { 'aria-label': 'Views of the mesh' },
      tab('Resources'),
      tab('Runs', 'runs'),
      tab('Lineage', 'lineage'),
    ),
  ];
}

export function unreachableSince({ unreachableSince: since, checkedAt }: MeshSummary): Child {
  return [`Unreachable since ${clockTime(since ?? checkedAt)} (`, moment(since ?? checkedAt), ')'];
}
