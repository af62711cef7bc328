import { z } from 'zod';
import { buildBatch, buildContinuingBatch } from '../graphs/batch.ts';
import { graphHash, type ResourceId } from '../mesh/names.ts';
import { count } from '../support/collections.ts';
import { runnable, runnableId } from './fields.ts';
import { isKind, isSuspended, kind, type Resource } from './kind.ts';
import { graphAndSchedule } from './movement.ts';
import { runReferences } from './references.ts';
import { dependentsAmong } from './step-dependencies.ts';
import { isSync, unboundIn } from './sync-planning.ts';

const step = z
  .string()
  .refine((reference) => !reference.startsWith('Batch/'), 'a step is an Operation, a Mapping or a Replication');

/** Skipping the step would run the later ones on its stale rows, and call that complete. */
const SUSPENDED_STEP_ADVICE =
  'so the Batch cannot run. Suspend the Batch too, or take the step out. To run a step only in its Batch, give it ' +
  'neither a schedule nor suspend';

export const batchKind = kind({
  name: 'Batch',
  spec: z.strictObject({
    ...runnable,
    steps: z.array(step).min(1).max(200),
    continueOnFailure: z.boolean().default(false),
  }),
  runnable: true,
  printerColumns: { Schedule: 'schedule' },
  references: (spec) => [...runReferences(spec, 'dependsOn'), ...runReferences(spec, 'steps')],

  diagnostics: ({ spec }, scope) =>
    spec.steps.flatMap((reference, index) => {
      const member = scope.resources.get(runnableId(reference));
      const unbound = spec.schedule && isSync(member) ? unboundIn(member.spec, scope) : [];
      const messages = [
        ...unbound.map((name) => `${reference} has no value for :${name}, and a scheduled run cannot ask`),
        ...(isSuspended(member) && !spec.suspend ? [`${reference} is suspended, ${SUSPENDED_STEP_ADVICE}`] : []),
      ];
      return messages.map((message) => ({ path: ['steps', index], message }));
    }),

  compile(resource, context) {
    const steps = resource.spec.steps.flatMap((reference) => {
      const member = context.resources.get(runnableId(reference));
      const movement = member?.kind.movement?.(member, context);
      return member && movement ? { ...movement, member, resource: member.id } : [];
    });
    return graphAndSchedule(resource, context, {
      summary: count(steps.length, 'step'),
      steps: resource.spec.steps.map(runnableId),
      endpoints: steps.flatMap(({ endpoints }) => endpoints),
      needs: steps.flatMap(({ needs }) => needs),
      build(flow) {
        if (resource.spec.continueOnFailure) {
          const dependentsOf = dependentsAmong(steps.map(({ member }) => member));
          buildContinuingBatch(flow, graphHash(context.project, resource.id), steps, dependentsOf);
        } else buildBatch(flow, steps);
      },
    });
  },
});

/** Empty for anything but a Batch. */
export function stepsOf(resource: Resource | undefined): ResourceId[] {
  return isKind(resource, batchKind) ? resource.spec.steps.map(runnableId) : [];
}
