import { describe, expect, it } from 'vitest';
import { publicCause, publicRunReason } from '../../controller/daemon/public-reasons.ts';
import { publicStatus } from '../../controller/daemon/public-status.ts';
import { STATES } from '../../controller/reconcile/states.ts';
import { isolateGit, repository } from '../sources/repository.ts';
import { directory, startController } from '../support/cli.ts';
import { doc, table } from '../support/manifests.ts';
import { eventually, workIn } from '../support/mesh.ts';
import { mapping, syncing } from '../worker/harness.ts';
import { inbox } from './inbox.ts';
import { namespaceOf } from './namespace.ts';

isolateGit();

const VALUE = 'Lovelace';
const refusing = (name: string) =>
  `CREATE TRIGGER refuse_${name} BEFORE INSERT ON "${name}" BEGIN SELECT RAISE(ABORT, 'not (${VALUE})'); END`;

/** A Mapping and an Operation whose targets refuse a row, with a database error that quotes it. */
async function refusedRows() {
  const base = await syncing();
  const { project, shop, lake } = base;
  const docs = [mapping(), project.operation('copy')];
  await project.apply(docs);
  shop.insert('a', [[1, VALUE, VALUE]]);
  await project.insert('shop', 'Book', [{ Title: VALUE }]);
  lake.exec(`${refusing('b')}; ${refusing('Copy')}`);
  return { ...base, docs };
}

/** Starts a controller, and receives its notifications and commit statuses. */
async function listenTo(args: string[], env: Record<string, string> = {}) {
  const { url, received } = await inbox();
  const forge = args.includes('--git') ? ['--commit-status', 'github', '--commit-status-api', `${url}/repo`] : [];
  const controller = await startController([...args, ...forge, '--interval', '100ms'], {
    env: { MESHOPS_NOTIFY_URL: url, MESHOPS_STATUS_TOKEN: 'forge-token', ...env },
  });
  const bodies = () => received.map(({ body }) => body);
  return {
    told: (body: object) => eventually(() => expect(bodies()).toContainEqual(expect.objectContaining(body))),
    /** The value is on the page and in the log, and nowhere else. */
    expectKeptIn: async () => {
      expect(await controller.get('/status')).toContain(VALUE);
      expect(JSON.stringify(bodies()) + (await controller.get('/metrics'))).not.toContain(VALUE);
      expect((await controller.stop()).stderr).toContain(VALUE);
    },
  };
}

const like = (pattern: RegExp): unknown => expect.stringMatching(pattern);

describe('no value of a row leaves the controller', () => {
  it('when runs fail: their counts do', async () => {
    const { project, run, docs } = await refusedRows();
    const all = [...docs, doc('Batch', 'all', { steps: ['Mapping/m'] })];
    await project.apply(all);
    for (const id of ['Mapping/m', 'Operation/copy', 'Batch/all']) expect((await run(id)).status).toBe('Failed');

    const { told, expectKeptIn } = await listenTo(['-f', directory({ 'all.yaml': project.yaml(all) }).path]);
    await told({
      state: 'failing',
      details: expect.arrayContaining([
        like(
          /^Operation\/copy: it ended Failed at table lake.Copy \(rows: .*1 rejected\): the target did not take [^{]*$/,
        ),
        like(
          /^Batch\/all: it ended Failed in step Mapping\/m at table lake.b \(rows: .*1 rejected\): rows were rejected/,
        ),
      ]) as unknown,
    });
    await expectKeptIn();
  });

  it('when a canary halts a rollout', async () => {
    const { project, docs } = await refusedRows();
    const repo = repository();
    const rollout = [{ name: 'first', canaries: ['Mapping/m'] }];
    repo.commit({ 'all.yaml': project.yaml([...docs, project.project({ rollout })]) });

    const { told, expectKeptIn } = await listenTo(['--git', repo.url]);
    await told({ state: 'halted', details: [like(/^a canary failed/)] });
    await told({ context: 'meshops/main', state: 'failure', description: like(/^a canary failed/) });
    await expectKeptIn();
  });

  it('when the database quotes one as it refuses an index, in a cluster too', async () => {
    const { mesh, project } = await syncing();
    mesh.intercept = async (request, serve) =>
      workIn(request)?.Action === 'EnsureSchema'
        ? Response.json({ Error: `Duplicate entry '${VALUE}' for key 'UX'` }, { status: 500 })
        : serve();
    const tables = [table('Copy', { Title: 'string' }, { indexes: [{ columns: ['Title'], unique: true }] })];
    const { written, KUBECONFIG } = await namespaceOf(
      project.yaml([doc('Schema', 'lake', { connection: 'lake', tables })]),
    );

    const { told, expectKeptIn } = await listenTo(['--kubernetes'], { KUBECONFIG });
    await told({ state: 'degraded', details: [like(/^Schema\/lake failed: a change could not be made/)] });
    await eventually(() => expect(written.events.join()).toContain('a change could not be made'));
    await expectKeptIn();
    expect(written.statuses.join()).toContain('a change could not be made');
    expect(JSON.stringify(written)).not.toContain(VALUE);
  });

  it('when a file of rows is taken for a manifest', async () => {
    const repo = repository();
    repo.commit({ 'people.json': JSON.stringify({ apiVersion: 'meshops.dev/v1', kind: VALUE }) });
    const { told, expectKeptIn } = await listenTo(['--git', repo.url]);
    await told({ context: 'meshops/manifests' });
    await told({ state: 'invalid', details: expect.arrayContaining([like(/^people.json:1:\d+: /)]) as unknown });
    await expectKeptIn();
  });

  it('whichever message holds it', () => {
    const reason = `no answer from ${VALUE}`;
    const lastRun = { id: '1', status: 'Failed', startedAt: undefined, reason };
    const resources = STATES.map((state) => ({ resource: 'Mapping/m' as const, state, reason, lastRun }));
    const rollout = { revision: 'r', phase: 'halted', reason } as const;
    const status = publicStatus({ mesh: 'main', url: '', revision: 'r', error: reason, rollout, resources });
    expect(JSON.stringify(status)).not.toContain(VALUE);
    expect(status.error).toBe("a server does not answer. See the controller's page or log");

    const run = { ...lastRun, resource: 'Batch/b', failedStep: 'Mapping/m', counts: { read: 1200, rejected: 3 } };
    expect(publicRunReason({ ...run, rejectedRows: [VALUE], cause: publicCause(reason) })).toBe(
      'it ended Failed in step Mapping/m (rows: 1,200 read, 3 rejected): a server does not answer',
    );
    expect(publicCause(VALUE)).not.toContain(VALUE);
  });
});
