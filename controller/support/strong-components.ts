/** The nodes in groups that reach each other, with each group after those that it has an edge to. By Tarjan's method. */
export function strongComponents<Node>(nodes: readonly Node[], edgesOf: (node: Node) => readonly Node[]): Node[][] {
  const components: Node[][] = [];
  const stack: Node[] = [];
  /** Of a node that is visited, its place on the stack; or infinity once its component is found. */
  const depths = new Map<Node, number>();

  function visit(node: Node): number {
    const known = depths.get(node);
    if (known !== undefined) return known;
    const depth = stack.push(node) - 1;
    depths.set(node, depth);
    const reached = Math.min(depth, ...edgesOf(node).map(visit));
    if (reached < depth) return reached;
    const component = stack.splice(depth);
    for (const member of component) depths.set(member, Infinity);
    components.push(component);
    return Infinity;
  }

  nodes.forEach(visit);
  return components;
}
