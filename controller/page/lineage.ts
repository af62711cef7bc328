import type { Lineage, LineageView } from './api.ts';
import { box, sizeOf, remarksOn } from './box.ts';
import { h, type Attributes, type Child, type Markup } from './dom.ts';
import { layOut, type Slot } from './layout.ts';
import { meshHeading } from './mesh-heading.ts';
import { card, empty, filterBox, item } from './parts.ts';
import { around, union } from './reach.ts';
import { bestMatch, linkTo, matcher, onTab, type Route } from './route.ts';

/** In a picture with more boxes than this, what a choice leaves out is hidden, and not only faded. */
const MOST_FADED = 60;
const MARGIN = 20;

export function lineagePage(view: LineageView, route: Route): Child {
  const matches = matcher(route);
  const matching = view.nodes
    .filter((node) => matches(node.id, node.state, ...remarksOn(node).map(({ text }) => text)))
    .map(({ id }) => id);
  const filtered = around(view, matching);
  const chosen = view.nodes.find(({ id }) => id === route.chosen);
  // A trace is whole, whatever the filter leaves out.
  const traced = chosen && around(view, [chosen.id]);
  const shown = traced && filtered.nodes.length > MOST_FADED ? traced : union(view, filtered, traced);
  const isShown = new Set(shown.nodes.map(({ id }) => id));
  const sought =
    route.filter &&
    bestMatch(
      route,
      matching.filter((id) => isShown.has(id)),
    );
  return [
    meshHeading(view.summary, route),
    card(
      'Lineage',
      [
        chosen?.state && h('a.button', { href: linkTo(onTab(route, 'runs')) }, 'Runs'),
        chosen
          ? h('a.button', { href: linkTo({ ...route, chosen: undefined }) }, 'Show all')
          : h('span.muted.hint', {}, 'Choose a box to trace what feeds it and what it feeds.'),
        filterBox(route, 'Find a table or resource'),
      ],
      shown.nodes.length
        ? h('div.picture', {}, picture(shown, traced, route, sought ?? chosen?.id))
        : empty(view.nodes.length ? 'Nothing matches the filter.' : 'No resource reads or writes a table.'),
    ),
  ];
}

/** `entry` is the box that the keyboard comes to first. */
function picture(shown: Lineage, traced: Lineage | undefined, route: Route, entry: string | undefined): Markup {
  const { width, height, boxes, routes } = layOut(shown, sizeOf);
  const lit = traced && new Set<unknown>([...traced.nodes, ...traced.edges]);
  const light = (part: unknown): Attributes => ({ 'data-lit': lit && String(lit.has(part)) });
  const affected = new Set(shown.nodes.filter(({ downstreamOf }) => downstreamOf).map(({ id }) => id));
  const troubled = new Set(
    shown.nodes.flatMap(({ id, downstreamOf }) => (downstreamOf ? [id, downstreamOf.resource] : [])),
  );
  const path = ([from, to]: Lineage['edges'][number]): string =>
    troubled.has(from) && affected.has(to) ? 'path.affected' : 'path';
  const placed = shown.nodes
    .flatMap((node) => {
      const at = boxes.get(node.id);
      return at ? [{ node, at }] : [];
    })
    .sort((a, b) => a.at.x - b.at.x || a.at.y - b.at.y);
  const stop = entry ?? placed[0]?.node.id;
  const outerWidth = width + 2 * MARGIN;
  const outerHeight = height + 2 * MARGIN;
  const viewBox = `${-MARGIN} ${-MARGIN} ${outerWidth} ${outerHeight}`;
  return h(
    'svg',
    { width: outerWidth, height: outerHeight, viewBox, role: 'group', 'aria-label': 'Tables and resources' },
    h(
      'g.edges',
      {},
      shown.edges.map((edge, n) => h(path(edge), { key: edge.join('\n'), d: curve(routes[n] ?? []), ...light(edge) })),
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

/** Ends in an arrowhead. An edge that closes a cycle swings under the boxes on its way back. */
function curve(points: readonly Slot[]): string {
  const steps = points.map(({ x, y, width, height }, n) => {
    const from = points[n - 1];
    if (!from) return `M${x + width} ${y}`;
    const start = from.x + from.width;
    const bend = (start + x) / 2;
    const below = Math.max(from.y + from.height / 2, y + height / 2) + 7;
    const way =
      x > start
        ? `C${bend} ${from.y} ${bend} ${y} ${x - 6} ${y}H${x}`
        : `C${start + 18} ${from.y} ${start + 18} ${below} ${start} ${below}H${x}C${x - 22} ${below} ${x - 22} ${y} ${x} ${y}`;
    return way + (n === points.length - 1 ? 'm-6 -4l5 4l-5 4' : `h${width}`);
  });
  return steps.join('');
}
