import { Hono, type Context } from 'hono';
import { z } from 'zod';
import { isoNow, within } from '../clock.ts';
import { bodyOf } from '../server.ts';
import type { Store } from '../store.ts';
import { positive, Row, Text } from '../values.ts';
import { startRun, type Run } from './engine.ts';
import type { WorkQueue } from './work-queue.ts';

export interface Operations {
  routes: Hono;
  /** Starts a run whatever the last one is doing. A graph that is gone is skipped. */
  tick: (hash: string) => void;
  /** Forgets all but the last runs. */
  restart: () => void;
}

const Trigger = z.object({ Parameters: Row.catch({}), Async: z.boolean().catch(false), TimeoutMs: positive(600_000) });
const Batch = z.object({ Hashes: z.array(z.string()).catch([]) });
const WithNodes = z.looseObject({ Nodes: z.array(Row) });

// A real hub keeps every run, rows and all. A sandbox left under cron would fill the memory.
const KEPT_RUNS = 1000;
const RUNS_AFTER_RESTART = 100;

export function createOperations(store: Store, queue: WorkQueue, onEnded: (run: Run) => void): Operations {
  const operations = store.shelf('operations', Row);
  const runs = new Map<string, Run>();
  const abandoned = new WeakSet<Run>();

  /** Merges at the top level, except that leaving out `Graph` erases it. `UpdatedAt` never changes. */
  function save(posted: Row): Row {
    const Hash = Text.parse(posted.Hash) || freeHash();
    const earlier = operations.get(Hash) ?? { CreatedAt: isoNow(), UpdatedAt: isoNow() };
    const Graph = posted.Graph ?? { Nodes: [], Connections: [], ViewState: {} };
    return operations.put(Hash, { ...earlier, ...posted, Hash, Graph });
  }

  function freeHash(serial = 1): string {
    const hash = `OPR-${String(serial).padStart(4, '0')}`;
    return operations.get(hash) ? freeHash(serial + 1) : hash;
  }

  function start(hash: string, parameters: Row, inherited?: Row): ReturnType<typeof startRun> | undefined {
    const operation = operations.get(hash);
    if (!operation) return undefined;
    const own: WorkQueue = { ...queue, submit: (...work) => submitFor(started.run, ...work) };
    const launch = (other: string, global: Row): boolean => start(other, {}, global) !== undefined;
    const started = startRun(own, save(withSettings(operation)), parameters, launch, inherited);
    runs.set(started.run.Hash, started.run);
    void started.done.then(onEnded);
    const [oldest] = runs.keys();
    if (oldest && runs.size > KEPT_RUNS) runs.delete(oldest);
    return started;
  }

  /** An abandoned run never goes on, whatever becomes of its work. */
  function submitFor(run: Run, ...[work, ...rest]: Parameters<WorkQueue['submit']>): ReturnType<WorkQueue['submit']> {
    const { hash, done } = queue.submit({ ...work, RunHash: run.Hash }, ...rest);
    return { hash, done: done.then((finished) => (abandoned.has(run) ? new Promise(() => undefined) : finished)) };
  }

  function abandon(run: Run): Row {
    if (run.Live) {
      abandoned.add(run);
      Object.assign(run, { Status: 'Abandoned', WaitingTasks: {}, Live: false });
    }
    return { Status: run.Status, Hash: run.Hash };
  }

  async function trigger(c: Context, hash: string): Promise<Response> {
    const { Parameters, Async, TimeoutMs } = await bodyOf(c, Trigger);
    const started = start(hash, Parameters);
    if (!started) return missing(c);
    const { run, done } = started;
    logStart(run, 'started (async)');
    if (run.Status === 'Error') return c.json({ Error: run.Errors[0]?.Message }, 500);
    if (Async) return c.json({ RunHash: run.Hash, Status: run.Status, OperationHash: hash });
    if (!(await within(TimeoutMs, done)))
      return c.json({ Error: `Trigger timed out after ${TimeoutMs}ms (run ${run.Hash} status: ${run.Status})` }, 504);
    const { Hash: RunHash, Status, OperationState, TaskOutputs, Output, Errors, Log, ElapsedMs } = run;
    const Success = Status === 'Complete';
    return c.json({ Success, RunHash, Status, OperationState, TaskOutputs, Output, Errors, Log, ElapsedMs });
  }

  function readMany(hashes: readonly string[]): Row {
    return {
      Manifests: hashes.flatMap((hash) => runs.get(hash) ?? []),
      NotFound: hashes.filter((hash) => !runs.has(hash)),
    };
  }

  function restart(): void {
    const byStop = [...runs.values()].sort((a, b) => String(a.StopTime).localeCompare(String(b.StopTime)));
    for (const { Hash } of byStop.slice(0, -RUNS_AFTER_RESTART)) runs.delete(Hash);
  }

  const routes = new Hono();
  routes
    .get('/Operation', (c) => c.json(operations.list()))
    .post('/Operation', async (c) => c.json(save(await bodyOf(c, Row))))
    .get('/Operation/:hash', (c) => {
      const operation = operations.get(c.req.param('hash'));
      return operation ? c.json(operation) : missing(c);
    })
    .delete('/Operation/:hash', (c) =>
      operations.remove(c.req.param('hash')) ? c.json({ Status: 'Deleted', Hash: c.req.param('hash') }) : missing(c),
    )
    .post('/Operation/:hash/Trigger', (c) => trigger(c, c.req.param('hash')))
    .get('/Manifest', (c) => {
      const hashes = c.req.query('hashes');
      return c.json(hashes ? readMany(hashes.split(',')) : [...runs.values()].map(summary));
    })
    .post('/Manifest/Batch', async (c) => c.json(readMany((await bodyOf(c, Batch)).Hashes)))
    .post('/Manifest/:run/Abandon', (c) => {
      const run = runs.get(c.req.param('run'));
      return run ? c.json(abandon(run)) : c.json({ Error: `Run ${c.req.param('run')} not found.` }, 404);
    })
    .get('/Manifest/:run', (c) => {
      const run = runs.get(c.req.param('run'));
      return run ? c.json(run) : c.json({ Error: `Manifest ${c.req.param('run')} not found.` }, 404);
    });

  return { routes, restart, tick: (hash) => logStart(start(hash, {})?.run, 'started') };
}

/** The first line of its log is all that tells a scheduled run from one that was triggered. */
function logStart(run: Run | undefined, words: string): void {
  run?.Log.unshift(`[${run.StartTime}] Operation [${run.OperationHash}] ${words}.`);
}

const missing = (c: Context): Response => c.json({ Error: `Operation [${c.req.param('hash') ?? ''}] not found.` }, 404);

/** A run leaves each node's `Data` copied into `Settings` on the stored graph. */
function withSettings(operation: Row): Row {
  const graph = WithNodes.safeParse(operation.Graph).data;
  const Nodes = graph?.Nodes.map((node) => (node.Data ? { ...node, Settings: node.Settings ?? node.Data } : node));
  return graph ? { ...operation, Graph: { ...graph, Nodes } } : operation;
}

function summary(run: Run): Row {
  const { Output, GlobalState, OperationState, TaskOutputs, TaskManifests, WaitingTasks, Errors, Log, ...brief } = run;
  return { ...brief, ErrorCount: Errors.length };
}
