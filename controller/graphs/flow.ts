import type { GraphNode, GraphWire } from '../mesh/objects/graph.ts';
import { mapValues } from '../support/collections.ts';
import type { Failure, Gate } from './reasons.ts';

/** The address of something that a task gave. */
export type Output = `TaskOutput.${string}`;

/** A task that has been added: gives the address of one of its outputs. */
export type Task = (output: string) => Output;

/** The address of anything in a run's state. */
export type Address = Output | `${'Global' | 'Operation'}.${string}`;

export type Condition =
  | [left: Address, operator: '==' | '>' | 'contains', right: string | number]
  | [left: Address, operator: 'truthy' | 'falsy'];

/** As a whole setting, this hands over an output with its type, and what it holds is never read as a template. */
export function valueOf(output: Address): string {
  return `{~D:Record.${output}~}`;
}

/** Within a setting, this gives an output as text, or `fallback` if there is none. It does not see a large one. */
export function textOf(output: Address, fallback = ''): string {
  return `{~D:Record.${output}${fallback && `:${fallback}`}~}`;
}

/**
 * The hub rewrites all its graphs at each write, and every field counts. So a node lists no ports and a wire has no type. The
 * hub's editor adds ports by itself, as `NODE-EVENT`. Its engine takes a port's hash with `-eo-` in it for an event, which
 * is named by what follows. Both hold when the hash of a task ends in this.
 */
const TASK_SUFFIX = '-eo';

/** The inverse of how `Flow` makes a hash. Graphs that 0.1.0 stored have no suffix. */
export function parseNodeHash(hash: string): { step: number | undefined; node: string } {
  const bare = hash.endsWith(TASK_SUFFIX) ? hash.slice(0, -TASK_SUFFIX.length) : hash;
  const [, step, node = ''] = /^(?:step(\d+)-)?(.*)$/s.exec(bare) ?? [];
  return { step: step === undefined ? undefined : Number(step), node };
}

/** A way out of a node. */
export type Exit = [node: GraphNode, event: string];

/** The ways by which some nodes fail: by a check of their own, or by an error that a beacon gives. */
export interface Caught {
  failures: Exit[];
  beaconErrors: Exit[];
}

const EVENTS: Record<string, [input: string, output: string]> = {
  start: ['', 'Out'],
  end: ['In', ''],
  'if-conditional': ['Evaluate', 'True'],
  'set-value': ['Execute', 'Complete'],
  'replace-string': ['Replace', 'ReplaceComplete'],
  'launch-operation': ['Launch', 'Completed'],
};
const NODES_PER_LINE = 6;

/** A setting as the hub will give it back. */
function asStored(setting: unknown): unknown {
  return typeof setting === 'object' ? JSON.parse(JSON.stringify(setting)) : setting;
}

/** Builds a graph with no parallel branches, because the hub can lose their results. */
export class Flow {
  readonly nodes: GraphNode[] = [];
  readonly wires: GraphWire[] = [];
  #exits: Exit[] = [];
  #prefix = '';
  #placed = 0;
  #caught: Caught | undefined;

  constructor(build: (flow: Flow) => void) {
    this.#next('start', 'start');
    build(this);
    this.#prefix = '';
    // A run ends where no wire leads on. But the hub logs a warning where a test has a wire for its other answer only.
    if (this.#exits.some(([node]) => node.Type === 'if-conditional')) this.#next('end', 'end');
  }

  /** The nodes that follow are those of the nth step of a Batch, counted from 1; or of no step. */
  step(n: number | undefined): void {
    this.#prefix = n === undefined ? '' : `step${n}-`;
  }

  task(name: string, type: string, settings: Record<string, unknown>): Task {
    const node = this.#next(name + TASK_SUFFIX, type, settings);
    if (type.startsWith('beacon-')) this.#caught?.beaconErrors.push([node, 'Error']);
    return this.taskNamed(name);
  }

  set(name: string, ToAddress: Address, Value: string): void {
    this.task(name, 'set-value', { ToAddress, Value });
  }

  /** Whether the nodes that are added now are within `catching`. */
  get catchesFailures(): boolean {
    return this.#caught !== undefined;
  }

  /** What `build` adds does not end the run where it fails, but leaves by the exits that are given back. */
  catching(build: () => void): Caught {
    const caught: Caught = { failures: [], beaconErrors: [] };
    this.#caught = caught;
    build();
    this.#caught = undefined;
    return caught;
  }

  /** Adds nodes to the side, which only `from` leads to, and gives the ways out of them. */
  branch(from: readonly Exit[], build: () => void): Exit[] {
    const main = this.#exits;
    this.#exits = [...from];
    build();
    const exits = this.#exits;
    this.#exits = main;
    return exits;
  }

  /** These lead to the next node too. */
  join(exits: readonly Exit[]): void {
    this.#exits.push(...exits);
  }

  /** A task that may be yet to be added. In a loop, it gives what it gave the time before. */
  taskNamed(name: string): Task {
    const hash = this.#prefix + name + TASK_SUFFIX;
    return (output) => `TaskOutput.${hash}.${output}`;
  }

  /** Goes on when the condition holds, and otherwise fails the run at a node that is named after the failure. */
  require(name: string, condition: Condition, failure: Failure): void {
    const test = this.#test(name, condition);
    if (this.#caught) {
      this.#caught.failures.push(...this.branch([[test, 'False']], () => this.set(failure, 'Global.failure', failure)));
      return;
    }
    // A set-value with no address is the one built-in task that fails a run and does nothing else.
    this.#connect([test, 'False'], this.#add(failure, 'set-value', this.#placed - 1, 170));
  }

  /**
   * As `require`, in one node where that takes two. `pass` must hold an address that may be written, or else null, at
   * which the node fails.
   */
  gate(name: Gate, pass: Output, failure: Failure): void {
    // The hub counts a node's error even where a wire leads on from it.
    if (this.#caught) this.require(name, [pass, 'truthy'], failure);
    else this.task(name, 'set-value', { ToAddress: valueOf(pass) });
  }

  onlyIf(name: string, condition: Condition, build: () => void): void {
    const test = this.#test(name, condition);
    build();
    this.#exits.push([test, 'False']);
  }

  unless(name: string, condition: Condition, build: () => void): void {
    const test = this.#test(name, condition);
    this.#exits = [[test, 'False']];
    build();
    this.#exits.push([test, 'True']);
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

  #test(name: string, [DataAddress, Operator, right = '']: Condition): GraphNode {
    return this.#next(name + TASK_SUFFIX, 'if-conditional', { DataAddress, Operator, CompareValue: String(right) });
  }

  #next(name: string, type: string, settings?: Record<string, unknown>): GraphNode {
    const node = this.#add(name, type, this.#placed++, 0);
    if (settings) node.Data = mapValues(settings, asStored);
    for (const exit of this.#exits) this.#connect(exit, node);
    this.#exits = [[node, EVENTS[type]?.[1] ?? 'Complete']];
    return node;
  }

  #add(name: string, Type: string, place: number, below: number): GraphNode {
    const Hash = this.#prefix + name;
    const X = 40 + (place % NODES_PER_LINE) * 300;
    const Y = 40 + Math.floor(place / NODES_PER_LINE) * 380 + below;
    const Title = this.#prefix + parseNodeHash(name).node;
    // The editor adds ports only to a list that is there.
    const node = { Hash, Type, Title, X, Y, Ports: [] };
    this.nodes.push(node);
    return node;
  }

  #connect([from, event]: Exit, to: GraphNode): void {
    this.wires.push({
      SourceNodeHash: from.Hash,
      SourcePortHash: `${from.Hash}-${event}`,
      TargetNodeHash: to.Hash,
      TargetPortHash: `${to.Hash}-${EVENTS[to.Type]?.[0] ?? 'Trigger'}`,
    });
  }
}
