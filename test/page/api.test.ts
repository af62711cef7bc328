import { describe, expect, it } from 'vitest';
import type { MeshView } from '../../controller/page/api.ts';
import { gitSource } from '../../controller/sources/git.ts';
import { conceal } from '../../controller/support/redact.ts';
import { isolateGit, repository } from '../sources/repository.ts';
import { annotated, doc } from '../support/manifests.ts';
import { eventually } from '../support/mesh.ts';
import { appliedShop, MARKUP, site, troubledSite } from './site.ts';

isolateGit();

it('tells of states, pending changes and runs, worst first, for a mesh and for one resource', async () => {
  const { fleet, mesh, url } = await troubledSite();
  expect(await fleet()).toMatchObject({
    project: 'shop',
    meshes: [
      {
        mesh: 'main',
        health: 'failing',
        failedRuns: 1,
        trouble: expect.stringMatching(/broken is blocked/) as unknown,
      },
    ],
  });
  const { resources, pending, runs } = await mesh();
  expect(resources.slice(0, 3).map(({ resource, state }) => `${resource} ${state}`)).toEqual([
    'Dashboard/broken blocked',
    'Mapping/genres in-sync',
    'Dashboard/sales paused',
  ]);
  expect(pending.items).toMatchObject([
    { resource: 'Dashboard/sales', reason: 'it is paused', differences: { items: [{ from: 'Sales', to: MARKUP }] } },
  ]);
  expect(runs.items.map(({ resource, status }) => `${resource} ${status}`)).toEqual([
    'Mapping/genres Failed',
    'Operation/copy Complete',
  ]);
  expect(await mesh('?resource=Operation/copy')).toMatchObject({
    chosen: { reads: ['shop.Book'], writes: ['lake.Copy'] },
    pending: { total: 0 },
    runs: { total: 1 },
  });
  expect((await fetch(`${url}/api/meshes/other`)).status).toBe(404);
});

it('keeps the reason of a failed run once a later one has ended, and all it saw once the hub is down', async () => {
  const { mesh, shop, sandbox } = await troubledSite();
  await shop.run('Mapping/genres');
  await eventually(async () => expect((await mesh()).runs.total).toBe(3));
  // From the start of a pass. One that loses the hub half way still ends, with its connections unread.
  let isDown = false;
  sandbox.intercept = (request, serve) => {
    isDown ||= request.path === '/Operation';
    return isDown ? Promise.resolve(new Response('', { status: 500 })) : serve();
  };
  await eventually(async () => expect((await mesh()).summary.health).toBe('unreachable'));
  const { runs, pending } = await mesh();
  expect(runs.items.map(({ reason }) => reason?.slice(0, 16))).toEqual([
    'rows that differ',
    'rows that differ',
    undefined,
  ]);
  expect(pending.total).toBe(1);
});

it('shows what a revision will change on a mesh that is still waiting for it', async () => {
  const { shop } = await appliedShop();
  const repo = repository();
  const first = repo.commit({ 'all.yaml': shop.yaml([shop.dashboard('sales', { title: 'Old' })]) });
  const { mesh } = await site(gitSource({ url: repo.url }));
  await eventually(async () => expect((await mesh()).summary.appliedRevision).toBe(first));
  const closed = shop.project({ windows: [{ type: 'deny', schedule: '* * * * *', duration: '1h' }] });
  const second = repo.commit({ 'all.yaml': shop.yaml([closed, shop.dashboard('sales', { title: 'New' })]) });
  await eventually(async () =>
    expect((await mesh('?resource=Dashboard/sales')).pending.items).toMatchObject([
      {
        reason: `revision ${second.slice(0, 12)} is waiting`,
        differences: { items: [{ field: 'spec.title', from: 'Old', to: 'New' }] },
      },
    ]),
  );
});

it('cuts long values where they part, and hides a secret in one', async () => {
  const titled = (end: string) => ({
    layout: { type: 'list-paged', connection: 'lake', table: 'Copy', title: 'x'.repeat(120) + end },
  });
  const wide = (end: string) => ({
    layout: { type: 'row', children: ['', '', '', ...end.split(',')].map((one) => titled(one).layout) },
  });
  const { shop } = await appliedShop((one) => [one.dashboard('sales', wide('a'))]);
  const edited = shop.dashboard('sales', wide(`${conceal('hunter2')},b`));
  const { mesh } = await site(shop.yaml([annotated(edited, { reconcile: 'paused' })]));
  const view = await eventually(mesh);
  const [difference] = view.pending.items.flatMap(({ differences }) => differences.items);
  expect(difference?.from).toMatch(/^…x{40}a"/);
  expect(difference?.to).toMatch(/^…x{40}\*\*\*"/);
  expect(JSON.stringify(view)).not.toContain('hunter2');
});

it('traces rows from a source table to a dashboard, also round a cycle', async () => {
  const { shop } = await appliedShop();
  const back = { source: { connection: 'lake', table: 'Copy' }, target: { connection: 'shop', table: 'Book' } };
  const docs = [shop.mapping('copy'), shop.dashboard('sales')];
  const { lineage, write } = await site(shop.yaml(docs));
  expect((await eventually(lineage)).nodes.map(({ id, column, state }) => [column, id, state])).toEqual([
    [0, 'shop.Book', undefined],
    [1, 'Mapping/copy', 'in-sync'],
    [2, 'lake.Copy', undefined],
    [3, 'Dashboard/sales', 'in-sync'],
  ]);
  write(shop.yaml([...docs, shop.mapping('back', back)]));
  await eventually(async () => expect((await lineage()).edges).toHaveLength(5));
  const { nodes, edges } = await lineage();
  const column = (id: string) => nodes.find((node) => node.id === id)?.column ?? NaN;
  expect(edges.filter(([from, to]) => column(from) < column(to))).toHaveLength(4);
});

it('draws a query from the tables that it names', async () => {
  const { shop } = await appliedShop();
  const querying = (name: string, query: string) =>
    doc('Mapping', name, {
      source: { connection: 'lake', query },
      target: { connection: 'shop', table: name },
      fields: [{ source: 'Title', target: 'Title', key: true }],
    });
  const docs = [
    shop.mapping('copy'),
    querying('known', 'SELECT Title FROM Copy'),
    querying('other', 'SELECT 1 AS Title'),
  ];
  const { edges } = await eventually((await site(shop.yaml(docs))).lineage);
  expect(edges.filter(([from]) => from.startsWith('lake'))).toEqual([
    ['lake.Copy', 'Mapping/known'],
    ['lake (query)', 'Mapping/other'],
  ]);
});

it('links a Replication to those of its tables that others read, by name or in a query', async () => {
  const { shop } = await appliedShop();
  const direct = (side: 'shop' | 'lake') => shop.connection(side, { workers: ['meshops-worker'] });
  const reading = (name: string, source: object) =>
    doc('Mapping', name, {
      source: { connection: 'lake', ...source },
      target: { connection: 'lake', table: name },
      fields: [{ source: 'Title', key: true }],
    });
  const docs = [
    ...[direct('shop'), direct('lake')],
    doc('Replication', 'all', { source: { connection: 'shop', include: ['raw_*'] }, target: { connection: 'lake' } }),
    reading('named', { table: 'raw_book' }),
    reading('queried', { query: 'SELECT Title FROM raw_film' }),
  ];
  const { edges } = await eventually((await site(shop.yaml(docs))).lineage);
  expect(edges.map((edge) => edge.join(' > ')).sort()).toEqual([
    'Mapping/named > lake.named',
    'Mapping/queried > lake.queried',
    'Replication/all > lake.raw_*',
    'Replication/all > lake.raw_book',
    'lake.raw_* > Mapping/queried',
    'lake.raw_book > Mapping/named',
    'shop.raw_* > Replication/all',
  ]);
});

describe('a caller that has a view already', () => {
  it('gets 304, or waits for the next one', async () => {
    const { shop } = await appliedShop();
    const { url, mesh, write, controller } = await site(shop.yaml([]), {}, 3_600_000);
    await eventually(mesh);
    const path = `${url}/api/meshes/main`;
    const tagNow = async () => (await fetch(path)).headers.get('etag') ?? '';
    const waiting = fetch(path, { headers: { 'if-none-match': await tagNow(), prefer: 'wait=50' } });
    write(shop.yaml([shop.dashboard('sales')]));
    const answer = await waiting;
    expect([answer.status, ((await answer.json()) as MeshView).summary.mesh]).toEqual([200, 'main']);

    await controller.stop();
    const etag = await tagNow();
    const asked = [{ 'if-none-match': etag }, { 'if-none-match': `W/${etag}`, prefer: 'wait=1' }] as Record<
      string,
      string
    >[];
    expect(await Promise.all(asked.map(async (headers) => (await fetch(path, { headers })).status))).toEqual([
      304, 304,
    ]);
  });
});
