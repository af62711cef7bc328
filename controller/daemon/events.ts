import type { Project } from '../manifests/load.ts';
import type { LocatedDiagnostic } from '../manifests/located-diagnostic.ts';
import type { Result } from '../reconcile/apply.ts';
import type { RecordedRun } from './history/recorded-run.ts';
import type { MeshStatus, PassDetail } from './status.ts';

export interface SourceStatus {
  name: string;
  state: 'ready' | 'invalid' | 'unreadable';
  /** What the source held when it was last read. */
  revision?: string;
  /** The last good revision: the one that the meshes are held to. */
  enforcedRevision?: string;
  problems: LocatedDiagnostic[];
}

/** All that the controller tells of itself. Logs, metrics and notifications are made from these. */
export type ControllerEvent =
  | { type: 'source'; status: SourceStatus; seconds: number; enforced?: Project }
  | { type: 'pass'; status: MeshStatus; results: readonly Result[]; seconds: number; detail?: PassDetail }
  /** Between passes, a run has begun, moved on or ended, or a resource has gone stale. */
  | { type: 'status'; status: MeshStatus; detail: PassDetail }
  | { type: 'run'; mesh: string; run: RecordedRun }
  | { type: 'request'; mesh: string; method: string; status: number; seconds: number }
  | { type: 'mesh-removed'; mesh: string };

export type Emit = (event: ControllerEvent) => void;
