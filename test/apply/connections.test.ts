import { describe, expect, it } from 'vitest';
import { encrypt, generateKeyFile } from '../../controller/secrets/age.ts';
import { Rows } from '../contract/mesh.ts';
import { annotated, doc, type Spec } from '../support/manifests.ts';
import { anyMesh, sandboxMesh } from '../support/mesh.ts';
import { database, shopOn } from '../support/shop.ts';

const PASSWORD = 'tr0ub4dor "&" 3';

async function withPassword(
  spec: (beaconUrl: string) => Spec = (beaconUrl) => ({ beaconUrl }),
  password: unknown = { secret: 'DB' },
) {
  const mesh = await sandboxMesh();
  const shop = shopOn(mesh);
  shop.env.MESHOPS_SECRET_DB = PASSWORD;
  const lake = shop.connection('lake', {
    config: { SQLiteFilePath: 'lake.sqlite', password },
    ...spec(mesh.beaconUrl('lake-databeacon')),
  });
  const carrying = (text: string) =>
    mesh.requests
      .filter(({ body }) => JSON.stringify(body ?? '').includes(text))
      .map(({ method, path }) => `${method} ${path}`);
  return { mesh, shop, lake, carrying };
}

describe('a secret in a config', () => {
  it.each([{ secret: 'DB' }, PASSWORD])('goes to the beacon, and never through the hub: %j', async (password) => {
    const { shop, lake, carrying } = await withPassword(undefined, password);
    expect(JSON.stringify(await shop.plan([lake]))).toMatch(/SQLiteFilePath, password/);
    expect(JSON.stringify(await shop.plan([lake]))).not.toMatch(/tr0ub4dor|lake\.sqlite/);
    await shop.apply([lake]);
    expect(carrying('tr0ub4dor')).toEqual(['POST /beacons/lake-databeacon/beacon/connection']);
  });

  it('blocks a Connection that has no beaconUrl, unless it allows the hub', async () => {
    const { shop, lake, carrying } = await withPassword(() => ({}));
    expect((await shop.tryApply([lake])).faults['Connection/lake']).toMatch(
      /^blocked: .*Set beaconUrl, or sendSecretsViaHub/,
    );
    expect(carrying('tr0ub4dor')).toEqual([]);
    await shop.apply([{ ...lake, spec: { ...lake.spec, sendSecretsViaHub: true } }]);
    expect(carrying('tr0ub4dor')).toEqual(['POST /Beacon/Work/Dispatch']);
  });

  it('is not sent to a beaconUrl that leads to another beacon', async () => {
    const { shop, lake, carrying } = await withPassword((url) => ({
      beaconUrl: url.replace('lake-databeacon', 'source-beacon'),
    }));
    expect((await shop.tryApply([lake])).faults['Connection/lake']).toContain('leads to beacon "source-beacon"');
    expect(carrying('tr0ub4dor')).toEqual([]);
  });

  it('that is not set fails the creation by name, and is no difference afterwards', async () => {
    const { shop, lake } = await withPassword();
    delete shop.env.MESHOPS_SECRET_DB;
    expect((await shop.tryApply([lake])).faults['Connection/lake']).toContain('set MESHOPS_SECRET_DB');
    shop.env.MESHOPS_SECRET_DB = PASSWORD;
    await shop.apply([lake]);
    delete shop.env.MESHOPS_SECRET_DB;
    await shop.apply([lake]);
    shop.env.MESHOPS_SECRET_DB = 'rotated meanwhile';
    expect((await shop.plan([lake])).lines).toEqual(['update connection of Connection/lake']);
  });

  it('can be committed encrypted', async () => {
    const [{ keyFile, recipient }, other] = [await generateKeyFile(), await generateKeyFile()];
    const { shop, lake, carrying } = await withPassword(undefined, { age: await encrypt('from-age', [recipient]) });
    shop.env.MESHOPS_AGE_KEY = other.keyFile;
    expect((await shop.tryApply([lake])).faults['Connection/lake']).toContain('not encrypted for the given age key');
    shop.env.MESHOPS_AGE_KEY = keyFile;
    await shop.apply([lake]);
    expect(carrying('from-age')).toHaveLength(1);
  });
});

describe('a changed config', () => {
  it('such as a rotated password is noticed, and put on the beacon', async () => {
    const { mesh, shop, lake, carrying } = await withPassword();
    await shop.apply([lake]);
    shop.env.MESHOPS_SECRET_DB = 'correct-horse';
    await shop.apply([lake]);
    expect(carrying('correct-horse')).toEqual(['PUT /beacons/lake-databeacon/beacon/connection/1']);
    const { body: ledger } = await mesh.call('GET', `/Operation/meshops.${shop.name}.ledger`);
    expect(JSON.stringify(ledger)).toMatch(/"secrets":"[0-9a-f]{4}"/);
  });

  it.skipIf(process.env.MESH_URL && !process.env.LAKE_URL)('moves the endpoints to the new database too', async () => {
    const mesh = await anyMesh();
    const shop = shopOn(mesh);
    const beaconUrl = mesh.beaconUrl('lake-databeacon');
    await shop.apply([shop.connection('lake', { beaconUrl }), shop.mapping('map')]);
    await shop.insert('shop', 'Book', [{ Title: 'Emma' }]);
    await shop.apply([
      shop.connection('lake', { beaconUrl, ...database(mesh, `${shop.name}-new`) }),
      shop.mapping('map'),
    ]);
    await shop.run('Mapping/map');
    expect(await shop.rows('Copy', 'Title')).toEqual([['Emma']]);
  });

  it('is blocked without a beaconUrl, until the manual step is acknowledged', async () => {
    const { shop, lake } = await withPassword(() => ({ sendSecretsViaHub: true }));
    await shop.apply([lake]);
    shop.env.MESHOPS_SECRET_DB = 'correct-horse';
    const reason = (await shop.tryApply([lake])).faults['Connection/lake'] ?? '';
    expect(reason).toMatch(/^blocked: .*change it on beacon "lake-databeacon"/);
    await shop.apply([annotated(lake, { 'config-applied': reason.split(' ').at(-1) ?? '' })]);
    await shop.apply([lake]);
  });
});

describe('a Connection', () => {
  it('is ready only once a real read has succeeded', async () => {
    const shop = shopOn(await anyMesh());
    const broken = process.env.MESH_POSTGRES
      ? { ...(shop.connection('lake', {}).spec.config as Spec), database: 'missing' }
      : { SQLiteFilePath: 'no/such/folder/lake.sqlite' };
    const docs = [shop.connection('lake', { config: broken }), shop.mapping('map')];
    await shop.tryApply(docs);
    expect((await shop.plan(docs)).reasons).toMatchObject({
      'Connection/lake': expect.stringMatching(/Connection is not live|"missing" does not exist/) as unknown,
    });
    expect(await shop.graphs()).toEqual([]);
  });

  it.skipIf(process.env.MESH_URL && !process.env.LAKE_URL)('that is closed is opened through beaconUrl', async () => {
    const mesh = await anyMesh();
    const shop = shopOn(mesh);
    const beaconUrl = String(mesh.beaconUrl('lake-databeacon'));
    const docs = [shop.connection('lake', { beaconUrl }), shop.mapping('map')];
    await shop.apply(docs);
    const { Connections } = await mesh.outputs('lake-databeacon', 'DataBeaconAccess:ListConnections');
    const id = Rows.parse(Connections).find(({ Name }) => Name === shop.slug('lake'))?.IDBeaconConnection;
    await fetch(`${beaconUrl}/beacon/connection/${String(id)}/disconnect`, { method: 'POST' });
    expect((await shop.plan([shop.mapping('map')])).reasons['Connection/lake']).toContain('Connection is not live');
    expect((await shop.plan([shop.project({ drift: 'report' }), ...docs])).changes).toEqual([]);
    await shop.apply(docs);
    await shop.insert('shop', 'Book', [{ Title: 'Emma' }]);
    await shop.run('Mapping/map');
    expect(await shop.rows('Copy', 'Title')).toEqual([['Emma']]);
  });

  it('with no type and config must exist, and is matched by its slug', async () => {
    const mesh = await anyMesh();
    const shop = shopOn(mesh);
    const existing = doc('Connection', 'lake', {
      beacon: 'lake-databeacon',
      name: shop.slug('lake').toUpperCase().replaceAll('-', ' '),
    });
    expect((await shop.plan([existing])).reasons['Connection/lake']).toContain('has no connection');
    await shop.apply([]);
    expect((await shop.plan([existing])).changes).toEqual([]);
    await shop.apply([existing, shop.mapping('map')]);
  });
});
