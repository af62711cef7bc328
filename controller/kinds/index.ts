import { batchKind } from './batch.ts';
import { connectionKind } from './connection.ts';
import { dashboardKind } from './dashboard.ts';
import type { Kind } from './kind.ts';
import { mappingKind } from './mapping.ts';
import { meshKind } from './mesh.ts';
import { operationKind } from './operation.ts';
import { projectKind } from './project.ts';
import { schemaKind } from './schema.ts';

/** In the order in which they are compiled and listed. Schemas come early, so that the rest can count on their tables. */
export const KINDS: readonly Kind[] = [
  projectKind,
  meshKind,
  schemaKind,
  connectionKind,
  mappingKind,
  operationKind,
  batchKind,
  dashboardKind,
];
