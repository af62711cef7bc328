import { isStale, whyStale } from '../../daemon/freshness.ts';
import { hasFailed } from '../../daemon/history/recorded-run.ts';
import { needsAttention, type ResourceState } from '../../reconcile/states.ts';
import type { MeshStatus, ResourceStatus } from '../../daemon/status.ts';
import { count, groupBy } from '../../support/collections.ts';
import { formatTime } from '../../support/format-time.ts';
import { paint } from '../terminal.ts';
import { columnsFor } from './columns.ts';
import { renderHeading } from './heading.ts';
import { formatProgress, reasonLines } from './history.ts';

const HEADINGS = ['RESOURCE', 'STATE', 'LAST RUN', 'NEXT RUN', 'DATA'];

/** One mesh gets a row for each resource. A fleet shows only what is amiss, and meshes that are alike together. */
export function renderStatuses(meshes: readonly MeshStatus[]): string[] {
  const bodies = groupBy(meshes, (status) => renderStatus(status, meshes.length > 1).join('\n'));
  return [[...bodies].map(([body, alike]) => `${renderHeading(alike)}\n${body}`).join('\n\n')];
}

function renderStatus({ revision, appliedRevision, rollout, error, resources }: MeshStatus, brief: boolean): string[] {
  if (error) return [paint('red', `  ✗ ${error}`)];
  const tally = [...groupBy(resources, ({ state }) => state)].map(([state, { length }]) => `${length} ${state}`);
  const stale = resources.filter(isStale).length;
  const wave = rollout?.wave === undefined ? '' : ` in wave ${rollout.wave}`;
  return [
    `Revision ${revision.slice(0, 12)}, applied ${appliedRevision?.slice(0, 12) ?? 'none'}: ${tally.join(', ')}.${stale ? ` ${stale} stale.` : ''}`,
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
    ...runNotes(one).map(([what, text]) => paint('red', `  ${one.resource} (${what}): ${text}`)),
  ];
}

/** What is the matter with a resource's runs. */
function runNotes(one: ResourceStatus): [what: string, text: string][] {
  const { lastRun, freshness } = one;
  const notes: [string, string | false | undefined][] = [
    ['last run', hasFailed(lastRun) && lastRun && (reasonLines(lastRun).join('\n') || lastRun.reason)],
    ['stale', isStale(one) && whyStale(one)],
    ['freshness unknown', freshness?.state === 'unknown' && "the hub's records do not reach its last success"],
  ];
  return notes.flatMap(([what, text]) => (text ? [[what, text]] : []));
}

function renderTable(resources: readonly ResourceStatus[]): string[] {
  const headings = resources.some(({ freshness }) => freshness) ? HEADINGS : HEADINGS.slice(0, -1);
  const rows = resources.map((one) => ({ one, cells: cellsOf(one).slice(0, headings.length) }));
  const pad = columnsFor([headings, ...rows.map(({ cells }) => cells)]);
  return [
    paint('dim', pad(headings).join('  ')),
    ...rows.flatMap(({ one, cells }) => {
      const redIf = (isBad: boolean): 'red' | undefined => (isBad ? 'red' : undefined);
      const styles = [undefined, colourOf(one), redIf(hasFailed(one.lastRun)), undefined, redIf(isStale(one))] as const;
      const { running } = one;
      const reasons = [
        one.reason,
        ...runNotes(one).map(([what, text]) => `${what}: ${text}`),
        running && `running since ${formatTime(running.startedAt)}  ${formatProgress(running)}`.trimEnd(),
      ].flatMap((text) => text?.split('\n') ?? []);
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

function cellsOf(one: ResourceStatus): string[] {
  const { resource, state, lastRun, nextRun, schedule, freshness, lastSuccessAt } = one;
  const data = freshness?.state === 'fresh' && !lastSuccessAt ? 'none yet' : freshness?.state;
  const skipped = lastRun?.rejected ? `, ${count(lastRun.rejected, 'row')} rejected` : '';
  const last = lastRun ? `${lastRun.status} ${formatTime(lastRun.startedAt)}${skipped}` : '';
  return [resource, state, last, nextRun ? formatTime(nextRun) : (schedule ?? ''), data ?? ''];
}

function colourOf(one: ResourceState): 'green' | 'yellow' | 'red' {
  if (one.state === 'in-sync') return 'green';
  return one.state === 'failed' || one.state === 'blocked' ? 'red' : 'yellow';
}
