import { z } from 'zod';
import { count } from '../support/collections.ts';
import { runnable, runnableId } from './fields.ts';
import { kind } from './kind.ts';
import { graphAndSchedule } from './movement.ts';
import { isSync, unboundIn } from './sync-planning.ts';

const step = z.string().refine((reference) => !reference.startsWith('Batch/'), 'a step is an Operation or a Mapping');

/** The hub cannot wait for one graph from another, so the steps' nodes are laid end to end in one. */
export const batchKind = kind({
  name: 'Batch',
  spec: z.strictObject({ ...runnable, steps: z.array(step).min(1).max(200) }),

  flaws: ({ spec }, scope) =>
    (spec.schedule ? spec.steps : []).flatMap((reference, index) => {
      const member = scope.resources.get(runnableId(reference));
      return (isSync(member) ? unboundIn(member.spec, scope) : []).map((name) => ({
        path: ['steps', index],
        message: `${reference} has no value for :${name}, and a scheduled run cannot ask`,
      }));
    }),

  compile(resource, context) {
    const steps = resource.spec.steps.flatMap((reference) => {
      const member = context.resources.get(runnableId(reference));
      return member?.kind.movement?.(member, context) ?? [];
    });
    return graphAndSchedule(resource, context, {
      summary: count(steps.length, 'step'),
      endpoints: steps.flatMap(({ endpoints }) => endpoints),
      needs: steps.flatMap(({ needs }) => needs),
      build: (flow) =>
        steps.forEach(({ build }, index) => {
          flow.step(index + 1);
          build(flow);
        }),
    });
  },
});
