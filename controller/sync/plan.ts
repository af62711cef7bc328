import { z } from 'zod';
import type { DirectAccess } from '../connectors/driver/sessions.ts';
import { WORKER_CAPABILITY } from '../mesh/worker-calls.ts';
import { binds } from '../sql/query.ts';
import { condition } from '../sql/where.ts';
import type { ReplicationSpec } from './spec/replication.ts';
import { syncFields } from './spec/schema.ts';

/**
 * Graphs hold plans, and the hub never updates an action that it knows. So a change to what a stored plan means needs
 * a new version, which is also a new action.
 */
export const PLAN_VERSION = 1;

/** The work item holds the plan. */
export const RUN = { name: `RunV${PLAN_VERSION}`, settings: ['Plan', 'Options'] } as const;
/** It holds only a name and a revision, and the worker makes the plan from its own source. `Writes` is for other plans. */
export const RUN_HELD = { name: 'RunHeldV1', settings: ['Resource', 'Writes', 'Options'] } as const;
export const SYNC_NODE = 'sync';
/** In the place of a report, this has the graph send the work again as a new item. */
export const HANDED_BACK = 'handed back';

/** All that a worker needs to run a Mapping. It holds no credentials. */
export const syncPlan = z.strictObject({
  version: z.literal(PLAN_VERSION),
  /** The hash of the Mapping's own graph, also in a Batch. */
  mapping: z.string(),
  worker: z.string(),
  /** By the names that the spec uses. */
  connections: z.record(z.string(), z.strictObject({ beacon: z.string(), slug: z.string() })),
  spec: z.strictObject(syncFields),
});
export type SyncPlan = z.infer<typeof syncPlan>;

/** With the Connections that workers open, if it uses any. Such a plan is never sent anywhere. */
export type RunnablePlan = SyncPlan & {
  direct?: DirectAccess | undefined;
  /** Of a Replication. `spec` then has what its tables share, and their lookups. */
  replication?: ReplicationSpec | undefined;
};

/** What a graph holds in the place of such a plan. */
export const heldRun = z.strictObject({
  resource: z.string(),
  revision: z.string(),
  mapping: z.string(),
  worker: z.string(),
});
export type HeldRun = z.infer<typeof heldRun>;

/** The tables that such a graph writes to, by which a plan finds two that would delete each other's rows. */
export const heldWrites = z.object({
  tables: z.array(
    z.object({
      beacon: z.string(),
      slug: z.string(),
      table: z.string(),
      where: z.array(condition),
      deletes: z.boolean(),
      /** Where it is given, `table` is a pattern, and these are the patterns of the tables that are left out. */
      except: z.array(z.string()).optional(),
    }),
  ),
});
export type HeldWrite = z.infer<typeof heldWrites>['tables'][number];

/** What one run may add to its plan. */
const runOptions = z.strictObject({
  binds: binds.optional(),
  approveDeletes: z.boolean().optional(),
  approveClearing: z.boolean().optional(),
  /** Whether an incremental run is to compare all rows. */
  full: z.boolean().optional(),
  /** The worker's beacon id when the approval was given. It does not hold for a delivery after the worker has left. */
  approvedOn: z.string().optional(),
  /** With this, nothing is written, and up to `limit` rows or changes are reported. No guard stops `differences`. */
  show: z
    .strictObject({ what: z.enum(['changes', 'differences', 'source', 'target']), limit: z.int().min(0) })
    .optional(),
});
export type RunOptions = z.infer<typeof runOptions>;

export function isSyncNode({ Type }: { Type: string }): boolean {
  return Type.startsWith(`beacon-${WORKER_CAPABILITY.toLowerCase()}-`);
}

/** A run that was given no options, as under cron, leaves the node's reference to them as it is. */
export function optionsIn(setting: unknown): RunOptions {
  return typeof setting === 'object' && setting !== null ? runOptions.parse(setting) : {};
}
