import type { Context, Resource, Wanted } from '../kinds/kind.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import type { ResourceId, TableRef } from '../mesh/names.ts';
import type { Desired } from '../mesh/objects/object.ts';
import { digest } from '../support/digest.ts';
import { oncePerObject } from '../support/once-per-object.ts';

interface Compiled {
  /** Of the manifests that it was compiled from. */
  manifests: string;
  /** The tables that it looked at, each with a digest of what it saw. */
  tables: [TableRef, string][];
  objects: Desired[];
}

/** What a resource has looked at while it was compiled. */
interface Reads {
  tables: Compiled['tables'];
  /** Whether it looked at anything else, on the mesh or among the secrets. */
  hasOthers: boolean;
}

/**
 * What the resources of one mesh compiled to in the last pass. Without it, an idle pass over 4,000 mesh objects takes
 * 1.9 s of processor time in place of 0.53 s.
 */
export type CompileMemo = Map<ResourceId, Compiled>;

/**
 * Gives a function that compiles a resource, unless its manifests and tables are as they were. One that looks at
 * anything else, on the mesh or among the secrets, is compiled every time. Await each call before the next, and
 * call it for a resource's steps first.
 */
export function compiler(
  scope: MeshScope,
  context: Context,
  memo: CompileMemo,
): (resource: Resource) => Promise<Desired[]> {
  for (const id of memo.keys()) {
    if (!scope.resources.has(id)) memo.delete(id);
  }
  const shared = digest([scope.project, scope.binds, scope.meshId, manifestDigest(scope.resources.get(scope.meshId))]);
  // Many resources look at the same table. Digesting it for each makes an idle pass a fifth slower.
  const tableDigest = oncePerObject((table: object) => digest(table));
  const digests = new Map<ResourceId, string>();
  const seen = (ref: TableRef): string => {
    const table = context.table(ref);
    return typeof table === 'string' ? table : tableDigest(table);
  };
  const isUnchanged = ({ tables }: Compiled): boolean => tables.every(([ref, before]) => seen(ref) === before);
  // A step that has been compiled stands for what it refers to as well.
  const digestOfReferred = (id: ResourceId): string | undefined =>
    digests.get(id) ?? manifestDigest(scope.resources.get(id));

  let reads: Reads = { tables: [], hasOthers: false };
  const watched: Context = {
    ...context,
    table(ref) {
      reads.tables.push([ref, seen(ref)]);
      return context.table(ref);
    },
    secrets(reference) {
      reads.hasOthers = true;
      return context.secrets(reference);
    },
    get live() {
      reads.hasOthers = true;
      return context.live;
    },
  };

  return async (resource) => {
    const { id, kind } = resource;
    const references = scope.references.get(id) ?? [];
    const referred = references.map(({ to }) => digestOfReferred(to));
    const manifests = digest([shared, manifestDigest(resource), referred]);
    digests.set(id, manifests);
    const known = memo.get(id);
    if (known?.manifests === manifests && isUnchanged(known)) return known.objects;

    memo.delete(id);
    reads = { tables: [], hasOthers: false };
    const wanted: Wanted[] = (await kind.compile?.(resource, watched)) ?? [];
    const objects = wanted.map((one) => (hasResource(one) ? one : { ...one, resource: id }));
    if (!reads.hasOthers) memo.set(id, { manifests, tables: reads.tables, objects });
    return objects;
  };
}

function hasResource(object: Wanted): object is Desired {
  return object.resource !== undefined;
}

const digestOfManifest = oncePerObject(({ spec, annotations }: Resource) => digest([spec, annotations]));

function manifestDigest(resource: Resource | undefined): string | undefined {
  return resource && digestOfManifest(resource);
}
