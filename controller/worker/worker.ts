import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { optionsIn, SYNC, syncPlan, type RunOptions, type SyncPlan } from '../graphs/sync-plan.ts';
import { failureMessage, type SyncReport } from '../graphs/sync-report.ts';
import { serveAsBeacon, type WorkItem } from '../mesh/beacon-socket.ts';
import type { Hub } from '../mesh/hub.ts';
import { backoff } from '../support/backoff.ts';
import { digest } from '../support/digest.ts';
import { messageOf } from '../support/redact.ts';
import { Doubts } from './doubts.ts';
import { RunQueue } from './run-queue.ts';
import { runSync } from './sync.ts';

const PROGRESS_MS = 1000;
/** A message that has not changed is sent every so many times, to show that the work is alive. */
const REPEAT_EVERY = 15;
const REMEMBERED_RESULTS = 200;

export type WorkerEvent =
  | { type: 'joined' }
  | { type: 'disconnected'; reason: string }
  | { type: 'refused'; reason: string }
  | { type: 'ran'; mapping: string; report: SyncReport; seconds: number };

export interface WorkerOptions {
  hub: Hub;
  name: string;
  filesDir?: string;
  joinSecret?: string;
  emit?: (event: WorkerEvent) => void;
}

/** The beacon that runs Mappings. It keeps trying to be on the hub until it is stopped. */
export class Worker {
  /** Resolves when it has first joined the hub. */
  readonly joined: Promise<void>;
  readonly #options: WorkerOptions;
  readonly #stopping = new AbortController();
  readonly #queue = new RunQueue<SyncReport>();
  readonly #serving: Promise<void>;
  /** By work item, so that one that is delivered twice is done once. After a reconnect it is compared afresh. */
  readonly #results = new Map<string, Promise<SyncReport>>();
  /** By Mapping, what its run is doing. */
  readonly #activity = new Map<string, string>();
  /** The Mappings whose last run here ended well, and so left no write under way. */
  readonly #settled = new Set<string>();
  /** By plan, as a key means something else under another. */
  readonly #doubts = new Map<string, Doubts>();

  constructor(options: WorkerOptions) {
    this.#options = options;
    let onJoin = (): void => undefined;
    this.joined = new Promise((resolve) => (onJoin = resolve));
    this.#serving = this.#serve(onJoin);
  }

  /** Runs stop at their next page. The hub keeps their work for the next worker of this name. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#serving;
    await this.#queue.idle();
  }

  async #serve(onFirstJoin: () => void): Promise<void> {
    const { hub, name, joinSecret, emit } = this.#options;
    const { signal } = this.#stopping;
    let [ownId, failures] = ['', 0];
    const onJoin = (beaconId: string): void => {
      [ownId, failures] = [beaconId, 0];
      onFirstJoin();
      emit?.({ type: 'joined' });
    };
    while (!signal.aborted) {
      const connected = new AbortController();
      try {
        // Registering would take the name over, and the other worker would go on with its runs unawares.
        if ((await hub.beacons()).some(({ Name, BeaconID }) => Name === name && BeaconID !== ownId))
          throw new Error(`another beacon named "${name}" is connected. This one waits for it to leave`);
        const onWork = (item: WorkItem): void => void this.#accept(item, ownId, connected.signal);
        await serveAsBeacon(hub, { ...SYNC, name, joinSecret }, { signal, onJoin, onWork });
      } catch (error) {
        emit?.({ type: 'disconnected', reason: messageOf(error) });
      }
      connected.abort(new Error('the worker left the hub during the run'));
      this.#results.clear();
      await sleep(backoff(failures++, 250, 15_000), undefined, { signal }).catch(() => undefined);
    }
  }

  async #accept(item: WorkItem, session: string, signal: AbortSignal): Promise<void> {
    const { name, emit } = this.#options;
    let plan: SyncPlan, options: RunOptions;
    try {
      if (item.action !== SYNC.action) throw new Error(`it can do ${SYNC.action}, not ${item.action}`);
      [plan, options] = [syncPlan.parse(item.settings.Plan), optionsIn(item.settings.Options)];
      if (plan.worker !== name)
        throw new Error(`the Mapping belongs to worker "${plan.worker}", which is not connected`);
    } catch (error) {
      const cause =
        error instanceof z.ZodError ? `is it older than the controller? ${z.prettifyError(error)}` : messageOf(error);
      const reason = `worker "${name}" refused the run: ${cause}`;
      emit?.({ type: 'refused', reason });
      item.fail(reason);
      return;
    }

    const { mapping } = plan;
    const result =
      this.#results.get(item.id) ??
      this.#queue.request(mapping, digest([session, plan, options], 32), () => this.#run(plan, options, signal));
    this.#results.set(item.id, result);
    const stopReporting = reportProgress(item, () => this.#activity.get(mapping) ?? 'waiting for its turn');
    const report = await result;
    stopReporting();
    for (const id of [...this.#results.keys()].slice(0, -REMEMBERED_RESULTS)) this.#results.delete(id);
    if (report.failure === undefined || options.show) item.complete({ Report: report });
    else item.fail(failureMessage(report));
  }

  async #run(plan: SyncPlan, options: RunOptions, signal: AbortSignal): Promise<SyncReport> {
    const { hub, filesDir, emit } = this.#options;
    const { mapping } = plan;
    const started = performance.now();
    const onProgress = (message: string): unknown => this.#activity.set(mapping, message);
    onProgress('starting');
    const unsettled = !this.#settled.has(mapping);
    const planId = digest(plan, 32);
    const doubts = this.#doubts.get(planId) ?? new Doubts();
    const report = await runSync(plan, options, { hub, filesDir, signal, onProgress, unsettled, doubts });
    this.#activity.delete(mapping);
    if (options.show) return report;
    this.#settled[report.failure === undefined ? 'add' : 'delete'](mapping);
    if (report.failure === undefined) doubts.fade();
    if (doubts.size) this.#doubts.set(planId, doubts);
    else this.#doubts.delete(planId);
    emit?.({ type: 'ran', mapping, report, seconds: (performance.now() - started) / 1000 });
    return report;
  }
}

/** Gives the function that stops it. */
function reportProgress(item: WorkItem, current: () => string): () => void {
  let [sent, ticks] = [current(), 0];
  item.progress(sent);
  const timer = setInterval(() => {
    if (current() !== sent || ++ticks % REPEAT_EVERY === 0) item.progress((sent = current()));
  }, PROGRESS_MS);
  return () => clearInterval(timer);
}
