import type { LocatedDiagnostic } from '../manifests/located-diagnostic.ts';
import type { SourceStatus } from './events.ts';
import { hasFailed } from './history/recorded-run.ts';
import { publicReason, publicStateReason } from './public-reasons.ts';
import type { RolloutStatus } from './rollout/waves.ts';
import type { MeshStatus, ResourceStatus } from './status.ts';

/**
 * A status as it may be told to those who may not see rows: in a notification, a commit status or a cluster. Each field
 * is named here, so that a new one stays in until someone has thought about it.
 */
export function publicStatus(status: MeshStatus): MeshStatus {
  const { mesh, url, revision, error, unreachableSince, runsUnknown, rollout, resources } = status;
  return {
    mesh,
    url,
    revision,
    error: error && publicReason(error, 'the pass over it failed'),
    unreachableSince,
    runsUnknown,
    rollout: rollout && publicRollout(rollout),
    resources: resources.map(publicResource),
  };
}

/** As `publicStatus`. A parser quotes the file that it stumbles on, and that may be a file of rows. */
export function publicSource({ name, state, revision, enforcedRevision, problems }: SourceStatus): SourceStatus {
  return { name, state, revision, enforcedRevision, problems: problems.map(publicDiagnostic) };
}

function publicDiagnostic({ file, line, column, message }: LocatedDiagnostic): LocatedDiagnostic {
  if (file === undefined) return { message: publicReason(message, 'the source cannot be used') };
  return { file, line, column, message: 'there is a mistake here. Run meshops validate' };
}

/** Why a mesh waits is made from the Project's waves and windows alone. Why it halted can be a run's message. */
function publicRollout({ revision, wave, phase, reason }: RolloutStatus): RolloutStatus {
  const told = phase === 'waiting' ? reason : reason && publicReason(reason, 'the revision did not pass its wave');
  return { revision, wave, phase, reason: told };
}

function publicResource(status: ResourceStatus): ResourceStatus {
  const { resource, state, lastRun, nextRun, lastSuccessAt, freshness } = status;
  const reason = publicStateReason(status);
  return { resource, state, reason, lastRun: lastRun && publicRun(lastRun), nextRun, lastSuccessAt, freshness };
}

function publicRun(run: NonNullable<ResourceStatus['lastRun']>): ResourceStatus['lastRun'] {
  const { id, status, startedAt, batch, failedStep, table, cause, position } = run;
  const reason = hasFailed(run) ? (run.publicReason ?? `it ended ${status}`) : undefined;
  return { id, status, startedAt, batch, failedStep, table, cause, position, reason };
}
