import type { GraphNode, GraphWire } from '../mesh/objects/graph.ts';
import type { Failure } from './reasons.ts';

/** The address of something that a task gave. */
export type Output = `TaskOutput.${string}`;

/** A task that has been added: gives the address of one of its outputs. */
export type Task = (output: string) => Output;

export type Condition = [left: Output, operator: '==' | '>', right: string | number];

/** As a whole setting, this hands over an output with its type, and what it holds is never read as a template. */
export function valueOf(output: Output): string {
  return `{~D:Record.${output}~}`;
}

/** Within a setting, this gives an output as text, or `fallback` if there is none. It does not see a large one. */
export function textOf(output: Output, fallback = ''): string {
  return `{~D:Record.${output}${fallback && `:${fallback}`}~}`;
}

type Node = GraphNode & { Ports: { Hash: string; Direction: 'output'; Side: string; Label: string }[] };
type Exit = [node: Node, event: string];

const EVENTS: Record<string, [input: string, output: string]> = {
  start: ['', 'Out'],
  end: ['In', ''],
  'if-conditional': ['Evaluate', 'True'],
  'set-value': ['Execute', 'Complete'],
  'replace-string': ['Replace', 'ReplaceComplete'],
};
const NODES_PER_LINE = 6;

/** Builds a graph with no parallel branches, because the hub can lose their results. */
export class Flow {
  readonly nodes: Node[] = [];
  readonly wires: GraphWire[] = [];
  #exits: Exit[] = [];
  #prefix = '';
  #placed = 0;

  constructor(build: (flow: Flow) => void) {
    this.#next('start', 'start');
    build(this);
    this.#prefix = '';
    this.#next('end', 'end');
  }

  /** The nodes that follow are those of the nth step of a Batch, counted from 1. */
  step(n: number): void {
    this.#prefix = `step${n}-`;
  }

  task(name: string, type: string, settings: Record<string, unknown>): Task {
    this.#next(name, type, settings);
    return this.taskNamed(name);
  }

  /** A task that may be yet to be added. In a loop, it gives what it gave the time before. */
  taskNamed(name: string): Task {
    const hash = this.#prefix + name;
    return (output) => `TaskOutput.${hash}.${output}`;
  }

  /** Goes on when the condition holds, and otherwise fails the run at a node that is named after the failure. */
  require(condition: Condition, failure: Failure): void {
    const test = this.#test(`if-${failure}`, condition);
    // A set-value with no address is the one built-in task that fails a run and does nothing else.
    this.#connect([test, 'False'], this.#add(failure, 'set-value', this.#placed - 1, 170));
  }

  onlyIf(name: string, condition: Condition, build: () => void): void {
    const test = this.#test(name, condition);
    build();
    this.#exits.push([test, 'False']);
  }

  /** Goes back to the task that was added last, for as long as the condition holds. */
  repeatWhile(name: string, condition: Condition): void {
    this.#loopTo(this.nodes.length - 1, name, condition);
  }

  /** Runs what `build` adds, and again for as long as the condition holds. */
  repeat(name: string, build: () => void, condition: Condition): void {
    const before = this.nodes.length;
    build();
    this.#loopTo(before, name, condition);
  }

  #loopTo(index: number, name: string, condition: Condition): void {
    const test = this.#test(name, condition);
    this.#connect([test, 'True'], this.nodes[index] ?? test);
    this.#exits = [[test, 'False']];
  }

  #test(name: string, [DataAddress, Operator, right]: Condition): Node {
    return this.#next(name, 'if-conditional', { DataAddress, Operator, CompareValue: String(right) });
  }

  #next(name: string, type: string, settings?: Record<string, unknown>): Node {
    const node = this.#add(name, type, this.#placed++, 0);
    // Through JSON, so that the settings here are those that the hub will give back.
    if (settings) node.Data = JSON.parse(JSON.stringify(settings)) as Record<string, unknown>;
    for (const exit of this.#exits) this.#connect(exit, node);
    this.#exits = [[node, EVENTS[type]?.[1] ?? 'Complete']];
    return node;
  }

  #add(name: string, Type: string, place: number, below: number): Node {
    const Hash = this.#prefix + name;
    const X = 40 + (place % NODES_PER_LINE) * 300;
    const Y = 40 + Math.floor(place / NODES_PER_LINE) * 380 + below;
    const node = { Hash, Type, Title: Hash, X, Y, Width: 240, Ports: [] };
    this.nodes.push(node);
    return node;
  }

  /**
   * The hub rewrites all its graphs at each write, so every field counts. It needs only the name of an output, which it
   * takes from the port's hash; and the editor adds the input ports by itself, under the hashes that are used here.
   */
  #connect([from, Label]: Exit, to: Node): void {
    const Hash = `n-eo-${Label}`;
    from.Ports.push({ Hash, Direction: 'output', Side: 'right-bottom', Label });
    this.wires.push({
      ConnectionType: 'Event',
      SourceNodeHash: from.Hash,
      SourcePortHash: Hash,
      TargetNodeHash: to.Hash,
      TargetPortHash: `${to.Hash}-${EVENTS[to.Type]?.[0] ?? 'Trigger'}`,
    });
  }
}
