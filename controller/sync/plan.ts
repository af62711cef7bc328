import { z } from 'zod';
import { binds } from '../sql/query.ts';
import { syncFields } from './spec/schema.ts';

/**
 * Graphs hold plans, and the hub never updates an action that it knows. So a change to what a stored plan means needs
 * a new version, which is also a new action.
 */
export const PLAN_VERSION = 1;

export const SYNC = {
  capability: 'MeshopsSync',
  action: `RunV${PLAN_VERSION}`,
  settings: ['Plan', 'Options'],
} as const;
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

/** What one run may add to its plan. */
const runOptions = z.strictObject({
  binds: binds.optional(),
  approveDeletes: z.boolean().optional(),
  /** The worker's beacon id when the approval was given. It does not hold for a delivery after the worker has left. */
  approvedOn: z.string().optional(),
  /** With this, nothing is written, and up to `limit` rows or changes are reported. */
  show: z.strictObject({ what: z.enum(['changes', 'source', 'target']), limit: z.int().min(0) }).optional(),
});
export type RunOptions = z.infer<typeof runOptions>;

export function isSyncNode({ Type }: { Type: string }): boolean {
  return Type.startsWith(`beacon-${SYNC.capability.toLowerCase()}-`);
}

/** A run that was given no options, as under cron, leaves the node's reference to them as it is. */
export function optionsIn(setting: unknown): RunOptions {
  return typeof setting === 'object' && setting !== null ? runOptions.parse(setting) : {};
}
