import { z } from 'zod';
import type { ModuleLoader } from '../connectors/modules/loader.ts';
import type { Hub } from '../mesh/hub.ts';
import { packAnswer, workerCall, type Call, type WorkerCall } from '../mesh/worker-calls.ts';
import { Transient } from '../support/transient.ts';
import { runSync } from '../sync/pipeline.ts';
import { optionsIn } from '../sync/plan.ts';
import type { SyncReport } from '../sync/report.ts';
import { describeCatalog, listOwnConnections, makeTable, type Caller } from './catalog-calls.ts';
import type { Holdings } from './held-revisions.ts';
import { heldPlan, requireSource } from './held-work.ts';
import { ServedSnapshots } from './served-snapshots.ts';

export interface CallSettings {
  name: string;
  holdings?: Holdings | undefined;
  filesDir?: string | undefined;
  modules?: ModuleLoader | undefined;
}

/** Answers what a worker is asked beside runs, for one stay on the hub. */
export class Calls {
  readonly #settings: CallSettings;
  readonly #hub: Hub;
  readonly #signal: AbortSignal;
  readonly #snapshots = new ServedSnapshots();

  constructor(settings: CallSettings, hub: Hub, signal: AbortSignal) {
    this.#settings = settings;
    this.#hub = hub;
    this.#signal = signal;
  }

  /** Packed for the way back. */
  async answer(given: unknown): Promise<Buffer> {
    const { name: worker, holdings } = this.#settings;
    // The hub gives an absent beacon's work to any other.
    const { worker: addressee } = z.object({ worker: z.string() }).parse(given);
    if (addressee !== worker) throw new Transient(`the request is for worker "${addressee}", which is not connected`);
    const call = workerCall.safeParse(given).data;
    if (!call) throw new Error('it does not know this request. Is it older than the controller?');
    if (call.asks === 'rows') return this.#snapshots.page(call);
    const hasNone = call.asks === 'connections' && !holdings;
    const answer = hasNone
      ? []
      : await this.#answerTo(call, { worker, holdings: requireSource(holdings), signal: this.#signal });
    return packAnswer(JSON.stringify(answer ?? null));
  }

  close(): Promise<void> {
    return this.#snapshots.closeAll();
  }

  #answerTo(call: Exclude<WorkerCall, { asks: 'rows' }>, caller: Caller): Promise<unknown> {
    switch (call.asks) {
      case 'connections':
        return listOwnConnections(caller);
      case 'catalog':
        return describeCatalog(caller, call);
      case 'table':
        return makeTable(caller, call);
      case 'dry-run':
        return this.#dryRun(caller, call);
      case 'open':
        return this.#snapshots.open(caller, call);
      case 'tables':
        return this.#snapshots.tables(caller, call);
      case 'keep':
        this.#snapshots.keep(call.session);
        return Promise.resolve(undefined);
      case 'close':
        return this.#snapshots.close(call.session);
    }
  }

  async #dryRun({ worker, holdings, signal }: Caller, call: Call<'dry-run'>): Promise<SyncReport> {
    const plan = await heldPlan(holdings, call);
    const options = optionsIn(call.options);
    if (!options.show || plan.worker !== worker) throw new Error('that is no dry run of its own');
    const { filesDir, modules } = this.#settings;
    return runSync(plan, options, { hub: this.#hub, worker, filesDir, modules, signal, onProgress: () => undefined });
  }
}
