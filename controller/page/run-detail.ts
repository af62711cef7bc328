import type { Counts, RunDetail } from './api.ts';
import { h, type Child, type Markup } from './dom.ts';
import { clockTime, number } from './format.ts';
import { card, empty, fact, leftOut, moment, notice, resourceName, revision } from './parts.ts';
import type { Route } from './route.ts';
import { isUnderWay, linkToRun, outcomeLine, progressBar, runStatus, timeTaken, toneOf } from './run-parts.ts';

const COLUMNS = [
  'read',
  'inserted',
  'updated',
  'written',
  'deleted',
  'rejected',
  'duplicate',
  'filtered',
  'unchanged',
] as const satisfies (keyof Counts)[];
const TRIGGERS = { schedule: 'Schedule', manual: 'Request', batch: 'Batch' };

/** All that is known of one run, the cause of a failure first. */
export function runDetail(run: RunDetail, route: Route): Markup {
  const { id, startedAt, reason, position, skippedAfter, batch, trigger } = run;
  const took = timeTaken(run);
  return card(
    `Run of ${clockTime(startedAt)}`,
    runStatus(run),
    h(
      'div.outcome',
      {},
      reason !== undefined && notice('bad', reason, position && ['See ', h('code', {}, position)]),
      skippedAfter !== undefined && notice('warn', `Skipped after ${skippedAfter}`),
      isUnderWay(run) && progressBar(run),
      h(
        'dl.facts',
        {},
        startedAt && fact('Started', moment(startedAt)),
        took && fact(isUnderWay(run) ? 'So far' : 'Took', took),
        batch
          ? fact('Started by', h('a.link', { href: linkToRun(route, batch, id) }, batch))
          : trigger && fact('Started by', TRIGGERS[trigger]),
        run.revision && fact('Revision', revision(run.revision)),
      ),
    ),
    run.recordLost && empty('The hub lost the record of this run when it restarted.'),
    steps(run, route),
    rejectedRows(run),
    countsTable(run),
    h('p.more', {}, 'On the hub: ', h('code', {}, id)),
  );
}

function section(title: string, ...body: Child[]): Markup {
  return h('section.part', { key: title, 'aria-label': title }, h('h3', {}, title), body);
}

function steps(run: RunDetail, route: Route): Child {
  const lines = run.steps?.map((step) => {
    const status = step.status === 'Not run' && isUnderWay(run) ? 'Not yet' : step.status;
    // A step that did not begin has no run to show.
    const hasRun = toneOf(step) !== 'idle';
    const outcome = outcomeLine(step);
    return h(
      'li',
      {},
      runStatus({ status, rejected: step.counts?.rejected }),
      h('a.link', { href: linkToRun(route, step.resource, hasRun ? run.id : undefined) }, resourceName(step.resource)),
      outcome && h('span.muted.brief', {}, outcome),
      step.reason && h('p.reason', {}, step.reason),
    );
  });
  return lines && section('Steps', h('ol.runs.steps', {}, lines));
}

function rejectedRows({ rejected = 0, rejectedRows: items = [] }: RunDetail): Child {
  const more = leftOut({ items, total: rejected });
  const lines = items.map((text) => h('li', {}, h('code', {}, text)));
  return (
    lines.length > 0 &&
    section('Rejected rows', h('ol.rejected', { tabindex: 0 }, lines), more && h('p.more', {}, more))
  );
}

function countsTable({ counts = {}, tables = [] }: RunDetail): Child {
  const rows = tables.length === 1 ? tables : [...tables, { table: 'All tables', counts }];
  // A column of zeros says nothing, unless it is the only one.
  const columns = COLUMNS.filter(
    (name) => rows.some((row) => row.counts[name] ?? false) || (name === 'read' && name in counts),
  );
  const cell = (name: keyof Counts, amount: number | undefined): Markup =>
    h(amount ? `td.${name}-rows` : 'td.zero', {}, amount === undefined ? '' : number(amount));
  const head = ['table', ...columns].map((name) => h('th', { scope: 'col' }, name));
  const body = rows.map((row) =>
    h(
      'tr',
      {},
      h('th', { scope: 'row' }, row.table),
      columns.map((name) => cell(name, row.counts[name])),
    ),
  );
  const table = h(
    'table.counts',
    { 'data-summed': String(tables.length > 1) },
    h('thead', {}, h('tr', {}, head)),
    h('tbody', {}, body),
  );
  return columns.length > 0 && section('Rows', h('div.wide', { tabindex: 0 }, table));
}
