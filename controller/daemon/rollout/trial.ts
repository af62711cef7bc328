import { outcomeOf } from '../../graphs/outcome.ts';
import { runnableId } from '../../kinds/fields.ts';
import type { Wave } from '../../kinds/project.ts';
import type { Ledger, Progress } from '../../mesh/ledger.ts';
import { graphHash, type ResourceId } from '../../mesh/names.ts';
import { graph } from '../../mesh/objects/graph.ts';
import { runGraph } from '../../mesh/runs.ts';
import type { ManagedMesh, Pass } from '../../reconcile/pass.ts';
import type { Plan, Policy } from '../../reconcile/plan.ts';
import { isUnfinished, type ResourceState } from '../../reconcile/states.ts';
import { whySuspended } from '../../reconcile/stops.ts';
import { milliseconds } from '../../support/duration.ts';
import { messageOf } from '../../support/redact.ts';
import type { RolloutDecision } from './waves.ts';

/** The outcome of a wave's canary runs on one mesh. */
export type Canaries = { ended: false } | { ended: true; failure: string | undefined };

export interface GateInputs {
  pass: Pass;
  states: readonly ResourceState[];
  canaries: Canaries | undefined;
  mesh: string;
}

/** Pure. What a mesh's ledger is to say of the rollout after a pass. */
export function progressOf({ gate, failure, status }: RolloutDecision, inputs: GateInputs): Ledger['rollout'] {
  const { revision, live } = inputs.pass;
  const progress = live.ledger.rollout ?? { passed: live.ledger.revision };
  if (failure) return { passed: revision, failed: failure };
  if (!gate) return status && live.ledger.rollout;
  return progress.passed === revision ? progress : evaluateGate(gate, progress, inputs);
}

function evaluateGate(gate: Wave, { passed, trial }: Progress, inputs: GateInputs): Progress {
  const { pass, states, canaries, mesh } = inputs;
  const { revision, policy } = pass;
  const inSync = !states.some((one) => isUnfinished(one) || one.state === 'held');
  const going = trial?.revision === revision ? trial : undefined;
  const since = going?.inSync === inSync ? going.since : new Date(policy.now).toISOString();
  const lasted = (duration: string): boolean => policy.now - Date.parse(since) >= milliseconds(duration);
  const canariesPassed =
    going?.canariesPassed === true || !gate.canaries.length || (canaries?.ended === true && !canaries.failure);

  const delay = delayIn(states) ?? (inSync && !canariesPassed ? 'the canaries have not ended' : undefined);
  const reason =
    permanentFailureIn(inputs) ?? (delay && lasted(gate.timeout) ? `after ${gate.timeout}, ${delay}` : undefined);
  if (reason) return { passed, failed: { revision, reason: `on ${mesh}, ${reason}` } };
  if (inSync && canariesPassed && lasted(gate.soak)) return { passed: revision, before: passed };
  return { passed, trial: { revision, inSync, since, canariesPassed } };
}

/** What waiting cannot mend. */
function permanentFailureIn({ pass, canaries }: GateInputs): string | undefined {
  const { desired, plan } = pass;
  const [invalid] = [
    ...desired.blocked,
    ...[...plan.blocked].filter(([resource]) => plan.tableConflicts.has(resource)),
  ];
  return invalid?.join(' is blocked: ') ?? (canaries?.ended ? canaries.failure : undefined);
}

/** What may pass, as when a beacon is restarting. A held prune is not among it: that waits for a person, however long. */
function delayIn(states: readonly ResourceState[]): string | undefined {
  const lagging = states.find(isUnfinished);
  return lagging && `${lagging.resource} is ${lagging.state}: ${String(lagging.reason)}`;
}

/** Why a resource of a mesh that is in sync must not run as a canary, or would say nothing about the revision. */
export function whyNoCanary(
  canary: ResourceId,
  { withheld }: Plan,
  policy: Pick<Policy, 'resources' | 'suspended'>,
): string | undefined {
  const held = withheld.find(
    ({ resource, object, cause }) => resource === canary && object.type === graph && cause === 'manifest',
  );
  return whySuspended(canary, policy) ?? (held && `its graph is not the revision's, as ${held.reason}`);
}

/** Runs a wave's canaries in order, and asks `whyNot` just before each. Gives the first failure. */
export async function runCanaries(
  { project, scope, client }: ManagedMesh,
  { canaries }: Wave,
  whyNot: (canary: ResourceId) => string | undefined,
): Promise<string | undefined> {
  for (const resource of canaries.map(runnableId)) {
    if (!scope.resources.has(resource)) return `there is no canary ${resource}`;
    const obstacle = whyNot(resource);
    if (obstacle) return `the canary ${resource} was not run: ${obstacle}`;
    const run = runGraph(client.hub, graphHash(project.name, resource), () => undefined);
    const { status, reason } = await run.then(outcomeOf, (error: unknown) => ({
      status: 'Error',
      reason: messageOf(error),
    }));
    if (status !== 'Complete') return `the canary ${resource} ended ${status}${reason ? `: ${reason}` : ''}`;
  }
  return undefined;
}
