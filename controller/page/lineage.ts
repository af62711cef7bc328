import type { Lineage, LineageNode, LineageView } from './api.ts';
import { h, type Attributes, type Child, type Markup } from './dom.ts';
import { BOX, layOut, type Point } from './layout.ts';
import { meshHeading } from './mesh-heading.ts';
import { card, empty, filterBox, item, TONES } from './parts.ts';
import { around } from './reach.ts';
import { linkTo, matcher, otherTab, type Route } from './route.ts';

/** In a picture with more boxes than this, what a choice leaves out is hidden, and not only faded. */
const MOST_FADED = 60;
const LONGEST_NAME = 20;
const MARGIN = 20;

export function lineagePage(view: LineageView, route: Route): Child {
  const matches = matcher(route);
  const matching = view.nodes.filter(({ id, state }) => matches(id, state)).map(({ id }) => id);
  const filtered = around(view, matching);
  const chosen = filtered.nodes.find(({ id }) => id === route.chosen);
  const traced = chosen ? around(filtered, [chosen.id]) : filtered;
  const shown = filtered.nodes.length > MOST_FADED ? traced : filtered;
  return [
    meshHeading(view.summary, route),
    card(
      'Lineage',
      [
        chosen?.state && h('a.button', { href: linkTo(otherTab(route)) }, 'Details'),
        chosen
          ? h('a.button', { href: linkTo({ ...route, chosen: undefined }) }, 'Show all')
          : h('span.muted.hint', {}, 'Choose a box to trace what feeds it and what it feeds.'),
        filterBox(route, 'Find a table or resource'),
      ],
      shown.nodes.length
        ? h('div.picture', {}, picture(shown, traced, route))
        : empty(view.nodes.length ? 'Nothing matches the filter.' : 'No resource reads or writes a table.'),
    ),
  ];
}

function picture(shown: Lineage, traced: Lineage, route: Route): Markup {
  const { width, height, boxes, routes } = layOut(shown);
  const lit = new Set<unknown>([...traced.nodes, ...traced.edges]);
  const isTracing = traced.nodes.some(({ id }) => id === route.chosen);
  const light = (part: unknown): Attributes => ({ 'data-lit': isTracing ? String(lit.has(part)) : undefined });
  const placed = shown.nodes
    .map((node) => ({ node, at: boxes.get(node.id) ?? { x: 0, y: 0 } }))
    .sort((a, b) => a.at.x - b.at.x || a.at.y - b.at.y);
  const stop = isTracing ? route.chosen : placed[0]?.node.id;
  const outerWidth = width + 2 * MARGIN;
  const outerHeight = height + 2 * MARGIN;
  const viewBox = `${-MARGIN} ${-MARGIN} ${outerWidth} ${outerHeight}`;
  return h(
    'svg',
    { width: outerWidth, height: outerHeight, viewBox, role: 'group', 'aria-label': 'Tables and resources' },
    h(
      'g.edges',
      {},
      shown.edges.map((edge, n) => h('path', { key: edge.join('\n'), d: curve(routes[n] ?? []), ...light(edge) })),
    ),
    h(
      'g',
      { 'data-list': 'plane' },
      placed.map(({ node, at }) => {
        const isChosen = node.id === route.chosen;
        const link = item(linkTo({ ...route, chosen: isChosen ? undefined : node.id }), node.id === stop);
        return box(node, at, { ...link, ...light(node), 'aria-current': isChosen ? 'true' : undefined });
      }),
    ),
  );
}

function box({ id, state, runFailed }: LineageNode, { x, y }: Point, attributes: Attributes): Markup {
  const pattern = state ? /^(.*?)\/(.*)$/s : /^(file(?= )|.*?(?= \(query\)$)|[^.]*).(.*)$/s;
  const [, kind = '', name = id] = pattern.exec(id) ?? [];
  const remark = state === 'in-sync' ? runFailed && 'run failed' : state;
  const label = remark ? `${id}, ${remark}` : id;
  const cut = (text: string): string => (text.length > LONGEST_NAME ? `${text.slice(0, LONGEST_NAME - 1)}…` : text);
  return h(
    `a.box.${state ? 'resource' : 'place'}`,
    {
      ...attributes,
      key: id,
      transform: `translate(${x} ${y - BOX.height / 2})`,
      'aria-label': label,
      'data-tone': state && (state === 'in-sync' && runFailed ? 'bad' : TONES[state]),
    },
    h('title', {}, label),
    h('rect', { ...BOX, rx: state ? 10 : 3 }),
    h('text.kind', { x: 12, y: 16 }, cut(kind)),
    remark && h('text.remark', { x: BOX.width - 10, y: 16 }, remark),
    h('text', { x: 12, y: 32 }, cut(name)),
  );
}

/** Ends in an arrowhead. An edge that closes a cycle swings under the boxes on its way back. */
function curve(points: readonly Point[]): string {
  const steps = points.map(({ x, y }, n) => {
    const from = points[n - 1];
    if (!from) return `M${x + BOX.width} ${y}`;
    const start = from.x + BOX.width;
    const bend = (start + x) / 2;
    const below = Math.max(from.y, y) + BOX.height / 2 + 7;
    const way =
      x > start
        ? `C${bend} ${from.y} ${bend} ${y} ${x - 6} ${y}H${x}`
        : `C${start + 18} ${from.y} ${start + 18} ${below} ${start} ${below}H${x}C${x - 22} ${below} ${x - 22} ${y} ${x} ${y}`;
    return way + (n === points.length - 1 ? 'm-6 -4l5 4l-5 4' : `h${BOX.width}`);
  });
  return steps.join('');
}
