import { MONGODB } from '../connectors/mongodb/spec.ts';
import { asCollection } from '../connectors/specs.ts';
import { diagnosticsIf, type Diagnostic, type Path } from '../support/diagnostic.ts';
import { withWorkers } from './direct.ts';
import type { Scope } from './kind.ts';
import { connectionsUsed, type SyncResource } from './sync-planning.ts';

/** A collection goes with a Connection of type MongoDB that has workers, and such a Connection with nothing else. */
export function collectionDiagnostics({ spec, replication }: SyncResource, scope: Scope): Diagnostic[] {
  const isCollectionAt = ([side]: Path): boolean =>
    (side === 'source' || side === 'target') && asCollection(spec[side]) !== undefined;
  const advice = replication
    ? 'a Replication copies tables. Write a Mapping for each collection'
    : 'has no tables. A source or a target can name a collection there, and a lookup cannot';
  return connectionsUsed(spec).flatMap(({ name, path }) => {
    const isMongo = withWorkers(scope, name)?.spec.type === MONGODB;
    const id = `Connection/${name}`;
    return diagnosticsIf(
      [isMongo && !isCollectionAt(path), path, `${id} is of type ${MONGODB}, and ${advice}`],
      [
        !isMongo && isCollectionAt(path) && scope.resources.has(id),
        path,
        `${id} needs type: ${MONGODB} and workers, to have a collection`,
      ],
    );
  });
}
