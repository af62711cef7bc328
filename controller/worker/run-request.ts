import { z } from 'zod';
import type { WorkItem } from '../mesh/beacon-socket.ts';
import { heldRun, optionsIn, RUN, RUN_HELD, syncPlan } from '../sync/plan.ts';
import type { HeldRun, RunOptions, SyncPlan } from '../sync/plan.ts';

export interface RunRequest {
  /** The plan itself, or what the worker is to make it from. */
  work: SyncPlan | HeldRun;
  options: RunOptions;
}

/** What a work item asks of a worker. Throws when the worker cannot understand it. */
export function requestIn(item: WorkItem, beaconId: string): RunRequest {
  if (item.action !== RUN.name && item.action !== RUN_HELD.name)
    throw new Error(`it can do ${RUN.name} and ${RUN_HELD.name}, not ${item.action}`);
  const { work, options } = parseSettings(item);

  // A Batch hands its options to every step, and a run that is delivered again finds other rows than were approved.
  const { approveDeletes, approveClearing, approvedOn = beaconId, ...others } = options;
  const isApproved = item.graph === work.mapping && approvedOn === beaconId;
  return { work, options: isApproved ? { ...others, approveDeletes, approveClearing } : others };
}

function parseSettings({ action, settings: { Plan, Resource, Options } }: WorkItem): RunRequest {
  try {
    const options = optionsIn(Options);
    if (action === RUN.name) return { work: syncPlan.parse(Plan), options };
    // The hub stores the report of a run, and that of a dry run holds rows.
    if (options.show) throw new Error('a dry run of this resource cannot be part of a graph');
    return { work: heldRun.parse(Resource), options };
  } catch (error) {
    if (!(error instanceof z.ZodError)) throw error;
    throw new Error(`is it older than the controller? ${z.prettifyError(error)}`, { cause: error });
  }
}
