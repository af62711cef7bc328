import { expect, it } from 'vitest';
import { publicCause } from '../../controller/daemon/public-reasons.ts';
import type { PassDetail, ResourceStatus } from '../../controller/daemon/status.ts';
import type { Notice } from '../../controller/server/notice.ts';
import { publicNoticing } from '../../controller/server/notices.ts';

/** The notices of one subject that a mesh gives, as its resources go through these states. */
function noticesOf(subject: string, ...states: ResourceStatus[][]) {
  const notices: Notice[] = [];
  const emit = publicNoticing((notice) => notices.push(notice));
  for (const resources of states)
    emit({
      type: 'status',
      status: { mesh: 'main', url: 'http://hub', revision: 'r', resources },
      detail: {} as PassDetail,
    });
  return notices.filter((notice) => notice.subject === subject);
}

const failed = (resource: string, id: string, more: object): ResourceStatus => ({
  resource,
  state: 'in-sync',
  lastRun: { id, status: 'Failed', startedAt: undefined, reason: 'no', ...more },
});
const batch = (id: string) => failed('Batch/all', id, { failedStep: 'Mapping/m' });
const step = (id: string) => failed('Mapping/m', id, { batch: 'Batch/all' });

it('tells once of a step that fails each time, though its Batch ends later than it does', () => {
  const notices = noticesOf('runs', [step('1'), batch('1')], [step('2'), batch('1')], [step('2'), batch('2')]);
  expect(notices).toMatchObject([{ resources: [{ resource: 'Batch/all', step: 'Mapping/m', run: '1' }] }]);
});

it('says what keeps a stale resource from running', () => {
  const reason = 'worker "eu" is not connected to the hub';
  const freshness = { state: 'stale', limit: '1h' } as const;
  const [notice] = noticesOf('freshness', [{ resource: 'Mapping/m', state: 'blocked', reason, freshness }]);
  expect(notice?.details).toEqual([expect.stringContaining('1h. It is blocked: a worker is not connected to the hub')]);
});

it.each([
  [
    'worker "us" refused the run: the Mapping belongs to worker "eu", which is not connected',
    'a worker is not connected to the hub',
  ],
  ['worker "us" refused the run: is it older than the controller?', 'a worker refused the run'],
  ['source: there is no column "year". The columns are id', 'the source lacks a column'],
])('gives a cause for: %s', (reason, cause) => {
  expect(publicCause(reason)).toBe(cause);
});
