import type { Outcome, RowCounts } from '../graphs/outcome.ts';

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

/** How far a run has come: as the hub's record has it, or in the words of a run in this process. */
export type RunProgress =
  { resource: string; step: string | undefined; outcome: Outcome } | { resource: string; message: string };

export type OnProgress = (progress: RunProgress) => void;

export async function timed<T>(work: () => Promise<T>): Promise<[T, seconds: number]> {
  const started = performance.now();
  const result = await work();
  return [result, (performance.now() - started) / 1000];
}
