import { isSync } from '../../kinds/sync-planning.ts';
import type { ResourceId } from '../../mesh/names.ts';
import type { ManagedMesh } from '../../reconcile/pass.ts';
import { messageOf } from '../../support/redact.ts';
import { suggest } from '../../support/suggest.ts';
import type { MeshOptions, OutputOptions } from '../options.ts';
import { requireChoice, withTargets } from '../project.ts';
import { renderRun, type RunReport } from '../render/run.ts';
import { approvalOf, requireApplied, requireUnsuspended } from '../../running/run-guards.ts';
import { membersOf, runResource, withDependencies } from '../../running/run-on-hub.ts';
import { askForBinds, runHere, syncResource, type RowOptions } from '../../running/run-locally.ts';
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
    const resource = resourceNamed(name, all);
    const reports: RunReport[] = [];
    let failed = false;
    for (const target of all.filter(({ scope }) => scope.resources.has(resource))) {
      const { scope } = target;
      if (all.length > 1 && options.output === 'text') print(paint('bold', `Mesh ${scope.name}`));
      try {
        const queue = options.withDeps ? withDependencies(scope, [resource]) : [resource];
        const start = await starter(target, resource, queue, options);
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
function resourceNamed(name: string, targets: readonly ManagedMesh[]): ResourceId {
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
  target: ManagedMesh,
  named: ResourceId,
  queue: readonly ResourceId[],
  options: Options,
): Promise<(resource: ResourceId) => Promise<RunReport>> {
  const { scope, client } = target;
  const { dryRun, local, approveDeletes, limit } = options;
  if (!dryRun) requireUnsuspended(scope, queue, named);
  const approval = approveDeletes ? await approvalOf(target, named) : {};
  const here = new Map(
    (dryRun ? queue : local ? queue.filter((id) => id === named || isSync(scope.resources.get(id))) : []).map((id) => [
      id,
      syncResource(scope, id, dryRun ? '--dry-run' : '--local'),
    ]),
  );
  const binds = await askForBinds(
    scope,
    queue.flatMap((id) => membersOf(scope, id)),
    options.bind,
  );
  const given = { binds, show: dryRun ? ({ what: 'changes', limit } as const) : undefined };
  if (!dryRun) await requireApplied(target, queue, new Set(here.keys()));
  return (id) => {
    const mapping = here.get(id);
    const own = id === named ? { ...given, ...approval } : given;
    return mapping ? runHere(target, mapping, own, options.filesDir) : runResource(client.hub, scope, id, own);
  };
}
