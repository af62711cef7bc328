import type { Lineage, LineageNode } from './api.ts';
import { neighbours, reach } from './reach.ts';

const GAP = { x: 44, y: 12, parts: 24 };
const LANE_HEIGHT = 4;
/** An edge that skips more columns than this gets no lanes, which bounds their number. */
const LONGEST_ROUTED = 16;
/** A node with hundreds of neighbours stays near the first of them, where it can be found. */
const FARTHEST_DROP = 220;
/** Boxes up to this height take equal room, so that chains which lie side by side stay level. */
const TALLEST_ROW = 106;
const SWEEPS = ['up', 'down', 'up', 'down', 'up'] as const;

export interface Size {
  width: number;
  height: number;
}

/** The place of a box or a lane. `x` and `y` are the middle of its left side, and it is as wide as its column. */
export interface Slot extends Size {
  x: number;
  y: number;
  column: number;
  /** The height that is kept clear for it. */
  room: number;
}

export interface Layout {
  width: number;
  height: number;
  boxes: Map<string, Slot>;
  /** For each edge, in order: its first box, the lanes that take it past other columns, and its last box. */
  routes: Slot[][];
}

/** Pure. Lays a lineage out from left to right, with parts that are not connected under each other. */
export function layOut({ nodes, edges }: Lineage, sizeOf: (node: LineageNode) => Size): Layout {
  const used = [...new Set(nodes.map(({ column }) => column))].sort((a, b) => a - b);
  const columns = new Map(used.map((column, index) => [column, index]));
  const sized = nodes.map((node) => ({ id: node.id, column: columns.get(node.column) ?? 0, ...sizeOf(node) }));
  const widths = used.map(() => 0);
  for (const { column, width } of sized) widths[column] = Math.max(widths[column] ?? 0, width);
  const lefts = [0];
  for (const width of widths) lefts.push((lefts.at(-1) ?? 0) + width + GAP.x);

  const slots = new Map<string, Slot>();
  const add = (id: string, column: number, height: number): string => {
    slots.set(id, { column, height, room: height, width: widths[column] ?? 0, x: lefts[column] ?? 0, y: 0 });
    return id;
  };
  for (const { id, column, height } of sized) add(id, column, height);
  const boxes = new Map(slots);

  const paths = edges.map(([from, to]) => {
    const first = slots.get(from)?.column ?? 0;
    const last = slots.get(to)?.column ?? 0;
    const length = last - first - 1 > LONGEST_ROUTED ? 0 : last - first - 1;
    // The edges that leave one node share their lanes.
    const lanes = Array.from({ length }, (_, n) => add(`\n${n} ${from}`, first + n + 1, LANE_HEIGHT));
    return [from, ...lanes, to];
  });
  const hops = paths.flatMap((path) => path.slice(1).map((to, n) => [path[n] ?? to, to] as const));
  const links = { up: neighbours(hops, 'up'), down: neighbours(hops, 'down'), both: neighbours(hops, 'both') };

  const placed = new Set<string>();
  let top = 0;
  for (const { id } of nodes) {
    if (placed.has(id)) continue;
    const part = [...reach([id], links.both)];
    for (const member of part) placed.add(member);
    evenOut(part.flatMap((member) => boxes.get(member) ?? []));
    top = arrange(part, slots, links, top) + GAP.parts;
  }
  return {
    width: Math.max(0, (lefts.at(-1) ?? 0) - GAP.x),
    height: Math.max(0, top - GAP.parts),
    boxes,
    routes: paths.map((path) => path.flatMap((id) => slots.get(id) ?? [])),
  };
}

function evenOut(boxes: readonly Slot[]): void {
  const row = boxes.reduce((most, { height }) => (height > TALLEST_ROW ? most : Math.max(most, height)), 0);
  for (const box of boxes) box.room = Math.max(box.height, row);
}

/** Draws each node towards its neighbours, sweeping right and left in turn. Gives the bottom of the part. */
function arrange(
  part: readonly string[],
  slots: ReadonlyMap<string, Slot>,
  links: Record<'up' | 'down', ReadonlyMap<string, string[]>>,
  top: number,
): number {
  const sparse: { id: string; slot: Slot }[][] = [];
  for (const id of part) {
    const slot = slots.get(id);
    if (slot) (sparse[slot.column] ??= []).push({ id, slot });
  }
  const columns = Object.values(sparse);
  for (const side of SWEEPS) {
    for (const column of side === 'up' ? columns : columns.toReversed()) {
      for (const { id, slot } of column) {
        const ys = links[side].get(id)?.map((other) => slots.get(other)?.y ?? 0) ?? [slot.y];
        const mean = ys.reduce((sum, y) => sum + y) / ys.length;
        slot.y = Math.min(mean, ys.reduce((a, b) => Math.min(a, b)) + FARTHEST_DROP);
      }
      spread(column.sort((a, b) => a.slot.y - b.slot.y).map(({ slot }) => slot));
    }
  }
  const all = columns.flat().map(({ slot }) => slot);
  const shift = top - all.reduce((least, { y, height }) => Math.min(least, y - height / 2), Infinity);
  for (const slot of all) slot.y = Math.round(slot.y + shift);
  return all.reduce((most, { y, height }) => Math.max(most, y + height / 2), top);
}

/** Moves a column's slots apart, in their order. Those that collide move as a block, to about where they want to be. */
function spread(column: readonly Slot[]): void {
  const blocks: { size: number; sum: number; first: number; base: number }[] = [];
  const offsets: number[] = [];
  let stacked = 0;
  for (const { y, room } of column) {
    const offset = stacked + room / 2;
    offsets.push(offset);
    stacked += room + GAP.y;
    let block = { size: 1, sum: y - offset, first: y - offset, base: y - offset };
    for (let last = blocks.at(-1); last && last.base > block.base; last = blocks.at(-1)) {
      blocks.pop();
      const size = last.size + block.size;
      const sum = last.sum + block.sum;
      block = { size, sum, first: last.first, base: Math.max(sum / size, last.first - FARTHEST_DROP) };
    }
    blocks.push(block);
  }
  const bases = blocks.flatMap(({ size, base }) => Array<number>(size).fill(base));
  for (const [index, slot] of column.entries()) slot.y = (bases[index] ?? 0) + (offsets[index] ?? 0);
}
