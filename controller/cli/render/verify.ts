import type { RowCounts } from '../../graphs/outcome.ts';
import type { RunReport } from '../../running/run-report.ts';
import { differs } from '../../running/verify.ts';
import { count, withCommas } from '../../support/collections.ts';
import { paint } from '../terminal.ts';
import { renderChanges, renderProblems } from './rows.ts';

export function renderVerification({
  resource,
  status,
  reason,
  steps: [counts = {}],
}: Omit<RunReport, 'steps'> & { steps: RowCounts[] }): string[] {
  if (status !== 'Complete')
    return [`${paint('red', '✗')} ${resource}`, `    ${paint('red', `${status}: ${String(reason)}`)}`];
  return [
    ...renderChanges(counts),
    line(resource, counts),
    ...(counts.tables ?? []).map((table) => `    ${line(table.table, table)}`),
    ...renderProblems(counts),
  ];
}

function line(name: string, counts: RowCounts): string {
  if (!differs(counts))
    return `${paint('green', '✓')} ${paint(undefined, name)}  equal, ${count(counts.unchanged ?? 0, 'row')}`;
  const { unchanged, inserted, updated, deleted, rejected, duplicate } = counts;
  const amounts = { equal: unchanged, missing: inserted, different: updated, extra: deleted, rejected, duplicate };
  const parts = Object.entries(amounts).flatMap(([what, amount]) => (amount ? `${withCommas(amount)} ${what}` : []));
  return `${paint('red', '✗')} ${paint(undefined, name)}  ${parts.join(', ')}`;
}
