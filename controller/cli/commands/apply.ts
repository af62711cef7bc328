import { viewOfChange } from '../../reconcile/plan-view.ts';
import { applyPlans, type ApplyReport } from '../../review/apply-plans.ts';
import { planAll } from '../../review/mesh-plans.ts';
import { readPlan, requireFresh } from '../../review/saved-plan.ts';
import { count, groupBy } from '../../support/collections.ts';
import type { MeshOptions, OutputOptions } from '../options.ts';
import { requireChoice, withManagedMeshes } from '../project.ts';
import { haltedRollouts, renderPlans } from '../render/plan.ts';
import { renderState } from '../render/status.ts';
import { confirm, paint, print, printResult, warn } from '../terminal.ts';

interface Options extends MeshOptions, OutputOptions {
  details?: boolean;
  yes?: boolean;
  approvePrune?: boolean;
  plan?: string;
}

export default async function apply(options: Options): Promise<number> {
  const saved = options.plan === undefined ? undefined : await readPlan(options.plan);
  return withManagedMeshes(options, async (all) => {
    if (!saved) requireChoice(all, options);
    const managedMeshes = all.filter(({ scope }) => saved?.meshes.some(({ mesh }) => mesh === scope.name) ?? true);
    const mayAsk = !options.yes && !saved && process.stdin.isTTY;
    const plans = await planAll(managedMeshes, saved ?? options, !saved && !mayAsk);
    haltedRollouts(plans).forEach(warn);
    if (saved) requireFresh(saved, plans);

    const changes = plans.reduce((sum, { view }) => sum + view.changes.length, 0);
    const asks = changes > 0 && mayAsk;
    const text = (): string =>
      renderPlans(
        plans.map(({ view }) => view),
        options.details,
      ).join('\n');
    if (options.output === 'text') print(text());
    else if (asks) warn(text());
    if (asks && !(await confirm(`Make ${count(changes, 'change')}?`))) throw new Error('nothing was applied');

    const reports = await applyPlans(plans);
    printResult(options, { meshes: reports.map(toJson) }, () => reports.flatMap(renderReport));
    return reports.some(({ error, unresolved }) => error ?? unresolved.length) ? 1 : 0;
  });
}

function toJson({ results, ...report }: ApplyReport): unknown {
  const changes = results.map((result) => ({
    ...viewOfChange(result.change),
    outcome: result.outcome,
    reason: result.outcome === 'done' ? undefined : result.reason,
  }));
  return { ...report, changes };
}

function renderReport({ mesh, error, results, unresolved }: ApplyReport): string[] {
  const tally = groupBy(results, ({ outcome, change }) => (outcome === 'done' ? `${change.action}d` : outcome));
  const done = [...tally].map(([what, { length }]) => `${length} ${what}`).join(', ') || 'nothing changed';
  if (!error && !unresolved.length) return [paint('green', `✓ ${mesh}: ${done}.`)];
  return [
    ...unresolved.map(renderState),
    paint('red', `✗ ${mesh}: ${done}; ${error ?? `${count(unresolved.length, 'resource')} not in sync`}.`),
  ];
}
