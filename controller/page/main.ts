import type { FleetView, LineageView, MeshView } from './api.ts';
import { draw, h, type Child } from './dom.ts';
import { fleetPage } from './fleet.ts';
import { follow, type Link } from './follow.ts';
import { pressKey } from './keys.ts';
import { lineagePage } from './lineage.ts';
import { meshPage } from './mesh.ts';
import { notice } from './parts.ts';
import { apiOf, linkTo, parseRoute, type Route } from './route.ts';
import { offerThemes } from './theme.ts';

/** For the ages that the page shows. */
const REDRAW_MS = 10_000;
const LINKS: Record<Link, [tone: string, text: string]> = {
  live: ['good', 'Live'],
  lost: ['bad', 'Not live: reconnecting'],
  refused: ['bad', 'Token refused: reload to sign in'],
};

let route = parseRoute(location.hash);
/** The last view, with a route that it answers. It stays up until the next route's view has come. */
let shown: { route: Route; view: unknown } | undefined;
let following = new AbortController();

function part(id: string): HTMLElement {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/** The views come from the server that this script came from, which is compiled against the same types. */
function pageOf(at: Route, view: unknown): Child {
  if (!view)
    return notice('idle', 'This controller has no such mesh', 'It may have been removed, or not had its first pass.');
  if (at.mesh === undefined) return fleetPage(view as FleetView, at);
  return at.tab === 'lineage' ? lineagePage(view as LineageView, at) : meshPage(view as MeshView, at);
}

function show(next = shown): void {
  if (!next) return;
  const before = shown?.route;
  shown = next;
  const { mesh, tab, chosen } = next.route;
  document.title = `${mesh ?? 'Fleet'} · meshops`;
  draw(part('trail'), h('a', { href: '#' }, 'Fleet'), mesh !== undefined && h('span', {}, mesh));
  draw(part('main'), h('div.page', { key: mesh ?? '' }, pageOf(next.route, next.view)));
  if (!before) return;
  if (before.mesh !== mesh) scrollTo(0, 0);
  const hasMoved = before.mesh !== mesh || before.tab !== tab || before.chosen !== chosen;
  if (!hasMoved) return;
  // The link that was followed may be gone, and the keyboard would be left at the top of the document.
  const landing = document.querySelector<HTMLElement>('[data-item][aria-current]') ?? document.querySelector('h1');
  if (document.activeElement === document.body) landing?.focus();
  if (before.chosen !== chosen && tab === 'lineage' && chosen)
    landing?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
}

/** A tab that is out of sight asks for nothing. */
function connect(): void {
  following.abort();
  following = new AbortController();
  if (document.hidden) return;
  const url = apiOf(route);
  const onLink = (link: Link): void => {
    const [tone, text] = LINKS[link];
    draw(part('link'), h('span.mark', { 'data-tone': tone }, text));
    document.body.dataset.link = link;
  };
  void follow(url, { onLink, onView: (view) => show({ route, view }) }, following.signal);
}

function navigate(): void {
  const before = route;
  route = parseRoute(location.hash);
  if (apiOf(route) !== apiOf(before)) connect();
  if (shown && apiOf(route) === apiOf(shown.route)) show({ ...shown, route });
}

addEventListener('hashchange', navigate);
document.addEventListener('visibilitychange', connect);
addEventListener('input', ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  history.replaceState(null, '', linkTo({ ...route, filter: target.value }));
  navigate();
});
addEventListener('keydown', (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (pressKey(event, parseRoute(location.hash))) event.preventDefault();
});
setInterval(() => {
  if (!document.hidden) show();
}, REDRAW_MS);
offerThemes(part('theme'));
connect();
