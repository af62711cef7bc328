import { hasFailed } from '../daemon/history/recorded-run.ts';
import type { ResourceStatus } from '../daemon/status.ts';
import type { ResourceId } from '../mesh/names.ts';
import { linkTo, type Route } from '../page/route.ts';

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

/** A Batch and the step that failed it are one failure. */
export function failuresIn(resources: readonly ResourceStatus[]): Failure[] {
  const failures = resources.flatMap(({ resource: of, lastRun }): Failure[] => {
    if (!lastRun || !hasFailed(lastRun)) return [];
    const { id: run, batch, failedStep, table, cause, position, reason = '' } = lastRun;
    return [{ resource: batch ?? of, step: batch ? of : failedStep, table, cause, position, run, of, reason }];
  });
  const key = ({ run, step }: Failure): string => `${run} ${String(step)}`;
  const ofBatches = new Set(failures.filter(({ of, step }) => step && step !== of).map(key));
  return failures.filter((one) => one.step !== one.of || !ofBatches.has(key(one)));
}

/** Undefined when the page's address is not known. */
export function pageLink(pageUrl: string | undefined, route: Route): string | undefined {
  return pageUrl && pageUrl + linkTo(route);
}

export function runsLink(pageUrl: string | undefined, mesh: string, chosen: string, run?: string): string | undefined {
  return pageLink(pageUrl, { mesh, tab: 'runs', chosen, run });
}
