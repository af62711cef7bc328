import type { ResourceId } from '../mesh/names.ts';
import { batchKind } from './batch.ts';
import { connectionKind } from './connection.ts';
import { dashboardKind } from './dashboard.ts';
import type { Kind } from './kind.ts';
import { mappingKind } from './mapping.ts';
import { meshKind } from './mesh.ts';
import { operationKind } from './operation.ts';
import { projectKind } from './project.ts';
import { replicationKind } from './replication.ts';
import { schemaKind } from './schema.ts';

/** In the order in which they are compiled and listed. Schemas come early, so that the rest can count on their tables. */
export const KINDS: readonly Kind[] = [
  projectKind,
  meshKind,
  schemaKind,
  connectionKind,
  mappingKind,
  replicationKind,
  operationKind,
  batchKind,
  dashboardKind,
];

/** Also of a resource that is faulty, or is not declared. */
export function kindOf(id: ResourceId): Kind | undefined {
  return KINDS.find(({ name }) => id.startsWith(`${name}/`));
}

export function isRunnable(id: ResourceId): boolean {
  return kindOf(id)?.runnable === true;
}

/** For a message, as in "Operation, Mapping or Batch". */
export function runnableKinds(): string {
  const names = KINDS.filter(({ runnable }) => runnable).map(({ name }) => name);
  return names
    .sort()
    .reverse()
    .join(', ')
    .replace(/, (?=\w+$)/, ' or ');
}
