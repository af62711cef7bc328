import { z } from 'zod';
import { placeOf } from '../connectors/specs.ts';
import { connectionsIn, refOf } from '../kinds/connection.ts';
import { lineageOf } from '../kinds/places.ts';
import { downstreamIn, listed } from '../manifests/lineage.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import type { ResourceId } from '../mesh/names.ts';
import { connection } from '../mesh/objects/connection.ts';
import { graph, type GraphNode } from '../mesh/objects/graph.ts';
import { isType } from '../mesh/objects/object.ts';
import { table } from '../mesh/objects/table.ts';
import type { Change } from '../reconcile/change.ts';
import { groupBy } from '../support/collections.ts';
import { heldWrites } from '../sync/plan.ts';

/** What lies downstream of one resource's changes. */
export interface Impact {
  resource: ResourceId;
  /** The tables and files that it declares or writes, or wrote until now. */
  tables: string[];
  /** What reads them, or anything made from them. */
  readers: ResourceId[];
}

const mapperWrite = z.object({ TargetBeaconName: z.string(), ConnectionHash: z.string(), Entity: z.string() });
const mapperStream = z.object({ TargetConnectionHash: z.string(), TargetEntity: z.string() });
const syncWrite = z.object({
  Plan: z.object({
    spec: z.object({
      target: z.union([z.object({ connection: z.string(), table: z.string() }), z.object({ file: z.string() })]),
    }),
  }),
});

/** Leaves out the resources that have nothing downstream. */
export function impactOf(scope: MeshScope, changes: readonly Change[]): Impact[] {
  const downstream = downstreamIn(scope);
  const names = new Map(connectionsIn(scope).map((one) => [refOf(one).slug, one.name]));
  const nameOf = (slug: string): string => names.get(slug) ?? slug;

  function writtenBy(id: ResourceId): string[] {
    const resource = scope.resources.get(id);
    return resource ? lineageOf(resource).writes : [];
  }

  function readOn(slug: string): string[] {
    const isOn = (place: string): boolean => ['.', ' '].some((mark) => place.startsWith(nameOf(slug) + mark));
    return [...scope.resources.values()].flatMap((one) => lineageOf(one).reads.filter(isOn));
  }

  // The manifest of what is deleted or retargeted no longer says where it wrote, but its graph does.
  function writtenAt({ Data }: GraphNode): string[] {
    const write = mapperWrite.safeParse(Data).data;
    if (write) return [`${nameOf(write.ConnectionHash)}.${write.Entity}`];
    const stream = mapperStream.safeParse(Data).data;
    if (stream) return [`${nameOf(stream.TargetConnectionHash)}.${stream.TargetEntity}`];
    const held = heldWrites.safeParse(Data?.Writes).data;
    if (held) return held.tables.map(({ slug, table }) => `${nameOf(slug)}.${table}`);
    const target = syncWrite.safeParse(Data).data?.Plan.spec.target;
    return target ? [placeOf(target)] : [];
  }

  function placesOf({ object, live }: Change): string[] {
    if (isType(object, table)) return [`${nameOf(object.spec.slug)}.${object.spec.table}`];
    if (isType(object, connection)) return live ? readOn(object.spec.slug) : [];
    return isType(live, graph) ? live.spec.nodes.flatMap(writtenAt) : [];
  }

  return [...groupBy(changes, ({ resource }) => resource)].flatMap(([resource, own]) => {
    const itself = new Set([resource, ...listed(scope, resource, 'steps')]);
    const places = [...new Set([...[...itself].flatMap(writtenBy), ...own.flatMap(placesOf)])];
    const readersOf = (some: readonly string[]): ResourceId[] => downstream(some).filter((id) => !itself.has(id));
    const tables = places.filter((place) => readersOf([place]).length);
    return tables.length ? [{ resource, tables, readers: readersOf(tables) }] : [];
  });
}
