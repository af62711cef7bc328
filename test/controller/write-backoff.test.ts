import { expect, it, vi } from 'vitest';
import { RequestError, retryPause } from '../../controller/mesh/errors.ts';
import { scheduleObject } from '../../controller/mesh/objects/schedule.ts';
import type { Change } from '../../controller/reconcile/change.ts';
import { WriteBackoff } from '../../controller/daemon/write-backoff.ts';

const object = scheduleObject({ graph: 'g', cron: '0 2 * * *', active: true });
const change: Change = {
  action: 'create',
  cause: 'manifest',
  resource: 'Batch/b',
  object,
  live: undefined,
  differences: [],
  needs: [],
};

/** How often a write that always fails so is tried in ten minutes, with a pass every second. */
function triesInTenMinutes(failure: () => RequestError) {
  vi.useFakeTimers();
  const writeBackoff = new WriteBackoff(1000);
  let tries = 0;
  for (let second = 0; second < 600; second++) {
    if (!writeBackoff.holdOn(change, Date.now())) {
      tries++;
      writeBackoff.record([{ change, outcome: 'failed', reason: 'no', error: failure() }], Date.now());
    }
    vi.advanceTimersByTime(1000);
  }
  vi.useRealTimers();
  return tries;
}

it('a 400 is tried once, a 503 ever less often, and a 429 when it says', () => {
  expect(triesInTenMinutes(() => new RequestError('', { status: 400 }))).toBe(1);
  expect(triesInTenMinutes(() => new RequestError('', { status: 503 }))).toBeOneOf([10, 11]);
  expect(triesInTenMinutes(() => new RequestError('', { status: 429, retryAt: Date.now() + 120_000 }))).toBe(5);
});

it('pauses are jittered', () => {
  expect(new Set(Array.from({ length: 20 }, () => retryPause(new Error(), 3))).size).toBeGreaterThan(1);
});
