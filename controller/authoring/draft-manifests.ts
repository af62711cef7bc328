import { connectionsIn, refOf } from '../kinds/connection.ts';
import type { Scope } from '../kinds/kind.ts';
import { literal, type NewManifest } from '../manifests/write.ts';
import { connectionKey, slugOf } from '../mesh/names.ts';
import { idColumnOf } from '../sql/columns.ts';
import type { FoundTable } from './inventory.ts';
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

  const names = new Map((scope ? connectionsIn(scope) : []).map((one) => [connectionKey(refOf(one)), one.name]));
  const connections: NewManifest[] = [];
  function referenceTo({ connection, name: table }: FoundTable): { connection: string; table: string } {
    const { beacon, slug } = connection;
    const known = connection.declaredAs ?? names.get(connectionKey(connection));
    if (known) return { connection: known, table };
    const own = [...names.values()].includes(slug) ? slugOf(`${beacon}-${slug}`) : slug;
    names.set(connectionKey(connection), own);
    connections.push({
      kind: 'Connection',
      metadata: { name: own },
      spec: { name: own === slug ? undefined : slug, beacon },
    });
    return { connection: own, table };
  }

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
