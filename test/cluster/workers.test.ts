import { expect, onTestFinished, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { z } from 'zod';
import type { Row } from '../contract/mesh.ts';
import { MARIADB_DEFAULTS, startMariadb } from '../databases/servers.ts';
import { openSession, OWNER, PASSWORD } from '../databases/sessions.ts';
import { scratch } from '../sources/scratch.ts';
import { meshops } from '../support/cli.ts';
import { doc, yamlOf } from '../support/manifests.ts';
import { sandboxMesh } from '../support/mesh.ts';
import { namespace } from './cluster.ts';
import { deploy, Pod, podOf, startReplica, startWorker, valuesFile } from './release.ts';
import { run } from './tools.ts';

const Deployment = z.object({
  kind: z.literal('Deployment'),
  metadata: z.object({ name: z.string() }),
  spec: z.object({ template: z.object({ spec: Pod }) }),
});

/** By Deployment, what its container is given. */
async function render(values: Row) {
  const text = await run('helm', ['template', 'meshops', 'charts/meshops', '-f', valuesFile(values)]);
  const deployments = parseAllDocuments(text).flatMap((one) => Deployment.safeParse(one.toJS()).data ?? []);
  const given = deployments.map(({ metadata, spec }) => {
    const { containers, volumes, automountServiceAccountToken: hasToken } = spec.template.spec;
    const args = containers[0].args.filter((arg) => !/^--(interval|log-level|lease|listen)/.test(arg));
    const secrets = volumes.flatMap(
      ({ secret, projected }) => secret?.secretName ?? projected?.sources.map((one) => one.secret.name) ?? [],
    );
    return [metadata.name, { args, secrets, hasToken, env: containers[0].env.map(({ name }) => name) }] as const;
  });
  return Object.fromEntries(given);
}

test("a worker has the controller's repository, credentials, signers and variables, and Secrets of its own", async () => {
  const git = { url: 'git@example.com:m.git', ref: 'v1', sshSecret: 'ssh', tokenSecret: 't', signersSecret: 'signers' };
  const pods = await render({
    source: { type: 'git', git },
    vars: { site: 'eu' },
    extraArgs: ['--var', 'a=b', '--notify-format', 'slack', '--gpg-keys=/keys', '--commit-status=github'],
    secrets: { existing: ['hub'] },
    workers: [
      { name: 'one', secrets: ['shop', 'hub'] },
      { name: 'two', mesh: 'eu' },
      { name: 'bare', url: 'http://hub.example.com' },
    ],
  });
  const source = [
    ...['--git=git@example.com:m.git', '--ref=v1', '--git-ssh-key=/etc/meshops/ssh/identity'],
    ...['--git-known-hosts=/etc/meshops/ssh/known_hosts', '--allowed-signers=/etc/meshops/signers/allowed_signers'],
    ...['--var=site=eu', '--var', 'a=b', '--gpg-keys=/keys'],
  ];
  const secretsDir = '--secrets-dir=/etc/meshops/secrets';
  expect(pods.meshops).toMatchObject({ args: expect.arrayContaining(source) as unknown });
  expect(pods).toMatchObject({
    meshops: { secrets: ['hub', 'signers', 'ssh'] },
    'meshops-worker-one': {
      args: ['worker', '--name=one', ...source, secretsDir],
      secrets: ['hub', 'shop', 'signers', 'ssh'],
      env: ['MESHOPS_GIT_TOKEN'],
      hasToken: false,
    },
    'meshops-worker-two': {
      args: ['worker', '--name=two', ...source, '--mesh=eu', secretsDir],
      secrets: ['hub', 'signers', 'ssh'],
    },
    'meshops-worker-bare': { args: ['worker', '--name=bare', '--url=http://hub.example.com'], secrets: [], env: [] },
  });
});

test('a worker reads the source of a Project that declares no Mesh', async () => {
  const pods = await render({ url: 'http://hub.example.com', workers: [{ name: 'one', username: 'ops' }] });
  expect(pods['meshops-worker-one']).toMatchObject({
    args: ['worker', '--name=one', '--kubernetes', '--url=http://hub.example.com', '--username=ops'],
    hasToken: true,
  });
});

test('Secrets are refused for a worker that reads no source', async () => {
  const workers = [{ name: 'one', url: 'http://hub.example.com', secrets: ['shop'] }];
  await expect(render({ workers })).rejects.toThrow('the worker one has a url of its own');
});

test('a worker runs a Mapping with a password from its own Secret, and follows a rotation with no restart', async () => {
  const [space, mesh, server] = [await namespace(), await sandboxMesh(), await startMariadb(MARIADB_DEFAULTS)];
  onTestFinished(server.stop);
  const database = await openSession('mariadb', server.port);
  onTestFinished(database.close);
  await database.exec(`
    CREATE DATABASE shop; CREATE DATABASE lake; GRANT ALL ON shop.* TO ${OWNER}; GRANT ALL ON lake.* TO ${OWNER};
    CREATE TABLE shop.book (id int PRIMARY KEY, title text); INSERT INTO shop.book VALUES (1, 'Emma'), (2, 'こころ')`);
  const copied = () => database.rows('SELECT * FROM lake.book ORDER BY id');

  const workers = ['meshops-worker'];
  const config = { host: '127.0.0.1', port: '${port}', user: OWNER, password: { secret: 'DB_PASSWORD' } };
  const manifests = yamlOf([
    doc('Project', 'shop'),
    doc('Mesh', 'main', { url: mesh.url }),
    ...['shop', 'lake'].map((name) =>
      doc('Connection', name, { workers, type: 'MySQL', config: { ...config, database: name } }),
    ),
    doc('Mapping', 'books', {
      source: { connection: 'shop', table: 'book' },
      target: { connection: 'lake', table: 'book', create: true },
      mode: 'mirror',
    }),
  ]);
  const cwd = scratch({ 'all.yaml': manifests });
  const runBooks = () => meshops(['run', 'Mapping/books', '--var', `port=${server.port}`], { cwd });

  await space.call('POST', `${space.core}/secrets`, {
    metadata: { name: 'db' },
    stringData: { DB_PASSWORD: PASSWORD },
  });
  await deploy(space, {
    interval: '2s',
    leaseDuration: '120s',
    vars: { port: server.port },
    workers: [{ name: 'meshops-worker', secrets: ['db'] }],
  });
  expect((await podOf(space)).volumes.map(({ name }) => name)).toEqual(['tmp']);
  const [worker, controller] = [await startWorker(space), await startReplica(space)];
  await space.apply(manifests);
  await space.reaches('Mapping/books', 'InSync');
  expect(await runBooks()).toMatchObject({ code: 0 });
  expect(await copied()).toEqual([
    ['1', 'Emma'],
    ['2', 'こころ'],
  ]);

  const rotated = 'a-new-password';
  await database.exec(
    `ALTER USER ${OWNER} IDENTIFIED BY '${rotated}'; UPDATE shop.book SET title = 'R.U.R.' WHERE id = 2`,
  );
  const refused = await runBooks();
  expect([refused.code, refused.stdout + refused.stderr]).toEqual([1, expect.stringContaining('Access denied')]);
  await space.call('PATCH', `${space.core}/secrets/db`, { stringData: { DB_PASSWORD: rotated } });
  await worker.syncVolumes();
  expect(await runBooks()).toMatchObject({ code: 0 });
  expect(await copied()).toEqual([
    ['1', 'Emma'],
    ['2', 'R.U.R.'],
  ]);

  const seen = JSON.stringify([mesh.requests, worker.output, controller.output]);
  expect([PASSWORD, rotated, 'forbidden'].filter((text) => seen.includes(text))).toEqual([]);
});
