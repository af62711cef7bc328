import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { isoNow, uniqueMs } from '../clock.ts';
import { messageOf, positive, Row, Text } from '../values.ts';
import { BUILT_IN_TASKS, type Launch, type TaskResult } from './built-in-tasks.ts';
import { NO_BEACONS } from './dispatch.ts';
import { Graph, nextNodes, settingsOf, type GraphNode, type RunState } from './graph.ts';
import type { ActionSchema, WorkQueue } from './work-queue.ts';

/** What the hub calls a manifest. */
export interface Run {
  Hash: string;
  OperationHash: string;
  OperationName: string;
  Status: 'In Progress' | 'Waiting' | 'Complete' | 'Failed' | 'Error';
  RunMode: 'standard';
  Live: boolean;
  StartTime: string;
  StopTime: string | null;
  ElapsedMs: number;
  Output: Row;
  GlobalState: Row;
  OperationState: Row;
  TaskOutputs: Record<string, Row>;
  TaskManifests: Record<string, { Executions: { StartTime: string }[] }>;
  WaitingTasks: Row;
  Errors: { NodeHash: string | null; Message: string; Timestamp: string }[];
  Log: string[];
}

const Runnable = z.object({
  Hash: z.string(),
  Name: Text,
  Graph: Graph.catch({ Nodes: [], Connections: [] }),
  InitialOperationState: Row.catch({}),
  InitialGlobalState: Row.catch({}),
});

const Routing = z.object({ AffinityKey: Text, TimeoutMs: positive(300_000) });

interface Execution {
  queue: WorkQueue;
  graph: Graph;
  run: Run;
  state: RunState;
  launch: Launch;
}

/** The run is filled in as it goes; `done` never rejects. */
export function startRun(
  queue: WorkQueue,
  operation: Row,
  parameters: Row,
  launch: Launch,
  inherited: Row = {},
): { run: Run; done: Promise<Run> } {
  const { Hash, Name, Graph: graph, InitialOperationState, InitialGlobalState } = Runnable.parse(operation);
  const Operation = { ...InitialOperationState, ...parameters };
  const state: RunState = { Operation, Global: { ...InitialGlobalState, ...inherited }, Output: {}, TaskOutput: {} };
  const run: Run = {
    Hash: `run-${Hash}-${uniqueMs()}`,
    OperationHash: Hash,
    OperationName: Name || Hash,
    Status: 'In Progress',
    RunMode: 'standard',
    Live: true,
    StartTime: isoNow(),
    StopTime: null,
    ElapsedMs: 0,
    Output: state.Output,
    GlobalState: state.Global,
    OperationState: state.Operation,
    TaskOutputs: state.TaskOutput,
    TaskManifests: {},
    WaitingTasks: {},
    Errors: [],
    Log: [],
  };
  return { run, done: execute({ queue, graph, run, state, launch }) };
}

async function execute(execution: Execution): Promise<Run> {
  const { graph, run } = execution;
  const start = graph.Nodes.find((node) => node.Type === 'start');
  if (!start) fail(run, null, 'No Start node found in the graph.');
  const pending = start ? nextNodes(graph, start) : [];
  for (let node = pending.shift(); node; node = pending.shift()) {
    // A graph may loop, and must not block the server when it does.
    await setImmediate();
    pending.push(...(await step(execution, node)));
  }
  stamp(run, !start ? 'Error' : run.Errors.length > 0 ? 'Failed' : 'Complete');
  run.Live = false;
  return run;
}

/** Runs one node and returns those that come next. */
async function step(execution: Execution, node: GraphNode): Promise<GraphNode[]> {
  const { graph, run } = execution;
  try {
    const result = await perform(execution, node);
    if (!result) return [];
    run.TaskOutputs[node.Hash] = { ...run.TaskOutputs[node.Hash], ...result.outputs };
    const next = nextNodes(graph, node, result.port);
    if (result.error && next.length === 0) fail(run, node.Hash, result.error);
    return next;
  } catch (error) {
    fail(run, node.Hash, messageOf(error));
    return nextNodes(graph, node, 'Error');
  }
}

/** Undefined ends the branch without an error, which is also all that an unknown node type does. */
async function perform(execution: Execution, node: GraphNode): Promise<TaskResult | undefined> {
  const { queue, graph, run, state } = execution;
  if (node.Type === 'start' || node.Type === 'end') return undefined;
  const task = BUILT_IN_TASKS.get(node.Type);
  const action = queue.catalogue.get(node.Type);
  const line =
    task || action ? `Executing node [${node.Hash}]` : `Unknown task type [${node.Type}] for node [${node.Hash}].`;
  run.Log.push(`[${isoNow()}] ${line}`);
  (run.TaskManifests[node.Hash] ??= { Executions: [] }).Executions.push({ StartTime: isoNow() });
  return action
    ? performOnBeacon(execution, node, action)
    : task?.(settingsOf(graph, node, state, []), state, execution.launch);
}

async function performOnBeacon(
  { queue, graph, run, state }: Execution,
  node: GraphNode,
  { Capability, Action, SettingsSchema }: ActionSchema,
): Promise<TaskResult | undefined> {
  if (queue.beacons().length === 0) return { port: 'Error', outputs: { StdOut: NO_BEACONS }, error: NO_BEACONS };
  const structured = SettingsSchema.filter(({ DataType }) => ['Object', 'Array'].includes(DataType));
  const resolved = settingsOf(
    graph,
    node,
    state,
    structured.map(({ Name }) => Name),
  );
  const { AffinityKey, RequireAffinityMatch, TimeoutMs, ...Settings } = resolved;
  for (const { Name, DataType } of SettingsSchema) {
    const value = Settings[Name];
    if (typeof value === 'string' && DataType === 'Number') Settings[Name] = Number(value);
    if (typeof value === 'string' && DataType === 'Boolean') Settings[Name] = value === 'true' || value === '1';
  }

  const work = { Capability, Action, Settings, OperationHash: run.OperationHash, ...Routing.parse(resolved) };
  const waiting: Row = { PromptMessage: `Waiting for Beacon (${Capability}/${Action})` };
  const { done } = queue.submit(work, `${run.Hash}-${node.Hash}`, (progress) => (waiting.Progress = progress));
  // After an error the work is still sent, but the run fails at once and never resumes.
  if (run.Errors.length > 0) return undefined;
  run.WaitingTasks = { [node.Hash]: waiting };
  stamp(run, 'Waiting');
  const { BeaconID, ...outcome } = await done;
  run.WaitingTasks = {};
  run.Status = 'In Progress';

  if (!('Error' in outcome)) return { port: 'Complete', outputs: { ...outcome.Outputs, BeaconID } };
  fail(run, node.Hash, outcome.Error);
  return { port: 'Error', outputs: { StdOut: outcome.Error, ExitCode: -1, BeaconID, _BeaconError: true } };
}

function fail(run: Run, NodeHash: string | null, Message: string): void {
  run.Errors.push({ NodeHash, Message, Timestamp: isoNow() });
}

// StopTime is set at every pause too, so only Status says whether a run is over.
function stamp(run: Run, status: Run['Status']): void {
  run.Status = status;
  run.StopTime = isoNow();
  run.ElapsedMs = Date.now() - Date.parse(run.StartTime);
}
