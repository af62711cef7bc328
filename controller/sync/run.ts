import type { ConnectorRun, RunContext } from '../connectors/connector.ts';
import { Sessions } from '../connectors/driver/sessions.ts';
import type { RowProblem } from '../connectors/row-problem.ts';
import { openConnection, type OpenConnection } from '../mesh/databeacon.ts';
import type { ConnectionRef } from '../mesh/names.ts';
import { overdueQueries, requireNoEarlierQuery } from '../mesh/query-deadline.ts';
import { BadValue } from '../rows/value.ts';
import { messageOf } from '../support/redact.ts';
import { Spool } from '../support/spool.ts';
import type { RunnablePlan, RunOptions } from './plan.ts';
import type { SyncReport } from './report.ts';
import { LONGEST_QUERY_SECONDS, type SyncSpec } from './spec/schema.ts';

const MAX_PROBLEMS_OF_A_KIND = 50;

/** One run of a Mapping: what it was given, what it has found, and what it must let go of at its end. */
export class SyncRun implements ConnectorRun {
  readonly spec: SyncSpec;
  readonly options: RunOptions;
  readonly context: RunContext;
  readonly sessions: Sessions;
  readonly report: SyncReport = {
    read: 0,
    inserted: 0,
    updated: 0,
    deleted: 0,
    unchanged: 0,
    duplicate: 0,
    rejected: 0,
    filtered: 0,
    problems: [],
  };
  readonly #plan: RunnablePlan;
  readonly #connections = new Map<string, Promise<OpenConnection>>();
  readonly #closers: (() => unknown)[] = [];

  constructor(plan: RunnablePlan, options: RunOptions, context: RunContext) {
    this.#plan = plan;
    this.spec = plan.spec;
    this.options = options;
    this.context = context;
    const settings = {
      binds: options.binds,
      timeoutSeconds: plan.spec.queryTimeoutSeconds,
      isDryRun: options.show !== undefined,
    };
    this.sessions = new Sessions(plan.direct, context, settings);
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
    const others = [...beacons].flatMap((beacon) => overdueQueries(this.context.hub, beacon, this.#plan.mapping));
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
    this.context.signal.throwIfAborted();
    if (message) this.context.onProgress(message);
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
    const { hub, mayHaveWritesInFlight } = this.context;
    const owner = {
      name: this.#plan.mapping,
      seconds: Math.min(this.spec.queryTimeoutSeconds ?? Infinity, LONGEST_QUERY_SECONDS),
    };
    const connection = await openConnection(hub, ref);
    if (mayHaveWritesInFlight && !this.options.show) await requireNoEarlierQuery(hub, connection, owner);
    return { ...connection, owner };
  }

  async close(): Promise<void> {
    await this.sessions.close();
    for (const release of this.#closers) await release();
  }
}
