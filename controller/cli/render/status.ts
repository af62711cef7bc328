import { hasFailed } from '../../daemon/run-history.ts';
import { needsAttention, type ResourceState } from '../../reconcile/states.ts';
import type { MeshStatus, ResourceStatus } from '../../daemon/status.ts';
import { count, groupBy } from '../../support/collections.ts';
import { paint } from '../terminal.ts';
import { renderHeading } from './heading.ts';

const HEADINGS = ['RESOURCE', 'STATE', 'LAST RUN', 'NEXT RUN'];

/** One mesh gets a row for each resource. A fleet shows only what is amiss, and meshes that are alike together. */
export function renderStatuses(meshes: readonly MeshStatus[]): string[] {
  const bodies = groupBy(meshes, (status) => renderStatus(status, meshes.length > 1).join('\n'));
  return [[...bodies].map(([body, alike]) => `${renderHeading(alike)}\n${body}`).join('\n\n')];
}

function renderStatus({ revision, appliedRevision, rollout, error, resources }: MeshStatus, brief: boolean): string[] {
  if (error) return [paint('red', `  ✗ ${error}`)];
  const tally = [...groupBy(resources, ({ state }) => state)].map(([state, { length }]) => `${length} ${state}`);
  const wave = rollout?.wave === undefined ? '' : ` in wave ${rollout.wave}`;
  return [
    `Revision ${revision.slice(0, 12)}, applied ${appliedRevision?.slice(0, 12) ?? 'none'}: ${tally.join(', ')}.`,
    ...(rollout
      ? [
          paint(
            rollout.phase === 'halted' ? 'red' : undefined,
            `Rollout: ${rollout.phase}${wave}${rollout.reason ? `: ${rollout.reason}` : ''}`,
          ),
        ]
      : []),
    ...(brief ? resources.flatMap(renderAmiss) : ['', ...renderTable(resources)]),
  ];
}

function renderAmiss(one: ResourceStatus): string[] {
  return [
    ...(needsAttention(one) && one.state !== 'out-of-sync' ? [`  ${renderState(one)}`] : []),
    ...(hasFailed(one.lastRun) ? [paint('red', `  ${one.resource} (last run): ${String(one.lastRun?.reason)}`)] : []),
  ];
}

function renderTable(resources: readonly ResourceStatus[]): string[] {
  const rows = resources.map((one) => ({ one, cells: cellsOf(one) }));
  const widths = HEADINGS.map((title, n) =>
    rows.reduce((most, { cells }) => Math.max(most, cells[n]?.length ?? 0), title.length),
  );
  const pad = (cells: string[]): string[] =>
    cells.map((cell, n) => cell.padEnd(n < HEADINGS.length - 1 ? (widths[n] ?? 0) : 0));
  return [
    paint('dim', pad(HEADINGS).join('  ')),
    ...rows.flatMap(({ one, cells }) => {
      const styles = [undefined, colourOf(one), hasFailed(one.lastRun) ? 'red' : undefined, undefined] as const;
      const reasons = [one.reason, one.lastRun?.reason && `last run: ${one.lastRun.reason}`].flatMap(
        (text) => text?.split('\n') ?? [],
      );
      return [
        pad(cells)
          .map((cell, n) => paint(styles[n], cell))
          .join('  ')
          .trimEnd(),
        ...reasons.map((text) => paint('dim', `    ${text}`)),
      ];
    }),
    ...(resources.some(({ schedule, nextRun }) => schedule && !nextRun)
      ? ['', paint('dim', "Set the Mesh's timezone to see when a schedule next runs.")]
      : []),
  ];
}

export function renderState(one: ResourceState): string {
  return `${paint(colourOf(one), `${one.resource} (${one.state}):`)} ${paint(undefined, one.reason ?? '')}`;
}

function cellsOf({ resource, state, lastRun, nextRun, schedule }: ResourceStatus): string[] {
  const skipped = lastRun?.rejected ? `, ${count(lastRun.rejected, 'row')} rejected` : '';
  const last = lastRun ? `${lastRun.status} ${time(lastRun.startedAt)}${skipped}` : '';
  return [resource, state, last, nextRun ? time(nextRun) : (schedule ?? '')];
}

function time(iso: string | undefined): string {
  return iso?.replace('T', ' ').replace(/\.\d+Z$/, ' UTC') ?? '';
}

function colourOf(one: ResourceState): 'green' | 'yellow' | 'red' {
  if (one.state === 'in-sync') return 'green';
  return one.state === 'failed' || one.state === 'blocked' ? 'red' : 'yellow';
}
