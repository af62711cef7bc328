import type { LineageNode } from './api.ts';
import { h, type Attributes, type Markup } from './dom.ts';
import type { Size, Slot } from './layout.ts';
import { TONES, type Tone } from './parts.ts';
import { wrap } from './wrap.ts';

const PADDING = { x: 12, y: 5 };
const LINE_HEIGHT = 16;
const TEXT_WIDTH = { least: 64, most: 176 };
/** The parts of a box's text: its kind or connection, its name, and what is the matter with it. As in lineage.css. */
const FONTS = { kind: '11px', name: '600 13px', remark: '600 11px' };

interface Line {
  part: keyof typeof FONTS;
  text: string;
  width: number;
}

interface Remark {
  text: string;
  tone: Tone;
}

const ruler = new OffscreenCanvas(0, 0).getContext('2d');
const wrapped = new Map<string, Line[]>();

function linesOf(part: Line['part'], whole: string): Line[] {
  const key = `${part} ${whole}`;
  const known = wrapped.get(key);
  if (known) return known;
  if (!ruler) throw new Error('this browser cannot measure text');
  ruler.font = `${FONTS[part]} ${getComputedStyle(document.body).fontFamily}`;
  const widthOf = (text: string): number => Math.ceil(ruler.measureText(text).width);
  const lines = wrap(whole, (text) => widthOf(text) <= TEXT_WIDTH.most).map((text) => ({
    part,
    text,
    width: widthOf(text),
  }));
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

function captionOf(node: LineageNode): Line[] {
  const pattern = node.state ? /^(.*?)\/(.*)$/s : /^((?:file|module)(?= )|.*?(?= \(query\)$)|[^.]*).(.*)$/s;
  const [, kind = '', name = node.id] = pattern.exec(node.id) ?? [];
  const remark = remarksOn(node)
    .map(({ text }) => text)
    .join(', ');
  return [...linesOf('kind', kind), ...linesOf('name', name), ...(remark ? linesOf('remark', remark) : [])];
}

export function sizeOf(node: LineageNode): Size {
  const lines = captionOf(node);
  return {
    width: Math.max(TEXT_WIDTH.least, ...lines.map(({ width }) => width)) + 2 * PADDING.x,
    height: lines.length * LINE_HEIGHT + 2 * PADDING.y,
  };
}

export function box(node: LineageNode, { x, y, width, height }: Slot, attributes: Attributes): Markup {
  const { id, state, downstreamOf } = node;
  const remarks = remarksOn(node);
  const label = [id, ...remarks.map(({ text }) => text)].join(', ');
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
    h('rect', { width, height, rx: state ? 10 : 3 }),
    captionOf(node).map(({ part, text }, index) =>
      h(`text.${part}`, { x: PADDING.x, y: (index + 1) * LINE_HEIGHT + 1 }, text),
    ),
  );
}
