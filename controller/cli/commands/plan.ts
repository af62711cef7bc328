import type { MeshOptions, OutputOptions } from '../options.ts';
import { planAll, planDocument } from '../planning.ts';
import { withTargets } from '../project.ts';
import { renderPlans } from '../render/plan.ts';
import { savePlan } from '../saved-plan.ts';
import { printResult } from '../terminal.ts';

interface Options extends MeshOptions, OutputOptions {
  details?: boolean;
  exitCode?: boolean;
  approvePrune?: boolean;
  save?: string;
}

export default function plan(options: Options): Promise<number> {
  return withTargets(options, async (targets) => {
    const plans = await planAll(targets, options);
    const views = plans.map(({ view }) => view);
    printResult(options, planDocument(plans), () => [renderPlans(views, options.details).join('\n').trimEnd()]);
    if (options.save !== undefined) await savePlan(options.save, plans, options.approvePrune);

    if (views.some(({ error, blocked }) => error ?? blocked.length)) return 1;
    const differs = views.some(
      ({ changes, withheld }) =>
        changes.length || withheld.some(({ state }) => state === 'held' || state === 'drifted'),
    );
    return options.exitCode && differs ? 2 : 0;
  });
}
