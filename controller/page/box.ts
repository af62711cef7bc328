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

export function remarkOn({ state, runFailed }: LineageNode): { text: string; tone: Tone } | undefined {
  if (state && state !== 'in-sync') return { text: state, tone: TONES[state] };
  return runFailed ? { text: 'run failed', tone: 'bad' } : undefined;
}

function captionOf(node: LineageNode): Caption {
  const pattern = node.state ? /^(.*?)\/(.*)$/s : /^(file(?= )|.*?(?= \(query\)$)|[^.]*).(.*)$/s;
  const [, kind = '', name = node.id] = pattern.exec(node.id) ?? [];
  const remark = remarkOn(node);
  return { kind: linesOf(kind, '11px'), name: linesOf(name, '600 13px'), remark: remark ? [remark.text] : [] };
}

export function heightOf(node: LineageNode): number {
  const { kind, name, remark } = captionOf(node);
  return BOX.height + (kind.length + name.length + remark.length - 2) * LINE_HEIGHT;
}

export function box(node: LineageNode, { x, y }: Point, attributes: Attributes): Markup {
  const { id, state } = node;
  const { kind, name, remark } = captionOf(node);
  const height = heightOf(node);
  const label = [id, ...remark].join(', ');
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
      'data-tone': remarkOn(node)?.tone ?? (state && TONES[state]),
    },
    h('title', {}, label),
    h('rect', { width: BOX.width, height, rx: state ? 10 : 3 }),
    lines.map(({ part, text }, index) => h(`text.${part}`, { x: PADDING, y: (index + 1) * LINE_HEIGHT + 1 }, text)),
  );
}
