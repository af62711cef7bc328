import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ModuleLoader } from '../connectors/modules/loader.ts';
import type { Amount } from '../connectors/progress.ts';
import { SumCache } from '../connectors/sum-cache.ts';
import { UnconfirmedInserts } from '../connectors/unconfirmed-inserts.ts';
import { freeName } from '../mesh/beacon-name.ts';
import { serveAsBeacon, type WorkItem } from '../mesh/beacon-socket.ts';
import { absenceOf } from '../mesh/dispatch.ts';
import type { Hub } from '../mesh/hub.ts';
import { CALL, callFailure, WORKER_CAPABILITY } from '../mesh/worker-calls.ts';
import { backoff } from '../support/backoff.ts';
import { digest } from '../support/digest.ts';
import { messageOf } from '../support/redact.ts';
import { runSync } from '../sync/pipeline.ts';
import { HANDED_BACK, RUN, RUN_HELD, type RunnablePlan, type RunOptions } from '../sync/plan.ts';
import { progressMessage, type Activity } from '../sync/progress.ts';
import { failureMessage, type SyncReport } from '../sync/report.ts';
import { Calls } from './calls.ts';
import { receive, whileAwaited, type Delivery } from './delivery.ts';
import type { Holdings } from './held-revisions.ts';
import { heldPlan } from './held-work.ts';
import { RunQueue } from './run-queue.ts';
import { requestIn } from './run-request.ts';

const PROGRESS_MS = 1000;
/** A message that has not changed is sent every so many times, to show that the work is alive. */
const REPEAT_EVERY = 15;
const REMEMBERED_RESULTS = 200;
const LONGEST_PAUSE_MS = 5000;
/** How long a name can be missing from the hub while its worker joins again. */
const REJOINING_MS = 1000;
const GRACE_MS = 20_000;

export type WorkerEvent =
  | { type: 'joined' }
  | { type: 'disconnected'; reason: string }
  | { type: 'refused'; reason: string }
  | { type: 'began' }
  | { type: 'ran'; mapping: string; report: SyncReport; seconds: number };

export interface WorkerOptions {
  hub: Hub;
  name: string;
  filesDir?: string;
  modules?: ModuleLoader;
  joinSecret?: string;
  /** Without a source of its own, it opens no database. */
  holdings?: Holdings | undefined;
  emit?: (event: WorkerEvent) => void;
}

/** One stay on the hub. Its connections end with it, as they may be as dead as its socket. */
interface Session {
  beaconId: string;
  /** For asking after the worker and its work items, which must not wait behind the rows. */
  control: Hub;
  rows: Hub;
  signal: AbortSignal;
}

/** Undefined for a run that was no longer wanted when its turn came. */
type Result = SyncReport | undefined;

/** The beacon that runs Mappings. It keeps trying to be on the hub until it is stopped. */
export class Worker {
  /** Resolves when it has first joined the hub. */
  readonly joined: Promise<void>;
  readonly #options: WorkerOptions;
  readonly #stopping = new AbortController();
  readonly #graceOver = new AbortController();
  readonly #instance = randomUUID();
  readonly #queue = new RunQueue<Delivery, Result>();
  readonly #serving: Promise<void>;
  /** By work item, so that one that is delivered twice is done once. After a reconnect it is compared afresh. */
  readonly #results = new Map<string, Promise<Result>>();
  /** Of each run that has begun. One that waits for another of its Mapping has none. */
  readonly #activity = new WeakMap<Promise<Result>, Activity>();
  /** The Mappings whose last run here ended well, and so left no write under way. */
  readonly #settled = new Set<string>();
  /** By plan, as a key means something else under another. */
  readonly #unconfirmedInserts = new Map<string, UnconfirmedInserts>();
  readonly #sums = new SumCache();

  constructor(options: WorkerOptions) {
    this.#options = options;
    let onJoin = (): void => undefined;
    this.joined = new Promise((resolve) => (onJoin = resolve));
    this.#serving = this.#serve(onJoin);
  }

  /**
   * Runs stop at their next page, and requests that are unanswered after `graceMs` are cut off. The hub keeps their work
   * for the next worker of this name.
   */
  async stop(graceMs = GRACE_MS): Promise<void> {
    this.#stopping.abort();
    const cutOff = setTimeout(() => this.#graceOver.abort(), graceMs);
    await this.#serving;
    await this.#queue.idle();
    clearTimeout(cutOff);
  }

  async #serve(onFirstJoin: () => void): Promise<void> {
    const { emit } = this.#options;
    const { signal } = this.#stopping;
    let failures = 0;
    const onJoin = (): void => {
      failures = 0;
      onFirstJoin();
      emit?.({ type: 'joined' });
    };
    while (!signal.aborted) {
      await this.#stayOnHub(onJoin).catch((error: unknown) => {
        if (!signal.aborted) emit?.({ type: 'disconnected', reason: messageOf(error) });
      });
      await sleep(backoff(failures++, 250, LONGEST_PAUSE_MS), undefined, { signal }).catch(() => undefined);
    }
  }

  /** Resolves when the worker is stopped, and rejects when it cannot join or is cut off. */
  async #stayOnHub(onJoin: () => void): Promise<void> {
    const { hub, name, joinSecret } = this.#options;
    const { signal } = this.#stopping;
    const offer = {
      capability: WORKER_CAPABILITY,
      actions: [RUN, RUN_HELD, CALL],
      name,
      instance: this.#instance,
      joinSecret,
    };
    const control = hub.withOwnConnections();
    const rows = hub.withOwnConnections();
    const left = new AbortController();
    const session: Session = { beaconId: '', control: control.hub, rows: rows.hub, signal: left.signal };
    const calls = new Calls(this.#options, rows.hub, left.signal);
    const ended = new AbortController();
    signal.addEventListener('abort', () => void control.close(), { signal: ended.signal });
    this.#graceOver.signal.addEventListener('abort', () => void rows.close(), { signal: ended.signal });
    try {
      if (!(await freeName(control.hub, offer)))
        throw new Error(`another beacon named "${name}" is connected. This one waits for it to leave or fall silent`);
      await serveAsBeacon(control.hub, offer, {
        signal,
        onJoin(beaconId) {
          session.beaconId = beaconId;
          onJoin();
        },
        onWork: (item) => {
          if (item.action === CALL.name) void this.#answer(item, calls);
          else this.#accept(item, session).catch((error: unknown) => this.#refuse(item, error));
        },
      });
    } finally {
      left.abort(new Error('the worker left the hub during the run'));
      this.#results.clear();
      if (signal.aborted) await this.#queue.idle();
      ended.abort();
      await Promise.all([calls.close(), control.close(), rows.close()]);
    }
  }

  async #answer(item: WorkItem, calls: Calls): Promise<void> {
    const alive = setInterval(() => item.progress('working'), PROGRESS_MS * REPEAT_EVERY);
    try {
      item.stream(await calls.answer(item.settings.Call));
      item.complete({});
    } catch (error) {
      item.fail(callFailure(this.#options.name, error));
    } finally {
      clearInterval(alive);
    }
  }

  /** Rejects with the reason why the work is refused. */
  async #accept(item: WorkItem, session: Session): Promise<void> {
    const { work, options } = requestIn(item, session.beaconId);
    const { worker: owner, mapping } = work;
    const canHandBack = item.settings.CanHandBack === true;
    if (owner !== this.#options.name) {
      // The hub gives an absent beacon's work to any other.
      await sleep(REJOINING_MS);
      if (!canHandBack || absenceOf(owner, await session.control.beacons()))
        throw new Error(`the Mapping belongs to worker "${owner}", which is not connected`);
      item.complete({ Report: HANDED_BACK });
      return;
    }

    const delivery = await receive(session.control, item);
    if (session.signal.aborted) return;
    if (!delivery.isHeard) this.#queue.expectBacklog();
    // The new item is pushed at once, and so is heard for as long as its run takes.
    if (!delivery.isHeard && canHandBack) {
      item.complete({ Report: HANDED_BACK });
      return;
    }

    const plan = 'revision' in work ? await heldPlan(this.#options.holdings, work) : work;
    if (plan.worker !== owner || plan.mapping !== mapping)
      throw new Error('its own source gives that run to another worker');
    const result = this.#results.get(item.id) ?? this.#enqueue(plan, options, delivery, session);
    this.#results.set(item.id, result);
    const stopReporting = reportProgress(item, () =>
      progressMessage(this.#activity.get(result) ?? { message: 'waiting for its turn' }),
    );
    const report = await result;
    stopReporting();
    for (const id of [...this.#results.keys()].slice(0, -REMEMBERED_RESULTS)) this.#results.delete(id);
    if (!report) throw new Error('the hub no longer followed it when its turn came');
    // An error would end a Batch that is to go on.
    const completesAnyway = options.show !== undefined || item.settings.CompletesOnFailure === true;
    if (report.failure === undefined || completesAnyway) item.complete({ Report: report });
    else item.fail(failureMessage(report));
  }

  #refuse(item: WorkItem, cause: unknown): void {
    const { name, emit } = this.#options;
    const reason = `worker "${name}" refused the run: ${messageOf(cause)}`;
    emit?.({ type: 'refused', reason });
    item.fail(reason);
  }

  #enqueue(
    plan: RunnablePlan,
    options: RunOptions,
    delivery: Delivery,
    { beaconId, rows, signal }: Session,
  ): Promise<Result> {
    const onProgress = (message: string, amount?: Amount): void => void this.#activity.set(result, { message, amount });
    const beginsAtOnce = this.#queue.isFreeFor(plan.mapping);
    const result: Promise<Result> = this.#queue.request(
      plan.mapping,
      digest([beaconId, plan, options], 32),
      delivery,
      (deliveries) =>
        whileAwaited(deliveries, (dropped) =>
          this.#run(plan, options, rows, AbortSignal.any([signal, dropped]), onProgress),
        ),
    );
    if (beginsAtOnce) onProgress('starting');
    return result;
  }

  async #run(
    plan: RunnablePlan,
    options: RunOptions,
    hub: Hub,
    signal: AbortSignal,
    onProgress: (message: string, amount?: Amount) => void,
  ): Promise<Result> {
    if (signal.aborted) return undefined;
    const { name: worker, filesDir, modules, emit } = this.#options;
    const { mapping } = plan;
    const started = performance.now();
    onProgress('starting');
    if (!options.show) emit?.({ type: 'began' });
    const mayHaveWritesInFlight = !this.#settled.has(mapping);
    const planId = digest(plan, 32);
    const unconfirmedInserts = this.#unconfirmedInserts.get(planId) ?? new UnconfirmedInserts();
    const report = await runSync(plan, options, {
      hub,
      worker,
      filesDir,
      modules,
      signal,
      onProgress,
      mayHaveWritesInFlight,
      unconfirmedInserts,
      sums: this.#sums,
    });
    if (options.show) return report;
    this.#settled[report.failure === undefined ? 'add' : 'delete'](mapping);
    if (report.failure === undefined) unconfirmedInserts.age();
    if (unconfirmedInserts.size) this.#unconfirmedInserts.set(planId, unconfirmedInserts);
    else this.#unconfirmedInserts.delete(planId);
    emit?.({ type: 'ran', mapping, report, seconds: Math.round(performance.now() - started) / 1000 });
    return report;
  }
}

/** Gives the function that stops it. */
function reportProgress(item: WorkItem, current: () => string): () => void {
  let sent = current();
  let ticks = 0;
  item.progress(sent);
  const timer = setInterval(() => {
    if (current() !== sent || ++ticks % REPEAT_EVERY === 0) item.progress((sent = current()));
  }, PROGRESS_MS);
  return () => clearInterval(timer);
}
