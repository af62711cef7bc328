import { z } from 'zod';
import { tableDiagnostics } from '../graphs/check-tables.ts';
import { buildJob } from '../graphs/build.ts';
import { Flow } from '../graphs/flow.ts';
import type { CommonConfig, Job, JobTable, OperationType } from '../graphs/job.ts';
import { asCreated } from '../connectors/databeacon/new-table.ts';
import { graphHash } from '../mesh/names.ts';
import { toDescriptor, type Column } from '../sql/columns.ts';
import { connectionId } from '../mesh/objects/connection.ts';
import { graphId, graphObject } from '../mesh/objects/graph.ts';
import { scheduleObject } from '../mesh/objects/schedule.ts';
import { tableId } from '../mesh/objects/table.ts';
import { DIALECTS } from '../sql/dialects.ts';
import type { Diagnostic } from '../support/diagnostic.ts';
import { oncePerObject } from '../support/once-per-object.ts';
import { resolveTable, sharedEndpoint } from './connection.ts';
import { listed, runnable, tableReference, type Runnable, type TableReference } from './fields.ts';
import {
  requireTable,
  stampOf,
  throwIfAny,
  type Claim,
  type Context,
  type Movement,
  type Resource,
  type Wanted,
} from './kind.ts';
import { meshOf } from './mesh.ts';

export const MOST_CONCURRENT_WRITES = 5;

/** The fields that Operations and Mappings share. */
export const moving = {
  ...runnable,
  ...listed,
  source: tableReference,
  target: tableReference,
  nulls: z.enum(['keep', 'emptyText']).optional(),
  allowDamagedText: z.boolean().default(false),
  allowDeletedRows: z.boolean().optional(),
  allowBlankColumns: z.boolean().optional(),
  resetMode: z.enum(['Append', 'Replace']).optional(),
  concurrency: z.int().min(0).max(MOST_CONCURRENT_WRITES).default(0),
};
type Moving = z.infer<z.ZodObject<typeof moving>>;

export function targetClaim({ target, resetMode }: Pick<Moving, 'target' | 'resetMode'>): Claim {
  return {
    what: `the target ${target.connection}.${target.table}`,
    path: ['resetMode'],
    advice: 'Replace deletes every row that it did not write, so it must be the only writer',
    shared: resetMode !== 'Replace',
  };
}

/** The Data Mapper would write to Entity, and take the target's name for a label. */
export function entityDiagnostics({ Entity }: CommonConfig, { table }: TableReference): Diagnostic[] {
  const message = `must be the target's table, ${table}, or be left out`;
  return Entity === undefined || Entity === table ? [] : [{ path: ['Entity'], message }];
}

export function guidColumnOf({ GUIDName }: CommonConfig, { table }: TableReference): string {
  return GUIDName ?? `GUID${table}`;
}

export function relatedOf(
  { RelatedEntity, RelatedConnectionHash }: CommonConfig,
  source: TableReference,
): TableReference {
  return { connection: RelatedConnectionHash ?? source.connection, table: RelatedEntity ?? source.table };
}

/** `locate` turns a path in the config into one in the spec. */
export function movementOf(
  spec: Moving,
  how: { type: OperationType; config: CommonConfig; locate: (path: Diagnostic['path']) => Diagnostic['path'] },
  context: Context,
): Movement {
  const { type, config, locate } = how;
  const related = relatedOf(config, spec.source);
  const sourceTable = jobTable(context, spec.source, ['source', 'table']);
  const relatedTable = jobTable(context, related, locate(['RelatedEntity']));
  const job: Job = {
    config,
    source: sourceTable,
    related: relatedTable,
    target: jobTable(context, spec.target, ['target', 'table']),
    guidColumn: guidColumnOf(config, spec.target),
    mapper: meshOf(context).spec.mapper.beacon,
    otherRows: otherRowsOf(spec, type),
    concurrency: spec.concurrency || MOST_CONCURRENT_WRITES,
    keepNulls: spec.nulls !== 'emptyText',
    allowDamagedText: spec.allowDamagedText,
    allowDeletedRows: spec.allowDeletedRows === true,
    allowBlankColumns: spec.allowBlankColumns === true,
  };
  throwIfAny(tableDiagnostics(type, job).map(({ path, message }) => ({ path: locate(path), message })));

  // The graph reads by SQL, but the Data Mapper's own pages read a source through its endpoint. Not every table has one.
  const canBeServed = ({ live }: JobTable): boolean => !type.readsBySql && (!live || live.endpointKey !== undefined);
  const served = [
    ...(canBeServed(sourceTable) ? [spec.source] : []),
    ...(canBeServed(relatedTable) ? [related] : []),
    spec.target,
  ];
  const endpoints = served.map((reference) => sharedEndpoint(context, reference));
  const tables = [job.source, job.related, job.target].flatMap((table) => [connectionId(table), tableId(table)]);
  return {
    summary: [job.source, job.target].map(({ slug, table }) => `${slug}.${table}`).join(' → '),
    build: (flow) => buildJob(flow, type, job),
    endpoints,
    needs: [...tables, ...endpoints.map(({ id }) => id)],
  };
}

function jobTable(context: Context, reference: TableReference, path: Diagnostic['path']): JobTable {
  return asStored(requireTable(context, resolveTable(context, reference), path));
}

/** With each column as the database has it, or will have it: a Schema's may be narrower than the real one. */
const asStored = oncePerObject((future: JobTable): JobTable => {
  const created = (column: Column): Column =>
    DIALECTS[future.engine] ? asCreated({ ...column, size: String(toDescriptor(column).Size) }, future.engine) : column;
  const columns = future.columns?.map(
    (column) => future.live?.columns.find(({ name }) => name === column.name) ?? created(column),
  );
  return { ...future, columns };
});

function otherRowsOf({ resetMode }: Moving, { aggregates }: OperationType): Job['otherRows'] {
  if (resetMode === 'Replace') return 'delete';
  return aggregates && resetMode === undefined ? 'fail' : 'keep';
}

/** The graph of something that can be run, its schedule, and the endpoints that it uses. */
export function graphAndSchedule(resource: Resource<Runnable>, context: Context, movement: Movement): Wanted[] {
  const { title = resource.name, description, schedule, suspend } = resource.spec;
  const hash = graphHash(context.project, resource.id);
  const { nodes, wires } = new Flow(movement.build);
  const graph = graphObject({
    hash,
    title,
    description,
    summary: movement.summary,
    stamp: stampOf(resource, context),
    steps: movement.steps,
    nodes,
    wires,
  });
  return [
    ...movement.endpoints,
    { ...graph, needs: movement.needs },
    ...(schedule
      ? [{ ...scheduleObject({ graph: hash, cron: schedule, active: !suspend }), needs: [graphId(hash)] }]
      : []),
  ];
}
