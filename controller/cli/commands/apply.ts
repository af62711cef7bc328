import type { Result } from '../../reconcile/apply.ts';
import { applyPlan } from '../../reconcile/pass.ts';
import { needsAttention, type ResourceState } from '../../reconcile/states.ts';
import { viewOfChange } from '../../reconcile/plan-view.ts';
import { count, groupBy } from '../../support/collections.ts';
import { messageOf } from '../../support/redact.ts';
import type { MeshOptions, OutputOptions } from '../options.ts';
import { eachMesh, planAll, type MeshPlan } from '../../review/mesh-plans.ts';
import { requireChoice, withTargets } from '../project.ts';
import { renderPlans } from '../render/plan.ts';
import { renderState } from '../render/status.ts';
import { readPlan, requireFresh } from '../../review/saved-plan.ts';
import { confirm, paint, print, printResult, warn } from '../terminal.ts';

interface Options extends MeshOptions, OutputOptions {
  details?: boolean;
  yes?: boolean;
  approvePrune?: boolean;
  plan?: string;
}

interface Report {
  mesh: string;
  error?: string;
  results: Result[];
  /** The resources that the apply left other than the manifests ask. Drift that is only to be reported is not one. */
  unresolved: ResourceState[];
}

export default async function apply(options: Options): Promise<number> {
  const saved = options.plan === undefined ? undefined : await readPlan(options.plan);
  return withTargets(options, async (all) => {
    if (!saved) requireChoice(all, options);
    const targets = all.filter(({ scope }) => saved?.meshes.some(({ mesh }) => mesh === scope.name) ?? true);
    const mayAsk = !options.yes && !saved && process.stdin.isTTY;
    const plans = await planAll(targets, saved ?? options, !saved && !mayAsk);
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

    const reports = await eachMesh(plans, applyOne);
    printResult(options, { meshes: reports.map(toJson) }, () => reports.flatMap(renderReport));
    return reports.some(({ error, unresolved }) => error ?? unresolved.length) ? 1 : 0;
  });
}

async function applyOne({ target, pass, view: { mesh, error } }: MeshPlan): Promise<Report> {
  const results: Result[] = [];
  if (!pass) return { mesh, error, results, unresolved: [] };
  try {
    const { states } = await applyPlan(target, pass, { onResult: (result) => results.push(result) });
    return { mesh, results, unresolved: states.filter((one) => needsAttention(one) && one.state !== 'drifted') };
  } catch (thrown) {
    return { mesh, error: messageOf(thrown), results, unresolved: [] };
  }
}

function toJson({ results, ...report }: Report): unknown {
  const changes = results.map((result) => ({
    ...viewOfChange(result.change),
    outcome: result.outcome,
    reason: result.outcome === 'done' ? undefined : result.reason,
  }));
  return { ...report, changes };
}

function renderReport({ mesh, error, results, unresolved }: Report): string[] {
  const tally = groupBy(results, ({ outcome, change }) => (outcome === 'done' ? `${change.action}d` : outcome));
  const done = [...tally].map(([what, { length }]) => `${length} ${what}`).join(', ') || 'nothing changed';
  if (!error && !unresolved.length) return [paint('green', `✓ ${mesh}: ${done}.`)];
  return [
    ...unresolved.map(renderState),
    paint('red', `✗ ${mesh}: ${done}; ${error ?? `${count(unresolved.length, 'resource')} not in sync`}.`),
  ];
}
