import { spawnSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { createMetrics } from '../../controller/server/metrics.ts';
import { directorySource } from '../../controller/sources/directory.ts';
import { inbox } from '../network/inbox.ts';
import { serve } from '../sources/http-server.ts';
import { isolateGit, repository } from '../sources/repository.ts';
import { installed } from '../sources/scratch.ts';
import { directory, meshops, startController } from '../support/cli.ts';
import { control } from '../support/controller.ts';
import { doc } from '../support/manifests.ts';
import { eventually, sandboxMesh } from '../support/mesh.ts';
import { shopOn } from '../support/shop.ts';

isolateGit();

describe('metrics', () => {
  async function measured(resources: number) {
    const shop = shopOn(await sandboxMesh());
    const boards = Array.from({ length: resources }, (_, n) => shop.dashboard(`d${n}`));
    const files = directory({ 'all.yaml': shop.yaml(boards) });
    const { registry, observe } = createMetrics();
    const controller = control(directorySource(files.path), { emit: observe });
    await controller.passes(2);
    const series = async () => (await registry.metrics()).split('\n').filter((line) => line.startsWith('meshops_'));
    return { shop, files, controller, registry, series };
  }

  it('have as many series at 1,000 healthy resources as at 10', async () => {
    const [few, many] = [await (await measured(10)).series(), await (await measured(1000)).series()];
    expect(many).toHaveLength(few.length);
    expect(many).toEqual(
      expect.arrayContaining([
        'meshops_resources{mesh="main",state="in-sync"} 1005',
        'meshops_mesh_reachable{mesh="main"} 1',
      ]),
    );
  });

  it('name a resource while it is unhealthy, count held prunes, and forget a mesh that is removed', async () => {
    const { shop, files, series } = await measured(10);
    files.write('all.yaml', shop.yaml([]));
    await eventually(async () => expect(await series()).toContain('meshops_prunes_held{mesh="main"} 10'));
    expect(await series()).toContain('meshops_resource_unhealthy{mesh="main",resource="Dashboard/d1",state="held"} 1');

    files.write(
      'all.yaml',
      shop.yaml([doc('Mesh', 'main', { url: (await sandboxMesh()).url })]).replace('name: main', 'name: other'),
    );
    await eventually(async () => expect((await series()).join()).toContain('mesh="other"'));
    expect((await series()).join()).not.toContain('mesh="main"');
    expect(await shop.configRows('DashboardConfig')).toHaveLength(10);
  });

  it.runIf(installed('promtool'))('pass promtool', async () => {
    const { registry } = await measured(1);
    const { status, stderr } = spawnSync('promtool', ['check', 'metrics'], {
      input: await registry.metrics(),
      encoding: 'utf8',
    });
    expect([status, stderr]).toEqual([0, '']);
  });
});

describe('notifications', () => {
  it('tell each change of state once, also when the receiver stumbles', async () => {
    const shop = shopOn(await sandboxMesh());
    const { url, received } = await inbox(1);
    const files = directory({ 'all.yaml': shop.yaml([shop.mapping('one')]) });
    const controller = await startController(['-f', files.path, '--interval', '100ms'], {
      env: { MESHOPS_NOTIFY_URL: `${url}/hook` },
    });
    const texts = [shop.yaml([shop.mapping('one', { target: { connection: 'lake', table: 'Nope' } })]), 'kind: Batch'];
    for (const [index, text] of texts.entries()) {
      await eventually(() => expect(received).toHaveLength(index + 1));
      files.write('all.yaml', text);
    }
    const passes = async () =>
      Number(/passes_total\{mesh="main",result="partial"\} (\d+)/.exec(await controller.get('/metrics'))?.[1]);
    await eventually(() => expect(received).toHaveLength(3));
    const before = await passes();
    await eventually(async () => expect(await passes()).toBeGreaterThan(before + 5));
    expect(received.map(({ body }) => body)).toMatchObject([
      { subject: 'mesh', mesh: 'main', state: 'in-sync', healthy: true },
      {
        subject: 'mesh',
        state: 'degraded',
        details: [expect.stringMatching(/^Mapping\/one blocked: a table does not exist/)],
      },
      { subject: 'source', state: 'invalid' },
    ]);
  });

  it("in Slack's format cannot ping a channel", async () => {
    const { url, received } = await inbox();
    const files = directory({ '<!channel>.yaml': 'kind: Batch' });
    await startController(['-f', files.path, '--notify-format', 'slack'], { env: { MESHOPS_NOTIFY_URL: url } });
    await eventually(() => expect(received[0]?.body.text).toContain('&lt;!channel&gt;'));
  });

  it.each([
    [
      'github',
      { authorization: 'Bearer forge-token' },
      { context: 'meshops/main', state: 'success' },
      { context: 'meshops/manifests', state: 'failure' },
    ],
    [
      'gitlab',
      { 'private-token': 'forge-token' },
      { name: 'meshops/main', state: 'success' },
      { name: 'meshops/manifests', state: 'failed' },
    ],
  ])('set a commit status on %s', async (forge, headers, success, failure) => {
    const shop = shopOn(await sandboxMesh());
    const { url, received } = await inbox();
    const repo = repository();
    const good = repo.commit({ 'all.yaml': shop.yaml([]) });
    const flags = [
      '--git',
      repo.url,
      '--interval',
      '100ms',
      '--commit-status',
      forge,
      '--commit-status-api',
      `${url}/repo`,
    ];
    const controller = await startController(flags, { env: { MESHOPS_STATUS_TOKEN: 'forge-token' } });
    await eventually(() => expect(received).toHaveLength(1));
    const bad = repo.commit({ 'all.yaml': 'kind: Batch' });
    await eventually(() => expect(received).toHaveLength(2));
    await controller.stop();
    expect(received).toMatchObject([
      { path: `/repo/statuses/${good}`, headers, body: success },
      { path: `/repo/statuses/${bad}`, headers, body: failure },
    ]);
  });
});

describe('no output holds a secret', () => {
  it('when the mesh echoes it in an error', async () => {
    const mesh = await sandboxMesh();
    const shop = shopOn(mesh);
    const { url, received } = await inbox();
    const config = { SQLiteFilePath: 'lake.sqlite', password: { secret: 'DB' } };
    const files = directory({
      'all.yaml': shop.yaml([shop.connection('lake', { config, beaconUrl: mesh.beaconUrl('lake-databeacon') })]),
    });
    mesh.intercept = async ({ path, body }, serve) =>
      path.endsWith('/connection') ? new Response(`bad: ${JSON.stringify(body)}`, { status: 400 }) : serve();
    const env = { MESHOPS_SECRET_DB: 'hunter2"\\é', MESHOPS_NOTIFY_URL: url };

    const controller = await startController(['-f', files.path, '--log-level', 'debug'], { env });
    await eventually(() => expect(received).toHaveLength(1));
    const served = [
      await controller.get('/status'),
      await controller.get('/metrics'),
      await controller.stop(),
      received,
    ];
    const commands = [
      ['plan', '--details', '--save', `${files.path}/.plan`],
      ['apply'],
      ['apply', '-o', 'json'],
      ['status'],
    ];
    const printed = await Promise.all(commands.map((args) => meshops([...args, '-f', files.path], { env })));
    const everything = JSON.stringify([
      served,
      printed,
      await mesh.list('/Operation'),
      spawnSync('cat', [`${files.path}/.plan`]).stdout.toString(),
    ]);
    expect(everything).toMatch(/HTTP 400: bad: .*\*\*\*/);
    expect(everything).not.toContain('hunter2');
  });

  it('when it is a token in a git URL that fails', async () => {
    const origin = await serve((_request, response) => response.writeHead(500).end());
    const controller = await startController(['--git', `${origin.replace('//', '//me:hunter2@')}/repo.git`]);
    await eventually(async () => expect(await controller.status()).toMatchObject({ source: { state: 'unreadable' } }));
    const everything = JSON.stringify([
      await controller.get('/status'),
      await controller.get('/metrics'),
      await controller.stop(),
    ]);
    expect(everything).toContain('/repo.git');
    expect(everything).not.toContain('hunter2');
  });
});
