import { readdirSync } from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { connect } from '../../controller/mesh/client.ts';
import { runGraph } from '../../controller/mesh/runs.ts';
import { KeyIndex } from '../../controller/rows/key-index.ts';
import { Spool } from '../../controller/support/spool.ts';
import { directory } from '../support/cli.ts';
import { doc } from '../support/manifests.ts';
import { eventually, sandboxMesh } from '../support/mesh.ts';
import { databases, mapping, methodOf, startWorker, syncing } from './harness.ts';

const numbered = (count: number) => Array.from({ length: count }, (_, n) => [`k${n}`, 'v']);

/** Holds back the answer to the next insert, which has been carried out, until `release`. */
function holdInsert(mesh: Awaited<ReturnType<typeof sandboxMesh>>) {
  const gate = { held: false, release: (): void => undefined };
  mesh.intercept = async (request, serve) => {
    const response = await serve();
    if (methodOf(request) !== 'POST' || gate.held) return response;
    gate.held = true;
    await new Promise<void>((resolve) => (gate.release = resolve));
    return response;
  };
  return gate;
}

it('is named by the plan when it is absent, and its Mappings are not registered', async () => {
  const { project } = await databases();
  const { faults } = await project.tryApply([mapping()]);
  expect(faults['Mapping/m']).toContain('worker "meshops-worker" is not connected to the hub');
  expect(await project.graphs()).toEqual([]);
});

it('does not send an insert again when its answer is lost, and the next run compares afresh', async () => {
  const { shop, mesh, sync, run, pairs } = await syncing();
  shop.insert('a (k, v)', numbered(4));
  mesh.intercept = async (request, serve) => {
    const response = await serve();
    return methodOf(request) === 'POST' ? Promise.reject(new Error('cut')) : response;
  };
  expect((await sync({ batchSize: 2, concurrency: 1 })).reason).toContain('They were not sent again');
  expect(mesh.requests.filter((request) => methodOf(request) === 'POST')).toHaveLength(1);
  mesh.intercept = undefined;
  expect(await run()).toMatchObject({ status: 'Complete', inserted: 2, unchanged: 2 });
  expect(pairs()).toEqual(numbered(4));
});

describe('an insert that the hub delivers twice', () => {
  /** The beacon carries out each insert, reconnects, and is given it again. */
  function redeliver(mesh: Awaited<ReturnType<typeof sandboxMesh>>) {
    mesh.intercept = async (request, serve) => {
      if (methodOf(request) !== 'POST') return serve();
      await serve();
      mesh.sandbox.stopBeacon('lake-databeacon');
      mesh.sandbox.startBeacon('lake-databeacon');
      mesh.intercept = undefined;
      return serve();
    };
  }

  it.each(['upsert', 'insertOnly', 'mirror'])('fails the run, and the next %s deletes the copies', async (mode) => {
    const { shop, lake, mesh, sync, run } = await syncing();
    shop.insert('a (k, v)', numbered(2));
    redeliver(mesh);
    const limit = mode === 'mirror' && { maxDeletePercent: 1 };
    expect((await sync({ mode, ...limit })).reason).toContain('may have been given the work twice');
    expect(lake.rows('SELECT k FROM b')).toHaveLength(4);
    expect(await run()).toMatchObject({ status: 'Complete', deleted: 2, duplicate: 2, unchanged: 2 });
    expect(lake.rows('SELECT id, k FROM b')).toEqual([
      [1, 'k0'],
      [2, 'k1'],
    ]);
  });

  it('is still known when the first row has been updated since', async () => {
    const { shop, lake, mesh, sync, run, pairs } = await syncing();
    shop.insert('a (k, v)', numbered(1));
    redeliver(mesh);
    await sync();
    shop.exec(`UPDATE a SET v = 'new'`);
    lake.exec(`UPDATE b SET v = 'new' WHERE id = 1`);
    await run();
    expect(pairs()).toEqual([['k0', 'new']]);
  });

  it('is told from the rows of others, which stay', async () => {
    const { shop, lake, mesh, sync, run, pairs } = await syncing();
    shop.insert('a (k, v)', [...numbered(1), ['old', 'v']]);
    lake.exec(`INSERT INTO b (k, v) VALUES ('old', 'v'), ('old', 'v')`);
    redeliver(mesh);
    await sync();
    lake.exec(`INSERT INTO b (k, v) VALUES ('k0', 'theirs')`);
    expect(await run()).toMatchObject({ status: 'Failed', deleted: 1 });
    expect(pairs().join(' ')).toBe('k0,theirs k0,v old,v old,v');
  });

  it('is looked for in two runs, and no more', async () => {
    const { shop, lake, mesh, sync, run } = await syncing();
    shop.insert('a (k, v)', numbered(1));
    redeliver(mesh);
    await sync();
    for (const deleted of [2, 1, 0]) {
      lake.insert('b (k, v)', numbered(1));
      expect(await run()).toMatchObject({ status: deleted ? 'Complete' : 'Failed', deleted });
    }
  });
});

it('reports progress, and never runs a Mapping twice at once', async () => {
  const { shop, mesh, project, run, pairs, worker } = await syncing();
  shop.insert('a (k, v)', numbered(4));
  await project.apply([mapping({ batchSize: 1, concurrency: 1 }), doc('Batch', 'b', { steps: ['Mapping/m'] })]);
  const gate = holdInsert(mesh);
  const { hub, http } = connect({ url: mesh.url });
  onTestFinished(() => http.close());
  let waiting = '';
  const first = runGraph(
    hub,
    project.hash('Mapping/m'),
    ({ WaitingTasks }) => (waiting = JSON.stringify(WaitingTasks)),
  );
  await eventually(() => expect(gate.held).toBe(true));
  const later = [run(), run('Batch/b'), run()];
  await eventually(() => expect(waiting).toContain('wrote 0 of 4 rows'));
  expect(pairs()).toHaveLength(1);
  gate.release();
  expect((await first).Status).toBe('Complete');
  expect(await Promise.all(later)).toMatchObject(Array(3).fill({ status: 'Complete', unchanged: 4 }));
  expect(worker.runs()).toHaveLength(2);
});

it('runs once for the ticks that piled up while it was away', async () => {
  const { shop, mesh, project, run, worker } = await syncing();
  shop.insert('a (k, v)', numbered(3));
  await project.apply([mapping()]);
  await worker.stop();
  const ticks = [run(), run(), run(), run()];
  await eventually(async () =>
    expect((await mesh.list('/Manifest')).filter(({ Status }) => Status === 'Waiting')).toHaveLength(4),
  );
  const next = startWorker({ url: mesh.url });
  expect(await Promise.all(ticks)).toMatchObject(Array(4).fill({ status: 'Complete' }));
  expect(next.runs()).toMatchObject([{ report: { inserted: 3 } }]);
});

it('rejoins after a hub restart, and finishes the work that is delivered again without duplicates', async () => {
  const { shop, mesh, sync, pairs, worker } = await syncing();
  shop.insert('a (k, v)', numbered(6));
  const gate = holdInsert(mesh);
  const running = sync({ batchSize: 2, concurrency: 1 });
  await eventually(() => expect(gate.held).toBe(true));
  mesh.sandbox.restartHub();
  await eventually(() => expect(worker.events.filter(({ type }) => type === 'joined')).toHaveLength(2));
  gate.release();
  expect(await running).toMatchObject({ status: 'Complete', inserted: 4, unchanged: 2 });
  expect(pairs()).toEqual(numbered(6));
});

it('spreads Mappings over the named workers, and refuses those of another', async () => {
  const { mesh, project, run } = await databases();
  const [one, two] = ['one', 'two'].map((name) => startWorker({ url: mesh.url }, name));
  await Promise.all([one?.joined, two?.joined]);
  const many = Array.from({ length: 24 }, (_, n) => mapping({}, `m${n}`));
  await project.apply([
    doc('Mesh', 'main', { url: mesh.url, workers: ['one', 'two'] }),
    mapping({ worker: 'two' }),
    ...many,
  ]);
  await Promise.all(many.map(({ metadata }) => run(`Mapping/${metadata.name}`)));
  expect([one?.runs().length, two?.runs().length]).not.toContain(0);
  await two?.stop();
  expect((await run()).reason).toBe(
    'worker "one" refused the run: the Mapping belongs to worker "two", which is not connected',
  );
});

it('waits while another worker has its name, and then takes over', async () => {
  const { url } = await sandboxMesh();
  const first = startWorker({ url });
  await first.joined;
  const second = startWorker({ url });
  await eventually(() => expect(JSON.stringify(second.events)).toContain('waits for it to leave'));
  await first.stop();
  await second.joined;
  expect(first.events).toEqual([{ type: 'joined' }]);
});

it('signs in to a hub that asks for it', async () => {
  const { url } = await sandboxMesh({ users: { worker: 'open sesame' } });
  const as = (password: string) => ({
    url,
    credentials: { username: 'worker', password: () => Promise.resolve(password) },
  });
  const refused = startWorker(as('wrong'), 'other');
  await startWorker(as('open sesame')).joined;
  await eventually(() => expect(JSON.stringify(refused.events)).toContain('refused the sign-in'));
});

it('spools to a file that nobody else can see, and gives back every text', () => {
  const temporary = directory();
  vi.stubEnv('TMPDIR', temporary.path);
  onTestFinished(() => void vi.unstubAllEnvs());
  const textAt = (n: number) => (n % 50 ? `${n}猫😀`.repeat(n % 900) : '');
  const [spool, index] = [new Spool(), new KeyIndex()];
  const positions = Array.from({ length: 6000 }, (_, n) => n);
  for (const n of positions) spool.push(textAt(n));
  expect(readdirSync(temporary.path)).toEqual([]);
  expect([...positions, ...positions.toReversed()].filter((n) => spool.at(n) !== textAt(n))).toEqual([]);
  spool.close();
  expect(positions.filter((n) => index.claim(String(n), n) !== undefined)).toEqual([]);
  expect(positions.map((n) => index.find(String(n)))).toEqual(positions);
});

it('does not give a run that waits the progress of the one before it', async () => {
  const { mesh, project, shop } = await syncing();
  await project.apply([mapping()]);
  shop.insert('a', [[1, 'one', '1']]);
  const gate = holdInsert(mesh);
  const trigger = () => mesh.call('POST', `/Operation/${project.hash('Mapping/m')}/Trigger`, { Async: true });
  await trigger();
  await eventually(() => expect(gate.held).toBe(true));
  const { RunHash } = (await trigger()).body as { RunHash: string };
  await eventually(async () => {
    const { body } = await mesh.call('GET', `/Manifest/${RunHash}`);
    expect(JSON.stringify(body)).toContain('waiting for its turn');
  });
  gate.release();
});
