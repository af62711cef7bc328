import type { SourceStatus } from '../daemon/events.ts';
import type { Failure } from './failures.ts';

type MeshState = 'in-sync' | 'degraded' | 'halted' | 'unreachable';

/** A change of state, worth telling a person. */
export interface Notice {
  subject: 'source' | 'mesh' | 'runs' | 'freshness';
  mesh?: string;
  state: SourceStatus['state'] | MeshState | 'failing' | 'passing' | 'stale' | 'fresh';
  healthy: boolean;
  revision: string | undefined;
  summary: string;
  details: string[];
  /** Of runs and freshness: what each detail says, in fields. */
  resources?: (Partial<Omit<Failure, 'of' | 'reason'>> & { lastSuccessAt?: string; link?: string })[];
  /** Where the page shows it. */
  link?: string;
  /** Whether all was already well when the controller started, so that this is no news. */
  initial: boolean;
}

/** It is news when its `state` or its `identity` is not what it was. */
export type State = Omit<Notice, 'initial'> & { identity: unknown[] };
