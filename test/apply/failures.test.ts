import { describe, expect, it } from 'vitest';
import { Row, Rows } from '../contract/mesh.ts';
import { doc } from '../support/manifests.ts';
import { eventually, isWrite, sandboxMesh, workIn } from '../support/mesh.ts';
import { shopOn } from '../support/shop.ts';

const schedule = '0 2 * * *';

describe('an absent beacon', () => {
  it('is sent nothing, and blocks only what needs it', async () => {
    const mesh = await sandboxMesh();
    const shop = shopOn(mesh);
    mesh.sandbox.stopBeacon('source-beacon');
    const { faults } = await shop.tryApply([shop.operation('copy'), shop.dashboard('board')]);
    expect(Object.keys(faults).sort()).toEqual(['Connection/shop', 'Operation/copy', 'Schema/shop']);
    expect(faults['Operation/copy']).toContain('beacon "source-beacon" is not connected');
    expect(mesh.requests.filter((request) => workIn(request)?.AffinityKey === 'source-beacon')).toEqual([]);
    expect(await shop.configRows('DashboardConfig')).toHaveLength(1);
  });

  it('keeps a schedule from starting when it is the Data Mapper', async () => {
    const mesh = await sandboxMesh();
    const shop = shopOn(mesh);
    mesh.sandbox.stopBeacon('retold-data-mapper');
    expect((await shop.tryApply([shop.mapping('map', { schedule })])).faults['Mapping/map']).toContain(
      '"retold-data-mapper" is not connected',
    );
    expect([await shop.graphs(), await shop.schedules()]).toEqual([[], []]);
  });

  it.each([
    ['EnsureSchema', 'Schema/lake'],
    ['EnableEndpoint', 'Connection/lake'],
  ])('that leaves just as %s is sent has the reply discarded and reported', async (action, resource) => {
    const mesh = await sandboxMesh();
    const shop = shopOn(mesh);
    mesh.intercept = async (request, serve) => {
      const work = workIn(request);
      if (work?.Action !== action || work.AffinityKey !== 'lake-databeacon') return serve();
      mesh.sandbox.stopBeacon('lake-databeacon');
      return serve().finally(() => mesh.sandbox.startBeacon('lake-databeacon'));
    };
    const { faults } = await shop.tryApply([shop.mapping('map')]);
    expect(faults[resource]).toMatch(/^failed: .*reply was discarded.*another beacon/);
    expect(await shop.graphs()).toEqual([]);
  });
});

it('a graph is not registered when the hub lacks one of its node types', async () => {
  const mesh = await sandboxMesh();
  const shop = shopOn(mesh);
  mesh.intercept = async ({ path }, serve) =>
    path === '/TaskType'
      ? Response.json(Rows.parse(await (await serve()).json()).filter(({ Hash }) => Hash !== 'set-value'))
      : serve();
  expect((await shop.tryApply([shop.mapping('map')])).faults['Mapping/map']).toContain(
    'does not know the node type set-value',
  );
  expect(await shop.graphs()).toEqual([]);
});

it("after a failed write the report equals the mesh's state, and the applied revision stays", async () => {
  const mesh = await sandboxMesh();
  const shop = shopOn(mesh);
  const before = (await shop.apply([])).ledger.revision;
  const docs = [1, 2, 3, 4, 5].map((n) => shop.operation(`o${n}`, { schedule }));
  mesh.intercept = async ({ body }, serve) =>
    Row.safeParse(body).data?.Name === 'o3' ? Response.json({ Error: 'disk full' }, { status: 500 }) : serve();
  const { results, faults, ledger } = await shop.tryApply(docs);
  const done = (type: string) =>
    results.filter(({ outcome, change }) => outcome === 'done' && change.object.type.name === type).length;
  expect(faults).toEqual({ 'Operation/o3': expect.stringMatching(/^failed: .*disk full/) as unknown });
  expect([done('graph'), done('OperationConfig'), done('schedule')]).toEqual([4, 4, 4]);
  expect([await shop.graphs(), await shop.configRows(), await shop.schedules()].map(({ length }) => length)).toEqual([
    4, 4, 4,
  ]);
  expect(ledger.revision).toBe(before);
  mesh.intercept = undefined;
  expect((await shop.apply(docs)).ledger.revision).not.toBe(before);
});

it('writes a config row or a schedule only once its graph is there, and need not wait for all the others', async () => {
  const mesh = await sandboxMesh();
  const shop = shopOn(mesh);
  await shop.apply([shop.operation('a')]);
  const docs = ['a', ...Array.from({ length: 120 }, (_, n) => `o${100 + n}`)].map((name) =>
    shop.operation(name, name === 'a' ? {} : { schedule }),
  );
  mesh.intercept = async ({ body }, serve) => {
    if (Row.safeParse(body).data?.Name !== 'o219') return serve();
    await eventually(async () => expect(await shop.configRows()).toHaveLength(101));
    expect(await shop.scheduleEntries()).toHaveLength(100);
    return Response.json({ Error: 'disk full' }, { status: 500 });
  };
  expect((await shop.tryApply(docs)).faults).toEqual({
    'Operation/o219': expect.stringMatching(/disk full/) as unknown,
  });
  expect(await shop.configRows()).toHaveLength(120);
  expect(await shop.scheduleEntries()).toHaveLength(119);
});

it('starts no schedule among many new graphs while an old graph is still to be changed', async () => {
  const mesh = await sandboxMesh();
  const shop = shopOn(mesh);
  await shop.apply([shop.operation('z')]);
  const fresh = Array.from({ length: 101 }, (_, n) => shop.operation(`o${100 + n}`, { schedule }));
  const writes = await mesh.writesDuring(() => shop.apply([...fresh, shop.operation('z', { title: 'changed' })]));
  const changed = writes.findIndex(({ body }) => Row.safeParse(body).data?.Name === 'changed');
  expect(changed).toBeGreaterThan(100);
  expect(writes.findIndex(({ path }) => path.startsWith('/Schedule'))).toBeGreaterThan(changed);
});

it(
  'an apply that is cut off after any write leaves one of each object, and all can still be pruned',
  { timeout: 180_000 },
  async () => {
    for (let cutAfter = 1, wasCut = true; wasCut; cutAfter++) {
      const mesh = await sandboxMesh();
      const shop = shopOn(mesh);
      const main = doc('Mesh', 'main', { url: mesh.url, mapper: { url: mesh.mapperUrl } });
      const docs = [main, shop.operation('copy', { schedule }), shop.mapping('map')];
      const census = async () =>
        [await shop.graphs(), await shop.schedules(), await shop.configRows(), await shop.savedMappings()].map(
          ({ length }) => length,
        );

      /** The nth write is carried out but never answered, and nothing gets through after it. */
      async function cutOff(work: () => Promise<unknown>) {
        let writes = 0;
        mesh.intercept = async (request, serve) => {
          if (writes >= cutAfter) throw new Error('cut');
          const last = isWrite(request) && ++writes === cutAfter;
          const reply = await serve();
          if (last) throw new Error('cut');
          return reply;
        };
        await work().catch(() => undefined);
        mesh.intercept = undefined;
        return writes >= cutAfter;
      }

      wasCut = await cutOff(() => shop.tryApply(docs));
      await shop.apply(docs);
      expect(await census(), `cut after write ${cutAfter}`).toEqual([2, 1, 1, 1]);
      await cutOff(() => shop.tryApply([main], { approvePrune: true }));
      await shop.apply([main], { approvePrune: true });
      expect(await census(), `cut after deletion ${cutAfter}`).toEqual([0, 0, 0, 0]);
      await mesh.sandbox.close();
    }
  },
);

describe('sign-in', () => {
  async function secured(password: string) {
    const mesh = await sandboxMesh({ users: { meshops: 'correct horse' } });
    const shop = shopOn(mesh);
    shop.env.MESHOPS_SECRET_HUB = password;
    const main = doc('Mesh', 'main', { url: mesh.url, auth: { username: 'meshops', password: { secret: 'HUB' } } });
    const signIns = () => mesh.requests.filter(({ path }) => path === '/1.0/Authenticate').length;
    return { mesh, shop, main, signIns };
  }

  it('happens once, and again when the session lapses in the middle of an apply', async () => {
    const { mesh, shop, main, signIns } = await secured('correct horse');
    let lapsed = false;
    mesh.intercept = ({ method, path }, serve) => {
      if (method === 'POST' && path === '/Schedule/Operation' && !lapsed) mesh.sandbox.expireSessions();
      lapsed ||= path === '/Schedule/Operation';
      return serve();
    };
    const docs = [main, ...[1, 2, 3, 4].map((n) => shop.mapping(`m${n}`, { schedule }))];
    expect((await shop.tryApply(docs)).faults).toEqual({});
    expect(signIns()).toBe(2);
    expect((await shop.plan(docs)).changes).toEqual([]);
  });

  it('that is refused, or not set up, says so after one try', async () => {
    const { shop, main, signIns } = await secured('wrong horse');
    await expect(shop.plan([main])).rejects.toThrow('refused the sign-in of "meshops"');
    expect(signIns()).toBe(1);
    await expect(shop.plan([])).rejects.toThrow('needs sign-in');
  });
});
