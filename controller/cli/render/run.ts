import type { RowCounts } from '../../graphs/outcome.ts';
import type { RunReport } from '../../running/run-report.ts';
import { differs } from '../../running/verify.ts';
import { withCommas } from '../../support/collections.ts';
import { paint } from '../terminal.ts';
import { renderChanges, renderProblems } from './rows.ts';

export function renderRun(report: RunReport, width = 0): string[] {
  const { resource, status, seconds, steps, dryRun } = report;
  const mark = status === 'Complete' ? paint('green', '✓') : paint('red', '✗');
  const own = steps.find((step) => step.resource === resource);
  const time = paint('dim', `${seconds.toFixed(2)} s`);
  return [
    ...(own ? renderChanges(own) : []),
    [`${mark} ${resource.padEnd(width)}`, dryRun && 'dry run:', own && counts(own), time].filter(Boolean).join('  '),
    ...steps.flatMap((step) => [
      ...(own ? [] : [`    ${step.resource}  ${counts(step)}`.trimEnd()]),
      ...renderTables(step),
      ...renderProblems(step),
      ...(step.retries ?? []).map((cause) => `    ${paint('yellow', 'retried')}  ${paint(undefined, cause)}`),
    ]),
    ...renderFailure(report),
  ];
}

/** A line for each step of a Batch that failed. */
function renderFailure({ status, reason, steps, skippedSteps = [] }: RunReport): string[] {
  if (status === 'Complete') return [];
  const ofSteps = steps.flatMap((step) => (step.reason === undefined ? [] : `${step.resource}: ${step.reason}`));
  const reasons = ofSteps.length ? ofSteps : [reason ?? 'the hub gave no reason'];
  return [
    ...reasons.map((text) => `    ${paint('red', `${status}: ${text}`)}`),
    ...(skippedSteps.length ? [`    ${paint('yellow', `Skipped: ${skippedSteps.join(', ')}`)}`] : []),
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
    .flatMap(([what, amount]) => (amount === undefined ? [] : `${withCommas(amount)} ${what}`))
    .join(', ');
}
