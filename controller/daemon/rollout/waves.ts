import { meshOf } from '../../kinds/mesh.ts';
import { LAST_WAVE, type Wave } from '../../kinds/project.ts';
import { selects } from '../../kinds/selector.ts';
import type { Project } from '../../manifests/load.ts';
import type { MeshScope } from '../../manifests/resolve.ts';
import type { Ledger, Progress } from '../../mesh/ledger.ts';
import { groupBy } from '../../support/collections.ts';
import { closedAt } from './windows.ts';

const MOST_NAMED = 5;

/** Where a mesh stands with the newest revision. */
export interface RolloutStatus {
  revision: string;
  wave?: string;
  phase: 'waiting' | 'trial' | 'passed' | 'halted';
  reason?: string;
}

export interface RolloutDecision {
  /** The revision to enforce. Undefined when there is none yet. */
  revision: string | undefined;
  status?: RolloutStatus;
  /** The wave whose gate the revision has to pass here. */
  gate?: Wave;
  /** The failure that this mesh's wave is returning from. */
  failure?: Progress['failed'];
}

/** By mesh: its ledger as last read, or null when it has been tried and never read. */
export type Ledgers = ReadonlyMap<string, Ledger | null>;

export function isStaged({ spec }: Project): boolean {
  return spec.rollout.length > 0 || spec.windows.length > 0;
}

/** Pure. What to enforce on each mesh, from the newest revision and what the ledgers say. `pause` stops any from advancing. */
export function planRollout(
  head: Project,
  ledgers: Ledgers,
  now: number,
  pause?: string,
): Map<string, RolloutDecision> {
  const { revision, spec, meshes } = head;
  if (!isStaged(head)) return new Map(meshes.map(({ name }) => [name, { revision }]));
  const closed = closedAt(spec.windows, now);
  const waveOf = (scope: MeshScope): Wave =>
    spec.rollout.find(({ meshSelector }) => selects(meshSelector, meshOf(scope).labels)) ?? LAST_WAVE;
  const byWave = groupBy(meshes, waveOf);
  const decisions = new Map<string, RolloutDecision>();

  let blocker: string | undefined;
  for (const wave of [...spec.rollout, LAST_WAVE]) {
    const members = byWave.get(wave) ?? [];
    const gate = spec.rollout.length ? wave : undefined;
    const progressOf = ({ name }: MeshScope): Progress | undefined => ledgers.get(name)?.rollout;
    const failure = members
      .map((one) => progressOf(one)?.failed)
      .find((failed) => gate && failed?.revision === revision);
    // One that has not answered yet may be the one on which the revision failed.
    const unheard =
      gate && members.some(({ name }) => !ledgers.has(name)) ? 'reading the other meshes of its wave' : undefined;

    for (const scope of members) {
      const ledger = ledgers.get(scope.name);
      const status = (phase: RolloutStatus['phase'], reason?: string): RolloutStatus => ({
        revision,
        wave: gate?.name,
        phase,
        reason,
      });
      const delay =
        ledger?.enforced === revision ? undefined : (blocker ?? pause ?? closed(meshOf(scope).labels) ?? unheard);
      if (!ledger)
        decisions.set(scope.name, { revision: undefined, status: status('waiting', 'its ledger has not been read') });
      else if (failure)
        decisions.set(scope.name, {
          revision: before(revision, ledger),
          failure,
          status: status('halted', failure.reason),
        });
      else if (delay) decisions.set(scope.name, { revision: ledger.enforced, status: status('waiting', delay) });
      else
        decisions.set(scope.name, {
          revision,
          gate,
          status: gate && status(ledger.rollout?.passed === revision ? 'passed' : 'trial'),
        });
    }

    const behind = members.filter((one) => progressOf(one)?.passed !== revision).map(({ name }) => name);
    const names = [...behind.slice(0, MOST_NAMED), ...(behind.length > MOST_NAMED ? ['…'] : [])].join(', ');
    if (failure) blocker ??= `the rollout halted in wave ${wave.name}`;
    else if (behind.length) blocker ??= `wave ${wave.name} has not passed on ${names}`;
  }
  return decisions;
}

/** The last good revision of a mesh, apart from the one that failed. */
function before(failed: string, { enforced, rollout }: Ledger): string | undefined {
  if (enforced !== failed) return enforced;
  return rollout?.passed === failed ? rollout.before : rollout?.passed;
}
