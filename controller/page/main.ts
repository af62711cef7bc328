import type { FleetView, LineageView, MeshView, RunsView } from './api.ts';
import { draw, h, type Child } from './dom.ts';
import { fleetPage } from './fleet.ts';
import { follow, type Answer, type Link } from './follow.ts';
import { pressKey } from './keys.ts';
import { lineagePage } from './lineage.ts';
import { meshPage } from './mesh.ts';
import { notice } from './parts.ts';
import { reveal } from './reveal.ts';
import { apiOf, linkTo, parseRoute, type Route } from './route.ts';
import { runsPage } from './runs.ts';
import { sourceNotice } from './source-notice.ts';
import { offerThemes } from './theme.ts';

/** For the ages that the page shows. */
const REDRAW_MS = 10_000;
const LINKS: Record<Link, [tone: string, text: string]> = {
  live: ['good', 'Live'],
  starting: ['busy', 'Not live: starting'],
  lost: ['bad', 'Not live: reconnecting'],
  refused: ['bad', 'Token refused: reload to sign in'],
};

let route = parseRoute(location.hash);
/** The last answer, with a route that it is for. It stays up until the next route's answer has come. */
let shown: (Answer & { route: Route }) | undefined;
let following = new AbortController();

function part(id: string): HTMLElement {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/** The views come from the server that this script came from, which is compiled against the same types. */
function pageOf(at: Route, { kind, view }: Answer): Child {
  if (kind === 'absent') return notice('idle', 'This controller has no such mesh', 'The manifests do not declare it.');
  if (kind === 'starting')
    return notice(
      'busy',
      'Waiting for the first pass over this mesh',
      'This controller is starting, stands by for a leader, or leaves the mesh to another.',
    );
  if (at.mesh === undefined) return fleetPage(view as FleetView, at);
  if (at.tab === 'runs') return runsPage(view as RunsView, at);
  return at.tab === 'lineage' ? lineagePage(view as LineageView, at) : meshPage(view as MeshView, at);
}

function show(next = shown): void {
  if (!next) return;
  const before = shown;
  shown = next;
  const { mesh, chosen } = next.route;
  document.title = [chosen, mesh ?? 'Fleet', 'meshops'].filter(Boolean).join(' · ');
  draw(part('trail'), h('a', { href: '#' }, 'Fleet'), mesh !== undefined && h('span', {}, mesh));
  draw(part('main'), h('div.page', { key: mesh ?? '' }, sourceNotice(next.view.source), pageOf(next.route, next)));
  const from = before?.kind === 'found' ? before.route : undefined;
  if (from && (from.mesh !== mesh || from.tab !== next.route.tab)) scrollTo(0, 0);
  const place = (at: Route): string => linkTo({ ...at, filter: undefined });
  if (!from || place(from) !== place(next.route)) land(from !== undefined);
}

/** After a move, or on arriving by a link: brings what is chosen into view. */
function land(hasMoved: boolean): void {
  const current = document.querySelector<HTMLElement>('[data-item][aria-current]');
  // Of a run, it is the outcome that someone has come for, and not its line in the list.
  const outcome = document.querySelector('#run .outcome');
  const wasClicked = current === document.activeElement;
  // The link that was followed may be gone, and the keyboard would be left at the top of the document.
  const landing = hasMoved ? (current ?? document.querySelector('h1')) : !outcome && current;
  if (landing && document.activeElement === document.body) landing.focus({ preventScroll: true });
  if (outcome) reveal(outcome);
  else if (current) reveal(current, wasClicked ? 'nearest' : 'center');
}

/** While the controller starts again, what it last told stays up. */
function receive(answer: Answer): void {
  if (answer.kind === 'starting' && shown?.kind === 'found' && apiOf(shown.route) === apiOf(route))
    show({ ...shown, view: { ...shown.view, source: answer.view.source } });
  else show({ ...answer, route });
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
  void follow(url, { onLink, onAnswer: receive }, following.signal);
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
  // A trace may hide every other box, and with them what is being looked for.
  const chosen = route.tab === 'lineage' ? undefined : route.chosen;
  history.replaceState(null, '', linkTo({ ...route, filter: target.value, chosen }));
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
