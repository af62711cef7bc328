import { meshKind } from '../../kinds/mesh.ts';
import type { MeshClient } from '../../mesh/client.ts';
import { takeInventory, type Inventory } from '../../mesh/inventory.ts';
import { connectionKey, ledgerHash, slugOf, type ConnectionRef } from '../../mesh/names.ts';
import { dashboardRow, operationRow, type RowSpec } from '../../mesh/objects/config-row.ts';
import { connectionId } from '../../mesh/objects/connection.ts';
import { graphId } from '../../mesh/objects/graph.ts';
import { isType, labelOf, type Live } from '../../mesh/objects/object.ts';
import { savedMapping, savedMappingObject, type SavedMappingSpec } from '../../mesh/objects/saved-mapping.ts';
import type { TableSpec } from '../../mesh/objects/table.ts';
import { planMesh } from '../../reconcile/pass.ts';
import type { Secrets } from '../../secrets/store.ts';
import { Drafts, Inexpressible } from '../drafts.ts';
import { draftConfigs, type StoredConfig } from '../mapper/configs.ts';
import { connectionNamer, type ConnectionNamer } from '../mapper/connections.ts';
import { unless } from '../mapper/records.ts';
import { withoutEmpty } from '../unknown-keys.ts';
import { vet } from '../vetting.ts';
import { draftSchedules, noteStrays, schedulesOf } from './schedules.ts';
import { draftConnection, draftSchema, originOf, tablesOf } from './tables.ts';

export interface ExportRequest {
  project: string;
  /** The Mesh's spec, as it is to be written. */
  mesh: Record<string, unknown> & { mapper?: Record<string, unknown> };
  client: MeshClient;
  secrets: Secrets;
}

interface LiveConfig extends StoredConfig {
  object: Live<RowSpec | SavedMappingSpec>;
}

/** Reads a mesh, and drafts the manifests that adopt it. Each has been planned against that mesh. Writes nothing. */
export async function exportMesh({ project, mesh, client, secrets }: ExportRequest): Promise<Drafts> {
  const { configs: store, mapper } = meshKind.spec.parse(mesh);
  const configsRef = { beacon: store.beacon, slug: slugOf(store.connection) };
  const inventory = await takeInventory(client, project, configsRef);
  const drafts = new Drafts();
  requireWhole(inventory, project, configsRef);
  noteUnread(inventory, configsRef, Boolean(client.mapper), drafts);

  const beacon = inventory.mappers.includes(mapper.beacon) ? mapper.beacon : (inventory.mappers[0] ?? mapper.beacon);
  const spec = withoutEmpty({
    ...mesh,
    mapper: withoutEmpty({ beacon: unless(mapper.beacon, beacon), ...mesh.mapper }),
  });
  drafts.add({ subject: 'the project' }, () => ({ kind: 'Project', metadata: { name: project } }));
  drafts.add({ subject: 'the hub' }, () => ({ kind: 'Mesh', metadata: { name: 'main' }, spec }));

  // The configs go first: of two connections with one name, the one that is in use is kept.
  const { connection, draftTheRest } = connectionsOf(inventory, configsRef, drafts);
  const configs = configsIn(inventory);
  for (const [{ object, values }, draft] of draftConfigs(configs, connection, drafts)) {
    draft.manifest.metadata.annotations = { 'meshops.dev/adopt': 'true' };
    draftSchedules(draft, schedulesOf(object, inventory.live), values.CompiledOperationHash, drafts);
  }
  draftTheRest();
  noteStrays(
    inventory,
    configs.map(({ object }) => object),
    drafts,
  );

  await vet(drafts, async (loaded, scope) => {
    const { blocked } = (await planMesh({ project: loaded, scope, client, secrets })).plan;
    if (blocked.has(scope.meshId)) throw new Error(blocked.get(scope.meshId));
    return new Map([...blocked].map(([id, reason]) => [id, reason.replaceAll(`${id}: `, '').replaceAll('\n', '; ')]));
  });
  return drafts;
}

function requireWhole({ live, graphs, unlisted }: Inventory, project: string, configs: ConnectionRef): void {
  // Applying the export under that name would prune all that the Project has.
  if (
    graphs.some(({ hash }) => hash === ledgerHash(project)) ||
    [...live.objects.values()].some(({ owner }) => owner)
  ) {
    throw new Error(
      `Project ${project} manages part of this mesh already. Give the export another name with --project`,
    );
  }
  const unread = unlisted.get(configs.beacon) ?? live.unread.get(connectionId(configs));
  if (unread) throw new Error(`the operations and dashboards could not be read: ${unread}`);
  const unsaved = live.unread.get(savedMapping.name);
  if (unsaved) throw new Error(`the saved mappings could not be read: ${unsaved}`);
}

function noteUnread({ live, unlisted }: Inventory, configs: ConnectionRef, hasMapper: boolean, drafts: Drafts): void {
  for (const [beacon, reason] of unlisted) drafts.note({ subject: `the connections on ${beacon}` }, reason);
  if (!hasMapper)
    drafts.note({ subject: 'saved mappings' }, 'only the Data Mapper lists them. Give its URL with --mapper-url');
  if (live.objects.has(connectionId(configs))) return;
  drafts.note(
    { subject: 'operations and dashboards' },
    `no connected beacon "${configs.beacon}" has a connection "${configs.slug}". See --configs-beacon`,
  );
}

function configsIn({ live, graphs }: Inventory): LiveConfig[] {
  const launchers = new Map(graphs.flatMap(({ hash, mentions }) => mentions.map((other) => [graphId(other), hash])));
  const drawn = new Map(graphs.filter(({ maker }) => maker === 'other').map(({ hash }) => [graphId(hash), hash]));
  const configs = [...live.objects.values()].flatMap((object): Pick<LiveConfig, 'kind' | 'object'>[] => {
    if (isType(object, operationRow)) return [{ kind: 'Operation', object }];
    if (isType(object, dashboardRow)) return [{ kind: 'Dashboard', object }];
    return isType(object, savedMapping) ? [{ kind: 'Mapping', object }] : [];
  });
  return configs
    .sort((a, b) => a.kind.localeCompare(b.kind, 'en') || Number(a.object.spec.id) - Number(b.object.spec.id))
    .map(({ kind, object }) => {
      const launcher = object.companions?.map((id) => launchers.get(id)).find(Boolean);
      const edited = object.companions?.map((id) => drawn.get(id)).find(Boolean);
      const isTwin = isType(object, savedMapping) && object.id !== savedMappingObject(object.spec).id;
      const obstacle = [
        object.rival && `it belongs to ${object.rival} of meshops`,
        isTwin && `another saved mapping has the same name. Rename this one, number ${String(object.spec.id)}`,
        edited && `it runs the graph ${edited}, which has been changed by hand`,
        launcher && `the graph ${launcher} names its graph, which adopting would replace`,
      ].find((reason): reason is string => Boolean(reason));
      return { kind, object, obstacle, origin: { subject: labelOf(object) }, values: object.spec.values };
    });
}

function connectionsOf(
  { connections, live }: Inventory,
  configs: ConnectionRef,
  drafts: Drafts,
): { connection: ConnectionNamer; draftTheRest: () => void } {
  const isStore = (ref: ConnectionRef): boolean => connectionKey(ref) === connectionKey(configs);
  const ownTables = (ref: ConnectionRef): TableSpec[] =>
    tablesOf(live, ref).filter(({ table }) => !isStore(ref) || ![operationRow.name, dashboardRow.name].includes(table));
  const first = (ref: ConnectionRef): (typeof connections)[number] | undefined =>
    connections.find((one) => connectionKey(one) === connectionKey(ref));

  const connection = connectionNamer((ref) => {
    const open = first(ref);
    const unread = live.unread.get(connectionId(ref));
    if (!open) throw new Inexpressible(`no connected beacon "${ref.beacon}" has a connection "${ref.slug}"`);
    if (unread) throw new Inexpressible(`${ref.slug} could not be read: ${unread}`);
    draftConnection(open, ownTables(ref), live, drafts);
    draftSchema(open, ownTables(ref), drafts);
  });
  function draftTheRest(): void {
    for (const open of connections.filter((one) => !isStore(one) || ownTables(one).length)) {
      if (open === first(open)) drafts.attempt(originOf(open), () => connection(open.beacon, open.slug));
      else drafts.note(originOf(open), `number ${open.id} has the name of an older one, which answers in its place`);
    }
  }
  return { connection, draftTheRest };
}
