// What the API answers with. The server and the browser are both compiled against this file, so it imports nothing.

export type State = 'failed' | 'blocked' | 'paused' | 'held' | 'out-of-sync' | 'drifted' | 'orphaned' | 'in-sync';
export type Health = 'unreachable' | 'failing' | 'pending' | 'healthy';
export type Phase = 'halted' | 'trial' | 'waiting' | 'passed';

export interface MeshSummary {
  mesh: string;
  url: string;
  labels: Record<string, string>;
  health: Health;
  /** When its last pass ended. */
  checkedAt: string;
  revision: string;
  appliedRevision?: string;
  rollout?: { revision: string; wave?: string; phase: Phase; reason?: string };
  /** Why it could not be read. All else is then as it was last seen. */
  error?: string;
  /** The states that some resource is in, from worst to best. */
  states: { state: State; count: number }[];
  /** The number of resources whose last run failed. */
  failedRuns: number;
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

export interface RunView {
  id: string;
  resource: string;
  status: string;
  startedAt?: string;
  reason?: string;
  /** The rows that it skipped. */
  rejected?: number;
}

export interface ResourceRow {
  resource: string;
  state: State;
  reason?: string;
  lastRun?: Omit<RunView, 'resource'>;
  schedule?: string;
  nextRun?: string;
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
  chosen?: { resource: string; reads: string[]; writes: string[] };
  pending: Some<PendingChange>;
  /** Newest first. */
  runs: Some<RunView>;
}

export interface LineageNode {
  /** A resource's id, `connection.Table`, `connection (query)` or `file NAME`. */
  id: string;
  /** Counted from the sources. Every edge leads to a higher one, unless it closes a cycle. */
  column: number;
  /** Absent for what is not a resource. */
  state?: State;
  runFailed?: boolean;
}

export interface Lineage {
  nodes: LineageNode[];
  edges: [from: string, to: string][];
}

export interface LineageView extends View, Lineage {
  summary: MeshSummary;
}
