// What the API answers with. The server and the browser are both compiled against this file, so it imports nothing.

/** Every resource of a mesh that cannot be read is `unknown`. */
export type State =
  'failed' | 'blocked' | 'paused' | 'held' | 'out-of-sync' | 'drifted' | 'orphaned' | 'in-sync' | 'unknown';
export type Health = 'unreachable' | 'failing' | 'pending' | 'healthy';
export type Phase = 'halted' | 'trial' | 'waiting' | 'passed';

export interface MeshSummary {
  mesh: string;
  url: string;
  labels: Record<string, string>;
  health: Health;
  /** When its last pass ended. */
  checkedAt: string;
  /** A pass with nothing to do may read only the hub. */
  beaconsReadAt?: string;
  revision: string;
  appliedRevision?: string;
  rollout?: { revision: string; wave?: string; phase: Phase; reason?: string };
  /** Why it could not be read. Its runs and pending changes are then as they were last seen. */
  error?: string;
  unreachableSince?: string;
  /** The states that some resource is in, from worst to best. */
  states: { state: State; count: number }[];
  /** The number of resources whose last run failed. */
  failedRuns: number;
  /** The number of resources that have gone too long without a successful run. */
  stale: number;
  /** The worst thing that is the matter, in a line. */
  trouble?: string;
}

export interface SourceView {
  name: string;
  state: 'ready' | 'invalid' | 'unreadable';
  revision?: string;
  enforcedRevision?: string;
  problems: Some<string>;
}

/** Every answer has this. It is all of the answer, with the status 503, for a mesh that has had no pass yet. */
export interface View {
  /** Absent until the source has been read. */
  source?: SourceView;
}

export interface FleetView extends View {
  project?: string;
  ready: boolean;
  /** The waves that hold a mesh, in the order in which a revision reaches them. */
  waves: string[];
  /** Worst first. */
  meshes: MeshSummary[];
}

/** The start of a list that may be long. */
export interface Some<Item> {
  items: Item[];
  total: number;
}

/** Rows. The Data Mapper counts inserts and updates together, as `written`. */
export type Counts = Partial<
  Record<
    'read' | 'inserted' | 'updated' | 'written' | 'deleted' | 'unchanged' | 'duplicate' | 'rejected' | 'filtered',
    number
  >
>;

/** A step of a Batch is a run of its own resource, with the id of the Batch's run. */
export interface RunView {
  id: string;
  resource: string;
  status: string;
  startedAt?: string;
  endedAt?: string;
  seconds?: number;
  revision?: string;
  trigger?: 'schedule' | 'manual' | 'batch';
  /** The Batch that it was a step of. */
  batch?: string;
  /** Over all its tables. */
  counts?: Counts;
  /** The number of rows that it rejected. */
  rejected?: number;
  /** Why it failed. */
  reason?: string;
  /** With `reason`, the `file:line` of the manifest to look at. */
  position?: string;
  /** Of a step that its Batch skipped: the earlier steps that failed, and why. */
  skippedAfter?: string;
  /** Of a run that is under way. `done` and `total` are rows, and `step` is the one that a Batch is at. */
  progress?: { message?: string; done?: number; total?: number; step?: string };
}

export interface RunDetail extends RunView {
  tables?: { table: string; counts: Counts }[];
  /** The first of them, each in a line. */
  rejectedRows?: string[];
  steps?: { resource: string; status: string; seconds?: number; reason?: string; counts?: Counts }[];
  /** The hub has lost all but its status and times. */
  recordLost?: boolean;
}

export interface ResourceRow {
  resource: string;
  state: State;
  /** With the state `unknown`, the one that it was last seen in. */
  lastState?: State;
  reason?: string;
  lastRun?: Omit<RunView, 'resource'>;
  running?: Omit<RunView, 'resource'>;
  lastSuccessAt?: string;
  /** `limit` is in words, such as `1h`. */
  freshness?: { state: 'fresh' | 'stale' | 'unknown'; limit: string; staleAt?: string };
  schedule?: string;
  nextRun?: string;
}

/** The nearest resource that feeds something, and is failing or stale. */
export interface Upstream {
  resource: string;
  trouble: 'failing' | 'stale';
}

export interface ChosenResource {
  resource: string;
  /** Absent when the mesh has no such resource. */
  row?: ResourceRow;
  reads: string[];
  writes: string[];
  downstreamOf?: Upstream;
}

export interface PendingChange {
  resource: string;
  action: 'create' | 'update' | 'delete';
  cause: 'manifest' | 'drift';
  type: string;
  name: string;
  /** Why it has not been made. */
  reason: string;
  /** `from` is what the mesh has, and `to` what the manifests ask for. */
  differences: Some<{ field: string; from?: string; to?: string }>;
}

export interface MeshView extends View {
  summary: MeshSummary;
  /** Worst first. */
  resources: ResourceRow[];
  /** The resource that was asked for. `pending` and `runs` are then its own. */
  chosen?: ChosenResource;
  pending: Some<PendingChange>;
  /** Newest first. */
  runs: Some<RunView>;
}

export interface RunsView extends View {
  summary: MeshSummary;
  /** The resource that was asked for. `runs` are then its own. */
  chosen?: ChosenResource;
  /** Newest first. */
  runs: RunView[];
  /** The run of `chosen` that was asked for, or with none asked for, its newest. */
  open?: RunDetail;
}

export interface LineageNode {
  /** A resource's id, `connection.Table`, `connection (query)`, `file NAME` or `module NAME`. */
  id: string;
  /** Counted from the sources. Every edge leads to a higher one, unless it closes a cycle. */
  column: number;
  /** Absent for what is not a resource. */
  state?: State;
  runFailed?: boolean;
  stale?: boolean;
  downstreamOf?: Upstream;
}

export interface Lineage {
  nodes: LineageNode[];
  edges: [from: string, to: string][];
}

export interface LineageView extends View, Lineage {
  summary: MeshSummary;
}
