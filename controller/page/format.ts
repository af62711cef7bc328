import type { Counts } from './api.ts';

const numbers = new Intl.NumberFormat('en');
const clock = new Intl.DateTimeFormat('en', {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hourCycle: 'h23',
});

/** The counts of rows that a run changed in its target. */
export const CHANGES = ['inserted', 'updated', 'written', 'deleted'] as const;

export function number(amount: number): string {
  return numbers.format(amount);
}

export function duration(seconds: number): string {
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 9.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes} min ${whole % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** In the browser's time zone. */
export function clockTime(iso: string | undefined): string {
  const time = Date.parse(iso ?? '');
  return Number.isNaN(time) ? 'Not started' : clock.format(time);
}

/** Such as `3 inserted` and `1 rejected`. Empty when the counts are not known. */
export function changesIn(counts: Counts | undefined): string[] {
  if (!counts || !Object.keys(counts).length) return [];
  const told = [...CHANGES, 'rejected' as const].flatMap((name) => {
    const amount = counts[name];
    return amount ? `${number(amount)} ${name}` : [];
  });
  return told.length ? told : ['no change'];
}
