import type { OpenConnection } from '../mesh/databeacon.ts';
import type { Hub } from '../mesh/hub.ts';
import type { Secrets } from '../secrets/store.ts';
import type { Binds } from '../sql/query.ts';
import type { Spool } from '../support/spool.ts';
import type { Sessions } from './driver/sessions.ts';
import type { ModuleLoader } from './modules/loader.ts';
import type { Amount } from './progress.ts';
import type { RowProblem } from './row-problem.ts';
import type { Source } from './source.ts';
import type { SumCache } from './sum-cache.ts';
import type { DescribedTarget } from './target.ts';
import type { UnconfirmedInserts } from './unconfirmed-inserts.ts';

/** A way to reach rows. Neither call changes anything: only `Target.write` does. */
export interface Connector<SourceSpec, TargetSpec> {
  /** Rejects, with the cause, if the source is not there or cannot be read exactly. */
  openSource(run: ConnectorRun, spec: SourceSpec): Promise<Source>;
  /** The target need not exist yet, if the connector can make it. */
  describeTarget(run: ConnectorRun, spec: TargetSpec): Promise<DescribedTarget>;
}

/** What a connector is given of the run that it serves. */
export interface ConnectorRun {
  /** The same in every run of one Mapping, also after an edit. */
  readonly name: string;
  readonly context: RunContext;
  readonly spec: RunSettings;
  /** With `show`, nothing is to be written. */
  readonly options: { binds?: Binds; show?: { what: string; limit: number } };
  readonly report: Record<'inserted' | 'updated' | 'deleted' | 'rejected', number> & { notes?: string[] };
  /** Its sessions on the databases that workers open. */
  readonly sessions: Sessions;
  /** Undefined for a plan that came through the hub. */
  readonly secrets: Secrets | undefined;
  /** On a databeacon. */
  connection(name: string): Promise<OpenConnection>;
  /** Called between pages. It throws once the run is to stop. */
  progress(message?: string, amount?: Amount): void;
  note(problem: RowProblem): void;
  /** It is let go of at the end of the run. */
  spool(): Spool;
  /** `release` is called at the end of the run, however that ends. */
  onClose(release: () => unknown): void;
}

/** The part of a Mapping's spec that bears on how rows are read and written. */
export interface RunSettings {
  source: object;
  mode: 'upsert' | 'insertOnly' | 'mirror' | 'history';
  batchSize?: number;
  concurrency: number;
  continueOnError: boolean;
  fields: readonly {
    source?: string;
    type?: string;
    expression?: string;
    lookup?: { match: Record<string, string> };
  }[];
  excludeColumns?: readonly string[];
  copyOtherColumns?: boolean;
  sourceTransformers: readonly { transformer: string; config?: unknown }[];
  destinationTransformers: readonly unknown[];
  insertionTransformers: readonly unknown[];
  deletionTransformers: readonly unknown[];
}

/** Where a run takes place: in a worker, or in the command line's own process. */
export interface RunContext {
  hub: Hub;
  /** Its name. The command line has none, and opens every Connection with `workers` itself. */
  worker?: string;
  filesDir?: string;
  modules?: ModuleLoader | undefined;
  signal: AbortSignal;
  onProgress: (message: string, amount?: Amount) => void;
  /** Whether writes of an earlier run could still be under way. */
  mayHaveWritesInFlight?: boolean;
  /** From the earlier runs of this plan. The run adds its own. */
  unconfirmedInserts?: UnconfirmedInserts;
  /** Without it, every row is read. */
  sums?: SumCache;
}
