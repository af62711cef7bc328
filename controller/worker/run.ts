import type { RunOptions, SyncPlan } from '../graphs/sync-plan.ts';
import type { RowProblem, SyncReport } from '../graphs/sync-report.ts';
import { LONGEST_QUERY_SECONDS, type SyncSpec } from '../graphs/sync-spec.ts';
import { openConnection, type OpenConnection } from '../mesh/databeacon.ts';
import type { Hub } from '../mesh/hub.ts';
import type { ConnectionRef } from '../mesh/names.ts';
import { overdueQueries, requireNoEarlierQuery } from '../mesh/query-deadline.ts';
import { BadValue } from '../rows/value.ts';
import { messageOf } from '../support/redact.ts';
import type { Doubts } from './doubts.ts';
import { Spool } from './spool.ts';

const MAX_PROBLEMS_OF_A_KIND = 50;

export interface Surroundings {
  hub: Hub;
  filesDir?: string;
  signal: AbortSignal;
  onProgress: (message: string) => void;
  /** Whether writes of an earlier run could still be under way. */
  unsettled?: boolean;
  /** From the earlier runs of this plan. The run adds its own. */
  doubts?: Doubts;
}

/** One run of a Mapping: what it was given, what it has found, and what it must let go of at its end. */
export class Run {
  readonly spec: SyncSpec;
  readonly options: RunOptions;
  readonly surroundings: Surroundings;
  readonly report: SyncReport = {
    ...{ read: 0, inserted: 0, updated: 0, deleted: 0, unchanged: 0, duplicate: 0, rejected: 0, filtered: 0 },
    problems: [],
  };
  readonly #plan: SyncPlan;
  readonly #connections = new Map<string, Promise<OpenConnection>>();
  readonly #closers: (() => unknown)[] = [];

  constructor(plan: SyncPlan, options: RunOptions, surroundings: Surroundings) {
    this.#plan = plan;
    this.spec = plan.spec;
    this.options = options;
    this.surroundings = surroundings;
  }

  connection(name: string): Promise<OpenConnection> {
    const ref = this.#plan.connections[name];
    if (!ref) throw new Error(`the plan has no connection "${name}"`);
    const open = this.#connections.get(name) ?? this.#open(ref);
    this.#connections.set(name, open);
    return open;
  }

  /** The message for an error that ends the run. A beacon that does not answer may be full of other runs' queries. */
  describeFailure(error: unknown): string {
    const message = messageOf(error);
    const beacons = new Set(Object.values(this.#plan.connections).map(({ beacon }) => beacon));
    const others = [...beacons].flatMap((beacon) => overdueQueries(this.surroundings.hub, beacon, this.#plan.mapping));
    const isSilence = /no answer|timed out/i.test(message);
    return isSilence && others.length
      ? `${message}. The beacon may be full of overdue queries: ${others.join('; ')}`
      : message;
  }

  spool(): Spool {
    const spool = new Spool();
    this.onClose(() => spool.close());
    return spool;
  }

  /** Called between pages, which is where a run can be stopped. */
  progress(message?: string): void {
    this.surroundings.signal.throwIfAborted();
    if (message) this.surroundings.onProgress(message);
  }

  note(problem: RowProblem): void {
    if (++this.report[problem.kind] <= MAX_PROBLEMS_OF_A_KIND) this.report.problems.push(problem);
  }

  /** Rejects a row for a `BadValue`, and throws any other error on. */
  reject(error: unknown, about: Pick<RowProblem, 'key' | 'place'>): void {
    if (!(error instanceof BadValue)) throw error;
    this.note({ kind: 'rejected', ...about, column: error.column, cause: error.message });
  }

  onClose(release: () => unknown): void {
    this.#closers.push(release);
  }

  async #open(ref: ConnectionRef): Promise<OpenConnection> {
    const { hub, unsettled } = this.surroundings;
    const owner = { name: this.#plan.mapping, seconds: this.spec.queryTimeoutSeconds ?? LONGEST_QUERY_SECONDS };
    const connection = await openConnection(hub, ref);
    if (unsettled && !this.options.show) await requireNoEarlierQuery(hub, connection, owner);
    return { ...connection, owner };
  }

  async close(): Promise<void> {
    for (const release of this.#closers) await release();
  }
}

/** As `Promise.all`, but nothing is left running when it rejects. */
export async function allEnded(work: readonly Promise<unknown>[]): Promise<void> {
  await Promise.allSettled(work);
  await Promise.all(work);
}
