import { rowGuid } from '../mesh/names.ts';
import { meadowColumns } from '../sql/columns.ts';
import { rowObject, type RowSpec } from '../mesh/objects/config-row.ts';
import type { ConfigTable } from '../mesh/objects/config-tables.ts';
import { connectionObject } from '../mesh/objects/connection.ts';
import { oncePerObject } from '../support/once-per-object.ts';
import { endpointOf } from './connection.ts';
import { stampOf, type Claim, type Context, type Resource, type Wanted } from './kind.ts';
import { configsOf, meshOf, type MeshSpec } from './mesh.ts';
import { tableWithIndexes } from './schema.ts';

type Listed = Resource<{ scope: string; hash?: string }>;

export function hashOf({ name, spec }: Listed): string {
  return spec.hash ?? name;
}

export function rowClaim(resource: Listed): Claim {
  const { kind, spec } = resource;
  return {
    what: `the ${kind.name} hash "${hashOf(resource)}"${spec.scope && ` in scope "${spec.scope}"`}`,
    path: ['hash'],
    advice: 'Give each its own hash or scope',
  };
}

interface ConfigStore {
  objects: readonly Wanted[];
  endpoint: string;
}

/** The connection, table and endpoint that rows of `table` need, listed under the Mesh. */
export function configStore(context: Context, table: ConfigTable): ConfigStore {
  return storesOn(meshOf(context))(table);
}

const storesOn = oncePerObject((mesh: Resource<MeshSpec>) =>
  oncePerObject((table: ConfigTable) => storeOf(mesh, table)),
);

function storeOf(mesh: Resource<MeshSpec>, table: ConfigTable): ConfigStore {
  const configs = configsOf(mesh);
  const spec = { ...configs, table: table.name, columns: [...meadowColumns(table.name, 36), ...table.columns] };
  // Where the Data Mapper itself puts the database. A Connection of the same name takes the place of this one.
  const config = { SQLiteFilePath: `/app/data/${configs.slug}.sqlite` };
  const recipe = {
    name: mesh.spec.configs.connection,
    configKeys: Object.keys(config),
    config: () => Promise.resolve(config),
    beaconUrl: undefined,
    private: false,
    acknowledged: false,
  };
  const endpoint = endpointOf(spec);
  const objects = [
    { ...connectionObject({ ...configs, engine: 'SQLite', recipe }), needs: [] },
    ...tableWithIndexes(spec, [{ name: `UX_${table.name}_ScopeHash`, on: ['Scope', 'Hash'], unique: true }]),
    endpoint,
  ];
  return { objects: objects.map((object) => ({ ...object, resource: mesh.id })), endpoint: endpoint.id };
}

export function configRow(
  resource: Resource,
  context: Context,
  row: Pick<RowSpec, 'table' | 'values'>,
  needs: readonly string[],
): Wanted {
  return {
    ...rowObject({ ...row, configs: configsOf(meshOf(context)), guid: rowGuid(stampOf(resource, context)) }),
    needs,
  };
}
