const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export const DURATION = /^(\d{1,6}(?:\.\d+)?)(ms|s|m|h|d)$/;

/** Of text such as `90s` or `1.5h`. NaN for anything else. */
export function milliseconds(duration: string): number {
  const [, amount, unit = ''] = DURATION.exec(duration) ?? [];
  return Number(amount) * Number(UNIT_MS[unit]);
}
