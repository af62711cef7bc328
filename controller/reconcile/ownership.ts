import type { Resource } from '../kinds/kind.ts';
import type { ResourceId } from '../mesh/names.ts';
import { labelOf, type Desired, type Live } from '../mesh/objects/object.ts';

export type Resources = ReadonlyMap<ResourceId, Resource>;

export interface Pairing {
  /** By the id of a desired object, the live one that it is to become. */
  pairs: Map<string, Live>;
  /** The resources that want something that is not the Project's, with the reason. */
  conflicts: Map<ResourceId, string>;
  /**
   * By resource, live objects that are no longer wanted: its own, those that it had under a former name, and those
   * that would go on running what it adopts. The key is a resource that is not declared when that one is gone.
   */
  surplus: Map<ResourceId, Live[]>;
}

/** Decides which live object stands for which desired one, and what is left over. */
export function pair(
  desired: ReadonlyMap<string, Desired>,
  live: ReadonlyMap<string, Live>,
  resources: Resources,
): Pairing {
  const heirs = new Map(
    [...resources.values()].flatMap((one) => formerId(one, resources).map((id) => [id, one.id] as const)),
  );
  const result: Pairing = { pairs: new Map(), conflicts: new Map(), surplus: new Map() };
  const addSurplus = (resource: ResourceId, object: Live): void => {
    const others = result.surplus.get(resource) ?? [];
    if (!others.includes(object)) result.surplus.set(resource, [...others, object]);
  };
  for (const object of live.values()) {
    if (object.owner && !desired.has(object.id))
      addSurplus(heirs.get(object.owner.resource) ?? object.owner.resource, object);
  }

  for (const { id, type, resource } of desired.values()) {
    const found = live.get(id) ?? (type.renamable ? takeFrom(result.surplus.get(resource), type) : undefined);
    if (!found) continue;
    result.pairs.set(id, found);
    if (found.owner || !type.remove) continue;
    if (String(resources.get(resource)?.annotations['meshops.dev/adopt']) !== 'true') {
      const holder = found.rival ? `belongs to ${found.rival}` : 'exists, and was not made by meshops';
      const advice = 'To take it over, annotate the resource with meshops.dev/adopt: "true"';
      result.conflicts.set(resource, `${labelOf(found)} ${holder}. ${advice}`);
      continue;
    }
    for (const companion of found.companions ?? []) {
      const object = live.get(companion);
      if (object && !object.owner && !desired.has(companion)) addSurplus(resource, object);
    }
  }
  return result;
}

function formerId({ kind, annotations }: Resource, resources: Resources): ResourceId[] {
  const name = annotations['meshops.dev/moved-from'];
  return name === undefined || resources.has(`${kind.name}/${name}`) ? [] : [`${kind.name}/${name}`];
}

function takeFrom(objects: Live[] | undefined, type: Live['type']): Live | undefined {
  const index = objects?.findIndex((object) => object.type === type && object.owner) ?? -1;
  return index < 0 ? undefined : objects?.splice(index, 1)[0];
}
