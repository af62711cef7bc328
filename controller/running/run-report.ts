import type { Outcome, RowCounts } from '../graphs/outcome.ts';
import { locateRunFailure } from '../manifests/run-failure.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import type { Activity } from '../sync/progress.ts';

export interface RunReport extends Pick<Outcome, 'status' | 'reason'> {
  mesh: string;
  resource: string;
  /** Absent when it did not run through its graph. */
  run?: string;
  dryRun?: boolean;
  seconds: number;
  /** Each step that began; for anything but a Batch, the resource itself. */
  steps: StepReport[];
  /** Of a Batch, the steps that did not begin. */
  skippedSteps?: string[];
}

/** Only the step of a Batch has a status and a reason of its own. */
export type StepReport = RowCounts & { resource: string; status?: string; reason?: string | undefined };

/** What a run is doing now. */
export interface RunProgress extends Activity {
  resource: string;
  /** Of a Batch. */
  step?: { number: number; of: number; resource: string } | undefined;
}

export type OnProgress = (progress: RunProgress) => void;

export async function timed<T>(work: () => Promise<T>): Promise<[T, seconds: number]> {
  const started = performance.now();
  const result = await work();
  return [result, (performance.now() - started) / 1000];
}

/** The reason of a failure, with where the manifests have what it is about. */
export function locatedReason(
  scope: MeshScope,
  resource: string,
  { reason, rows }: { reason?: string | undefined; rows?: RowCounts | undefined },
): string | undefined {
  const position = reason === undefined ? undefined : locateRunFailure(scope, resource, rows, reason);
  return position ? `${String(reason)} (at ${position})` : reason;
}
