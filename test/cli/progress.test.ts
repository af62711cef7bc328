import { expect, it } from 'vitest';
import { renderProgress } from '../../controller/cli/render/progress.ts';
import type { Amount } from '../../controller/connectors/progress.ts';
import { estimateRows } from '../../controller/connectors/driver/estimate.ts';
import { Rate } from '../../controller/running/rate.ts';
import { runSync } from '../../controller/sync/pipeline.ts';
import { activityIn, progressMessage } from '../../controller/sync/progress.ts';
import { aloneIn, directPlan, sqliteFile } from '../worker/driver-harness.ts';

const reading = { phase: 'reading', table: 'rental', done: 250_000, total: 1_000_000, isEstimate: true } as const;
const progress = { resource: 'Replication/shop', message: '', amount: reading };

it('shows an estimate as one, and a bar only in a terminal', () => {
  const figures = '25%  250,000 of ~1,000,000 rows  50,000/s  ~15 s left';
  expect(renderProgress(progress, 50_000)).toBe(`… Replication/shop rental  reading  ${figures}`);
  expect(renderProgress(progress, 50_000, 120)).toBe(
    `… Replication/shop rental  reading  █████░░░░░░░░░░░░░░░  ${figures}`,
  );
  const unknown = { ...progress, amount: { phase: 'reading', done: 1200 } } as const;
  expect(renderProgress(unknown, 300, 80)).toBe('… Replication/shop  reading  1,200 rows  300/s');
});

it('fits a terminal of any width', () => {
  const step = { number: 2, of: 9, resource: `Replication/${'long-'.repeat(20)}` };
  for (let columns = 10; columns < 200; columns++)
    expect(renderProgress({ ...progress, step }, 50_000, columns).length).toBeLessThan(columns);
});

it('takes the rate from the last seconds of the same work', () => {
  const rate = new Rate();
  const samples = [
    ['a', 0, 0],
    ['a', 1000, 1000],
    ['a', 1000, 1900],
    ['a', 1100, 21_000],
    ['b', 5000, 22_000],
  ] as const;
  expect(samples.map(([subject, done, at]) => rate.observe(subject, done, at))).toEqual([
    undefined,
    1000,
    1000,
    5,
    undefined,
  ]);
});

it('carries an amount through the hub in a message', () => {
  for (const activity of [{ message: 'a\nb', amount: reading }, { message: 'a\n{}' }])
    expect(activityIn(progressMessage(activity))).toEqual(activity);
});

it('asks for no total of a small table, and knows that of its writes', async () => {
  const shop = sqliteFile('CREATE TABLE a (id INTEGER PRIMARY KEY); INSERT INTO a VALUES (1), (5), (900)');
  const plan = directPlan(
    { shop, lake: sqliteFile('CREATE TABLE b (id INTEGER PRIMARY KEY); INSERT INTO b VALUES (1)') },
    {},
  );
  const amounts: Amount[] = [];
  const { signal } = new AbortController();
  await runSync(plan, {}, { ...aloneIn(signal), onProgress: (_message, amount) => amount && amounts.push(amount) });
  expect([amounts[0], amounts.at(-1)]).toEqual([
    { phase: 'reading', done: 3 },
    { phase: 'writing', done: 2, total: 2 },
  ]);
  const connection = plan.direct?.connections.shop;
  expect(connection && (await estimateRows(connection, { table: 'a' }, signal))).toBe(3);
});
