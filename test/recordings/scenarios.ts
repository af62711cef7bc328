import type { Sandbox, SandboxOptions } from '../../controller/sandbox/index.ts';
import { tableSpec } from '../contract/database.ts';
import { line } from '../contract/graph.ts';
import { LAKE, MAPPER, send, type Mesh } from '../contract/mesh.ts';

type Step = (mesh: Mesh, sandbox: Sandbox) => unknown;

/** How to replay one recording. Exchanges are named by their position in it. */
export interface Scenario {
  options?: SandboxOptions;
  /** What happened off the record, just before an exchange. */
  before?: Record<number, Step>;
  /** Exchanges that cannot be replayed, and why. */
  skip?: Record<number, string>;
  /** Replies that show what else the recorded mesh held, so only their shape can match. */
  byShape?: number[];
  ignore?: string[];
}

const CONFIGS = 'configs-databeacon';
const ALL_BEACONS = [LAKE, MAPPER, CONFIGS, 'source-beacon'];

/** These were recorded on PostgreSQL, whose column details and dialect differ. */
const POSTGRESQL = ['Engine', 'NativeType', 'MaxLength', 'Nullable', 'DefaultValue', 'MeadowType'];
const DIALECT = 'needs PostgreSQL';

const proxy = (mesh: Mesh, Method: string, path: string, body: unknown) =>
  mesh.outputs(CONFIGS, 'MeadowProxy:Request', {
    Method,
    Path: `/1.0/platform-configs/${path}`,
    Body: JSON.stringify(body),
  });

const saveGraphs =
  (...hashes: string[]): Step =>
  (mesh) =>
    Promise.all(hashes.map((Hash) => mesh.save({ Hash, Name: 'Demo', Graph: line() })));

async function addTable(mesh: Mesh, beacon: string, TableName: string) {
  const settings = { IDBeaconConnection: 1, TableName, SchemaJSON: { Tables: [tableSpec(TableName, {})] } };
  for (const action of ['Schema:EnsureSchema', 'Management:Introspect', 'Management:EnableEndpoint'])
    await mesh.outputs(beacon, `DataBeacon${action}`, settings);
}

/** The recording reuses a deleted row's GUID through the single `/Upsert`, which meshops does not call. */
const reuseGuid =
  (table: string): Step =>
  async (mesh) => {
    const SQL = `SELECT GUID${table}, Hash, Scope FROM ${table} WHERE Deleted = 1`;
    const { Rows } = await mesh.outputs(CONFIGS, 'DataBeaconAccess:QueryTable', { IDBeaconConnection: 1, SQL });
    await proxy(mesh, 'PUT', `${table}/Upserts`, Rows);
  };

const restartLake: Step = (_mesh, sandbox) => {
  sandbox.stopBeacon(LAKE);
  sandbox.startBeacon(LAKE);
};

export const SCENARIOS: Record<string, Scenario> = {
  'uv-auth-promiscuous': {},
  'uv-auth-secured': {
    options: { users: { controller: 'example-password' } },
    before: { 9: (_mesh, sandbox) => sandbox.expireSessions() },
    skip: { 6: 'lists schedules from another recording', 10: 'the auth beacon leaves', 11: 'the auth beacon leaves' },
    ignore: ['ScheduleEntries'],
  },
  'uv-beacons': { byShape: [1] },
  'uv-operations': {
    before: { 16: saveGraphs('gitops-put') },
    skip: { 7: 'follows a PUT, which meshops does not send', 15: 'lists graphs that the Data Mapper made' },
  },
  'uv-restart': {
    before: {
      2: saveGraphs('gitops-demo'),
      3: async (mesh, sandbox) => {
        await mesh.run(line());
        sandbox.restartHub();
      },
      6: (_mesh, sandbox) => ALL_BEACONS.forEach((name) => sandbox.stopBeacon(name)),
      9: (_mesh, sandbox) => ALL_BEACONS.forEach((name) => sandbox.startBeacon(name)),
    },
    byShape: [2, 4, 5, 9],
    ignore: ['Description', 'Tags', 'Labels', 'Extra', 'Graph'],
  },
  'uv-schedules': {
    before: { 19: saveGraphs('doomed') },
    skip: { 10: 'meshops sets only cron schedules' },
    byShape: [11, 17, 21],
  },
  'uv-trigger-manifests': {
    before: {
      0: async (mesh, sandbox) => {
        await saveGraphs('gitops-demo')(mesh, sandbox);
        await mesh.save({ Hash: 'bad-node', Graph: line({ hash: 'n', type: 'no-such-type' }) });
        await mesh.save({ Hash: 'empty-graph' });
        await addTable(mesh, 'source-beacon', 'SmallBook');
      },
      12: async (mesh, sandbox) => {
        sandbox.stopBeacon(MAPPER);
        await mesh.save({
          Hash: 'pull-slow',
          Graph: line({ hash: 'n', type: 'beacon-datamapperrecords-pullrecords' }),
        });
      },
    },
    byShape: [8, 9, 11, 13, 14],
    ignore: ['Result'],
  },
  'dispatch-routing': {},
  'dispatch-beacon-down': {
    before: { 0: (_mesh, sandbox) => sandbox.stopBeacon(LAKE), 4: restartLake },
    skip: { 6: DIALECT, 7: 'the beacon is paused', 8: 'the beacon is paused' },
    byShape: [0, 4],
  },
  'dispatch-strict-affinity-workaround': {
    skip: { 2: 'the hub is reconfigured' },
    byShape: [3],
    ignore: ['CreateDate'],
  },
  'dispatch-connections': {
    before: {
      9: (mesh) =>
        mesh.outputs(LAKE, 'DataBeaconSchema:EnsureSchema', {
          IDBeaconConnection: 2,
          SchemaJSON: { Tables: [tableSpec('Book', {})] },
        }),
    },
    skip: { 3: DIALECT, 5: DIALECT, 17: DIALECT, 19: DIALECT },
    byShape: [6, 9, 10, 25],
    ignore: [...POSTGRESQL, 'Config'],
  },
  'dispatch-endpoints': {
    before: { 28: restartLake },
    skip: { 9: DIALECT },
    byShape: [16, 31],
    ignore: POSTGRESQL,
  },
  'dispatch-ensure-schema-sqlite': { byShape: [13, 19] },
  'dispatch-ensure-schema-postgresql': { byShape: [13, 19], ignore: POSTGRESQL },
  'dispatch-proxy-dashboardconfig': { before: { 34: reuseGuid('DashboardConfig') } },
  'dispatch-proxy-operationconfig': {
    before: { 0: (mesh) => proxy(mesh, 'POST', 'OperationConfig', {}), 34: reuseGuid('OperationConfig') },
    skip: { 19: 'lists a row that the Data Mapper made' },
  },
  'dispatch-races': {
    before: { 3: (mesh) => addTable(mesh, LAKE, 'Book') },
    skip: { 0: 'lost a race on PostgreSQL', 1: 'lost a race on PostgreSQL' },
    byShape: [3],
    ignore: POSTGRESQL,
  },
  'list-limits': {
    before: {
      0: (mesh) => {
        const rows = Array.from({ length: 7201 }, (_, at) => ({ Hash: `h${at}`, Scope: 'bench' }));
        return proxy(mesh, 'PUT', 'OperationConfig/Upserts', rows);
      },
      7: (_mesh, sandbox) => send(`${sandbox.mapperUrl}/mapper/mappings`, 'POST', { Scope: 'many' }),
    },
    byShape: [1, 2, 3, 7],
    ignore: ['OperationConfiguration', 'DependsOn'],
  },
  'mapper-mappings': {
    before: { 0: (_mesh, sandbox) => send(`${sandbox.mapperUrl}/mapper/mappings`, 'POST', {}) },
    byShape: [4, 5],
    ignore: ['MappingConfiguration'],
  },
  'mapper-adopt-client-graph': { ignore: ['IDOperationConfig'] },
};

const MAPPER_STATE = "its calls inspect what the Data Mapper's own compiler and start-up did";

/** Recordings that hold calls of ours but are not replayed, and why. */
export const LEFT_OUT: Record<string, string> = {
  'dispatch-large-text': 'its text is cut; the contract suite has the same case',
  'mapper-operations': MAPPER_STATE,
  'mapper-restart': MAPPER_STATE,
  'mapper-run-operation': MAPPER_STATE,
};
