import { FILES } from './files.ts';
import { MAPPING } from './mapping.ts';
import { MODULES } from './modules.ts';
import { MONGODB } from './mongodb.ts';
import { OPERATION } from './operation.ts';
import { OTHER_KINDS } from './other-kinds.ts';
import { PROJECT_AND_MESH } from './project.ts';
import { REPLICATION } from './replication.ts';
import { SHARED } from './shared.ts';
import { TRANSFORMERS } from './transformers.ts';

/**
 * What each kind and field means. A key is the end of a path such as `Schema.tables.columns.name`, so that one entry
 * serves a field that several kinds share. The longest key that fits wins.
 */
export const DESCRIPTIONS: Readonly<Record<string, string>> = {
  ...SHARED,
  ...PROJECT_AND_MESH,
  ...MAPPING,
  ...REPLICATION,
  ...FILES,
  ...MODULES,
  ...MONGODB,
  ...TRANSFORMERS,
  ...OPERATION,
  ...OTHER_KINDS,
};

export function descriptionKey(path: string): string | undefined {
  const steps = path.split('.');
  return steps.map((_, start) => steps.slice(start).join('.')).find((key) => Object.hasOwn(DESCRIPTIONS, key));
}

export function descriptionOf(path: string): string | undefined {
  return DESCRIPTIONS[descriptionKey(path) ?? ''];
}
