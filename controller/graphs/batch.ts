import { textOf, valueOf, type Exit, type Flow } from './flow.ts';
import { BATCH_FAILURES } from './reasons.ts';

export interface BatchStep {
  resource: string;
  build: (flow: Flow) => void;
}

/** A step's first node, unless it is passed over. */
export const BEGIN_NODE = 'begin';
export const LAUNCH_NODE = 'run-the-rest';

/** What a run was started with, which a run that it launches does not inherit. */
const PARAMETERS = ['options', 'Session'];

/**
 * The hub cannot wait for one graph from another, so the steps' nodes are laid end to end in one. The run's global state
 * names the steps, so that its record can be read whatever becomes of the manifests.
 */
export function buildBatch(flow: Flow, steps: readonly BatchStep[]): void {
  flow.set('name-steps', 'Global.steps', namesOf(steps));
  steps.forEach((step, index) => {
    flow.step(index + 1);
    buildStep(flow, step, index + 1);
  });
}

/**
 * As `buildBatch`, but a failure skips only the steps that `dependentsOf` gives for it, by their numbers.
 *
 * A hub never resumes a run in which a beacon has given an error. The graph then launches itself for the steps that are
 * left, and that run inherits the global state.
 */
export function buildContinuingBatch(
  flow: Flow,
  graph: string,
  steps: readonly BatchStep[],
  dependentsOf: (step: number) => readonly number[],
): void {
  flow.onlyIf('if-launched', ['Global.steps', 'truthy'], () => {
    flow.require('if-same-steps', ['Global.steps', '==', namesOf(steps)], BATCH_FAILURES.edited);
    for (const name of PARAMETERS) flow.set(`restore-${name}`, `Operation.${name}`, valueOf(`Global.${name}`));
  });
  flow.set('name-steps', 'Global.steps', namesOf(steps));

  const interruptions: Exit[] = [];
  const skippable = new Set<number>();
  steps.forEach((step, index) => {
    const number = index + 1;
    const dependents = dependentsOf(number);
    const hasStepsLeft = number + dependents.length < steps.length;
    const attempt = (): void => {
      const { failures, beaconErrors } = flow.catching(() => buildStep(flow, step, number));
      const goingOn = hasStepsLeft ? failures : [...failures, ...beaconErrors];
      flow.join(flow.branch(goingOn, () => markFailed(flow, 'failed', number, dependents)));
      if (hasStepsLeft)
        interruptions.push(...flow.branch(beaconErrors, () => markFailed(flow, 'interrupted', number, dependents)));
    };
    flow.step(number);
    flow.onlyIf('if-not-begun', [`Global.step${number}`, 'falsy'], () => {
      if (skippable.has(number)) flow.unless('if-skipped', ['Global.skipped', 'contains', ` ${number} `], attempt);
      else attempt();
    });
    for (const dependent of dependents) skippable.add(dependent);
  });

  flow.step(undefined);
  if (interruptions.length) flow.join(flow.branch(interruptions, () => launchRest(flow, graph)));
  flow.require('if-none-failed', ['Global.failed', 'falsy'], BATCH_FAILURES.steps);
}

function namesOf(steps: readonly BatchStep[]): string {
  return steps.map(({ resource }) => resource).join(' ');
}

function buildStep(flow: Flow, { resource, build }: BatchStep, number: number): void {
  flow.set(BEGIN_NODE, `Global.step${number}`, resource);
  build(flow);
}

function markFailed(flow: Flow, name: string, step: number, dependents: readonly number[]): void {
  const append = (node: string, list: `Global.${string}`, numbers: readonly number[]): void =>
    flow.set(node, list, `${textOf(list)} ${numbers.join(' ')} `);
  append(name, 'Global.failed', [step]);
  if (dependents.length) append(`${name}-so-skip`, 'Global.skipped', dependents);
}

function launchRest(flow: Flow, graph: string): void {
  for (const name of PARAMETERS) flow.set(`keep-${name}`, `Global.${name}`, valueOf(`Operation.${name}`));
  flow.task(LAUNCH_NODE, 'launch-operation', { OperationHash: graph });
}
