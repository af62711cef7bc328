import { CronTime } from 'cron';
import type { ProjectSpec } from '../../kinds/project.ts';
import { selects } from '../../kinds/selector.ts';
import { milliseconds } from '../../support/duration.ts';

/** Gives, for a mesh's labels, why it may take no new revision at `now`. A deny window wins over an allow window. */
export function closedAt(
  windows: ProjectSpec['windows'],
  now: number,
): (labels: Record<string, string>) => string | undefined {
  const timed = windows.map((window) => {
    const { schedule, duration, timezone } = window;
    const opens = new CronTime(schedule, timezone)
      .getNextDateFrom(new Date(now - milliseconds(duration)), timezone)
      .toMillis();
    return { ...window, isOpen: opens <= now, opens, closes: opens + milliseconds(duration) };
  });
  return (labels) => {
    const own = timed.filter(({ meshSelector }) => selects(meshSelector, labels));
    const denial = own.find(({ type, isOpen }) => type === 'deny' && isOpen);
    if (denial) return `a deny window is open until ${new Date(denial.closes).toISOString()}`;
    const allowed = own.filter(({ type }) => type === 'allow');
    if (!allowed.length || allowed.some(({ isOpen }) => isOpen)) return undefined;
    return `no allow window is open until ${new Date(Math.min(...allowed.map(({ opens }) => opens))).toISOString()}`;
  };
}
