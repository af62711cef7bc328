import { describe, expect, it, vi } from 'vitest';
import { annotated, doc } from '../support/manifests.ts';
import { anyMesh, sandboxMesh, workIn } from '../support/mesh.ts';
import { shopOn, type Shop } from '../support/shop.ts';

const first = (shop: Shop, count: number) => Array.from({ length: count }, (_, n) => shop.mapping(`m${n}`));
const tokenIn = (faults: Record<string, string>) => /prune-[0-9a-f]+/.exec(Object.values(faults).join())?.[0];

describe('the guard', () => {
  it('holds the removal of 9 of 10, applies the rest, and yields to approval of that exact set', async () => {
    const shop = shopOn(await anyMesh());
    await shop.apply(first(shop, 10));
    const rest = [shop.mapping('m0', { schedule: '0 2 * * *' })];
    const { faults } = await shop.tryApply(rest);
    expect(faults['Mapping/m9']).toMatch(/^held: this would remove 9 of the Project's 10 resources.*--approve-prune/);
    expect([await shop.graphs(), await shop.schedules()]).toMatchObject([{ length: 10 }, { length: 1 }]);

    const approving = shop.project({ prune: { approved: [tokenIn(faults)] } });
    await shop.tryApply([approving]);
    expect(await shop.graphs()).toHaveLength(10);
    await shop.apply([approving, ...rest]);
    expect(await shop.graphs()).toEqual(['mapping.m0']);
  });

  it('holds the removal of the last resource, until --approve-prune', async () => {
    const shop = shopOn(await anyMesh());
    await shop.apply(first(shop, 1));
    expect((await shop.tryApply([])).faults['Mapping/m0']).toContain('--approve-prune');
    await shop.apply([], { approvePrune: true });
    expect(await shop.graphs()).toEqual([]);
  });

  it.each([
    [4, 1, 30, 1],
    [20, 14, 30, 14],
    [20, 13, 30, 20],
    [20, 10, 50, 10],
  ])('from %i resources to %i, with maxPercent %i, leaves %i', async (from, to, maxPercent, left) => {
    const shop = shopOn(await anyMesh());
    await shop.apply(first(shop, from));
    await shop.tryApply([shop.project({ prune: { maxPercent } }), ...first(shop, to)]);
    expect(await shop.graphs()).toHaveLength(left);
  });

  it('cannot be trickled past, and forgets after an hour', async () => {
    const shop = shopOn(await sandboxMesh());
    for (const count of [10, 9, 8, 7]) await shop.apply(first(shop, count));
    expect((await shop.tryApply(first(shop, 6))).faults['Mapping/m6']).toMatch(
      /4 of the Project's 10 resources, counting 3 in the last hour/,
    );
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_601_000 });
    await shop.apply(first(shop, 6)).finally(() => vi.useRealTimers());
    expect(await shop.graphs()).toHaveLength(6);
  });
});

describe('nothing is pruned', () => {
  it('that said prune: never, even when the ledger is lost', async () => {
    const mesh = await anyMesh();
    const shop = shopOn(mesh);
    const kept = [shop.operation('copy', { schedule: '0 2 * * *' }), shop.dashboard('board')];
    await shop.apply(kept);
    await shop.apply(kept.map((one) => annotated(one, { prune: 'never' })));
    await mesh.call('DELETE', `/Operation/meshops.${shop.name}.ledger`);
    const { states } = await shop.apply([], { approvePrune: true });
    expect(states.filter(({ state }) => state === 'orphaned')).toHaveLength(2);
    expect(
      [await shop.schedules(), await shop.configRows(), await shop.configRows('DashboardConfig')].flat(),
    ).toHaveLength(3);
  });

  it('while pruning is off', async () => {
    const shop = shopOn(await anyMesh());
    await shop.apply(first(shop, 2));
    await shop.apply([shop.project({ prune: { enabled: false } }), ...first(shop, 1)]);
    expect(await shop.graphs()).toHaveLength(2);
  });

  it('that is blocked, or depends on what is', async () => {
    const shop = shopOn(await anyMesh());
    const batch = doc('Batch', 'all', { steps: ['copy'], schedule: '0 2 * * *' });
    await shop.apply([shop.operation('copy'), batch]);
    const { faults } = await shop.tryApply([
      shop.operation('copy', { source: { connection: 'typo', table: 'Book' } }),
      batch,
    ]);
    expect(Object.keys(faults)).toEqual(['Operation/copy', 'Batch/all']);
    expect([await shop.graphs(), await shop.schedules(), await shop.configRows()].flat()).toHaveLength(4);
  });

  it('while part of the mesh cannot be read', async () => {
    const mesh = await sandboxMesh();
    const shop = shopOn(mesh);
    await shop.apply([...first(shop, 2), shop.operation('copy')]);
    mesh.intercept = async (request, serve) =>
      workIn(request)?.Action === 'QueryTable' ? Response.json({ Error: 'locked' }, { status: 500 }) : serve();
    expect((await shop.tryApply(first(shop, 1), { approvePrune: true })).faults['Operation/copy']).toMatch(
      /^held: .*cannot be read.*locked/,
    );
    expect(await shop.graphs()).toHaveLength(3);
  });
});

describe('a deletion', () => {
  async function pruneWith(answer: (serve: () => Promise<Response>) => Promise<Response>) {
    const mesh = await sandboxMesh();
    const shop = shopOn(mesh);
    await shop.apply(first(shop, 2));
    mesh.intercept = (request, serve) => (request.method === 'DELETE' ? answer(serve) : serve());
    return { shop, ...(await shop.tryApply(first(shop, 1))) };
  }

  it('of what is gone already succeeds', async () => {
    const { faults } = await pruneWith(async (serve) => (await serve(), serve()));
    expect(faults).toEqual({});
  });

  it('that is refused is a visible error, and the object can be orphaned', async () => {
    const { shop, faults } = await pruneWith(() => Promise.resolve(Response.json({ Error: 'no' }, { status: 403 })));
    expect(faults['Mapping/m1']).toMatch(/^failed: .*HTTP 403/);
    await shop.apply([shop.project({ prune: { enabled: false } }), ...first(shop, 1)]);
  });
});
