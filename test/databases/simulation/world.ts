import { expect, onTestFinished, vi } from 'vitest';
import { runnablePlanOf } from '../../../controller/kinds/sync-planning.ts';
import { connect } from '../../../controller/mesh/client.ts';
import { syncResource } from '../../../controller/running/run-locally.ts';
import { secretsFrom } from '../../../controller/secrets/store.ts';
import { runSync } from '../../../controller/sync/pipeline.ts';
import { heldRevisionOf } from '../../../controller/worker/held-work.ts';
import { HeldRevisions } from '../../../controller/worker/held-revisions.ts';
import { Worker } from '../../../controller/worker/worker.ts';
import { doc, load } from '../../support/manifests.ts';
import { sandboxMesh } from '../../support/mesh.ts';
import { aloneIn } from '../../worker/driver-harness.ts';
import { runOn } from '../../worker/harness.ts';
import { localRuns } from '../local-runs.ts';
import { projectOn } from '../project.ts';
import { relayTo } from '../relay.ts';
import type { Engine } from '../sessions.ts';
import type { Story } from './story.ts';
import { foreignKeysSql, REFUSED, tablesSql } from './tables.ts';

export const soon = (check: () => unknown) => vi.waitFor(check, { timeout: 30_000, interval: 10 });

function targetSql({ to, schema, creates, hasStrangers }: Story) {
  if (creates) return '';
  const owner = hasStrangers ? `, owner varchar(4) DEFAULT 'us'` : '';
  const strangers = [100, 101].map((id) => {
    const parents = (schema[0] ?? []).map(() => ', 100').join('');
    return `INSERT INTO t0 VALUES (${id}, ${id}, 'theirs', NULL ${parents}, 'them')`;
  });
  const tables = tablesSql(to, schema, `${owner}, CHECK (v <> '${REFUSED}')`);
  return [tables, ...foreignKeysSql(schema), ...(hasStrangers ? strangers : [])].join(';\n');
}

function resourceOf({ kind, mode, creates, hasStrangers, retries, schema }: Story) {
  const common = {
    mode: mode === 'incremental' ? 'mirror' : mode,
    retries,
    ...(mode !== 'upsert' && { maxDeletePercent: 100 }),
  };
  const cursor = mode === 'incremental' ? { incremental: { column: 'changed' } } : {};
  const source = { connection: 'shop' };
  const target = { connection: 'lake', create: creates };
  if (kind === 'Replication')
    return doc(kind, 'it', {
      ...common,
      source,
      target,
      tables: schema.map((_, at) => ({ table: `t${at}`, ...cursor })),
    });
  const where = hasStrangers && { where: [{ column: 'owner', value: 'us' }] };
  return doc(kind, 'it', {
    ...common,
    ...cursor,
    source: { ...source, table: 't0' },
    target: { ...target, table: 't0', ...where },
    copyOtherColumns: true,
    fields: [{ source: 'id', key: true }],
  });
}

async function behindRelay(engine: Engine, sql: string) {
  const database = await localRuns(engine, sql);
  return { ...database, relay: await relayTo(database.config.port) };
}

/** A story's two databases, its hub and its workers, with a relay on each line between them. The resource is applied. */
export async function worldOf(story: Story) {
  const [shop, lake, mesh] = await Promise.all([
    behindRelay(story.from, tablesSql(story.from, story.schema)),
    behindRelay(story.to, targetSql(story)),
    sandboxMesh({ databeacons: [] }),
  ]);
  const openedBy = (worker: string, { type, config, relay }: typeof shop) => ({
    workers: [worker],
    type,
    config: { ...config, ...relay.config },
  });
  const project = projectOn(mesh, [
    doc('Mesh', 'main', { url: mesh.url }),
    doc('Connection', 'shop', openedBy(story.workers === 1 ? 'near' : 'far', shop)),
    doc('Connection', 'lake', openedBy('near', lake)),
  ]);
  const resource = resourceOf(story);
  const id = `${story.kind}/it`;
  const { project: loaded, messages } = load({ 'all.yaml': project.yaml([resource]) });
  const scope = loaded?.meshes[0];
  if (!scope) throw new Error(messages.join('\n'));
  const secrets = secretsFrom({ env: {} });
  const revisions = new HeldRevisions({ name: 'the story', secrets, read: () => Promise.resolve(loaded) });
  const holdings = revisions.on(mesh.url, heldRevisionOf);
  /** Of every attempt that a worker has made. */
  const failures: string[] = [];
  const onHub = new Set<string>();

  async function siteOf(name: string, databases: readonly (typeof shop)[]) {
    const line = await relayTo(Number(new URL(mesh.url).port));
    const relays = [line, ...databases.map(({ relay }) => relay)];
    function start() {
      const { hub, http } = connect({ url: `http://127.0.0.1:${line.config.port}` });
      const worker = new Worker({
        hub,
        name,
        holdings,
        emit(event) {
          if (event.type === 'joined') onHub.add(name);
          if (event.type === 'ran') failures.push(...(event.report.retries ?? []), event.report.failure ?? '');
        },
      });
      return (graceMs?: number) => worker.stop(graceMs).then(() => http.close());
    }
    let stop = start();
    let succession = Promise.resolve();
    onTestFinished(() => succession.then(() => stop()));

    /** One that is killed says no more to anybody, and its successor knows nothing of it. */
    function replace(isKilled: boolean) {
      return (succession = succession.then(async () => {
        for (const relay of isKilled ? relays : []) Object.assign(relay, { isDown: true }).cut();
        await stop(isKilled ? 0 : undefined);
        await soon(async () => expect((await mesh.list('/Beacon')).map(({ Name }) => Name)).not.toContain(name));
        onHub.delete(name);
        for (const relay of relays) relay.isDown = false;
        stop = start();
      }));
    }
    return { line, kill: () => replace(true), stop: () => replace(false) };
  }

  const joined = () => soon(() => expect(onHub.size, 'workers on the hub').toBe(story.workers));
  const near = await siteOf('near', story.workers === 1 ? [shop, lake] : [lake]);
  const far = story.workers === 1 ? near : await siteOf('far', [shop]);
  await joined();
  await project.apply([resource]);

  return {
    ...{ shop, lake, near, far, failures, joined },
    run: () => runOn(mesh.url, project.hash(id)),
    /** As `run --local` does. */
    runLocally: () =>
      runSync(
        runnablePlanOf(syncResource(scope, id, 'a run'), scope, secrets),
        {},
        aloneIn(new AbortController().signal),
      ),
    killHub() {
      mesh.sandbox.restartHub();
      onHub.clear();
      for (const { line } of [near, far]) line.cut();
    },
  };
}

export type World = Awaited<ReturnType<typeof worldOf>>;
