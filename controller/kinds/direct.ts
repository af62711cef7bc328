import type { DirectConnection } from '../connectors/driver/session.ts';
import type { WithWorkers } from '../mesh/worker-catalog.ts';
import type { Secrets } from '../secrets/store.ts';
import { isRecord } from '../support/collections.ts';
import type { Diagnostic } from '../support/diagnostic.ts';
import { digest } from '../support/digest.ts';
import { revealConfig, withoutSecrets } from './connection-config.ts';
import { connectionKind, type ConnectionManifest } from './connection.ts';
import { isKind, type Resource, type Scope } from './kind.ts';

type Connection = Resource<ConnectionManifest>;

/** The Connection of this name, if it has workers. */
export function withWorkers({ resources }: Pick<Scope, 'resources'>, name: string | undefined): Connection | undefined {
  const found = resources.get(`Connection/${String(name)}`);
  return isKind(found, connectionKind) && found.spec.workers ? found : undefined;
}

/**
 * Names what a worker is to do, so that it can find the same in its own source. A commit that leaves the resource and its
 * Connections alone does not change it, and neither does a new secret.
 */
export function revisionOf(definition: unknown, connections: readonly Connection[]): string {
  const places = connections.map(({ name, spec }) => [
    name,
    spec.type,
    spec.workers,
    withoutSecrets(spec.config ?? {}),
  ]);
  return digest([definition, places], 32);
}

/** For a Connection that only workers open: how to ask one of them about `resource`. */
export function askingAbout(
  resource: Pick<Resource, 'id'>,
  definition: unknown,
  connection: Connection,
): WithWorkers | undefined {
  const { workers, beacon } = connection.spec;
  return workers && !beacon
    ? { workers, resource: resource.id, revision: revisionOf(definition, [connection]) }
    : undefined;
}

export function directConnection({ name, spec }: Connection, secrets: Secrets): DirectConnection {
  const { type: engine = '', workers = [], config = {} } = spec;
  return { name, engine, workers, config: () => revealConfig(config, secrets) };
}

/** For a resource that works through databeacons. */
export function beaconDiagnostics({ kind, spec }: Resource, scope: Scope): Diagnostic[] {
  return (kind.references?.(isRecord(spec) ? spec : {}) ?? []).flatMap(({ to, path }) => {
    const connection = scope.resources.get(to);
    const lacksBeacon = isKind(connection, connectionKind) && connection.spec.beacon === undefined;
    return lacksBeacon
      ? [{ path, message: `${to} has no beacon, and this ${kind.name} works through a databeacon. Give it one` }]
      : [];
  });
}
