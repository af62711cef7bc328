import type { Lineage } from './api.ts';

type Edges = readonly (readonly [string, string])[];

/** By node, those that its edges lead to. */
export function neighbours(edges: Edges, direction: 'down' | 'up' | 'both'): Map<string, string[]> {
  const found = new Map<string, string[]>();
  const join = (from: string, to: string): void => {
    if (!found.get(from)?.push(to)) found.set(from, [to]);
  };
  for (const [from, to] of edges) {
    if (direction !== 'up') join(from, to);
    if (direction !== 'down') join(to, from);
  }
  return found;
}

/** `starts`, and all that can be reached from them: the nearest first. */
export function reach(starts: readonly string[], next: ReadonlyMap<string, readonly string[]>): Set<string> {
  const seen = new Set(starts);
  for (const id of seen) for (const other of next.get(id) ?? []) seen.add(other);
  return seen;
}

/** The part of a lineage that feeds some nodes, or is fed by them. */
export function around({ nodes, edges }: Lineage, ids: readonly string[]): Lineage {
  const up = reach(ids, neighbours(edges, 'up'));
  const down = reach(ids, neighbours(edges, 'down'));
  return {
    nodes: nodes.filter(({ id }) => up.has(id) || down.has(id)),
    edges: edges.filter(([from, to]) => up.has(to) || down.has(from)),
  };
}

/** What is in either of two parts of a lineage, in the order of the whole. */
export function union({ nodes, edges }: Lineage, first: Lineage, second: Lineage | undefined): Lineage {
  const kept = new Set<unknown>([first, second].flatMap((part) => (part ? [...part.nodes, ...part.edges] : [])));
  return { nodes: nodes.filter((node) => kept.has(node)), edges: edges.filter((edge) => kept.has(edge)) };
}
