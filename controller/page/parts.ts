import type { Health, MeshSummary, Phase, Some, State } from './api.ts';
import { h, type Child, type Markup } from './dom.ts';
import { number } from './format.ts';
import type { Route } from './route.ts';

/** Each has a colour and a shape of its own. */
export type Tone = 'good' | 'warn' | 'bad' | 'busy' | 'idle';

export const TONES: Record<State | Health | Phase | 'stale', Tone> = {
  failed: 'bad',
  blocked: 'bad',
  held: 'warn',
  'out-of-sync': 'warn',
  drifted: 'warn',
  paused: 'idle',
  orphaned: 'idle',
  'in-sync': 'good',
  unknown: 'idle',
  stale: 'warn',
  unreachable: 'bad',
  failing: 'bad',
  pending: 'warn',
  healthy: 'good',
  halted: 'bad',
  trial: 'busy',
  waiting: 'idle',
  passed: 'good',
};

const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
  ['second', 1],
] as const;
const relative = new Intl.RelativeTimeFormat('en', { style: 'narrow' });

export function badge(word: keyof typeof TONES): Markup {
  return h('span.badge', { 'data-tone': TONES[word] }, word);
}

export function revision(id: string | undefined, length = 12): Markup {
  return id ? h('code', { title: id }, id.slice(0, length)) : h('span.muted', {}, 'none');
}

export function moment(iso: string | undefined): Child {
  const seconds = (Date.parse(iso ?? '') - Date.now()) / 1000;
  if (Number.isNaN(seconds)) return undefined;
  const [unit, size] = UNITS.find(([, length]) => Math.abs(seconds) >= length) ?? UNITS[3];
  const text = Math.abs(seconds) < 10 ? 'just now' : relative.format(Math.trunc(seconds / size), unit);
  return h('time', { datetime: iso, title: iso }, text);
}

export function resourceName(id: string): Child {
  const name = id.indexOf('/') + 1;
  return [h('span.muted', {}, id.slice(0, name)), id.slice(name)];
}

export function totalOf(states: MeshSummary['states'], only?: State): number {
  return states.reduce((sum, { state, count }) => sum + (state === (only ?? state) ? count : 0), 0);
}

export function labelsOf({ labels }: MeshSummary): string[] {
  return Object.entries(labels).map(([key, value]) => `${key}=${value}`);
}

export function notice(tone: Tone, title: Child, ...lines: Child[]): Markup {
  return h(
    'div.notice',
    { 'data-tone': tone },
    h('strong.mark', {}, title),
    lines.map((line) => line && h('p', {}, line)),
  );
}

export function fact(name: string, ...value: Child[]): Markup {
  return h('div', { key: name }, h('dt', {}, name), h('dd', {}, value));
}

export function card(title: string, aside: Child, ...body: Child[]): Markup {
  return h('section.card', { key: title, 'aria-label': title }, h('header', {}, h('h2', {}, title), aside), body);
}

export function empty(text: string): Markup {
  return h('p.empty', {}, text);
}

export function leftOut({ items, total }: Some<unknown>): string | false {
  return total > items.length && `and ${number(total - items.length)} more`;
}

export function filterBox({ filter }: Route, label: string): Markup {
  const attributes = { id: 'filter', type: 'search', autocomplete: 'off', spellcheck: 'false' };
  return h('input', { ...attributes, placeholder: label, 'aria-label': label, value: filter ?? '' });
}

/** Each row ends in a `reasons` cell. */
export function table(name: string, headings: readonly string[], rows: readonly Markup[]): Markup {
  const head = [...headings, 'Reason'].map((text) => h('th', { scope: 'col' }, text));
  return h(`table.list.${name}`, {}, h('thead', {}, h('tr', {}, head)), h('tbody', { 'data-list': '' }, rows));
}

export function reasons(...texts: Child[]): Markup {
  return h(
    'td.reasons',
    {},
    texts.map((text) => (typeof text === 'string' && text ? h('p.reason', {}, text) : text)),
  );
}

/** Tab stops at one link of a list, and the arrow keys reach the others. */
export function item(href: string, isStop: boolean): { href: string; tabindex: number; 'data-item': string } {
  return { href, tabindex: isStop ? 0 : -1, 'data-item': '' };
}
