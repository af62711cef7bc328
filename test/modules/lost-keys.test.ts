import { expect, it } from 'vitest';
import { expectDone, expectRefused } from '../worker/driver-harness.ts';
import { THREE_ROWS, withModules, yielding } from './harness.ts';

it('clears a column that no row has any more, once that is approved', async () => {
  const { run, lake } = withModules({ 'm.mjs': yielding('yield [{ k: 1 }, { k: 2 }, { k: 3 }]') }, THREE_ROWS);
  const mirror = { mode: 'mirror', target: { connection: 'lake', table: 't' } };
  expectRefused(await run(mirror), 'the source no longer gives v');
  expectDone(await run(mirror, { approveClearing: true }), { updated: 3 });
  expect(lake.rows('SELECT DISTINCT v FROM t')).toEqual([[null]]);
});
