import { hasFailed } from '../daemon/history/recorded-run.ts';
import type { ResourceStatus } from '../daemon/status.ts';
import type { ResourceId } from '../mesh/names.ts';
import { linkTo, type Route } from '../page/route.ts';
import { groupBy } from '../support/collections.ts';

/** A last run that failed, as an alert names it. Only `reason` can quote a row, and only if the status does. */
export interface Failure {
  /** For a step of a Batch, the Batch. */
  resource: ResourceId;
  step?: ResourceId;
  table?: string;
  cause?: string;
  /** `file:line`. */
  position?: string;
  run: string;
  /** The resource whose last run it is. */
  of: ResourceId;
  reason: string;
}

/**
 * A Batch and the step that failed it are one failure. The Batch tells of it if both speak of one run. Otherwise the step
 * does: it has failed again in a run that is still under way, or the Batch has gone on in a second run.
 */
export function failuresIn(resources: readonly ResourceStatus[]): Failure[] {
  const failures = resources.flatMap(({ resource: of, lastRun }): Failure[] => {
    if (!lastRun || !hasFailed(lastRun)) return [];
    const { id: run, batch, failedStep, table, cause, position, reason = '' } = lastRun;
    return [{ resource: batch ?? of, step: batch ? of : failedStep, table, cause, position, run, of, reason }];
  });
  return [...groupBy(failures, ({ resource, step }) => [resource, step].join()).values()].flatMap((alike) => {
    const ofBatch = alike.find(({ of, step }) => of !== step);
    const ofStep = alike.find(({ of, step }) => of === step);
    return (ofStep?.run === ofBatch?.run ? ofBatch : (ofStep ?? ofBatch)) ?? [];
  });
}

/** Undefined when the page's address is not known. */
export function pageLink(pageUrl: string | undefined, route: Route): string | undefined {
  return pageUrl && pageUrl + linkTo(route);
}

export function runsLink(pageUrl: string | undefined, mesh: string, chosen: string, run?: string): string | undefined {
  return pageLink(pageUrl, { mesh, tab: 'runs', chosen, run });
}
