import { describe, expect, it } from 'vitest';
import { freshnessOf } from '../../controller/daemon/freshness.ts';
import { projectLoader } from '../../controller/manifests/load.ts';
import { doc, yamlOf, type Doc, type Spec } from '../support/manifests.ts';
import { mapping } from '../worker/harness.ts';

const at = (time: string) => Date.parse(`2027-01-${time}Z`);

function loaded(docs: readonly Doc[], timezone?: string) {
  const connections = ['shop', 'lake'].map((name) => doc('Connection', name, { beacon: name }));
  const all = [doc('Project', 'p'), doc('Mesh', 'main', { url: 'http://hub', timezone }), ...connections, ...docs];
  return projectLoader({})({ id: 'r', files: [{ path: 'all.yaml', bytes: Buffer.from(yamlOf(all)) }] });
}

interface Case {
  /** When the last success ended. */
  ended?: string;
  seconds?: number;
  timezone?: string;
  knownSince?: string;
  now?: string;
  others?: Doc[];
}

/** The graph was made on Friday the 1st. */
function judge(
  spec: Spec,
  { ended, seconds = 1, timezone, knownSince = '01T00:00', now = '01T00:00', others = [] }: Case,
) {
  const scope = loaded([mapping(spec), ...others], timezone).project?.meshes[0];
  if (!scope) throw new Error('the manifests are invalid');
  const run = { id: '1', resource: 'Mapping/m', status: 'Complete', startedAt: undefined, seconds };
  const success = ended === undefined ? undefined : { ...run, endedAt: new Date(at(ended)).toISOString() };
  return freshnessOf('Mapping/m', scope, { success, createdAt: at('01T00:00'), knownSince: at(knownSince) }, at(now));
}

describe('when a resource goes stale', () => {
  it.each<[string, Spec, Case, string]>([
    ['its own limit wins', { freshness: '90m', schedule: '* * * * *' }, { ended: '01T03:00' }, '01T04:30:00'],
    ['it has never run', { freshness: '1h' }, {}, '01T01:00:00'],
    ['two ticks', { schedule: '0 3 * * *' }, { ended: '01T03:01', timezone: 'UTC' }, '03T03:00:30'],
    ["in the hub's zone", { schedule: '0 3 * * *' }, { ended: '01T02:01', timezone: 'Europe/Berlin' }, '03T02:00:30'],
    [
      'a long run gets time',
      { schedule: '0 3 * * *' },
      { ended: '01T04:00', seconds: 3600, timezone: 'UTC' },
      '03T05:00:00',
    ],
    ['not over a weekend', { schedule: '0 9-17 * * 1-5' }, { ended: '01T17:01', timezone: 'UTC' }, '04T10:00:30'],
    ['with no zone, as in any', { schedule: '*/5 * * * *' }, { ended: '01T03:01' }, '01T03:10:30'],
    ['with no zone, daily', { schedule: '0 3 * * *' }, { ended: '01T08:01' }, '03T08:00:30'],
    [
      "a step goes by its Batch's schedule",
      {},
      {
        ended: '01T03:01',
        others: [doc('Batch', 'b', { schedule: '0 * * * *', steps: ['Mapping/m'] })],
        timezone: 'UTC',
      },
      '01T05:00:30',
    ],
  ])('%s', (_, spec, given, staleAt) => {
    expect(judge(spec, given)?.staleAt).toBe(`2027-01-${staleAt}.000Z`);
    expect(judge(spec, { ...given, now: staleAt })?.state).toBe('stale');
  });

  it('is never sooner without a time zone than in any zone', () => {
    for (const schedule of ['0 9-17 * * 1-5', '0 * * * *', '30 */6 * * *', '0 0 1 * *'])
      for (const ended of ['01T03:01', '01T17:40', '03T23:59'])
        for (const timezone of ['America/Los_Angeles', 'Asia/Kathmandu', 'Pacific/Kiritimati']) {
          const [known, unknown] = [timezone, undefined].map((zone) => judge({ schedule }, { ended, timezone: zone }));
          expect(Date.parse(String(unknown?.staleAt))).toBeGreaterThanOrEqual(Date.parse(String(known?.staleAt)));
        }
  });
});

it('nothing is expected of a resource with no schedule, a suspended one, or one that says off', () => {
  const schedule = '* * * * *';
  for (const spec of [{}, { schedule, suspend: true }, { schedule, freshness: 'off' }])
    expect(judge(spec, {})).toBeUndefined();
  expect(judge({ schedule, suspend: true, freshness: '1h' }, { now: '02T00:00' })?.state).toBe('stale');
});

it('a success that the records do not reach makes it unknown, until even that would be too old', () => {
  for (const ended of [undefined, '01T01:00']) {
    const given = { ended, knownSince: '05T00:00' };
    expect(judge({ freshness: '1d' }, { ...given, now: '05T23:00' })?.state).toBe('unknown');
    expect(judge({ freshness: '1d' }, { ...given, now: '06T01:00' })?.state).toBe('stale');
  }
});

it.each(['1 hour', '0s', ''])('freshness: "%s" is refused at its line', (freshness) => {
  expect(loaded([mapping({ freshness })]).problems).toMatchObject([
    {
      file: 'all.yaml',
      line: expect.any(Number) as unknown,
      message: expect.stringContaining('must be a duration') as unknown,
    },
  ]);
});
