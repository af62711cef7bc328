import { dirname, join } from 'node:path';
import { stat } from 'node:fs/promises';
import { projectLoader, type Project } from '../../manifests/load.ts';
import { connect } from '../../mesh/client.ts';
import { Controller } from '../../daemon/controller.ts';
import type { Emit } from '../../daemon/events.ts';
import type { Origin } from '../../daemon/last-good.ts';
import { applyPlan, planMesh, type ManagedMesh } from '../../reconcile/pass.ts';
import { needsAttention } from '../../reconcile/states.ts';
import { startSandbox, type Sandbox } from '../../sandbox/index.ts';
import { createBoard } from '../../server/board.ts';
import { noticing } from '../../server/notices.ts';
import { servePage } from '../../server/server.ts';
import { directorySource } from '../../sources/directory.ts';
import { count } from '../../support/collections.ts';
import type { MeshOptions } from '../options.ts';
import { accepted, chosenMeshes } from '../project.ts';
import { renderResult } from '../render/plan.ts';
import { renderRun } from '../render/run.ts';
import { renderState } from '../render/status.ts';
import { runResource, withDependencies } from '../../running/run-on-hub.ts';
import { beaconsNamedIn, inSandbox, seed, startWorkers } from '../../scratch/scratch-project.ts';
import { secretFromEnv } from '../service.ts';
import { paint, print, stopSignal } from '../terminal.ts';

interface Options extends MeshOptions {
  port?: number;
  interval: number;
}

export default async function dev(options: Options): Promise<number> {
  const stopped = stopSignal();
  const source = directorySource(options.file);
  const load = projectLoader({ vars: options.var, offline: true });
  const declared = accepted(load(await source.read()));
  const [scope] = chosenMeshes(declared, { chooses: ({ name }) => name === (options.mesh ?? name) }, options);
  const databeacons = beaconsNamedIn(scope);
  const sandbox = await startSandbox({ port: options.port, databeacons });

  const scratch = (project: Project): Project =>
    inSandbox(project, { mesh: scope.name, url: sandbox.url, databeacons });
  const origin: Origin = {
    source,
    chooses: () => true,
    secrets: () => Promise.reject(new Error('dev reads no secret')),
    load(revision) {
      const loaded = load(revision);
      return { ...loaded, project: loaded.project && scratch(loaded.project) };
    },
  };
  const board = createBoard();
  const controller = new Controller({ ...origin, intervalMs: options.interval, emit: reporter(board.observe) });
  const client = connect({ url: sandbox.url, mapper: { url: sandbox.mapperUrl } });
  let page: Awaited<ReturnType<typeof servePage>> | undefined;
  let stopWorkers: (() => Promise<void>) | undefined;
  try {
    const pageToken = secretFromEnv('MESHOPS_PAGE_TOKEN');
    page = await servePage({ board, pageToken, status: () => controller.status() });
    const project = scratch(declared);
    const root = (await stat(options.file)).isDirectory() ? options.file : dirname(options.file);
    stopWorkers = await startWorkers(scope, sandbox, join(root, 'seed'));
    print(`${paint('bold', `Sandbox for ${project.name}`)}  ${paint('dim', `${sandbox.url}  ${sandbox.dataDir}`)}`, '');
    for (const only of project.meshes)
      await firstRun({ project, scope: only, client, secrets: origin.secrets }, sandbox, join(root, 'seed'));
    print('', `See it at ${page.url}${pageToken ? ' with MESHOPS_PAGE_TOKEN as the password' : ''}`);
    print(`Watching ${options.file}. Edit a manifest to see it reach the sandbox. Ctrl-C stops.`);
    controller.start();
    await stopped;
  } finally {
    page?.close();
    await Promise.all([controller.stop(), stopWorkers?.(), client.http.close()]);
    await sandbox.close();
  }
  return 0;
}

/** Makes the tables, seeds them, applies the rest, and runs each Operation and Mapping once. */
async function firstRun(target: ManagedMesh, sandbox: Sandbox, seedDirectory: string): Promise<void> {
  const { scope, client } = target;
  const tables = await applyPlan(target, await planMesh(target));
  await seed(scope, sandbox.dataDir, seedDirectory);
  // A seed file can create tables too, which unblocks what reads them.
  const { results, states } = await applyPlan(target, await planMesh(target));
  const made = [...tables.results, ...results].filter(({ outcome }) => outcome === 'done').length;
  print(
    ...states.filter(needsAttention).map(renderState),
    `Applied the manifests: ${count(made, 'object')} created.`,
    '',
  );

  const ready = new Set(states.filter(({ state }) => state === 'in-sync').map(({ resource }) => resource));
  const queue = withDependencies(scope, [...ready]).filter(
    (id) => ready.has(id) && scope.resources.get(id)?.kind.movement !== undefined,
  );
  const width = queue.reduce((most, { length }) => Math.max(most, length), 0);
  for (const resource of queue) print(...renderRun(await runResource(client.hub, scope, resource), width));
}

function reporter(observe: Emit): Emit {
  const notice = noticing(({ initial, healthy, summary, details }) => {
    if (!initial)
      print(
        paint(healthy ? 'green' : 'red', `${healthy ? '✓' : '✗'} ${summary}`),
        ...details.map((text) => paint(undefined, `    ${text}`)),
      );
  });
  return (event) => {
    if (event.type === 'pass') for (const result of event.results) print(renderResult(result));
    notice(event);
    observe(event);
  };
}
