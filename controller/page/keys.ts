import { reveal } from './reveal.ts';
import { linkTo, onTab, type Route } from './route.ts';

type Item = HTMLElement | SVGElement;
type Step = readonly [x: number, y: number];

const STEPS: Record<string, Step | undefined> = {
  ArrowDown: [0, 1],
  ArrowUp: [0, -1],
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  j: [0, 1],
  k: [0, -1],
  h: [-1, 0],
  l: [1, 0],
};
/** Each key goes to its tab, and from there back to the resources. */
const TABS: Record<string, string | undefined> = { g: 'lineage', r: 'runs' };
/** How much nearer a box must be for each pixel that it lies off the line of travel. */
const OFF_LINE_COST = 2;

/** Gives whether the key was used. */
export function pressKey({ key, target }: KeyboardEvent, route: Route): boolean {
  const filter = document.getElementById('filter');
  const entry = document.querySelector<Item>('tbody [tabindex="0"], .picture [tabindex="0"]');
  if (key === 'Escape') return goBack(route);
  if (target === filter) return (key === 'ArrowDown' || key === 'Enter') && focus(entry);
  if (key === '/') return focus(filter);
  const tab = TABS[key];
  if (tab && route.mesh !== undefined) return go(onTab(route, route.tab === tab ? undefined : tab));

  const list = target instanceof Element && target.matches('[data-item]') && target.closest('[data-list]');
  if (!list) return (key === 'j' || key === 'k') && focus(entry);
  const items = [...list.querySelectorAll<Item>('[data-item]')];
  const step = STEPS[key];
  if (key === 'Home' || key === 'End') return focus(items.at(key === 'Home' ? 0 : -1));
  if (!step) return false;
  const index = items.findIndex((one) => one === target);
  const isPlane = list.getAttribute('data-list') === 'plane';
  return focus(isPlane ? nearest(target, items, step) : items[index + step[0] + step[1]]);
}

/** Undoes one thing at a time: the choice, then the filter, then the mesh. */
function goBack(route: Route): boolean {
  if (route.chosen !== undefined) return go({ ...route, chosen: undefined, run: undefined });
  if (route.filter !== undefined) return go({ ...route, filter: undefined });
  return route.mesh !== undefined && go({});
}

function go(route: Route): true {
  location.hash = linkTo(route);
  return true;
}

function focus(element: Item | null | undefined): boolean {
  if (!element) return false;
  element.focus({ preventScroll: true });
  reveal(element);
  return true;
}

function nearest(from: Element, items: readonly Item[], [dx, dy]: Step): Item | undefined {
  const origin = from.getBoundingClientRect();
  const ahead = items.flatMap((item) => {
    const { x, y } = item.getBoundingClientRect();
    const along = (x - origin.x) * dx + (y - origin.y) * dy;
    const across = Math.abs((x - origin.x) * dy + (y - origin.y) * dx);
    const isAhead = along > origin.height / 2 && (dx !== 0 || across < origin.width / 2);
    return isAhead ? [{ item, cost: along + across * OFF_LINE_COST }] : [];
  });
  return ahead.sort((a, b) => a.cost - b.cost)[0]?.item;
}
