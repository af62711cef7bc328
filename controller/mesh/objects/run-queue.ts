import { z } from 'zod';
import { RequestError } from '../errors.ts';
import type { Hub } from '../hub.ts';
import { meshObject, type MeshObject, type ObjectType } from './object.ts';

/** The runs of one graph that have not ended. Stopping a schedule or deleting a graph leaves them going. */
export interface RunQueueSpec {
  graph: string;
  /** Why they are to be dropped. */
  reason: string;
}

export const runQueue: ObjectType<RunQueueSpec> = {
  name: 'run queue',
  describe: ({ graph }) => graph,
  summarise: ({ reason }) => reason,
  fields: () => ({}),
  write: (_mesh, writes) => writes.map(() => Promise.reject(new Error('only the hub queues runs'))),
  remove({ hub }, queues) {
    const dropped = dropRuns(hub, queues);
    return queues.map(() => dropped);
  },
};

export function runQueueObject(spec: RunQueueSpec): MeshObject<RunQueueSpec> {
  return meshObject(runQueue, spec.graph, spec);
}

const text = z.string().catch('');
const workItem = z.object({
  WorkItemHash: z.string(),
  RunHash: text,
  OperationHash: text,
  Capability: text,
  Status: z.string(),
});
type WorkItem = z.infer<typeof workItem>;

const QUEUED = new Set(['Queued', 'Pending', 'Assigned']);
const IN_HAND = new Set(['Dispatched', 'Running']);

/** Ends the runs of these graphs, so that none goes on to another node. */
export async function dropRuns(hub: Hub, queues: readonly RunQueueSpec[]): Promise<void> {
  const reasons = new Map(queues.map(({ graph, reason }) => [graph, reason]));
  const dropped = new Set<string>();
  const isLeft = ({ WorkItemHash, OperationHash, Status }: WorkItem): boolean =>
    reasons.has(OperationHash) && (QUEUED.has(Status) || IN_HAND.has(Status)) && !dropped.has(WorkItemHash);
  // A run can reach its next node between the look and the drop.
  for (;;) {
    const left = (await hub.call('GET /Beacon/Work', z.array(workItem))).filter(isLeft);
    if (!left.length) return;
    for (const { WorkItemHash } of left) dropped.add(WorkItemHash);
    await Promise.all(left.map((item) => drop(hub, item, `dropped, as ${String(reasons.get(item.OperationHash))}`)));
  }
}

async function drop(hub: Hub, { RunHash, WorkItemHash, Capability, Status }: WorkItem, reason: string): Promise<void> {
  await hub.call(`POST /Manifest/${encodeURIComponent(RunHash)}/Abandon`, z.unknown()).catch(ignoreEnded);
  // Only a worker notices that its work has ended. Any other beacon goes on with it, and would lose the work that the
  // hub sent in its place. Cancelling keeps the hub from delivering it again, but is forgotten at a restart.
  const goesOn = IN_HAND.has(Status) && !Capability.startsWith('Meshops');
  const route = `POST /Beacon/Work/${encodeURIComponent(WorkItemHash)}/${goesOn ? 'Cancel' : 'Error'}` as const;
  await hub.call(route, z.unknown(), { body: { Reason: reason, ErrorMessage: reason } }).catch(ignoreEnded);
}

/** The hub answers 400 also when it has ended the work, and then finds its run abandoned. */
function ignoreEnded(error: unknown): void {
  if (!(error instanceof RequestError && (error.status === 400 || error.status === 404))) throw error;
}
