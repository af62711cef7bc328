import { expect } from 'vitest';
import { meadowColumns, toDescriptor, type Column } from '../../controller/sql/columns.ts';
import { Row, send, unique } from '../contract/mesh.ts';
import { of } from '../support/manifests.ts';
import type { TestMesh } from '../support/mesh.ts';
import { database } from '../support/shop.ts';

const BEACONS = { shop: 'source-beacon', lake: 'lake-databeacon' };
type Side = keyof typeof BEACONS;

export const COPY = { GUIDTemplate: `book-${of('IDBook')}`, Projection: { Title: of('Title'), Genre: of('Genre') } };

/**
 * Sets a mesh up with no help from meshops: through the Data Mapper's API on a real one, and on the sandbox, which
 * lacks most of that API, by leaving the same rows and graphs behind.
 */
export async function handMade(mesh: TestMesh) {
  const isReal = mesh.url === process.env.MESH_URL;
  const id = isReal ? unique('x') : 'my';
  const slug = (side: Side) => `${id}-${side}`;
  const Scope = isReal ? id : '';
  const ids = { shop: 0, lake: 0 };

  async function mapper(path: string, body: Row = {}) {
    const reply = await send(`${mesh.mapperUrl}/mapper/${path}`, 'POST', body);
    expect(reply.body).toMatchObject({ Success: true });
    return Row.parse(reply.body);
  }

  async function connection(beacon: string, Name: string) {
    const { type: Type, config: Config } = database(mesh, Name);
    const settings = { Name, Type, Config, AutoConnect: true };
    return Number((await mesh.outputs(beacon, 'DataBeaconManagement:CreateConnection', settings)).IDBeaconConnection);
  }

  async function table(
    side: Side,
    TableName: string,
    types: Record<string, Column['type']>,
    own = meadowColumns(TableName),
  ) {
    const columns = [...own, ...Object.entries(types).map(([name, type]) => ({ name, type }))];
    const Tables = [{ Scope: TableName, DefaultIdentifier: `ID${TableName}`, Schema: columns.map(toDescriptor) }];
    const settings = {
      IDBeaconConnection: ids[side],
      SchemaName: 'app',
      SchemaJSON: { SchemaName: 'app', Version: 1, Tables },
    };
    if (isReal) {
      await mapper('admin/ensure-schema', { BeaconName: BEACONS[side], ...settings });
      return;
    }
    await mesh.outputs(BEACONS[side], 'DataBeaconSchema:EnsureSchema', settings);
    for (const action of ['Introspect', 'EnableEndpoint']) {
      await mesh.outputs(BEACONS[side], `DataBeaconManagement:${action}`, { IDBeaconConnection: ids[side], TableName });
    }
  }

  const ends = {
    Scope,
    ...{ SourceBeaconName: BEACONS.shop, SourceConnectionHash: slug('shop'), SourceEntity: 'Book' },
    ...{ TargetBeaconName: BEACONS.lake, TargetConnectionHash: slug('lake') },
  };
  const compiled = (...Tags: string[]) =>
    mesh.save({ Tags: ['data-mapper', ...Tags], Graph: { Nodes: [], Connections: [] } });

  /** Gives the hash of its graph. */
  async function operation(Hash: string, config: Row = COPY, rest: Row = {}) {
    const TargetTable = typeof rest.TargetTable === 'string' ? rest.TargetTable : 'Copy';
    const OperationConfiguration = JSON.stringify({ Entity: TargetTable, GUIDName: `GUID${TargetTable}`, ...config });
    const row = { ...ends, Hash, OperationType: 'Extraction', TargetTable, OperationConfiguration, ...rest };
    if (isReal) return String(Row.parse((await mapper('operations', row)).UVRegistration).OperationHash);
    const CompiledOperationHash = await compiled('operation', 'extraction', Hash);
    await mesh.configs('POST', 'OperationConfig', { ...row, CompiledOperationHash });
    return CompiledOperationHash;
  }

  async function mapping(Name: string, config: Row = {}, TargetEntity = 'Copy') {
    const { GUIDTemplate, Projection: Mappings } = COPY;
    const MappingConfiguration = {
      Entity: TargetEntity,
      GUIDName: `GUID${TargetEntity}`,
      GUIDTemplate,
      Mappings,
      ...config,
    };
    const { Mapping } = await mapper('mappings', { ...ends, Name, TargetEntity, MappingConfiguration });
    return Number(Row.parse(Mapping).IDMappingConfig);
  }

  function dashboard(Hash: string, panel: Row = {}) {
    const list = { Type: 'list-paged', BeaconName: BEACONS.lake, ConnectionName: slug('lake'), Endpoint: 'Copy' };
    const row = {
      Scope,
      Hash,
      Title: 'Books',
      Layout: JSON.stringify({ Type: 'row', Children: [{ ...list, ...panel }] }),
    };
    return isReal ? mapper('dashboards', row) : mesh.configs('POST', 'DashboardConfig', row);
  }

  async function schedule(Hash: string, Parameters: string, started = true) {
    const { body } = await mesh.call('POST', '/Schedule/Operation', { Hash, ScheduleType: 'cron', Parameters });
    if (started) await mesh.call('GET', `/Schedule/Start/${String(Row.parse(body).GUID)}`);
  }

  const rest = (side: Side, method: string, path: string, body?: unknown) =>
    mesh.rest(BEACONS[side], method, `/1.0/${slug(side)}/${path}`, body);
  const rowsOf = (from: string) =>
    mesh.sql('configs-databeacon', 'platform-configs', `SELECT * FROM ${from} WHERE Deleted = 0 ORDER BY 1`);

  for (const side of ['shop', 'lake'] as const) ids[side] = await connection(BEACONS[side], slug(side));
  await table('shop', 'Book', { Title: 'string', Genre: 'text', Year: 'integer', IDAuthor: 'integer', Tags: 'text' });
  await table('lake', 'Copy', { Title: 'string', Genre: 'text' });
  return {
    ...{ id, slug, ends, mapper, connection, table, compiled, operation, mapping, dashboard, schedule, rest, rowsOf },
    insert: (side: Side, into: string, rows: Row[]) => rest(side, 'PUT', `${into}/Upserts/Detailed`, rows),
    sql: (side: Side, SQL: string) => mesh.sql(BEACONS[side], slug(side), SQL),
    schedules: async () =>
      (await mesh.list('/Schedule'))
        .map((one) => `${String(one.TargetHash)} ${String(one.CronExpression)} ${String(one.Active)}`)
        .sort(),
  };
}
