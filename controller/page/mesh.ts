import { staleReason, stateReason } from './about.ts';
import type { MeshSummary, MeshView, ResourceRow } from './api.ts';
import { h, type Child, type Markup } from './dom.ts';
import { number } from './format.ts';
import { meshHeading } from './mesh-heading.ts';
import { badge, card, empty, filterBox, item, moment, reasons, resourceName, table, TONES } from './parts.ts';
import { bestMatch, linkTo, matcher, type Route } from './route.ts';
import { isUnderWay, progressBar, runStatus, timeTaken } from './run-parts.ts';
import { sidePanel } from './side-panel.ts';

const RUN_FAILED = 'run-failed';

export function meshPage(view: MeshView, route: Route): Child {
  const matches = matcher(route);
  const shown = view.resources.filter(({ resource, state, lastRun, running, freshness }) =>
    matches(
      resource,
      state,
      lastRun?.reason !== undefined && RUN_FAILED,
      running && 'running',
      freshness?.state === 'stale' && 'stale',
    ),
  );
  const ids = shown.map(({ resource }) => resource);
  const stop = route.filter === undefined && ids.includes(route.chosen ?? '') ? route.chosen : bestMatch(route, ids);
  const rows = shown.map((one) => row(one, route, one.resource === stop));
  return [
    meshHeading(view.summary, route),
    h(
      'div.columns',
      {},
      card(
        'Resources',
        filterBox(route, 'Filter by kind, name or state'),
        tallies(view.summary, route),
        rows.length
          ? table('resources', ['Resource', 'State', 'Last run', 'Next run'], rows)
          : empty(view.resources.length ? 'No resource matches the filter.' : 'No resource has been seen yet.'),
      ),
      sidePanel(view, route),
    ),
  ];
}

/** Each is a shortcut to a filter. */
function tallies({ states, failedRuns, stale }: MeshSummary, route: Route): Markup {
  const tally = (word: string, tone: string, text: string): Markup => {
    const isOn = route.filter === word;
    const href = linkTo({ ...route, filter: isOn ? undefined : word });
    return h('a.tile.mark', { key: word, href, 'data-tone': tone, 'aria-current': isOn ? 'true' : undefined }, text);
  };
  return h(
    'div.tiles',
    {},
    states.map(({ state, count }) => tally(state, TONES[state], `${number(count)} ${state}`)),
    failedRuns > 0 && tally(RUN_FAILED, 'bad', `${number(failedRuns)} with a failed run`),
    stale > 0 && tally('stale', TONES.stale, `${number(stale)} stale`),
  );
}

function row(one: ResourceRow, route: Route, isStop: boolean): Markup {
  const { resource, state, freshness, lastRun, running, nextRun, schedule } = one;
  const run = running ?? lastRun;
  const skipped = lastRun?.rejected ? `Last run: rejected ${number(lastRun.rejected)} of its rows` : undefined;
  const current = resource === route.chosen ? 'true' : undefined;
  return h(
    'tr',
    { key: resource },
    h(
      'th',
      { scope: 'row' },
      h(
        'a',
        { ...item(linkTo({ ...route, chosen: resource }), isStop), 'aria-current': current },
        resourceName(resource),
      ),
    ),
    h('td', {}, badge(state === 'in-sync' && freshness?.state === 'stale' ? 'stale' : state)),
    h('td.muted', {}, run && [runStatus(run), ' ', isUnderWay(run) ? timeTaken(run) : moment(run.startedAt)]),
    h('td.muted.next', { title: schedule }, nextRun ? moment(nextRun) : schedule && h('code', {}, schedule)),
    reasons(
      stateReason(one),
      lastRun?.reason ? `Last run: ${lastRun.reason}` : skipped,
      staleReason(one),
      running && progressBar(running),
    ),
  );
}
