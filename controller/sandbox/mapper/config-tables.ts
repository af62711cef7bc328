import { AUDIT_COLUMNS } from '../databeacon/introspect.ts';
import type { WorkQueue } from '../hub/work-queue.ts';
import type { Row } from '../values.ts';
import { callThrough } from './databeacon-client.ts';

export const CONFIGS_BEACON = 'configs-databeacon';

const typed = (Type: string, ...names: string[]): Row[] => names.map((Column) => ({ Column, Type, Size: '200' }));

const TABLES = {
  OperationConfig: [
    ...typed('String', 'Hash', 'Scope', 'Name'),
    ...typed('Text', 'Description'),
    ...typed('String', 'OperationType', 'SourceBeaconName', 'SourceConnectionHash', 'SourceEntity'),
    ...typed('String', 'TargetBeaconName', 'TargetConnectionHash', 'TargetTable'),
    ...typed('Text', 'OperationConfiguration', 'DependsOn'),
    ...typed('String', 'ResetMode'),
    ...typed('Integer', 'Concurrency'),
    ...typed('String', 'CompiledOperationHash', 'CompiledOperationConfigHash'),
  ],
  DashboardConfig: [...typed('String', 'Hash', 'Scope', 'Title'), ...typed('Text', 'Layout')],
};

/** What the Data Mapper sets up on the configs beacon when it starts. */
export async function createConfigTables(queue: WorkQueue): Promise<void> {
  const call = callThrough(queue).bind(undefined, CONFIGS_BEACON);
  const { IDBeaconConnection } = await call('DataBeaconManagement:CreateConnection', {
    Name: 'platform-configs',
    Type: 'SQLite',
    Config: { SQLiteFilePath: '/app/data/platform-configs.sqlite' },
    AutoConnect: true,
  });
  for (const [TableName, columns] of Object.entries(TABLES)) {
    const Schema = [
      ...typed('AutoIdentity', `ID${TableName}`),
      ...typed('AutoGUID', `GUID${TableName}`),
      ...[...AUDIT_COLUMNS].flatMap(([name, type]) => typed(type, name)),
      ...columns,
    ];
    // The index covers deleted rows too, so a tombstone blocks its Scope and Hash.
    const Indexes = [{ Name: `UX_${TableName}_ScopeHash`, Columns: ['Scope', 'Hash'], Unique: true }];
    const SchemaJSON = { Tables: [{ Scope: TableName, Schema, Indexes }] };
    await call('DataBeaconSchema:EnsureSchema', { IDBeaconConnection, SchemaJSON });
    await call('DataBeaconManagement:Introspect', { IDBeaconConnection, TableName });
    await call('DataBeaconManagement:EnableEndpoint', { IDBeaconConnection, TableName });
  }
}
