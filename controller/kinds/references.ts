import type { ResourceId } from '../mesh/names.ts';
import { isRecord } from '../support/collections.ts';
import type { Path } from '../support/diagnostic.ts';
import { runnableId } from './fields.ts';

/** A place in a spec that names another resource. */
export interface Reference {
  to: ResourceId;
  path: Path;
  /** Whether what it names has to be something that can be run. */
  mustRun: boolean;
}

/** A spec as it was written, which may not fit its schema. */
export type UncheckedSpec = Readonly<Record<string, unknown>>;

/** The Connection that `holder` names in `field`. `path` leads to `holder`. */
export function connectionReference(holder: unknown, path: Path, field = 'connection'): Reference[] {
  const name = isRecord(holder) ? holder[field] : undefined;
  return typeof name === 'string' ? [{ to: `Connection/${name}`, path: [...path, field], mustRun: false }] : [];
}

export function sourceAndTargetReferences({ source, target }: UncheckedSpec): Reference[] {
  return [...connectionReference(source, ['source']), ...connectionReference(target, ['target'])];
}

export function runReferences(spec: UncheckedSpec, field: 'dependsOn' | 'steps'): Reference[] {
  return itemsOf(spec[field]).flatMap((name, index) =>
    typeof name === 'string' ? [{ to: runnableId(name), path: [field, index], mustRun: true }] : [],
  );
}

/** None, for what is not a list. */
export function itemsOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
