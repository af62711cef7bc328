import type { GraphNode, GraphWire } from '../mesh/objects/graph.ts';
import type { Reason } from './reasons.ts';

/** The address of something that a task gave. */
export type Output = `TaskOutput.${string}`;

/** A task that has been added: gives the address of one of its outputs. */
export type Task = (output: string) => Output;

export type Condition = [left: Output, operator: '==' | '>' | '>=' | 'contains', right: string | number];

/** As a whole setting, this hands over an output with its type, and what it holds is never read as a template. */
export function valueOf(output: Output): string {
  return `{~D:Record.${output}~}`;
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

/** Builds a graph as a straight line, because the hub can lose the results of parallel branches. */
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
    const { Hash } = this.#next(name, type, settings);
    return (output) => `TaskOutput.${Hash}.${output}`;
  }

  /** Goes on when the condition holds, and otherwise fails the run. `subject` tells two checks of one reason apart. */
  require(condition: Condition, reason: Reason, subject?: string): void {
    this.#failOn('False', condition, reason, subject);
  }

  forbid(condition: Condition, reason: Reason, subject?: string): void {
    this.#failOn('True', condition, reason, subject);
  }

  onlyIf(name: string, condition: Condition, build: () => void): void {
    const test = this.#test(name, condition);
    build();
    this.#exits.push([test, 'False']);
  }

  /** Goes back to the task that was added last, for as long as the condition holds. */
  repeatWhile(name: string, condition: Condition): void {
    const task = this.nodes.at(-1);
    const test = this.#test(name, condition);
    if (task) this.#connect([test, 'True'], task);
    this.#exits = [[test, 'False']];
  }

  #failOn(event: 'True' | 'False', condition: Condition, reason: Reason, subject: string | undefined): void {
    const name = subject ? `${reason}-in-${subject}` : reason;
    const test = this.#test(`if-${name}`, condition);
    // A set-value with no address is the one built-in task that fails a run and does nothing else.
    this.#connect([test, event], this.#add(name, 'set-value', this.#placed - 1, 170));
    this.#exits = [[test, event === 'True' ? 'False' : 'True']];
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
