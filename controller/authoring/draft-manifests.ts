import { connectionsIn, refOf } from '../kinds/connection.ts';
import type { Scope } from '../kinds/kind.ts';
import { literal, type NewManifest } from '../manifests/write.ts';
import { connectionKey, slugOf } from '../mesh/names.ts';
import { idColumnOf } from '../sql/columns.ts';
import { uniqueKeysOf } from '../sql/relation.ts';
import type { FoundConnection, FoundTable } from './inventory.ts';
import { draftFields } from './suggest-mapping.ts';

export interface DraftRequest {
  source: FoundTable;
  target: FoundTable;
  keys?: readonly string[];
  name?: string;
}

/** A Mapping, and before it the Connections that it needs and that the project lacks. */
export function draftManifests(
  { source, target, keys, name }: DraftRequest,
  scope: Scope | undefined,
): { manifests: NewManifest[]; notes: string[] } {
  const { fields, notes } = draftFields(source, target, keys);
  if (!target.connection.declaredAs && !idColumnOf(target.columns))
    notes.push(`${target.name} needs a single primary key before the mesh can write to it`);

  const { nameOf, connections } = connectionNames(scope);
  const referenceTo = ({ connection, name: table }: FoundTable): object => ({ connection: nameOf(connection), table });
  const spec = { source: literal(referenceTo(source)), target: literal(referenceTo(target)), mode: 'upsert' };
  const mapping = {
    kind: 'Mapping',
    metadata: {
      name: name ?? slugOf(`${source.name}-to-${target.name}`.replace(/([a-z\d])([A-Z])/g, '$1-$2').slice(0, 63)),
    },
    spec: { ...spec, fields: literal(fields) },
    comment: notes.join('\n') || undefined,
  };
  return { manifests: [...connections, mapping], notes };
}

/** A Replication of all that is in the source's default schema, with notes on the tables that deserve a look. */
export function draftReplication(
  source: { connection: FoundConnection; tables: readonly FoundTable[] },
  target: FoundConnection,
  name: string | undefined,
  scope: Scope | undefined,
): { manifests: NewManifest[]; notes: string[] } {
  if (!target.declaredAs)
    throw new Error(`a Replication needs a target with workers. Write WORKER/CONNECTION after --to`);
  const tables = source.tables.filter(({ facts }) => facts && !facts.isView && !facts.isPartition);
  const columnsLike = (pattern: RegExp): string[] =>
    tables.flatMap((table) =>
      table.columns.filter((column) => pattern.test(column.name)).map((column) => `${table.name}.${column.name}`),
    );
  const keyless = tables.filter(({ columns, facts }) => facts && !uniqueKeysOf({ columns, facts }).length);
  const listed = (what: string, names: readonly string[]): string[] =>
    names.length ? [`${what}: ${names.join(', ')}`] : [];
  const notes = [
    ...listed(
      'It copies',
      tables.map((table) => table.name),
    ),
    ...listed(
      'With no key, and so compared by whole rows',
      keyless.map((table) => table.name),
    ),
    ...listed('These could serve as incremental.column', columnsLike(/updated|modified|last_?update/i)),
    ...listed(
      'These may need a mask or excludeColumns',
      columnsLike(/passw|secret|token|e_?mail|phone|birth|\bssn\b/i),
    ),
  ];
  const { nameOf, connections } = connectionNames(scope);
  const from = nameOf(source.connection);
  const spec = {
    source: literal({ connection: from }),
    target: literal({ connection: nameOf(target), create: true }),
    mode: 'mirror',
  };
  const replication = { kind: 'Replication', metadata: { name: name ?? from }, spec, comment: notes.join('\n') };
  return { manifests: [...connections, replication], notes };
}

/** `nameOf` gives a connection's name in the project, and adds a Connection for one that the project lacks. */
function connectionNames(scope: Scope | undefined): {
  nameOf: (connection: FoundConnection) => string;
  connections: NewManifest[];
} {
  const names = new Map((scope ? connectionsIn(scope) : []).map((one) => [connectionKey(refOf(one)), one.name]));
  const connections: NewManifest[] = [];
  function nameOf(connection: FoundConnection): string {
    const { beacon, slug } = connection;
    const known = connection.declaredAs ?? names.get(connectionKey(connection));
    if (known) return known;
    const own = [...names.values()].includes(slug) ? slugOf(`${beacon}-${slug}`) : slug;
    names.set(connectionKey(connection), own);
    connections.push({
      kind: 'Connection',
      metadata: { name: own },
      spec: { name: own === slug ? undefined : slug, beacon },
    });
    return own;
  }
  return { nameOf, connections };
}
