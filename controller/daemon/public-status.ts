import type { LocatedDiagnostic } from '../manifests/located-diagnostic.ts';
import type { SourceStatus } from './events.ts';
import { hasFailed } from './run-history.ts';
import { publicReason, publicRunReason, publicStateReason } from './public-reasons.ts';
import type { RolloutStatus } from './rollout/waves.ts';
import type { MeshStatus, ResourceStatus } from './status.ts';

/**
 * A status as it may be told to those who may not see rows: in a notification, a commit status or a cluster. Each field
 * is named here, so that a new one stays in until someone has thought about it.
 */
export function publicStatus({ mesh, url, revision, error, rollout, resources }: MeshStatus): MeshStatus {
  return {
    mesh,
    url,
    revision,
    error: error && publicReason(error, 'the pass over it failed'),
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
  const { resource, state, lastRun, nextRun } = status;
  return { resource, state, reason: publicStateReason(status), lastRun: lastRun && publicRun(lastRun), nextRun };
}

function publicRun(run: NonNullable<ResourceStatus['lastRun']>): ResourceStatus['lastRun'] {
  const { id, status, startedAt } = run;
  const reason = hasFailed(run) ? (run.publicReason ?? publicRunReason({ status, rows: [] })) : undefined;
  return { id, status, startedAt, reason };
}
