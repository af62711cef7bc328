import { createHash } from 'node:crypto';
import type { Column } from '../../sql/columns.ts';
import type { Fields } from './object.ts';

/** One of the two tables in which the Data Mapper keeps what its pages show. */
export interface ConfigTable {
  name: string;
  /** The kind of resource that a row stands for. */
  kind: string;
  /** Beside Meadow's own. Those of type `json` hold JSON text. */
  columns: readonly Column[];
}

const strings = (size: number, ...names: string[]): Column[] => names.map((name) => ({ name, type: 'string', size }));

export const OPERATION_CONFIG: ConfigTable = {
  name: 'OperationConfig',
  kind: 'Operation',
  columns: [
    ...strings(200, 'Hash', 'Scope', 'Name'),
    { name: 'Description', type: 'text' },
    ...strings(32, 'OperationType'),
    ...strings(200, 'SourceBeaconName', 'SourceConnectionHash', 'SourceEntity'),
    ...strings(200, 'TargetBeaconName', 'TargetConnectionHash', 'TargetTable'),
    { name: 'OperationConfiguration', type: 'json' },
    { name: 'DependsOn', type: 'json' },
    ...strings(16, 'ResetMode'),
    { name: 'Concurrency', type: 'integer' },
    ...strings(200, 'CompiledOperationHash', 'CompiledOperationConfigHash'),
  ],
};

export const DASHBOARD_CONFIG: ConfigTable = {
  name: 'DashboardConfig',
  kind: 'Dashboard',
  columns: [...strings(200, 'Hash', 'Scope', 'Title'), { name: 'Layout', type: 'json' }],
};

const HASHED_FIELDS = [
  ...['Hash', 'OperationType', 'SourceBeaconName', 'SourceConnectionHash', 'SourceEntity', 'TargetBeaconName'],
  ...['TargetConnectionHash', 'TargetTable', 'ResetMode', 'Concurrency', 'OperationConfiguration'],
];

/** The Data Mapper runs the graph that a row names only while the row's `CompiledOperationConfigHash` is this. */
export function compiledConfigHash(row: Fields): string {
  const hashed = Object.fromEntries(HASHED_FIELDS.map((field) => [field, row[field]]));
  return createHash('sha1').update(JSON.stringify(hashed)).digest('hex');
}

const MOVING_COLUMNS = [
  'Scope',
  'Name',
  'Description',
  'SourceBeaconName',
  'SourceConnectionHash',
  'SourceEntity',
  'TargetBeaconName',
  'TargetConnectionHash',
] as const;
type MovingColumn = (typeof MOVING_COLUMNS)[number];

/** The columns that an OperationConfig and a MappingConfig share, each with the given schema. */
export function movingColumnsOf<T>(text: T): Record<MovingColumn, T> {
  return Object.fromEntries(MOVING_COLUMNS.map((name) => [name, text])) as Record<MovingColumn, T>;
}
