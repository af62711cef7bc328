import { isSync } from '../../kinds/sync-planning.ts';
import { graphHash, type ResourceId } from '../../mesh/names.ts';
import { graphId } from '../../mesh/objects/graph.ts';
import { planMesh, type Target } from '../../reconcile/pass.ts';
import { statesOf } from '../../reconcile/states.ts';
import { messageOf } from '../../support/redact.ts';
import { suggest } from '../../support/suggest.ts';
import type { MeshOptions, OutputOptions } from '../options.ts';
import { requireChoice, withTargets } from '../project.ts';
import { renderRun, type RunReport } from '../render/run.ts';
import { membersOf, runResource, withDependencies } from '../running.ts';
import { askForBinds, runHere, syncResource, type RowOptions } from '../syncing.ts';
import { paint, print, warn } from '../terminal.ts';

interface Options extends MeshOptions, OutputOptions, RowOptions {
  withDeps?: boolean;
  dryRun?: boolean;
  local?: boolean;
  approveDeletes?: boolean;
}

export default function run(options: Options, name: string): Promise<number> {
  return withTargets(options, async (all) => {
    requireChoice(all, options);
    const resource = named(name, all);
    const reports: RunReport[] = [];
    let failed = false;
    for (const target of all.filter(({ scope }) => scope.resources.has(resource))) {
      const { scope } = target;
      if (all.length > 1 && options.output === 'text') print(paint('bold', `Mesh ${scope.name}`));
      try {
        const queue = options.withDeps ? withDependencies(scope, [resource]) : [resource];
        const start = await starter(target, queue, options);
        for (const next of queue) {
          const report = await start(next);
          reports.push(report);
          if (options.output === 'text') print(...renderRun(report));
          if (report.status === 'Complete') continue;
          failed = true;
          break;
        }
      } catch (error) {
        warn(`error: ${paint(undefined, messageOf(error))}`);
        failed = true;
      }
    }
    if (options.output === 'json') print(JSON.stringify({ runs: reports }, null, 2));
    return failed ? 1 : 0;
  });
}

/** Takes `Kind/name`, or a name that only one resource has. */
function named(name: string, targets: readonly Target[]): ResourceId {
  const ids = new Set(targets.flatMap(({ scope }) => [...scope.resources.keys()]));
  const runnable = [...ids].filter((id) => /^(Operation|Mapping|Batch)\//.test(id));
  const spelt = (id: string): string => (name.includes('/') ? id : id.replace(/^\w+\//, ''));
  const [found, ...others] = runnable.filter((id) => spelt(id).toLowerCase() === name.toLowerCase());
  if (!found)
    throw new Error(`there is no Operation, Mapping or Batch "${name}".${suggest(name, runnable.map(spelt))}`);
  if (others.length) throw new Error(`"${name}" could be ${[found, ...others].join(' or ')}. Say which`);
  return found;
}

/** Checks all that can be before the first run, and gives the function that runs one of the queue. */
async function starter(
  target: Target,
  queue: readonly ResourceId[],
  options: Options,
): Promise<(resource: ResourceId) => Promise<RunReport>> {
  const { scope, client } = target;
  const { dryRun, local, approveDeletes, limit } = options;
  const here = new Map(
    (dryRun ? queue : local ? queue.filter((id) => id === queue.at(-1) || isSync(scope.resources.get(id))) : []).map(
      (id) => [id, syncResource(scope, id, dryRun ? '--dry-run' : '--local')],
    ),
  );
  const binds = await askForBinds(
    scope,
    queue.flatMap((id) => membersOf(scope, id)),
    options.bind,
  );
  const given = { binds, approveDeletes, show: dryRun ? ({ what: 'changes', limit } as const) : undefined };
  if (!dryRun) await requireApplied(target, queue, new Set(here.keys()));
  return (id) => {
    const mapping = here.get(id);
    return mapping ? runHere(target, mapping, given, options.filesDir) : runResource(client.hub, scope, id, given);
  };
}

/** What runs must be what the manifests say, and its beacons must be there: the hub would give their work to others. */
async function requireApplied(
  target: Target,
  resources: readonly ResourceId[],
  local: ReadonlySet<ResourceId>,
): Promise<void> {
  const { plan, desired } = await planMesh(target);
  const inPlace = new Set(plan.inPlace.map(({ id }) => id));
  const pending = new Set(plan.changes.map(({ object }) => object.id));
  for (const resource of resources) {
    const id = graphId(graphHash(target.project.name, resource));
    const needs = desired.objects.get(id)?.needs;
    // A local run needs the tables and endpoints, but not the graph.
    const isThere = local.has(resource) || inPlace.has(id);
    if (needs && isThere && !needs.some((need) => pending.has(need))) continue;
    const { state, reason } = statesOf(target.scope.resources, plan).find((one) => one.resource === resource) ?? {};
    throw new Error(
      state === 'blocked' && !(needs && isThere)
        ? `${resource} is blocked: ${String(reason)}`
        : `${resource} is not on the mesh as the manifests have it. Apply them first`,
    );
  }
}
