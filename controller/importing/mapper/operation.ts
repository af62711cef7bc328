import { z } from 'zod';
import { OPERATION_TYPES } from '../../graphs/types/index.ts';
import { MOST_CONCURRENT_WRITES } from '../../kinds/movement.ts';
import type { NewManifest } from '../../manifests/write.ts';
import { Inexpressible, shaped, type Remark } from '../drafts.ts';
import { withoutEmpty } from '../unknown-keys.ts';
import type { ConnectionNamer } from './connections.ts';
import { operationConfig, type TypeName } from './operation-config.ts';
import { json, movingColumns, settings, text, unless } from './records.ts';

const TYPE_NAMES = Object.keys(OPERATION_TYPES) as TypeName[];

export const operationRecord = z.object({
  ...movingColumns,
  Hash: z.string().min(1),
  OperationType: z.string(),
  TargetTable: text,
  OperationConfiguration: settings,
  DependsOn: json(z.union([z.array(z.coerce.string()), z.literal('')]).default([])),
  ResetMode: text,
  Concurrency: z.unknown().optional(),
});
type OperationRecord = z.infer<typeof operationRecord>;

export interface ImportContext {
  connection: ConnectionNamer;
  /** The Operations that have a Hash, each with its name if it is among those that are imported. */
  withHash(hash: string): { name?: string; scope: string }[];
}

/** The Operation that writes the same rows as an OperationConfig. */
export function operationFrom(record: unknown, name: string, context: ImportContext, remark: Remark): NewManifest {
  const row = shaped(operationRecord, record);
  const type = TYPE_NAMES.find((one) => one.toLowerCase() === row.OperationType.toLowerCase());
  if (!type) throw new Inexpressible(`its type "${row.OperationType}" is not one of ${TYPE_NAMES.join(', ')}`);

  const { Entity, GUIDName, RelatedBeaconName, RelatedConnectionHash, ...config } = operationConfig(
    type,
    row.OperationConfiguration,
    remark,
  );
  const table = typeof Entity === 'string' ? Entity : row.TargetTable;
  if (row.TargetTable && table !== row.TargetTable) {
    remark(
      `its target is ${table}, the Entity that the Data Mapper writes to, and not its TargetTable ${row.TargetTable}`,
    );
  }
  const source = context.connection(row.SourceBeaconName, row.SourceConnectionHash);
  const related = context.connection(
    z.string().catch(row.SourceBeaconName).parse(RelatedBeaconName),
    z.string().catch(row.SourceConnectionHash).parse(RelatedConnectionHash),
  );
  const spec = {
    type,
    hash: unless(name, row.Hash),
    scope: row.Scope,
    title: unless(name, row.Name),
    description: row.Description,
    source: { connection: source, table: row.SourceEntity },
    target: { connection: context.connection(row.TargetBeaconName, row.TargetConnectionHash), table },
    dependsOn: dependenciesOf(row, context, remark),
    ...writing(type, row, remark),
    allowBlankColumns: true,
    config: withoutEmpty({
      GUIDName: unless<unknown>(`GUID${table}`, GUIDName),
      RelatedConnectionHash: unless(source, related),
      ...config,
    }),
  };
  return { kind: 'Operation', metadata: { name }, spec: withoutEmpty(spec) };
}

function writing(type: TypeName, { ResetMode, Concurrency }: OperationRecord, remark: Remark): Record<string, unknown> {
  const replaces = ResetMode === 'Replace';
  const lanes = z.coerce.number().safeParse(Concurrency ?? 0).data;
  if (lanes === undefined) remark('dropped Concurrency, which is not a number');
  const { streams, readsBySql, aggregates } = OPERATION_TYPES[type];
  const appending = aggregates && 'Append';
  if (streams) {
    const ignored = [replaces && 'ResetMode', Number(lanes) > 1 && 'Concurrency'].filter(Boolean);
    if (ignored.length) remark(`dropped ${ignored.join(' and ')}, which the Data Mapper ignores for a ${type}`);
    return { resetMode: appending, allowDeletedRows: readsBySql };
  }
  return {
    resetMode: replaces ? 'Replace' : appending,
    concurrency: lanes && lanes > 0 ? Math.min(lanes, MOST_CONCURRENT_WRITES) : undefined,
    nulls: type === 'Extraction' || type === 'Unnest' ? 'emptyText' : undefined,
  };
}

/** The Data Mapper finds a dependency by its Hash alone, in any scope. */
function dependenciesOf({ DependsOn, Scope }: OperationRecord, context: ImportContext, remark: Remark): string[] {
  return [...new Set(DependsOn)].flatMap((hash) => {
    const candidates = context.withHash(hash);
    const found = candidates.find(({ scope }) => scope === Scope) ?? candidates.at(-1);
    if (!found) {
      remark(`dropped its dependency on "${hash}": there is no such operation here`);
      return [];
    }
    if (!found.name) throw new Inexpressible(`it depends on "${hash}", which is left out`);
    if (found.scope !== Scope)
      remark(`"${hash}" is in another scope, so only run --with-deps will follow this dependency`);
    return [found.name];
  });
}
