import fc from 'fast-check';
import { expect, it } from 'vitest';
import { eventually, workIn } from '../support/mesh.ts';
import { databases, ENDS, mapping, startWorker } from '../worker/harness.ts';
import { saboteur } from './faults.ts';
import { fault, SEEDS } from './story.ts';

const KEYS = Array.from({ length: 16 }, (_, n) => `k${n}`);
const STRANGERS = `SELECT * FROM b WHERE owner = 'them'`;

const step = fc.record({
  source: fc.uniqueArray(fc.tuple(fc.constantFrom(...KEYS), fc.constantFrom('one', '三', '', null)), {
    selector: ([key]) => key,
    minLength: 1,
    maxLength: 12,
    size: 'max',
  }),
  faults: fc.array(fault, { maxLength: 4, size: 'max' }),
});

it.each(SEEDS)('under the faults of seed %i, no row is lost, doubled or wrongly deleted', async (seed) => {
  const [mode, deleted] = [seed % 3 ? 'mirror' : 'upsert', seed % 2 ? ', Deleted INTEGER DEFAULT 0' : ''];
  const { mesh, project, shop, lake, run } = await databases({
    shop: 'CREATE TABLE a (id INTEGER PRIMARY KEY, k TEXT, v TEXT)',
    lake: `CREATE TABLE b (id INTEGER PRIMARY KEY AUTOINCREMENT, owner TEXT, k TEXT, v TEXT${deleted});
           INSERT INTO b (owner, k, v) VALUES ('them', 'k0', 'theirs'), ('them', 'k1', 'theirs')`,
  });
  const live = `FROM b WHERE owner = 'us'${deleted && ' AND NOT Deleted'}`;
  /** By key, from its first row. */
  const ours = (column: string) =>
    Object.fromEntries(lake.rows(`SELECT k, ${column} ${live} ORDER BY id DESC`) as [string, unknown][]);
  // A worker that is killed forgets its unconfirmed inserts, and then only a mirror deletes the copies that the hub has made.
  const sparing = mode === 'mirror' ? undefined : seed % 4 < 2 ? /kill/ : /again/;
  let mayHaveCopies = false;
  const strangers = lake.rows(STRANGERS);

  let worker = startWorker({ url: mesh.url });
  await worker.joined;
  const target = { ...ENDS.target, where: [{ column: 'owner', value: 'us' }] };
  await project.apply([mapping({ target, mode, batchSize: 2, ...(mode === 'mirror' && { maxDeletePercent: 100 }) })]);

  let succession = Promise.resolve();
  const replaceWorker = () => {
    succession = Promise.all([worker.kill(), succession]).then(async () => {
      await worker.kill();
      worker = startWorker({ url: mesh.url });
    });
  };
  const faults = saboteur(mesh, replaceWorker, (request) => !workIn(request));
  // A run waits for the work that a beacon has in hand. It cannot know of a write that is still on its way to the hub.
  const sabotage = mesh.intercept;
  mesh.intercept = async (request, serve) => {
    if (workIn(request)?.Action === 'ListConnections') await faults.serveLate();
    return sabotage?.(request, serve) ?? serve();
  };

  const stories = fc.sample(fc.noBias(step), { seed, numRuns: 5 });
  for (const [index, { source, faults: planned }] of stories.entries()) {
    const isLast = index === stories.length - 1;
    shop.exec('DELETE FROM a');
    shop.insert('a (k, v)', source);
    const [wanted, ids, values] = [Object.fromEntries(source), ours('id'), ours('v')];
    await eventually(async () => expect(JSON.stringify(await mesh.list('/Beacon'))).toContain('meshops-worker'));

    let status: string | undefined;
    const due = isLast ? [] : planned.filter(({ what }) => !sparing?.test(what));
    await faults.during(due, async () => void ({ status } = await run()));
    await succession;
    await faults.serveLate();

    const kept = Object.entries(ids).filter(([key]) => mode === 'upsert' || key in wanted);
    expect(ours('id')).toMatchObject(Object.fromEntries(kept));
    expect(lake.rows(STRANGERS)).toEqual(strangers);
    mayHaveCopies = status !== 'Complete' && (mayHaveCopies || due.some(({ what }) => what.endsWith('again')));
    if (!mayHaveCopies) expect(lake.rows(`SELECT k ${live} GROUP BY k HAVING count(*) > 1`)).toEqual([]);
    if (isLast) expect(status).toBe('Complete');
    if (status === 'Complete') expect(ours('v')).toEqual(mode === 'mirror' ? wanted : { ...values, ...wanted });
  }
  expect((await mesh.writesDuring(run)).filter(workIn)).toEqual([]);
});
