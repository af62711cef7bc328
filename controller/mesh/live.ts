import { groupBy } from '../support/collections.ts';
import { messageOf } from '../support/redact.ts';
import { readCatalog, readUsedCatalog, type Catalog, type UsedTable } from './catalog.ts';
import type { MeshClient } from './client.ts';
import { listConnections, requireOwnPool, type OpenConnection } from './databeacon.ts';
import { absenceOf } from './dispatch.ts';
import type { Beacon } from './hub.ts';
import type { Ledger } from './ledger.ts';
import { connectionKey, resourceMark, type ConnectionRef, type ResourceId, type TableRef } from './names.ts';
import { readRows } from './objects/config-row.ts';
import { DASHBOARD_CONFIG, OPERATION_CONFIG } from './objects/config-tables.ts';
import { connectionId, connectionObject } from './objects/connection.ts';
import { readEndpoints } from './objects/endpoint.ts';
import { graph, listTaskTypes } from './objects/graph.ts';
import type { Live } from './objects/object.ts';
import { readSavedMappings, savedMapping } from './objects/saved-mapping.ts';
import { readSchedules, schedule } from './objects/schedule.ts';
import { liveIndexes } from './objects/table-index.ts';
import { tableObject } from './objects/table.ts';
import { readAllGraphs, readGraphsOf } from './stored-graphs.ts';
import { readWorkerCatalog, type WithWorkers } from './worker-catalog.ts';

/** The part of a mesh that a Project is concerned with. */
export interface Interest extends Shortcuts {
  project: string;
  resources: readonly ResourceId[];
  /** One with no databeacon is read through its workers. */
  connections: readonly (ConnectionRef & { asking?: WithWorkers | undefined })[];
  /** Those that can be views or in another schema, where a databeacon does not list them. */
  sources?: readonly TableRef[];
  /** Without it, every table of a databeacon's connection is described. */
  usedTables?: (ledger: Ledger) => readonly UsedTable[];
  configs: ConnectionRef;
}

/** Ways to read less than all of it. */
export interface Shortcuts {
  /** Whether the beacons and the Data Mapper are left unread. */
  hubOnly?: boolean;
  /** With it, no beacon is asked, and what lies behind them is taken from there. */
  earlier?: LiveMesh;
  /** Whether a Project that has no config rows by its manifests or its ledger is taken to have none. */
  trustsLedger?: boolean;
  /** Whether no other read follows, so that nothing is asked just to tell later whether a catalog has changed. */
  readsOnce?: boolean;
  /** Whether a databeacon's tables are read only to compare them with their declarations, and not to judge their uses. */
  onlyDeclaredTables?: boolean;
  /** With it, the graphs and config rows of all other resources are left unread. */
  only?: readonly ResourceId[];
}

export interface LiveMesh {
  objects: ReadonlyMap<string, Live>;
  /** Why something could not be read: by the id of a connection, or the name of an object type. */
  unread: ReadonlyMap<string, string>;
  ledger: Ledger;
  beacons: readonly Beacon[];
  taskTypes: ReadonlySet<string>;
}

const CONFIG_TABLES = [OPERATION_CONFIG, DASHBOARD_CONFIG];
const READ_WITHOUT_BEACONS: readonly string[] = [graph.name, schedule.name, savedMapping.name];

/** Rejects when the hub cannot be read. Anything else that cannot be is named in `unread`. */
export async function readLive(mesh: MeshClient, interest: Interest): Promise<LiveMesh> {
  const { hub } = mesh;
  const { project, configs, only } = interest;
  // On its own, so that a hub that is down or wants a sign-in gets one request and not five.
  const beacons = await hub.beacons();
  const [{ graphs, ledger, compiledByMapper }, schedules, taskTypes] = await Promise.all([
    only ? readGraphsOf(hub, project, only) : readAllGraphs(hub, project),
    readSchedules(hub, project),
    listTaskTypes(hub),
  ]);
  const objects = new Map<string, Live>();
  const unread = new Map<string, string>();
  const add = (found: readonly Live[]): void => found.forEach((object) => objects.set(object.id, object));
  const failing = (ids: readonly string[]) => (error: unknown) => ids.forEach((id) => unread.set(id, messageOf(error)));
  add([...graphs, ...schedules]);

  const known = [
    ...(only ?? interest.resources),
    ...[...objects.values()].flatMap(({ owner }) => owner?.resource ?? []),
  ];
  const resources = new Map(known.map((resource) => [resourceMark(resource), resource]));
  const reader = { project, resources, compiledByMapper };

  const live = { objects, unread, ledger, beacons, taskTypes };
  const readMapper = async (): Promise<void> => {
    if (mesh.mapper && !interest.hubOnly) await readSavedMappings(mesh, reader).then(add, failing([savedMapping.name]));
  };
  if (interest.earlier) {
    add([...interest.earlier.objects.values()].filter(({ type }) => !READ_WITHOUT_BEACONS.includes(type.name)));
    await readMapper();
    return live;
  }

  const configTables = CONFIG_TABLES.map(({ name }) => ({
    ...configs,
    table: name,
    mayBeServed: true,
    isDeclared: true,
  }));
  const usedBy = interest.usedTables && groupBy([...interest.usedTables(ledger), ...configTables], connectionKey);

  function namedOn(connection: ConnectionRef): string[] {
    const refs = (interest.sources ?? []).filter((ref) => connectionKey(ref) === connectionKey(connection));
    return [...new Set(refs.map(({ table }) => table))];
  }

  async function readThroughWorker({ beacon, slug }: ConnectionRef, asking: WithWorkers): Promise<void> {
    if (interest.hubOnly) throw new Error(`worker "${beacon}" was not asked`);
    const ref = { beacon, slug };
    const { engine, server, tables } = await readWorkerCatalog(hub, ref, asking, namedOn(ref));
    add([connectionObject({ ...ref, engine, server }), ...tables.map(tableObject), ...tables.flatMap(liveIndexes)]);
  }

  async function readConnection(connection: OpenConnection, listed: readonly OpenConnection[]): Promise<void> {
    const spec = { ...connection, fingerprint: ledger.connections[connectionId(connection)] };
    add([connectionObject(spec)]);
    requireOwnPool(connection, listed);
    const used = usedBy && (usedBy.get(connectionKey(connection)) ?? []);
    const named = namedOn(connection);
    const wantsEndpoints = used?.some(({ mayBeServed }) => mayBeServed) ?? true;
    const undescribed = interest.onlyDeclaredTables;
    const describe = async (): Promise<Catalog> => {
      if (undescribed) {
        const declared = (used ?? []).flatMap((one) => (one.isDeclared ? { ...one, mayBeServed: false } : []));
        return declared.length ? readUsedCatalog(hub, connection, [], declared, interest.readsOnce) : { tables: [] };
      }
      return used
        ? readUsedCatalog(hub, connection, named, used, interest.readsOnce)
        : readCatalog(hub, connection, named);
    };
    const [{ server, tables, tableNames }, endpoints] = await Promise.all([
      describe(),
      wantsEndpoints ? readEndpoints(hub, connection, ({ id }) => id in ledger.applied) : [],
    ]).catch((error: unknown) => {
      if (messageOf(error).includes('Connection is not live')) add([connectionObject({ ...spec, closed: true })]);
      throw error;
    });
    add([
      connectionObject({ ...spec, server, tableNames, undescribed }),
      ...tables.map(tableObject),
      ...endpoints,
      ...tables.flatMap(liveIndexes),
    ]);
    if (connectionKey(connection) !== connectionKey(configs)) return;
    const existing = CONFIG_TABLES.filter(({ name }) => tables.some(({ table }) => table === name));
    add((await Promise.all(existing.map((table) => readRows(hub, connection, table, reader, only)))).flat());
  }

  async function readBeacon(beacon: string, refs: readonly ConnectionRef[]): Promise<void> {
    const absence = absenceOf(beacon, beacons);
    if (absence) throw new Error(absence);
    if (interest.hubOnly) throw new Error(`beacon "${beacon}" was not asked`);
    const listed = await listConnections(hub, beacon);
    const found = [...new Set(refs.flatMap(({ slug }) => listed.find((open) => open.slug === slug) ?? []))];
    await Promise.all(found.map((open) => readConnection(open, listed).catch(failing([connectionId(open)]))));
  }

  // A mesh need not have a configs beacon, unless the Project has rows there or is to have them.
  const hasRows = [...known, ...Object.keys(ledger.applied)].some((id) =>
    CONFIG_TABLES.some(({ kind }) => id.startsWith(kind)),
  );
  const looksForRows = !interest.trustsLedger && !absenceOf(configs.beacon, beacons);
  const wanted = [
    ...interest.connections.filter(({ asking }) => !asking),
    ...(hasRows || looksForRows ? [configs] : []),
  ];
  await Promise.all([
    ...[...groupBy(wanted, ({ beacon }) => beacon)].map(([beacon, refs]) =>
      readBeacon(beacon, refs).catch(failing(refs.map(connectionId))),
    ),
    ...interest.connections.flatMap(({ asking, ...ref }) =>
      asking ? readThroughWorker(ref, asking).catch(failing([connectionId(ref)])) : [],
    ),
    readMapper(),
  ]);
  return live;
}
