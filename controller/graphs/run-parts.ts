import type { RunRecord } from '../mesh/runs.ts';
import { parseNodeHash } from './flow.ts';
import type { NodeError } from './job-outcome.ts';

/** What a run's record holds of one step of a Batch, or of the nodes that are of no step. */
export interface RunPart {
  /** By node. */
  outputs: Map<string, Record<string, unknown>>;
  /** The first. */
  error?: NodeError;
}

/** By the number of each step that the run has come to. */
export type RunParts = ReadonlyMap<number | undefined, RunPart>;

export function partsOf({ TaskOutputs, WaitingTasks, Errors }: RunRecord): RunParts {
  const parts = new Map<number | undefined, RunPart>();
  function locate(hash: string): { part: RunPart; node: string } {
    const { step, node } = parseNodeHash(hash);
    const part = parts.get(step) ?? { outputs: new Map() };
    parts.set(step, part);
    return { part, node };
  }
  for (const [hash, values] of Object.entries(TaskOutputs)) {
    const { part, node } = locate(hash);
    part.outputs.set(node, values);
  }
  for (const { NodeHash, Message } of Errors) {
    const { part, node } = locate(NodeHash);
    part.error ??= { node, message: Message };
  }
  for (const hash of Object.keys(WaitingTasks)) locate(hash);
  return parts;
}
