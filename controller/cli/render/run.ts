import type { Outcome, RowCounts } from '../../graphs/outcome.ts';
import { paint } from '../terminal.ts';

export interface RunReport extends Pick<Outcome, 'status' | 'reason'> {
  mesh: string;
  resource: string;
  run: string;
  seconds: number;
  /** Each step that began; for anything but a Batch, the resource itself. */
  steps: (RowCounts & { resource: string })[];
}

export function renderProgress(resource: string, step: string | undefined, { node, rows }: Outcome): string {
  return paint(undefined, [`… ${resource}`, step, node, counts(rows.at(-1) ?? {})].filter(Boolean).join('  '));
}

export function renderRun({ resource, status, reason, seconds, steps }: RunReport, width = 0): string[] {
  const mark = status === 'Complete' ? paint('green', '✓') : paint('red', '✗');
  const own = steps.find((step) => step.resource === resource);
  const time = paint('dim', `${seconds.toFixed(2)} s`);
  return [
    [`${mark} ${resource.padEnd(width)}`, own && counts(own), time].filter(Boolean).join('  '),
    ...(own ? [] : steps).map((step) => `    ${step.resource}  ${counts(step)}`),
    ...(status === 'Complete' ? [] : [`    ${paint('red', `${status}: ${reason ?? 'the hub gave no reason'}`)}`]),
  ];
}

function counts({ read, written, rejected, deleted, skipped }: RowCounts): string {
  return Object.entries({
    read,
    written,
    deleted,
    rejected: rejected || undefined,
    'with no array': skipped || undefined,
  })
    .flatMap(([what, amount]) => (amount === undefined ? [] : `${amount.toLocaleString('en')} ${what}`))
    .join(', ');
}
