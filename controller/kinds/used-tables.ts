import type { UsedTable } from '../mesh/catalog.ts';
import type { Ledger } from '../mesh/ledger.ts';
import type { ConnectionRef } from '../mesh/names.ts';
import { connectionKind, refOf } from './connection.ts';
import { isKind, type Resource, type Scope } from './kind.ts';
import { lineageOf } from './places.ts';
import { replicationKind } from './replication.ts';
import { schemaKind } from './schema.ts';
import { isSync } from './sync-planning.ts';

type Use = Omit<UsedTable, keyof ConnectionRef> & { connection: string };

/** Every table that compiling the resources can ask about. The others need not be described. */
export function tablesUsedIn({ resources }: Scope, ledger: Ledger): UsedTable[] {
  const connections = [...resources.values()].filter((one) => isKind(one, connectionKind));
  const refs = new Map(connections.map((one) => [one.name, refOf(one)]));
  return [...resources.values()]
    .flatMap((resource) => usesOf(resource, ledger))
    .flatMap(({ connection, ...use }) => {
      const ref = refs.get(connection);
      return ref ? { ...ref, ...use } : [];
    });
}

function usesOf(resource: Resource, ledger: Ledger): Use[] {
  if (isKind(resource, connectionKind))
    return resource.spec.endpoints.map((table) => ({ connection: resource.name, table, mayBeServed: true }));
  if (isKind(resource, schemaKind)) {
    const { connection, tables } = resource.spec;
    // Those that it declared before tell a rename.
    const names = [...tables.map(({ name }) => name), ...Object.keys(ledger.schemas[resource.id] ?? {})];
    return names.map((table) => ({ connection, table, mayBeServed: false, isDeclared: true }));
  }
  const { reads, writes } = lineageOf(resource);
  const choosesTables = isKind(resource, replicationKind);
  // Both names can hold dots, so each dot is tried for the one between them.
  const usesAt = (place: string, mayBeServed: boolean): Use[] =>
    Array.from(place.matchAll(/\./g), ({ index }) => ({
      connection: place.slice(0, index),
      table: choosesTables ? undefined : place.slice(index + 1),
      mayBeServed,
    }));
  // A worker reads by SQL alone.
  return [
    ...reads.flatMap((place) => usesAt(place, !isSync(resource))),
    ...writes.flatMap((place) => usesAt(place, true)),
  ];
}
