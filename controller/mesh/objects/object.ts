import type { MeshClient } from '../client.ts';
import type { ResourceId } from '../names.ts';

export type Fields = Record<string, unknown>;

export interface Write<Spec> {
  desired: Spec;
  /** Absent for a creation. */
  live?: Spec;
}

/** One sort of thing on a mesh: how it is compared, and how it is written. */
export interface ObjectType<Spec = unknown> {
  name: string;
  /** Names the object to a person. */
  describe(spec: Spec): string;
  /** A few words more, for its line in a plan. */
  summarise?(spec: Spec): string | undefined;
  /** What is compared, and shown where it differs. Holds no secret. */
  fields(spec: Spec): Fields;
  /** For a live object that may be more than is asked for: the part of it that `desired` speaks of. */
  narrow?(live: Spec, desired: Spec): Spec;
  /** Why the mesh cannot make this write, with the manual step. */
  obstacle?(write: Write<Spec>): string | undefined;
  /** Starts the writes, and gives one promise for each, in order. Safe to repeat after being cut off. */
  write(mesh: MeshClient, writes: readonly Write<Spec>[]): Promise<unknown>[];
  /** As `write`. A type that has none is shared between Projects, and is never removed. */
  remove?(mesh: MeshClient, live: readonly Spec[]): Promise<unknown>[];
  /** Whether an update can change the key, so that a renamed object keeps its id. */
  renamable?: boolean;
}

export interface MeshObject<Spec = unknown> {
  type: ObjectType<Spec>;
  /** Unique on a mesh. */
  id: string;
  spec: Spec;
}

export interface Desired<Spec = unknown> extends MeshObject<Spec> {
  resource: ResourceId;
  /** The ids of the objects that must be in place first. */
  needs: readonly string[];
  obstacle?: string;
}

export interface Live<Spec = unknown> extends MeshObject<Spec> {
  /** Present when the Project that read the mesh owns it. */
  owner?: { resource: ResourceId; keep: boolean };
  /** Present when another Project does: words that name it. */
  rival?: string;
  /** The ids of the objects that would go on doing this one's work if it were adopted without them. */
  companions?: readonly string[];
}

/** What reading a mesh needs in order to tell who owns what. */
export interface Reader {
  project: string;
  /** By the marks that stand for them in rows' GUIDs. */
  resources: ReadonlyMap<string, ResourceId>;
  compiledByMapper: (tag: string) => string[];
}

export function objectId(type: ObjectType, key: string): string {
  return `${type.name} ${key}`;
}

export function meshObject<Spec>(type: ObjectType<Spec>, key: string, spec: Spec): MeshObject<Spec> {
  return { type, id: objectId(type, key), spec };
}

export function labelOf({ type, spec }: MeshObject): string {
  return `${type.name} ${type.describe(spec)}`;
}

export function isType<Spec, O extends MeshObject>(
  object: O | undefined,
  type: ObjectType<Spec>,
): object is O & MeshObject<Spec> {
  return object?.type === type;
}
