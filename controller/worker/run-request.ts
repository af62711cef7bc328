import { z } from 'zod';
import type { WorkItem } from '../mesh/beacon-socket.ts';
import { optionsIn, SYNC, syncPlan, type RunOptions, type SyncPlan } from '../sync/plan.ts';

export interface RunRequest {
  plan: SyncPlan;
  options: RunOptions;
}

/** What a work item asks of a worker. Throws when the worker cannot understand it. */
export function requestIn(item: WorkItem, beaconId: string): RunRequest {
  if (item.action !== SYNC.action) throw new Error(`it can do ${SYNC.action}, not ${item.action}`);
  const { plan, options } = parseSettings(item.settings);

  // A Batch hands its options to every step, and a run that is delivered again finds other rows than were approved.
  const { approveDeletes, approvedOn = beaconId, ...others } = options;
  const isApproved = approveDeletes && item.graph === plan.mapping && approvedOn === beaconId;
  return { plan, options: isApproved ? { ...others, approveDeletes } : others };
}

function parseSettings({ Plan, Options }: WorkItem['settings']): RunRequest {
  try {
    return { plan: syncPlan.parse(Plan), options: optionsIn(Options) };
  } catch (error) {
    if (!(error instanceof z.ZodError)) throw error;
    throw new Error(`is it older than the controller? ${z.prettifyError(error)}`, { cause: error });
  }
}
