import { badges, factsOf, NO_SUCH_RESOURCE, staleReason, stateReason } from './about.ts';
import type { ChosenResource, MeshSummary, RunsView, RunView } from './api.ts';
import { h, type Child, type Markup } from './dom.ts';
import { changesIn, clockTime, number } from './format.ts';
import { meshHeading } from './mesh-heading.ts';
import {
  badge,
  card,
  empty,
  fact,
  item,
  moment,
  notice,
  reasons,
  resourceName,
  revision,
  table,
  TONES,
} from './parts.ts';
import { plots } from './plots.ts';
import { linkTo, type Route } from './route.ts';
import { runDetail } from './run-detail.ts';
import { isUnderWay, linkToRun, progressBar, runStatus, timeTaken } from './run-parts.ts';

const GONE = 'That run is not among the last 100 that the hub has of this resource.';

/** The last runs of the mesh; or those of a resource, with one of them open. */
export function runsPage({ summary, chosen, runs, open }: RunsView, route: Route): Child {
  const stop = runs.find(({ id }) => id === open?.id) ?? runs[0];
  const rows = runs.map((run) => row(run, route, run === stop, run.id === open?.id));
  const headings = [chosen ? 'Started' : 'Resource', 'Status', 'Took', 'Rows', chosen ? 'Revision' : 'Started'];
  const list = card(
    'Recent runs',
    h('span.muted', {}, number(runs.length)),
    chosen && plots(runs, open?.id, route),
    rows.length ? table(chosen ? 'history' : 'latest', headings, rows) : noRuns(summary),
  );
  if (!chosen) return [meshHeading(summary, route), list];
  const detail = open ? runDetail(open, route) : route.run !== undefined && card('Run', undefined, empty(GONE));
  return [
    meshHeading(summary, route),
    resourceHeading(chosen, runs, route),
    detail
      ? h('div.split', {}, h('aside', { id: 'run', key: open?.id, 'aria-label': 'The open run' }, detail), list)
      : list,
  ];
}

export function noRuns({ error }: MeshSummary): Markup {
  return empty(error ? 'Unknown until the mesh can be read.' : 'The hub has no record of a run.');
}

/** The first of the failed runs since the last that completed. */
function firstFailure(runs: readonly RunView[]): RunView | undefined {
  const lastGood = runs.findIndex(({ status }) => status === 'Complete');
  return runs.slice(0, lastGood < 0 ? undefined : lastGood).findLast(({ reason }) => reason !== undefined);
}

function resourceHeading(chosen: ChosenResource, runs: readonly RunView[], route: Route): Child {
  const { resource, row: known } = chosen;
  const reason = known && stateReason(known);
  const stale = known && staleReason(known);
  const failure = firstFailure(runs);
  const since = failure && h('a.link', { href: linkToRun(route, resource, failure.id) }, clockTime(failure.startedAt));
  return [
    h(
      'div.subject',
      {},
      h(
        'div.heading',
        {},
        h('h2', {}, resourceName(resource)),
        failure && badge('failing'),
        known && badges(known),
        h('a.button', { href: linkTo({ mesh: route.mesh, tab: 'runs' }) }, 'All resources'),
      ),
      known && h('dl.facts', {}, since && fact('Failing since', since), factsOf(known, chosen, route)),
    ),
    !known && notice('idle', NO_SUCH_RESOURCE),
    reason && notice(TONES[known.state], `${resource} is ${known.state}`, reason),
    stale && notice(TONES.stale, stale),
  ];
}

function row(run: RunView, route: Route, isStop: boolean, isOpen: boolean): Markup {
  const { id, resource, startedAt, counts, reason, skippedAfter } = run;
  const isOfOne = route.chosen !== undefined;
  const link = { ...item(linkToRun(route, resource, id), isStop), 'aria-current': isOpen ? 'true' : undefined };
  return h(
    'tr',
    { key: `${resource} ${id}` },
    h('th', { scope: 'row' }, h('a', link, isOfOne ? clockTime(startedAt) : resourceName(resource))),
    h('td', {}, runStatus(run)),
    h('td.muted', {}, timeTaken(run)),
    h('td', {}, isUnderWay(run) ? progressBar(run) : changesIn(counts).map((text) => h('span.change-count', {}, text))),
    h('td.muted', {}, isOfOne ? run.revision && revision(run.revision, 7) : moment(startedAt)),
    reasons(reason, skippedAfter && `Skipped after ${skippedAfter}`),
  );
}
