import type { Outcome, RowCounts } from '../../graphs/outcome.ts';
import { paint } from '../terminal.ts';
import { renderChanges, renderProblems } from './rows.ts';

export interface RunReport extends Pick<Outcome, 'status' | 'reason'> {
  mesh: string;
  resource: string;
  /** Absent when it did not run through its graph. */
  run?: string;
  dryRun?: boolean;
  seconds: number;
  /** Each step that began; for anything but a Batch, the resource itself. */
  steps: (RowCounts & { resource: string })[];
}

export function renderProgress(resource: string, step: string | undefined, { node, progress, rows }: Outcome): string {
  return paint(
    undefined,
    [`… ${resource}`, step, progress ?? node, progress ? '' : counts(rows.at(-1) ?? {})].filter(Boolean).join('  '),
  );
}

export function renderRun({ resource, status, reason, seconds, steps, dryRun }: RunReport, width = 0): string[] {
  const mark = status === 'Complete' ? paint('green', '✓') : paint('red', '✗');
  const own = steps.find((step) => step.resource === resource);
  const time = paint('dim', `${seconds.toFixed(2)} s`);
  return [
    ...(own ? renderChanges(own) : []),
    [`${mark} ${resource.padEnd(width)}`, dryRun && 'dry run:', own && counts(own), time].filter(Boolean).join('  '),
    ...steps.flatMap((step) => [...(own ? [] : [`    ${step.resource}  ${counts(step)}`]), ...renderProblems(step)]),
    ...(status === 'Complete' ? [] : [`    ${paint('red', `${status}: ${reason ?? 'the hub gave no reason'}`)}`]),
  ];
}

function counts(rows: RowCounts): string {
  const { read, written, inserted, updated, deleted, unchanged, duplicate, rejected, filtered, unmatched, skipped } =
    rows;
  return Object.entries({
    read,
    written,
    inserted,
    updated,
    deleted,
    unchanged,
    duplicate: duplicate || undefined,
    rejected: rejected || undefined,
    'with no match in a lookup': unmatched,
    'filtered out': filtered || undefined,
    'with no array': skipped || undefined,
  })
    .flatMap(([what, amount]) => (amount === undefined ? [] : `${amount.toLocaleString('en')} ${what}`))
    .join(', ');
}
