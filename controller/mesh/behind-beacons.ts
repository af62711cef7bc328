import { groupBy } from '../support/collections.ts';
import { messageOf } from '../support/redact.ts';
import { readCatalog, readUsedCatalog, type Catalog, type UsedTable } from './catalog.ts';
import { listConnections, requireOwnPool, type OpenConnection } from './databeacon.ts';
import { absenceOf } from './dispatch.ts';
import type { Beacon, Hub } from './hub.ts';
import type { Ledger } from './ledger.ts';
import { connectionKey, type ConnectionRef, type ResourceId, type TableRef } from './names.ts';
import { readRows } from './objects/config-row.ts';
import { DASHBOARD_CONFIG, OPERATION_CONFIG } from './objects/config-tables.ts';
import { connectionId, connectionObject } from './objects/connection.ts';
import { readEndpoints } from './objects/endpoint.ts';
import type { Live, Reader } from './objects/object.ts';
import { liveIndexes } from './objects/table-index.ts';
import { tableObject } from './objects/table.ts';
import { readWorkerCatalog, type WithWorkers } from './worker-catalog.ts';

const CONFIG_TABLES = [OPERATION_CONFIG, DASHBOARD_CONFIG];

/** What a Project is concerned with, of the connections and all that is in them. */
export interface BeaconInterest extends BeaconShortcuts {
  /** One with no databeacon is read through its workers. */
  connections: readonly (ConnectionRef & { asking?: WithWorkers | undefined })[];
  /** Those that can be views or in another schema, where a databeacon does not list them. */
  sources?: readonly TableRef[];
  /** Without it, every table of a databeacon's connection is described. */
  usedTables?: (ledger: Ledger) => readonly UsedTable[];
  configs: ConnectionRef;
}

export interface BeaconShortcuts {
  /** Whether the beacons and the Data Mapper are left unread. */
  hubOnly?: boolean;
  /** Whether a Project that has no config rows by its manifests or its ledger is taken to have none. */
  trustsLedger?: boolean;
  /** Whether no other read follows, so that nothing is asked just to tell later whether a catalog has changed. */
  readsOnce?: boolean;
  /** Whether a databeacon's tables are read only to compare them with their declarations, and not to judge their uses. */
  onlyDeclaredTables?: boolean;
  /** With it, the graphs and config rows of all other resources are left unread. */
  only?: readonly ResourceId[];
}

export interface Found {
  objects: Live[];
  /** See `LiveMesh`. */
  unread: [id: string, reason: string][];
}

interface FromHub {
  beacons: readonly Beacon[];
  ledger: Ledger;
  /** It rests on the graphs, which may still be on their way. */
  reader: Promise<Reader>;
}

/** Connections, tables, indexes, endpoints and config rows. */
export async function readBehindBeacons(
  hub: Hub,
  interest: BeaconInterest,
  { beacons, ledger, reader }: FromHub,
): Promise<Found> {
  const { configs, only } = interest;
  const result: Found = { objects: [], unread: [] };
  const add = (found: readonly Live[]): void => found.forEach((object) => result.objects.push(object));
  const failing = (ids: readonly string[]) => (error: unknown) =>
    ids.forEach((id) => result.unread.push([id, messageOf(error)]));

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
    const rowReader = await reader;
    const existing = CONFIG_TABLES.filter(({ name }) => tables.some(({ table }) => table === name));
    add((await Promise.all(existing.map((table) => readRows(hub, connection, table, rowReader, only)))).flat());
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
  const hasRows = async (): Promise<boolean> =>
    [...(await reader).resources.values(), ...Object.keys(ledger.applied)].some((id) =>
      CONFIG_TABLES.some(({ kind }) => id.startsWith(kind)),
    );
  const looksForRows = !interest.trustsLedger && !absenceOf(configs.beacon, beacons);
  const wanted = [
    ...interest.connections.filter(({ asking }) => !asking),
    ...(looksForRows || (await hasRows()) ? [configs] : []),
  ];
  await Promise.all([
    ...[...groupBy(wanted, ({ beacon }) => beacon)].map(([beacon, refs]) =>
      readBeacon(beacon, refs).catch(failing(refs.map(connectionId))),
    ),
    ...interest.connections.flatMap(({ asking, ...ref }) =>
      asking ? readThroughWorker(ref, asking).catch(failing([connectionId(ref)])) : [],
    ),
  ]);
  return result;
}
