import type { RowCounts } from '../../graphs/outcome.ts';
import type { RunProgress, RunReport } from '../../running/run-report.ts';
import { differs } from '../../running/verify.ts';
import { paint } from '../terminal.ts';
import { renderChanges, renderProblems } from './rows.ts';

export function renderProgress(update: RunProgress): string {
  if ('message' in update) return `… ${update.resource}  ${update.message}`;
  const { resource, step } = update;
  const { node, progress, rows } = update.outcome;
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
    ...steps.flatMap((step) => [
      ...(own ? [] : [`    ${step.resource}  ${counts(step)}`]),
      ...renderTables(step),
      ...renderProblems(step),
    ]),
    ...(status === 'Complete' ? [] : [`    ${paint('red', `${status}: ${reason ?? 'the hub gave no reason'}`)}`]),
  ];
}

/** Those of a Replication in which something happened. */
function renderTables({ tables = [] }: RowCounts): string[] {
  const touched = tables.filter(differs);
  const width = touched.reduce((most, { table }) => Math.max(most, table.length), 0);
  return touched.map((one) => paint(undefined, `    ${one.table.padEnd(width)}  ${counts(one)}`));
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
