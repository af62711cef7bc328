interface Visit<Node> {
  /** Its place on the stack. */
  depth: number;
  /** The lowest place on the stack that it is known to reach. */
  reached: number;
  edges: Iterator<Node>;
}

/** The nodes in groups that reach each other, with each group after those that it has an edge to. By Tarjan's method. */
export function strongComponents<Node>(nodes: readonly Node[], edgesOf: (node: Node) => readonly Node[]): Node[][] {
  const components: Node[][] = [];
  const stack: Node[] = [];
  /** Of a node that is visited, its place on the stack; or infinity once its component is found. */
  const depths = new Map<Node, number>();
  // Without recursion, as a path can be as long as a table. The first visit is of no node, and leads to all.
  const path: Visit<Node>[] = [{ depth: Infinity, reached: -1, edges: nodes.values() }];

  for (let visit = path.at(-1); visit; visit = path.at(-1)) {
    const edge = visit.edges.next();
    if (!edge.done) {
      const known = depths.get(edge.value);
      if (known === undefined) {
        const depth = stack.push(edge.value) - 1;
        depths.set(edge.value, depth);
        path.push({ depth, reached: depth, edges: edgesOf(edge.value).values() });
      } else visit.reached = Math.min(visit.reached, known);
      continue;
    }
    path.pop();
    const caller = path.at(-1);
    if (caller) caller.reached = Math.min(caller.reached, visit.reached);
    if (visit.reached < visit.depth) continue;
    const component = stack.splice(visit.depth);
    for (const member of component) depths.set(member, Infinity);
    components.push(component);
  }
  return components;
}
