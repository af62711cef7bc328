import type { LineageNode } from './api.ts';
import { h, type Attributes, type Markup } from './dom.ts';
import { BOX, type Point } from './layout.ts';
import { TONES, type Tone } from './parts.ts';
import { wrap } from './wrap.ts';

const PADDING = 12;
const LINE_HEIGHT = 16;

/** The lines of a box: its kind or connection, its name, and what is the matter with it. */
interface Caption {
  kind: string[];
  name: string[];
  remark: string[];
}

interface Remark {
  text: string;
  tone: Tone;
}

const ruler = new OffscreenCanvas(0, 0).getContext('2d');
const wrapped = new Map<string, string[]>();

/** `font` is that of the line in lineage.css. */
function linesOf(text: string, font: string): string[] {
  const key = `${font} ${text}`;
  const known = wrapped.get(key);
  if (known || !ruler) return known ?? [text];
  ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  const lines = wrap(text, (line) => ruler.measureText(line).width <= BOX.width - 2 * PADDING);
  wrapped.set(key, lines);
  return lines;
}

/** What is the matter with it, worst first. */
export function remarksOn({ state, runFailed, stale, downstreamOf }: LineageNode): Remark[] {
  const remarks: Remark[] = [];
  if (state === 'failed' || state === 'blocked') remarks.push({ text: state, tone: TONES[state] });
  if (runFailed) remarks.push({ text: 'run failed', tone: 'bad' });
  if (stale) remarks.push({ text: 'stale', tone: TONES.stale });
  if (downstreamOf) remarks.push({ text: `upstream is ${downstreamOf.trouble}`, tone: 'warn' });
  if (state && !['failed', 'blocked', 'in-sync'].includes(state)) remarks.push({ text: state, tone: TONES[state] });
  return remarks;
}

function captionOf(node: LineageNode): Caption {
  const pattern = node.state ? /^(.*?)\/(.*)$/s : /^(file(?= )|.*?(?= \(query\)$)|[^.]*).(.*)$/s;
  const [, kind = '', name = node.id] = pattern.exec(node.id) ?? [];
  const remark = remarksOn(node)
    .map(({ text }) => text)
    .join(', ');
  return {
    kind: linesOf(kind, '11px'),
    name: linesOf(name, '600 13px'),
    remark: remark ? linesOf(remark, '600 11px') : [],
  };
}

export function heightOf(node: LineageNode): number {
  const { kind, name, remark } = captionOf(node);
  return BOX.height + (kind.length + name.length + remark.length - 2) * LINE_HEIGHT;
}

export function box(node: LineageNode, { x, y }: Point, attributes: Attributes): Markup {
  const { id, state, downstreamOf } = node;
  const { kind, name, remark } = captionOf(node);
  const height = heightOf(node);
  const remarks = remarksOn(node);
  const label = [id, ...remarks.map(({ text }) => text)].join(', ');
  const lines = [
    ...kind.map((text) => ({ part: 'kind', text })),
    ...name.map((text) => ({ part: 'name', text })),
    ...remark.map((text) => ({ part: 'remark', text })),
  ];
  return h(
    `a.box.${state ? 'resource' : 'place'}`,
    {
      ...attributes,
      key: id,
      transform: `translate(${x} ${y - height / 2})`,
      'aria-label': label,
      'data-tone': remarks[0]?.tone ?? (state && TONES[state]),
      'data-downstream': downstreamOf?.resource,
    },
    h('title', {}, label, downstreamOf && `\nDownstream of ${downstreamOf.resource}`),
    h('rect', { width: BOX.width, height, rx: state ? 10 : 3 }),
    lines.map(({ part, text }, index) => h(`text.${part}`, { x: PADDING, y: (index + 1) * LINE_HEIGHT + 1 }, text)),
  );
}
