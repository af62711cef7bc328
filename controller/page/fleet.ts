import type { FleetView, MeshSummary } from './api.ts';
import { h, type Child, type Markup } from './dom.ts';
import { number } from './format.ts';
import { unreachableSince } from './mesh-heading.ts';
import * as parts from './parts.ts';
import { badge, fact, notice, revision, TONES, totalOf, type Tone } from './parts.ts';
import { rolloutCard } from './rollout.ts';
import { linkTo, matcher, type Route } from './route.ts';

export function fleetPage(view: FleetView, route: Route): Child {
  const { project, source, meshes } = view;
  const matches = matcher(route);
  const shown = meshes.filter((one) =>
    matches(one.mesh, one.health, one.rollout?.wave, one.rollout?.phase, ...parts.labelsOf(one)),
  );
  return [
    h(
      'div.heading',
      {},
      h('h1', { tabindex: -1 }, project ?? 'Fleet'),
      source && h('dl.facts', {}, fact('Source', source.name), fact('Revision', revision(source.enforcedRevision))),
    ),
    startNotice(view),
    meshes.length > 0 && [
      figures(meshes),
      rolloutCard(view),
      parts.card(
        'Meshes',
        parts.filterBox(route, 'Filter by name, label or health'),
        shown.length
          ? parts.table('meshes', ['Mesh', 'Health', 'In sync', 'Applied', 'Checked'], shown.map(row))
          : parts.empty('No mesh matches the filter.'),
      ),
    ],
  ];
}

function startNotice({ source, ready }: FleetView): Child {
  if (!source)
    return notice('idle', 'The source has not been read', 'This controller is starting, or stands by for a leader.');
  return source.state === 'ready' && !ready && notice('busy', 'Some meshes have not had their first pass yet');
}

function figures(meshes: readonly MeshSummary[]): Markup {
  const states = meshes.flatMap((one) => one.states);
  const resources = totalOf(states);
  const inSync = totalOf(states, 'in-sync');
  const healthy = meshes.filter(({ health }) => health === 'healthy').length;
  const broken = totalOf(states, 'failed') + totalOf(states, 'blocked');
  const failedRuns = meshes.reduce((sum, one) => sum + one.failedRuns, 0);
  const stale = meshes.reduce((sum, one) => sum + one.stale, 0);
  const unknown = totalOf(states, 'unknown');
  /** None may only mean that none is known of. */
  const clear = meshes.some(({ error }) => error) ? 'idle' : 'good';
  const figure = (name: string, amount: number, tone: Tone, of?: number): Markup =>
    h(
      'div.card',
      { 'data-tone': tone },
      h('dt.mark', {}, name),
      h('dd', {}, number(amount), of !== undefined && h('small', {}, ` of ${number(of)}`)),
    );
  return h(
    'dl.figures',
    {},
    figure('Meshes healthy', healthy, healthy === meshes.length ? 'good' : 'warn', meshes.length),
    figure('Resources in sync', inSync, inSync === resources ? 'good' : 'warn', resources),
    unknown > 0 && figure('Unknown', unknown, 'idle'),
    figure('Failed or blocked', broken, broken ? 'bad' : clear),
    figure('Last runs failed', failedRuns, failedRuns ? 'bad' : clear),
    figure('Stale', stale, stale ? 'warn' : clear),
  );
}

function row(summary: MeshSummary, index: number): Markup {
  const { mesh, health, states, trouble, appliedRevision, checkedAt, error } = summary;
  const inSync = `${number(totalOf(states, 'in-sync'))} of ${number(totalOf(states))}`;
  return h(
    'tr',
    { key: mesh },
    h(
      'th',
      { scope: 'row' },
      h('a', parts.item(linkTo({ mesh }), index === 0), mesh),
      parts.labelsOf(summary).map((label) => h('span.label', {}, label)),
    ),
    h('td', {}, badge(health)),
    h('td.share', {}, stateBar(states), error ? 'unknown' : inSync),
    h('td', {}, (appliedRevision ?? !error) && revision(appliedRevision)),
    h('td.muted', {}, !error && parts.moment(checkedAt)),
    parts.reasons(error ? h('p.reason', {}, unreachableSince(summary), ': ', trouble) : trouble),
  );
}

/** One resource in a thousand still gets a sliver that can be seen. */
function stateBar(states: MeshSummary['states']): Markup {
  const least = totalOf(states) / 25;
  let width = 0;
  const bars = states.toReversed().map(({ state, count }) => {
    const x = width;
    const own = Math.max(count, least);
    width += own;
    return h('rect', { x, width: own, height: 1, 'data-tone': TONES[state] });
  });
  const label = states.map(({ state, count }) => `${number(count)} ${state}`).join(', ') || 'not read';
  return h(
    'svg.bar',
    { viewBox: `0 0 ${width || 1} 1`, preserveAspectRatio: 'none', role: 'img', 'aria-label': label },
    bars,
  );
}
