import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { directorySource } from '../../controller/sources/directory.ts';
import { directory, ROOT, startController } from '../support/cli.ts';
import { control } from '../support/controller.ts';
import { anyMesh, eventually, isWrite, sandboxMesh, workIn } from '../support/mesh.ts';
import { shopOn } from '../support/shop.ts';

const schedule = '0 2 * * *';
const HOUR = 3_600_000;

it('the controller applies a directory, follows an edit, serves its probes and stops cleanly', async () => {
  const shop = shopOn(await anyMesh());
  const files = directory({ 'all.yaml': shop.yaml([shop.operation('copy')]) });
  const controller = await startController(['-f', files.path, '--interval', '1h']);
  await eventually(async () => expect(await controller.get('/readyz')).toBe('ok\n'));
  expect(await controller.get('/healthz')).toBe('ok\n');
  await shop.insert('shop', 'Book', [{ Title: 'Emma' }]);

  files.write('all.yaml', shop.yaml([shop.operation('copy', { schedule: '* * * * * *' })]));
  await eventually(async () => expect(await shop.rows('Copy', 'Title')).toEqual([['Emma']]));

  const { code, stdout, stderr } = await controller.stop();
  const messages = stderr
    .trim()
    .split('\n')
    .map((line) => (JSON.parse(line) as { msg: string }).msg);
  expect([code, stdout]).toEqual([0, '']);
  expect(messages).toEqual(expect.arrayContaining(['created schedule * * * * * *', 'stopped']));
});

it('the example project, which has every kind, is applied once and then left alone', async () => {
  const mesh = await sandboxMesh();
  const files = directory();
  cpSync(join(ROOT, 'manifests'), files.path, { recursive: true });
  files.write(
    'project.yaml',
    readFileSync(join(files.path, 'project.yaml'), 'utf8').replace('http://127.0.0.1:54321', mesh.url),
  );
  const controller = control(directorySource(files.path));
  await controller.passes(1, 'local');
  expect(await mesh.list('/Schedule')).toContainEqual(
    expect.objectContaining({ TargetHash: 'meshops.bookstore.batch.nightly' }),
  );
  expect(await mesh.writesDuring(() => controller.passes(3, 'local'))).toEqual([]);
});

it('is not ready before it has a valid revision, and is healthy all the same', async () => {
  const shop = shopOn(await sandboxMesh());
  const files = directory({ 'all.yaml': 'kind: Project' });
  const controller = await startController(['-f', files.path]);
  await eventually(async () => expect(await controller.status()).toMatchObject({ source: { state: 'invalid' } }));
  expect([await controller.get('/readyz'), await controller.get('/healthz')]).toEqual(['not ready\n', 'ok\n']);
  files.write('all.yaml', shop.yaml([]));
  await eventually(async () => expect(await controller.get('/readyz')).toBe('ok\n'));
});

it('restores schedules after a hub restart, whatever the interval, once the beacons are back', async () => {
  const mesh = await sandboxMesh();
  const shop = shopOn(mesh);
  const controller = control(
    directorySource(directory({ 'all.yaml': shop.yaml([shop.mapping('map', { schedule })]) }).path),
    { intervalMs: HOUR },
  );
  await controller.passes(1);
  mesh.sandbox.stopBeacon('lake-databeacon');
  mesh.sandbox.restartHub();
  const since = mesh.requests.length;
  await eventually(() => expect(controller.resource('Mapping/map')?.state).toBe('blocked'));
  expect(await shop.schedules()).toEqual([]);
  expect(mesh.requests.slice(since).filter((request) => workIn(request)?.AffinityKey === 'lake-databeacon')).toEqual(
    [],
  );
  mesh.sandbox.startBeacon('lake-databeacon');
  await eventually(async () => expect(await shop.schedules()).toEqual([`mapping.map ${schedule}`]));
});

describe('with a directory', () => {
  async function running(intervalMs: number) {
    const mesh = await sandboxMesh();
    const shop = shopOn(mesh);
    const texts = {
      both: shop.yaml([shop.mapping('one', { schedule }), shop.mapping('two')]),
      one: shop.yaml([shop.mapping('one', { schedule })]),
    };
    const files = directory({ 'all.yaml': texts.both });
    const controller = control(directorySource(files.path), { intervalMs });
    await controller.passes(1);
    return { mesh, shop, texts, files, controller };
  }

  it('prunes only what has stayed absent for a full interval', async () => {
    const { shop, texts, files, controller } = await running(HOUR);
    files.write('all.yaml', texts.one);
    await eventually(() => expect(controller.resource('Mapping/two')?.reason).toContain('full interval'));
    files.write('all.yaml', texts.both);
    await eventually(() => expect(controller.resource('Mapping/two')?.state).toBe('in-sync'));
    expect(await shop.graphs()).toHaveLength(2);
  });

  it('prunes it then', async () => {
    const { shop, texts, files } = await running(100);
    files.write('all.yaml', texts.one);
    await eventually(async () => expect(await shop.graphs()).toEqual(['mapping.one']));
  });

  it('deletes nothing when it is emptied, and goes on healing by the last good revision', async () => {
    const { mesh, shop, files, controller } = await running(100);
    files.remove('all.yaml');
    await eventually(() => expect(controller.source()?.state).toBe('invalid'));
    await mesh.call('DELETE', `/Operation/${shop.hash('Mapping/two')}`);
    const writes = await mesh.writesDuring(() => eventually(async () => expect(await shop.graphs()).toHaveLength(2)));
    await controller.passes(3);
    expect(writes.map(({ method }) => method)).not.toContain('DELETE');
    expect(await shop.graphs()).toHaveLength(2);
  });

  it('backs off from a fight with another writer, and names it', async () => {
    const { mesh, shop, controller } = await running(100);
    const Hash = shop.hash('Mapping/two');
    const { body: graph } = await mesh.call('GET', `/Operation/${Hash}`);
    const revert = () => mesh.call('POST', '/Operation', { ...(graph as object), Name: 'theirs' });
    const isOurs = ({ body }: { body: unknown }) => JSON.stringify(body ?? '').includes('"Name":"two"');
    mesh.intercept = (request, serve) => (isOurs(request) ? serve().finally(revert) : serve());
    const writes = await mesh.writesDuring(() => revert().then(() => controller.passes(15)));
    expect(writes.filter(isOurs)).toHaveLength(3);
    expect(controller.resource('Mapping/two')).toMatchObject({
      state: 'drifted',
      reason: expect.stringContaining('another writer keeps changing title') as unknown,
    });
  });

  it('does not retry what a retry cannot mend, until the manifests change', async () => {
    const { mesh, shop, files, controller } = await running(100);
    const isThree = ({ body }: { body: unknown }) =>
      JSON.stringify(body ?? '').includes('"Hash":"meshops') && JSON.stringify(body).includes('"Name":"three"');
    mesh.intercept = async (request, serve) =>
      isThree(request) ? Response.json({ Error: 'bad graph' }, { status: 400 }) : serve();
    const three = (description: string) =>
      shop.yaml([shop.mapping('one'), shop.mapping('two'), shop.mapping('three', { description })]);
    files.write('all.yaml', three('first'));
    await eventually(() => expect(controller.resource('Mapping/three')?.state).toBe('failed'));
    await controller.passes(15);
    expect(mesh.requests.filter(isThree)).toHaveLength(1);
    expect(controller.resource('Mapping/three')?.reason).toContain('bad graph');
    mesh.intercept = undefined;
    files.write('all.yaml', three('second'));
    await eventually(async () => expect(await shop.graphs()).toContain('mapping.three'));
  });

  it('sends nothing while a Retry-After lasts, and then goes on', async () => {
    const { mesh, shop, files, controller } = await running(100);
    let quietUntil = 0;
    const early: string[] = [];
    mesh.intercept = async (request, serve) => {
      if (Date.now() < quietUntil && isWrite(request)) early.push(request.path);
      if (quietUntil || !isWrite(request)) return serve();
      quietUntil = Date.now() + 2000;
      return new Response('slow down', { status: 429, headers: { 'retry-after': '2' } });
    };
    files.write('all.yaml', shop.yaml([shop.mapping('one', { schedule }), shop.mapping('two', { title: 'Two' })]));
    await eventually(() =>
      expect(quietUntil > 0 && controller.mesh()?.appliedRevision).toBe(controller.source()?.revision),
    );
    expect(early).toEqual([]);
  });

  it('shows the outcome of a scheduled run', async () => {
    const { shop, files, controller } = await running(100);
    await shop.insert('shop', 'Book', [{ Title: 'a\uFFFD' }]);
    files.write('all.yaml', shop.yaml([shop.mapping('one', { schedule: '* * * * * *' }), shop.mapping('two')]));
    await eventually(() =>
      expect(controller.resource('Mapping/one')?.lastRun).toMatchObject({
        status: 'Failed',
        reason: expect.stringContaining('U+FFFD') as unknown,
      }),
    );
    await eventually(() => expect(controller.events).toContainEqual(expect.objectContaining({ type: 'run' })));
  });
});
