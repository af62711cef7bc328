import { hasFailed } from '../../reconcile/last-runs.ts';
import type { ResourceState } from '../../reconcile/states.ts';
import type { MeshStatus, ResourceStatus } from '../../reconcile/status.ts';
import { paint } from '../terminal.ts';

const HEADINGS = ['RESOURCE', 'STATE', 'LAST RUN', 'NEXT RUN'];

export function renderStatus({ mesh, url, revision, appliedRevision, error, resources }: MeshStatus): string[] {
  const revisions = `revision ${revision.slice(0, 12)}, applied ${appliedRevision?.slice(0, 12) ?? 'none'}`;
  const heading = `${paint('bold', `Mesh ${mesh}`)}  ${paint('dim', error ? url : `${url}  ${revisions}`)}`;
  if (error) return [heading, paint('red', `  ✗ ${error}`), ''];

  const rows = resources.map((one) => ({ one, cells: cellsOf(one) }));
  const widths = HEADINGS.map((title, n) =>
    rows.reduce((most, { cells }) => Math.max(most, cells[n]?.length ?? 0), title.length),
  );
  const pad = (cells: string[]): string[] =>
    cells.map((cell, n) => cell.padEnd(n < HEADINGS.length - 1 ? (widths[n] ?? 0) : 0));
  return [
    heading,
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
    '',
  ];
}

export function renderState(one: ResourceState): string {
  return `${paint(colourOf(one), `${one.resource} (${one.state}):`)} ${paint(undefined, one.reason ?? '')}`;
}

function cellsOf({ resource, state, lastRun, nextRun, schedule }: ResourceStatus): string[] {
  const last = lastRun ? `${lastRun.status} ${time(lastRun.startedAt)}` : '';
  return [resource, state, last, nextRun ? time(nextRun) : (schedule ?? '')];
}

function time(iso: string | undefined): string {
  return iso?.replace('T', ' ').replace(/\.\d+Z$/, ' UTC') ?? '';
}

function colourOf(one: ResourceState): 'green' | 'yellow' | 'red' {
  if (one.state === 'in-sync') return 'green';
  return one.state === 'failed' || one.state === 'blocked' ? 'red' : 'yellow';
}
