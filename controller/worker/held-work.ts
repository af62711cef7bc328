import { connectionKind } from '../kinds/connection.ts';
import { revisionOf, withWorkers } from '../kinds/direct.ts';
import { isKind } from '../kinds/kind.ts';
import { schemaKind } from '../kinds/schema.ts';
import { directRevisionOf, jobOf, runnablePlanOf } from '../kinds/sync-planning.ts';
import type { HeldResource } from '../mesh/worker-calls.ts';
import type { RunnablePlan } from '../sync/plan.ts';
import type { Held, Holdings } from './held-revisions.ts';

/** The name by which a request through the hub knows this resource. Undefined where its work needs no source. */
export function heldRevisionOf({ scope, resource }: Held): string | undefined {
  const job = jobOf(resource);
  if (job) return directRevisionOf(job, scope);
  if (isKind(resource, connectionKind)) return resource.spec.workers && revisionOf(null, [resource]);
  const connection = isKind(resource, schemaKind) ? withWorkers(scope, resource.spec.connection) : undefined;
  return connection && revisionOf(resource.spec, [connection]);
}

export function requireSource(holdings: Holdings | undefined): Holdings {
  if (holdings) return holdings;
  throw new Error(
    'it opens a database, or loads a module, only for manifests of its own. Start it with -f, --git or --kubernetes',
  );
}

export async function heldPlan(
  given: Holdings | undefined,
  { resource: id, revision }: HeldResource,
): Promise<RunnablePlan> {
  const { find, secrets } = requireSource(given);
  const { scope, resource } = await find(id, revision);
  const job = jobOf(resource);
  if (!job) throw new Error(`${id} is not run by a worker`);
  return runnablePlanOf(job, scope, secrets);
}
