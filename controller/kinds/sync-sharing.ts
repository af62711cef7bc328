import { z } from 'zod';
import { asSharable, placeOf } from '../connectors/specs.ts';
import { areDisjoint } from '../sql/where-matching.ts';
import type { Condition } from '../sql/where.ts';
import { groupBy } from '../support/collections.ts';
import { deletesRows } from '../sync/spec/schema.ts';
import type { Conflict, Resource, Scope } from './kind.ts';
import { isSync, type SyncResource } from './sync-planning.ts';

export const SHARING_ADVICE =
  'To share a table, both must be Mappings with fields, each with a target.where, or in MongoDB a target.filter, that excludes the rows of the other';

const writer = z.object({
  target: z.union([
    z.object({ connection: z.string(), schema: z.string().optional(), table: z.string() }),
    z.object({ connection: z.string(), collection: z.string() }),
  ]),
});
const writersByScope = new WeakMap<Scope['resources'], Map<string, Resource[]>>();

function targetOf({ spec }: { spec: unknown }): string {
  const target = writer.safeParse(spec).data?.target;
  return target ? placeOf(target) : '';
}

function whereOf({ spec: { target } }: SyncResource): readonly Condition[] {
  return asSharable(target)?.where ?? [];
}

/** A mirror deletes the rows that it does not have, so no other writer's rows may be among its own. */
export function sharingDiagnostics(mirror: SyncResource, { resources }: Scope): Conflict[] {
  if (!deletesRows(mirror.spec) || !asSharable(mirror.spec.target)) return [];
  const writers = writersByScope.get(resources) ?? groupBy(resources.values(), targetOf);
  writersByScope.set(resources, writers);
  const rival = writers
    .get(targetOf(mirror))
    ?.find((other) => other.id !== mirror.id && !(isSync(other) && areDisjoint(whereOf(mirror), whereOf(other))));
  if (!rival) return [];
  const message = `${rival.id} also writes to ${targetOf(mirror)}, and this mirror could delete its rows. ${SHARING_ADVICE}`;
  return [{ path: ['target'], message, claimants: [mirror.id, rival.id], overRows: true }];
}
