import type { ConnectorRun, RunContext } from '../connectors/connector.ts';
import type { Masking } from '../connectors/driver/masking.ts';
import { Sessions } from '../connectors/driver/sessions.ts';
import type { Amount } from '../connectors/progress.ts';
import type { RowProblem } from '../connectors/row-problem.ts';
import type { SourceRow } from '../connectors/source.ts';
import { connectionOf } from '../connectors/specs.ts';
import { openConnection, type OpenConnection } from '../mesh/databeacon.ts';
import type { ConnectionRef } from '../mesh/names.ts';
import { overdueQueries, requireNoEarlierQuery } from '../mesh/query-deadline.ts';
import type { Cell } from '../rows/convert.ts';
import { BadValue } from '../rows/value.ts';
import { messageOf } from '../support/redact.ts';
import { Spool } from '../support/spool.ts';
import { lookupsOn, maskingOn } from './parts-read.ts';
import type { RunnablePlan, RunOptions } from './plan.ts';
import type { SyncReport } from './report.ts';
import { deletesRows, LONGEST_QUERY_SECONDS, type SyncSpec } from './spec/schema.ts';

const MAX_PROBLEMS_OF_A_KIND = 50;

/** Is told of each row that does not simply count as one unchanged row. */
export interface RowWatcher {
  /** How many rows the source's transformers made of it. */
  transformed(read: SourceRow, rows: number): void;
  unmatched(read: SourceRow): void;
  rejected(read: SourceRow): void;
  /** A row of either side that is to be written, or would be, or whose key is repeated. */
  differs(cells: readonly Cell[]): void;
}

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
  /** In a Replication, the table that this run is for; and of the Replication's own run, those of its tables. */
  table: string | undefined;
  readonly tables: SyncRun[] = [];
  readonly startedAt = Date.now();
  /** Whether it reads only the rows that have changed, and so cannot tell which are gone. */
  isPartial = false;
  /** Whether it has met a row of the target that the source may or may not still have. */
  mayHaveLostRows = false;
  watcher: RowWatcher | undefined;
  readonly #plan: RunnablePlan;
  #connections = new Map<string, Promise<OpenConnection>>();
  #closers: (() => unknown)[] = [];

  constructor(plan: RunnablePlan, options: RunOptions, context: RunContext, sessions?: Sessions) {
    this.#plan = plan;
    this.spec = plan.spec;
    this.options = options;
    this.context = context;
    const settings = {
      binds: options.binds,
      maskingOn: (name: string) => maskingOn(plan, name),
      lookupsOn: (name: string) => lookupsOn(plan, name),
      timeoutSeconds: plan.spec.queryTimeoutSeconds,
      isDryRun: options.show !== undefined,
    };
    this.sessions = sessions ?? new Sessions(plan.direct, context, settings);
  }

  /** The hash of its graph. */
  get name(): string {
    return this.#plan.mapping;
  }

  get revision(): string | undefined {
    return this.#plan.direct?.revision;
  }

  get secrets(): ConnectorRun['secrets'] {
    return this.#plan.direct?.secrets;
  }

  get maskKey(): Masking['key'] {
    return maskingOn(this.#plan, '').key;
  }

  /** `verify` finds a row that differs in any mode. */
  get updatesRows(): boolean {
    return this.spec.mode !== 'insertOnly' || this.options.show?.what === 'differences';
  }

  /** Whether a worker opens the target itself. */
  get opensTarget(): boolean {
    return this.sessions.opens(connectionOf(this.spec.target));
  }

  get deletesSurplus(): boolean {
    return deletesRows(this.spec) && !this.isPartial;
  }

  forTable(table: string, spec: SyncSpec): SyncRun {
    const context = {
      ...this.context,
      onProgress: (message: string, amount?: Amount) =>
        this.context.onProgress(`${table}: ${message}`, amount && { ...amount, table }),
    };
    const run = new SyncRun({ ...this.#plan, spec }, this.options, context, this.sessions);
    run.table = table;
    run.#connections = this.#connections;
    this.tables.push(run);
    return run;
  }

  /** For a further comparison of the same table, which counts in no report. */
  aside(): SyncRun {
    const context = { ...this.context, mayHaveWritesInFlight: false, onProgress: () => undefined };
    const run = new SyncRun(this.#plan, { ...this.options, full: false }, context, this.sessions);
    run.table = this.table;
    run.#connections = this.#connections;
    run.#closers = this.#closers;
    return run;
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
  progress(message?: string, amount?: Amount): void {
    this.context.signal.throwIfAborted();
    if (message) this.context.onProgress(message, amount);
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
    for (const release of [this, ...this.tables].flatMap((run) => run.#closers)) await release();
  }
}
