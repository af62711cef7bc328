import type { Review } from '../../review/comparison.ts';
import type { MeshOptions, OutputOptions } from '../options.ts';
import { planAll, planDocument, type PlanDocument } from '../../review/mesh-plans.ts';
import { withTargets } from '../project.ts';
import { describeBase, renderMarkdown } from '../render/plan-markdown.ts';
import { renderPlans } from '../render/plan.ts';
import { savePlan } from '../../review/saved-plan.ts';
import { paint, print, printResult } from '../terminal.ts';

interface Options extends MeshOptions, OutputOptions<'markdown'> {
  base?: string;
  details?: boolean;
  exitCode?: boolean;
  approvePrune?: boolean;
  save?: string;
}

export default async function plan(options: Options): Promise<number> {
  if (options.base !== undefined) {
    const { planAgainst } = await import('../../review/base-revision.ts');
    return report(await planAgainst(options.base, options), options);
  }
  return withTargets(options, async (targets) => {
    const plans = await planAll(targets, options);
    const code = report(planDocument(plans), options);
    if (options.save !== undefined) await savePlan(options.save, plans, options.approvePrune);
    return code;
  });
}

/** Gives the exit code. */
function report(document: PlanDocument, { output, details, exitCode }: Options): number {
  const { base, meshes } = document;
  if (output === 'markdown') print(renderMarkdown(document, details));
  else {
    printResult({ output }, document, () => [
      ...(base ? [paint('dim', describeBase(base, String)), ''] : []),
      renderPlans(meshes, details).join('\n').trimEnd(),
    ]);
  }
  if (meshes.some(({ error, blocked }) => error ?? blocked.length)) return 1;
  return exitCode && meshes.some(differs) ? 2 : 0;
}

function differs({ changes, withheld }: Review): boolean {
  return changes.length > 0 || withheld.some(({ state }) => state === 'held' || state === 'drifted');
}
