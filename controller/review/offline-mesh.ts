import { connectionsIn, refOf } from '../kinds/connection.ts';
import { isKind } from '../kinds/kind.ts';
import { declaredColumns, schemaKind } from '../kinds/schema.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import { emptyLedger } from '../mesh/ledger.ts';
import type { LiveMesh } from '../mesh/live.ts';
import { toDescriptor, type Column } from '../sql/columns.ts';
import { DIALECTS } from '../sql/dialects.ts';
import { connection } from '../mesh/objects/connection.ts';
import { beaconsOf, graph } from '../mesh/objects/graph.ts';
import { isType, type Desired, type Live } from '../mesh/objects/object.ts';
import { table, type TableSpec } from '../mesh/objects/table.ts';
import { compile, type DesiredMesh } from '../reconcile/compile.ts';

const NOTHING: LiveMesh = {
  objects: new Map(),
  unread: new Map(),
  ledger: emptyLedger(),
  beacons: [],
  taskTypes: new Set(),
};

/** A database has tables and columns that no manifest names, so no connection is open here, and no column is checked. */
export function compileOffline(scope: MeshScope, { objects, ledger }: LiveMesh): Promise<DesiredMesh> {
  const closed = new Map([...objects].filter(([, object]) => object.type !== connection));
  return compile(scope, { ...NOTHING, objects: closed, ledger }, () => Promise.reject(new Error('no secret is read')));
}

/** A mesh to which `scope` has been applied, as the Project named `project` would read it. */
export async function meshAfter(scope: MeshScope | undefined, project: string): Promise<LiveMesh> {
  if (!scope) return NOTHING;
  const holding = ({ objects }: DesiredMesh): LiveMesh => ({
    ...NOTHING,
    objects: new Map([...objects].map(([id, object]) => [id, asLive(object, scope, project)])),
  });
  // Twice, as what a Mapping wants depends on whether its target is there.
  const applied = holding(await compileOffline(scope, holding(await compileOffline(scope, NOTHING))));
  const schemas = [...scope.resources.values()].filter((one) => isKind(one, schemaKind));
  const declared = Object.fromEntries(schemas.map(({ id, spec }) => [id, declaredColumns(spec)]));
  return { ...applied, ledger: { ...applied.ledger, schemas: declared } };
}

/** Every beacon and node type that the graphs call on is taken to be there. */
export function beaconsFor({ objects }: DesiredMesh): Pick<LiveMesh, 'beacons' | 'taskTypes'> {
  const graphs = [...objects.values()].filter((one) => isType(one, graph)).map(({ spec }) => spec);
  const names = new Set(graphs.flatMap(beaconsOf));
  return {
    beacons: [...names].map((Name) => ({ Name, BeaconID: Name, Status: 'Online', Capabilities: [] })),
    taskTypes: new Set(graphs.flatMap(({ nodes }) => nodes.map(({ Type }) => Type))),
  };
}

function asLive(object: Desired, scope: MeshScope, project: string): Live {
  const { type, id, spec, resource } = object;
  if (isType(object, table)) return { type, id, spec: asMade(object.spec, scope) };
  if (!type.remove) return { type, id, spec };
  if (scope.project !== project) return { type, id, spec, rival: `Project ${scope.project}` };
  const keep = scope.resources.get(resource)?.annotations['meshops.dev/prune'] === 'never';
  return { type, id, spec, owner: { resource, keep } };
}

/** A live column states what a manifest can leave to the default. Not every database keeps a length. */
function asMade(declared: TableSpec, scope: MeshScope): TableSpec {
  const engine = connectionsIn(scope).find((one) => refOf(one).slug === declared.slug)?.spec.type;
  const forStrings = DIALECTS[engine ?? '']?.writing.standIns?.string;
  const columns = declared.columns.map((column): Column => {
    const made = { ...column, nullable: column.nullable ?? true };
    if (column.type !== 'string') return made;
    if (forStrings) return { ...made, type: forStrings, size: undefined };
    return { ...made, size: Number(toDescriptor(column).Size) };
  });
  return { ...declared, columns };
}
