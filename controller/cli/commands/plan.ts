import { projectLoader } from '../../manifests/load.ts';
import { chosenMeshes } from '../../manifests/origin.ts';
import { accepted } from '../../manifests/rejected.ts';
import type { Review } from '../../review/comparison.ts';
import { planAll, planDocument, type PlanDocument } from '../../review/mesh-plans.ts';
import { savePlan } from '../../review/saved-plan.ts';
import type { MeshOptions, OutputOptions } from '../options.ts';
import { originOf, withManagedMeshes } from '../project.ts';
import { describeBase, renderMarkdown } from '../render/plan-markdown.ts';
import { haltedRollouts, renderPlans } from '../render/plan.ts';
import { openSource } from '../source.ts';
import { paint, print, printResult, warn } from '../terminal.ts';

interface Options extends MeshOptions, OutputOptions<'markdown'> {
  base?: string;
  details?: boolean;
  exitCode?: boolean;
  approvePrune?: boolean;
  save?: string;
}

export default async function plan(options: Options): Promise<number> {
  if (options.base !== undefined) return report(await planOffline(options.base, options), options);
  return withManagedMeshes(options, async (managedMeshes) => {
    const plans = await planAll(managedMeshes, options);
    haltedRollouts(plans).forEach(warn);
    const code = report(planDocument(plans), options);
    if (options.save !== undefined) await savePlan(options.save, plans, options.approvePrune);
    return code;
  });
}

async function planOffline(ref: string, options: Options): Promise<PlanDocument> {
  const { planAgainst, revisionsOf } = await import('../../review/base-revision.ts');
  const { revisionsInCheckout } = await import('../../review/checkout.ts');
  const origin = await originOf(options);
  const revision = await origin.source.read().finally(() => origin.source.close());
  const head = accepted(projectLoader({ vars: options.var, offline: true })(revision));
  chosenMeshes(head, origin, options);
  const revisions = options.git
    ? revisionsOf(await openSource({ ...options, ref }))
    : revisionsInCheckout(options.file, ref);
  return planAgainst({ ref, revisions, vars: options.var }, head, origin.chooses);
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
