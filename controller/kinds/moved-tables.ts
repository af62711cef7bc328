import type { TableRef } from '../mesh/names.ts';
import { resolveTable } from './connection.ts';
import type { TableReference } from './fields.ts';
import { isKind, type Resource, type Scope } from './kind.ts';
import { mappingKind } from './mapping.ts';
import { relatedOf } from './movement.ts';
import { operationKind } from './operation.ts';

/** The tables that Operations and template Mappings read. They can be views, which a databeacon does not list. */
export function movedTablesIn(scope: Scope): TableRef[] {
  return [...scope.resources.values()]
    .flatMap(sourcesOf)
    .filter(({ connection }) => scope.resources.has(`Connection/${connection}`))
    .map((reference) => resolveTable(scope, reference));
}

function sourcesOf(resource: Resource): TableReference[] {
  if (isKind(resource, operationKind))
    return [resource.spec.source, relatedOf(resource.spec.config, resource.spec.source)];
  return isKind(resource, mappingKind) && 'mappingConfiguration' in resource.spec ? [resource.spec.source] : [];
}
