import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Lineage } from '../../controller/page/api.ts';
import { layOut } from '../../controller/page/layout.ts';
import { wrap } from '../../controller/page/wrap.ts';
import { around } from '../../controller/page/reach.ts';

const BOX = { width: 160, height: 42 };
const sizeOf = ({ id }: { id: string }) => ({ width: BOX.width - id.length, height: BOX.height });

const lineages = fc
  .tuple(
    fc.array(fc.nat(6), { minLength: 1, maxLength: 40 }),
    fc.array(fc.tuple(fc.nat(), fc.nat()), { maxLength: 60 }),
  )
  .map(([columns, pairs]): Lineage => ({
    nodes: columns.map((column, n) => ({ id: String(n), column })),
    edges: pairs.map(([from, to]) => [String(from % columns.length), String(to % columns.length)]),
  }));

it('boxes lie inside the picture, clear of each other and of the edges that pass them', () => {
  fc.assert(
    fc.property(lineages, (lineage) => {
      const { boxes, routes, width, height } = layOut(lineage, sizeOf);
      const all = [...boxes.values()];
      const lanes = routes.flatMap((route) => route.slice(1, -1));
      const crowded = (others: typeof all, room: number) =>
        all.filter((a) => others.some((b) => a !== b && a.x === b.x && Math.abs(a.y - b.y) < room));
      expect([crowded(all, BOX.height), crowded(lanes, BOX.height / 2)]).toEqual([[], []]);
      expect(all.filter(({ x, y, width: own }) => !(x + own <= width && y >= BOX.height / 2 && y < height))).toEqual(
        [],
      );
      expect(routes.map((route) => [route[0], route.at(-1)])).toEqual(
        lineage.edges.map((edge) => edge.map((id) => boxes.get(id))),
      );
    }),
  );
});

it('chains that lie side by side stay level, though their boxes differ in height', () => {
  const chains = Array.from({ length: 50 }, (_, n) => [`low ${n}`, `tall ${n}`] as const);
  const nodes = [{ id: 'table', column: 0 }, ...chains.flatMap((ids) => ids.map((id, n) => ({ id, column: n + 1 })))];
  const edges = chains.flatMap(([low, tall]): Lineage['edges'] => [
    ['table', low],
    [low, tall],
  ]);
  const { boxes } = layOut({ nodes, edges }, ({ id }) => ({ width: 100, height: id.startsWith('tall') ? 90 : 42 }));
  expect(chains.filter(([low, tall]) => boxes.get(low)?.y !== boxes.get(tall)?.y)).toEqual([]);
});

it('a table with a thousand readers stays near the top', () => {
  const readers = Array.from({ length: 1000 }, (_, n) => ({ id: `reader ${n}`, column: 1 }));
  const { boxes } = layOut(
    {
      nodes: [{ id: 'table', column: 0 }, ...readers],
      edges: readers.map(({ id }) => ['table', id]),
    },
    sizeOf,
  );
  expect(boxes.get('table')?.y).toBeLessThan(400);
});

it('a trace holds what feeds a node and what it feeds, and not its siblings', () => {
  const nodes = ['a', 'b', 'c', 'd'].map((id) => ({ id, column: 0 }));
  const edges = ['ab', 'bc', 'ad', 'ac'].map((pair): [string, string] => [pair.charAt(0), pair.charAt(1)]);
  expect(around({ nodes, edges }, ['b'])).toEqual({ nodes: nodes.slice(0, 3), edges: edges.slice(0, 2) });
});

it('a name is broken into lines that fit, at its joints where it has any, and loses nothing', () => {
  const fits = (line: string) => Array.from(line).length <= 16;
  expect(wrap('warehouse-daily-invoices-apac-15', fits)).toEqual(['warehouse-daily-', 'invoices-apac-15']);
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('a', '1', '-', '.', '東', '𠮷'), maxLength: 80 }), (name) => {
      const lines = wrap(name, fits);
      expect([lines.join(''), lines.every(fits)]).toEqual([name, true]);
    }),
    { seed: 1 },
  );
});
